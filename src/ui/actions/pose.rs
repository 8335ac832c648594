//! The Pose menu.

use egui::Key;

use super::action::{ALT, Menu, PLAIN, SHIFT, action, configure};
use crate::editor::PoseCommand;
use crate::ui::viewport;
use crate::ui::viewport::ToolKind;

pub const POSE: Menu = &[
    &[
        action(
            "Play or Pause",
            "Play the clip, or the test motion",
            |app| app.outbox.send(PoseCommand::TogglePlay),
        )
        .key(PLAIN, Key::Space),
        action("Previous Key", "Step back one key", |app| {
            app.outbox.send(PoseCommand::StepKey { forward: false })
        })
        .key(PLAIN, Key::ArrowLeft),
        action("Next Key", "Step forward one key", |app| {
            app.outbox.send(PoseCommand::StepKey { forward: true })
        })
        .key(PLAIN, Key::ArrowRight),
    ],
    &[
        action(
            "Pose Tool",
            "Turn, move or scale the selected bone with handles",
            |app| app.viewport.options.tool.toggle(ToolKind::Pose),
        )
        .key(PLAIN, Key::R)
        .checked(|app| app.viewport.options.tool.kind == ToolKind::Pose),
        action("Pose Both Sides", viewport::MIRROR_POSING_TIP, |app| {
            configure(app, |settings| settings.mirrors_posing ^= true)
        })
        .key(SHIFT, Key::X)
        .checked(|app| app.editor.settings.mirrors_posing),
        action(
            "Reset Posing",
            "Take back all posing by hand, and the test motion",
            |app| app.outbox.send(PoseCommand::ResetAll),
        )
        .key(ALT, Key::R)
        .when(|app| app.editor.character.view.playback.is_posed_by_hand()),
    ],
];
