//! The Edit menu.

use egui::Key;

use super::action::{
    COMMAND, COMMAND_SHIFT, Menu, PLAIN, SHIFT, action, configure, edits, has_bone,
};
use crate::editor::Command;
use crate::ops::Section;
use crate::ui::operations;
use crate::ui::workspace::Workspace;

pub const EDIT: Menu = &[
    &[
        action("Undo", "Take back the last edit or posing", |app| {
            app.outbox.send(Command::Undo)
        })
        .key(COMMAND, Key::Z)
        .when(|app| app.editor.can_undo()),
        action("Redo", "Bring back what was just undone", |app| {
            app.outbox.send(Command::Redo)
        })
        .key(COMMAND_SHIFT, Key::Z)
        .when(|app| app.editor.can_redo()),
        action(
            "Show Before",
            "Draw the character as it was before the last edit",
            |app| {
                app.outbox
                    .send(Command::ShowBefore(!app.editor.character.view.shows_before))
            },
        )
        .key(PLAIN, Key::B)
        .when(has_edits)
        .checked(|app| app.editor.character.view.shows_before),
    ],
    &[
        action(
            "Copy Weights",
            "Copy the weights of the picked vertex",
            |app| app.outbox.send(Command::CopyWeights),
        )
        .key(SHIFT, Key::C)
        .when(|app| app.editor.character.view.selection.picked.is_some()),
        edits(Section::Clipboard),
    ],
    &[
        action(
            "Lock Bone",
            "Keep every edit from changing the selected bone's weights",
            toggle_lock,
        )
        .key(PLAIN, Key::L)
        .when(has_bone)
        .checked(has_locked_bone),
        action("Unlock All", "Let edits change every bone again", |app| {
            app.outbox.send(Command::Lock([].into()))
        })
        .when(|app| !app.editor.character.locked.is_empty()),
        action("Auto-Normalize", operations::NORMALIZE_TIP, |app| {
            configure(app, |settings| settings.auto_normalize ^= true)
        })
        .checked(|app| app.editor.settings.auto_normalize),
        action("Edit Across Seams", operations::SEAMS_TIP, |app| {
            configure(app, |settings| settings.across_seams ^= true)
        })
        .checked(|app| app.editor.settings.across_seams),
    ],
];

fn has_edits(app: &Workspace) -> bool {
    app.editor.character.history.done() > 0
}

fn has_locked_bone(app: &Workspace) -> bool {
    let character = &app.editor.character;
    character
        .view
        .selection
        .bones()
        .any(|bone| character.locked.contains(&bone))
}

fn toggle_lock(app: &mut Workspace) {
    let character = &app.editor.character;
    app.outbox.send(Command::Lock(
        &character.locked ^ &character.view.selection.bones().collect(),
    ));
}
