//! What the menu item of a listed edit does.

use crate::editor::{EditCommand, Editor};
use crate::ops::{AnyEdit, Listed, Subject, Value};
use crate::ui::edit_form;
use crate::ui::workspace::Workspace;

pub fn is_enabled(listed: &Listed, app: &Workspace) -> bool {
    let declaration = listed.declaration;
    let rig = &app.editor.character.scene.rig;
    match declaration.subject {
        _ if !(declaration.applies_to)(rig) => false,
        Subject::Weights => app
            .panels
            .inspector
            .operations
            .can_run(declaration, &app.editor),
        _ => first_settings(listed, &app.editor).check(rig).is_ok(),
    }
}

pub fn start(listed: &Listed, app: &mut Workspace) {
    let declaration = listed.declaration;
    let (panels, mut cx) = app.split();
    if declaration.subject == Subject::Weights {
        // It takes the parameters that are set in the Operations tab.
        return panels.inspector.operations.run(declaration, &mut cx);
    }
    let edit = first_settings(listed, cx.editor);
    if declaration.is_previewed {
        cx.propose(edit);
    } else {
        cx.send(EditCommand::Make(edit));
    }
}

/// The edit with its usual parameters, for the selected bones and the chosen clip.
fn first_settings(listed: &Listed, editor: &Editor) -> AnyEdit {
    let character = &editor.character;
    let rig = &character.scene.rig;
    let mut edit = (listed.usual)();
    edit_form::take_selection(&mut edit, editor);
    for parameter in edit.parameters() {
        if let Value::BoneCount(count) = parameter.value {
            *count = (rig.bones().count() * 2).div_ceil(3);
        }
    }
    if listed.declaration.subject == Subject::Clips && !listed.declaration.takes_all_clips {
        edit.clips = rig
            .clips
            .get(character.view.playback.clip)
            .map(|clip| vec![clip.id]);
    }
    edit
}
