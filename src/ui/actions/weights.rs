//! The Weights menu.

use egui::Key;

use super::{Menu, PLAIN, SHIFT, action, binding, has_vertices};
use crate::editor::{Command, Edit, Scope, Settings};
use crate::ops::Operation;
use crate::ui::dialogs::Purpose;
use crate::ui::operations::Verb;
use crate::ui::viewport::ToolKind;
use crate::ui::workspace::Workspace;
use crate::ui::{preview, viewport};

const BRUSH_SHRINK: f32 = 0.8;
const BRUSH_GROWTH: f32 = 1.25;

/// The action that runs an operation of the Operations tab, with the numbers that are set there.
macro_rules! operate {
    ($name:literal, $verb:ident) => {
        action($name, Verb::$verb.tip(), |app| {
            let (panels, mut cx) = app.split();
            panels.inspector.operations.run(Verb::$verb, &mut cx);
        })
        .when(|app| {
            let operations = &app.panels.inspector.operations;
            operations.can_run(Verb::$verb, &app.editor)
        })
    };
}
pub(super) use operate;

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
        operate!("Normalize", Normalize).key(PLAIN, Key::N),
        action("Normalize All", Verb::Normalize.tip(), |app| {
            app.outbox
                .send(Edit::Operate(Operation::Normalize, Scope::Visible))
        })
        .key(SHIFT, Key::N),
        operate!("Prune", Prune),
        operate!("Limit Influences", Limit),
    ],
    &[
        operate!("Smooth", Smooth),
        operate!("Hammer", Hammer),
        operate!("Move Weight", Move),
        operate!("Make Rigid", Rigid),
        operate!("Unify Seams", Unify),
        operate!("Mirror", Mirror),
    ],
    &[action(
        "Transfer from File…",
        Verb::Transfer.tip(),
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
