//! The Weights menu.

use egui::Key;

use super::action::{Menu, PLAIN, SHIFT, action, edits, has_vertices};
use super::binding;
use crate::editor::{Command, EditCommand, Scope, Settings};
use crate::ops::weights::edits::{Normalize, TransferWeights};
use crate::ops::{Edit as _, Section};
use crate::ui::dialogs::Purpose;
use crate::ui::viewport::ToolKind;
use crate::ui::workspace::Workspace;
use crate::ui::{preview, viewport};

const BRUSH_SHRINK: f32 = 0.8;
const BRUSH_GROWTH: f32 = 1.25;

pub const WEIGHTS: Menu = &[
    &[
        action(
            "Paint Tool",
            "Paint the selected bone's weight on the mesh",
            |app| app.viewport.options.tool.toggle(ToolKind::Paint),
        )
        .key(PLAIN, Key::P)
        .checked(|app| app.viewport.options.tool.kind == ToolKind::Paint),
        action("Smaller Brush", "Shrink the brush", |app| {
            app.viewport.options.tool.resize(BRUSH_SHRINK)
        })
        .key(PLAIN, Key::OpenBracket),
        action("Larger Brush", "Grow the brush", |app| {
            app.viewport.options.tool.resize(BRUSH_GROWTH)
        })
        .key(PLAIN, Key::CloseBracket),
        action(
            "Paint Symmetrically",
            viewport::SYMMETRY_TIP,
            toggle_symmetry,
        )
        .key(PLAIN, Key::X)
        .checked(|app| app.editor.settings.symmetry.is_some()),
    ],
    &[
        edits(Section::TidyWeights),
        action("Normalize All", Normalize::DECLARATION.sentence, |app| {
            app.outbox
                .send(EditCommand::Operate(Normalize.into(), Scope::Visible))
        })
        .key(SHIFT, Key::N),
    ],
    &[edits(Section::ChangeWeights)],
    &[action(
        "Transfer from File…",
        TransferWeights::DECLARATION.sentence,
        |app| {
            let (panels, mut cx) = app.split();
            panels.inspector.operations.transfer_from_file(&mut cx);
        },
    )],
    &[
        action("Bind…", preview::BIND_TIP, binding::bind_meshes),
        action(
            "Bind Selection…",
            preview::BIND_SELECTION_TIP,
            binding::bind_selection,
        )
        .when(has_vertices),
        action("Add Mesh From File…", preview::ADD_MESH_TIP, |app| {
            app.dialogs.ask(Purpose::add_meshes(), &app.editor)
        }),
    ],
];

fn toggle_symmetry(app: &mut Workspace) {
    let settings = app.editor.settings;
    let symmetry = settings
        .symmetry
        .xor(Some(app.editor.character.derived.sides.axis));
    app.outbox.send(Command::Configure(Settings {
        symmetry,
        ..settings
    }));
}
