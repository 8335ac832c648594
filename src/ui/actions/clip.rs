//! The Clip menu. Its edits are of the chosen clip, or of the keys that are selected in the plot.

use egui::Key;

use super::action::{Menu, PLAIN, action, edits};
use crate::editor::{EditCommand, State};
use crate::ops::Section;
use crate::ops::clips::KeyChange;
use crate::ui::dialogs::Many;
use crate::ui::dialogs::Purpose;
use crate::ui::workspace::Workspace;
use crate::ui::{curves, preview};

pub const CLIP: Menu = &[
    &[
        action("Add Clips From File…", preview::BORROW_TIP, |app| {
            app.dialogs.ask(Purpose::Borrow(Many::Files), &app.editor)
        }),
        action(
            "Add Clips From Folder…",
            "Add the clips of every file in a folder, in the order of their names",
            |app| app.dialogs.ask(Purpose::Borrow(Many::Folder), &app.editor),
        ),
        edits(Section::BorrowedClips),
    ],
    &[
        action("Set Key", curves::SET_KEY_TIP, |app| {
            app.outbox.send(EditCommand::SetKeys)
        })
        .key(PLAIN, Key::K)
        .when(|app| app.editor.character.view.playback.state() == State::Clip),
        action("Smooth Keys", curves::SMOOTH_TIP, |app| {
            edit_keys(app, KeyChange::Smooth)
        })
        .when(has_keys),
        action("Flatten Keys", curves::FLATTEN_TIP, |app| {
            edit_keys(app, KeyChange::Flatten)
        })
        .when(has_keys),
        action("Delete Keys", curves::DELETE_TIP, |app| {
            edit_keys(app, KeyChange::Delete)
        })
        .key(PLAIN, Key::Delete)
        .when(has_keys),
    ],
    &[edits(Section::ClipRepairs)],
    &[edits(Section::Motion)],
    &[edits(Section::ClipTiming)],
    &[
        action(
            "Rename Clip",
            "Give the chosen clip another name in the file",
            rename,
        )
        .when(has_clip),
        edits(Section::ClipList),
    ],
];

fn has_clip(app: &Workspace) -> bool {
    !app.editor.character.scene.rig.clips.is_empty()
}

fn has_keys(app: &Workspace) -> bool {
    !app.panels.curves.selection.keys.is_empty()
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
