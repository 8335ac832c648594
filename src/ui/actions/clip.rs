//! The Clip menu. Its edits are of the chosen clip, or of the keys that are selected in the plot.

use egui::{Key, Modifiers};

use super::{Menu, action};
use crate::editor::{Edit, State};
use crate::ops::clips::{ClipChange, ClipEdit, KeyChange};
use crate::ui::dialogs::Purpose;
use crate::ui::workspace::Workspace;
use crate::ui::{curves, preview};

/// An edit of the chosen clip that opens a preview.
macro_rules! preview {
    ($name:literal, $tip:ident, $change:expr) => {
        action($name, preview::$tip, |app| propose(app, $change)).when(has_clip)
    };
}

#[rustfmt::skip]
pub const CLIP: Menu = &[
    &[
        action("Add Clips From File…", preview::BORROW_TIP, |app| app.dialogs.ask(Purpose::borrow(), &app.editor)),
        action("Keep Borrowed Clips", "Have a save write the clips that came from another file",
            |app| app.outbox.send(Edit::Rework(ClipEdit { clips: None, change: ClipChange::Keep }.into())))
            .when(|app| app.editor.character.scene.rig.clips.iter().any(|clip| clip.is_borrowed)),
    ],
    &[
        action("Set Key", curves::SET_KEY_TIP, |app| app.outbox.send(Edit::SetKeys)).key(Modifiers::NONE, Key::K)
            .when(|app| app.editor.character.view.playback.state() == State::Clip),
        action("Smooth Keys", curves::SMOOTH_TIP, |app| edit_keys(app, KeyChange::Smooth)).when(has_keys),
        action("Flatten Keys", curves::FLATTEN_TIP, |app| edit_keys(app, KeyChange::Flatten)).when(has_keys),
        action("Delete Keys", curves::DELETE_TIP, |app| edit_keys(app, KeyChange::Delete))
            .key(Modifiers::NONE, Key::Delete).when(has_keys),
    ],
    &[
        preview!("Close the Loop…", CLOSE_LOOP_TIP, ClipChange::CloseLoop),
        preview!("Play in Place…", IN_PLACE_TIP, ClipChange::InPlace),
        preview!("Replace Spikes…", SPIKES_TIP, ClipChange::ReplaceSpikes(None)),
        action("Rescale Keys…", preview::RESCALE_TIP,
            |app| app.split().1.propose(ClipEdit { clips: None, change: ClipChange::RescaleKeys })).when(has_clip),
        preview!("Simplify…", SIMPLIFY_TIP, ClipChange::Simplify { metres: 0.001 }),
    ],
    &[
        preview!("Start at Zero…", START_TIP, ClipChange::StartAtZero),
        preview!("Trim…", TRIM_TIP, ClipChange::Trim { from_secs: 0.0, to_secs: None }),
        preview!("Change Speed…", SPEED_TIP, ClipChange::Speed(1.0)),
    ],
    &[
        action("Duplicate Clip", "Add a copy of the chosen clip", |app| make(app, ClipChange::Duplicate)).when(has_clip),
        action("Rename Clip", "Give the chosen clip another name in the file", rename).when(has_clip),
        action("Delete Clip", "Take the chosen clip out of the file", |app| make(app, ClipChange::Delete)).when(has_clip),
    ],
];

fn has_clip(app: &Workspace) -> bool {
    !app.editor.character.scene.rig.clips.is_empty()
}

fn has_keys(app: &Workspace) -> bool {
    !app.panels.curves.selection.keys.is_empty()
}

fn of_chosen_clip(app: &Workspace, change: ClipChange) -> ClipEdit {
    let character = &app.editor.character;
    change.of(character.scene.rig.clips[character.view.playback.clip].id)
}

fn propose(app: &mut Workspace, change: ClipChange) {
    let edit = of_chosen_clip(app, change);
    app.split().1.propose(edit);
}

fn make(app: &mut Workspace, change: ClipChange) {
    app.outbox
        .send(Edit::Rework(of_chosen_clip(app, change).into()));
}

fn edit_keys(app: &mut Workspace, change: KeyChange) {
    if let Some(edit) = app.panels.curves.selection.edit(change) {
        app.outbox.send(edit);
    }
}

fn rename(app: &mut Workspace) {
    let character = &app.editor.character;
    let rig = &character.scene.rig;
    app.panels
        .outliner
        .rename_clip(rig.clips[character.view.playback.clip].id, rig);
}
