//! The File menu.

use egui::Key;

use super::action::{COMMAND, COMMAND_SHIFT, Menu, action};
use crate::editor::FileCommand;
use crate::ui::dialogs::Purpose;
use crate::ui::inspector::Tab;
use crate::ui::{export_report, findings, weights};

pub const FILE: Menu = &[
    &[
        action("Open…", "Open a .glb, .gltf, .vrm or .fbx file", |app| {
            app.dialogs.ask(Purpose::open(), &app.editor)
        })
        .key(COMMAND, Key::O),
    ],
    &[
        action("Save", "Write the edits into the file", |app| {
            app.outbox.send(FileCommand::Save)
        })
        .key(COMMAND, Key::S),
        action(
            "Save As…",
            "Save under another name; the extension chooses between .glb and .gltf",
            |app| app.dialogs.ask(Purpose::SaveAs, &app.editor),
        )
        .key(COMMAND_SHIFT, Key::S),
    ],
    &[
        action("Compare With…", findings::COMPARE_TIP, |app| {
            let (panels, mut cx) = app.split();
            panels.inspector.open(Tab::Findings);
            panels.inspector.findings.compare_with(&mut cx);
        }),
        action(
            "Export Report…",
            "Write the findings, with pictures, as one HTML page",
            |app| {
                app.dialogs
                    .ask(export_report::purpose(&app.editor), &app.editor)
            },
        ),
        action("Export Weights as CSV…", weights::EXPORT_TIP, |app| {
            weights::export(&mut app.split().1)
        }),
        action(
            "Save View as PNG…",
            "Write the viewport, with its legend, to a picture",
            |app| app.viewport.snapshot.request(),
        ),
    ],
    &[action("Quit", "Close the window", |app| {
        app.outbox.send(FileCommand::Quit)
    })
    .key(COMMAND, Key::Q)],
];
