//! The Select menu.

use egui::Key;

use super::action::{COMMAND, Menu, PLAIN, SHIFT, action, has_bone, has_vertices};
use crate::editor::{Command, Reselect, SelectCommand};
use crate::ui::viewport;
use crate::ui::viewport::OverrideOwner;
use crate::ui::workspace::Workspace;

pub const SELECT: Menu = &[
    &[
        action(
            "Box, Lasso or Brush",
            "Take the select tool. If you have it, switch between box, lasso and brush",
            |app| app.viewport.options.tool.next_shape(),
        )
        .key(PLAIN, Key::Q),
        action("Select Through", viewport::THROUGH_TIP, |app| {
            app.viewport.options.tool.through ^= true
        })
        .key(PLAIN, Key::T)
        .checked(|app| app.viewport.options.tool.through),
    ],
    &[
        action("All", "Every vertex of the visible meshes", |app| {
            app.outbox.send(Reselect::All)
        })
        .key(COMMAND, Key::A),
        action(
            "None",
            "Cancel the gesture, or else clear the selection",
            escape,
        )
        .key(PLAIN, Key::Escape),
        action("Invert", "The vertices that are not selected", |app| {
            app.outbox.send(Reselect::Invert)
        })
        .key(COMMAND, Key::I),
    ],
    &[
        action("Grow", "Add the next ring of vertices", |app| {
            app.outbox.send(Reselect::Grow)
        })
        .key(PLAIN, Key::G)
        .when(has_vertices),
        action("Shrink", "Take away the outer ring", |app| {
            app.outbox.send(Reselect::Shrink)
        })
        .key(SHIFT, Key::G)
        .when(has_vertices),
        action(
            "Connected",
            "The whole of each piece that has a selected vertex",
            |app| app.outbox.send(Reselect::Connected),
        )
        .key(COMMAND, Key::L)
        .when(has_vertices),
    ],
    &[
        action(
            "Bone's Territory",
            "Every vertex that the selected bone moves",
            |app| app.outbox.send(Reselect::WeightRange(f32::MIN, f32::MAX)),
        )
        .when(has_bone),
        action(
            "Bad Sums",
            "Every vertex whose weights do not total 1",
            |app| app.outbox.send(Reselect::BadSums),
        ),
    ],
];

/// Backs out of the innermost thing: an edit, then the selected keys, then the selection.
fn escape(app: &mut Workspace) {
    let editor = &app.editor;
    if editor.character.history.in_gesture()
        || editor.is_working_on_edit()
        || editor.edit_preview().is_some()
    {
        app.outbox.send(Command::Cancel);
    } else if !app.panels.curves.selection.keys.is_empty() {
        app.panels.curves.selection.keys.clear();
    } else if !app.viewport.was_dragging {
        app.viewport.end_override_of(OverrideOwner::Finding);
        app.outbox.send(SelectCommand::Clear);
    }
}
