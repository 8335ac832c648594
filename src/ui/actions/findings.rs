//! The Findings menu.

use egui::Key;

use super::action::{Menu, PLAIN, action};
use crate::editor::EditCommand;
use crate::engines::Engine;
use crate::ui::findings;
use crate::ui::inspector::Tab;
use crate::ui::workspace::Workspace;

pub const FINDINGS: Menu = &[
    &[
        action("Next Finding", "Go to the next finding", |app| {
            step_findings(app, true)
        })
        .key(PLAIN, Key::Period),
        action("Previous Finding", "Go to the finding before", |app| {
            step_findings(app, false)
        })
        .key(PLAIN, Key::Comma),
    ],
    &[
        action("Fix All", findings::FIX_ALL_TIP, |app| {
            fix(app, EditCommand::FixAll)
        }),
        action("Fix for the Engine", findings::FIX_FOR_ENGINE_TIP, |app| {
            fix(app, EditCommand::FixForEngine)
        })
        .when(|app| app.editor.settings.engine != Engine::GLTF),
    ],
];

fn step_findings(app: &mut Workspace, forward: bool) {
    let (panels, mut cx) = app.split();
    panels.inspector.open(Tab::Findings);
    panels.inspector.findings.step(forward, &mut cx);
}

fn fix(app: &mut Workspace, edit: EditCommand) {
    let (panels, mut cx) = app.split();
    panels.inspector.open(Tab::Findings);
    panels.inspector.findings.fix(edit, &mut cx);
}
