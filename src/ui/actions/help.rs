//! The Help menu.

use egui::Key;

use super::action::{COMMAND, Menu, PLAIN, action};
use crate::editor::{FileCommand, Origin};
use crate::ui::workspace::{Overlay, Workspace};

pub const HELP: Menu = &[
    &[
        action("Command Palette", "Find any command by its name", |app| {
            app.overlay = Some(Overlay::Commands)
        })
        .key(COMMAND, Key::P),
        action("Mouse and Keys", "List every shortcut", |app| {
            app.overlay = Some(Overlay::Shortcuts)
        })
        .key(PLAIN, Key::F1),
    ],
    &[
        action(
            "Take the Tour",
            "Find, see, fix and save the faults of a sample",
            take_tour,
        ),
        action(
            "Open the Sample",
            "A clean character with three clips",
            |app| app.outbox.send(FileCommand::Open(Origin::Sample)),
        ),
    ],
];

fn take_tour(app: &mut Workspace) {
    app.tour = Some(Default::default());
    app.outbox.send(FileCommand::Open(Origin::FaultySample));
}
