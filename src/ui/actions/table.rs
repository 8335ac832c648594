use egui::{Key, Modifiers};

use super::clip::CLIP;
use super::skeleton::SKELETON;
use super::{Menu, action, has_bone};
use crate::editor::{
    Command, CutawayCommand, Edit, FileCommand, Origin, PoseCommand, Reselect, Scope,
    SelectCommand, Settings,
};
use crate::engines::Engine;
use crate::ops::Operation;
use crate::render::{Background, Mode, Side};
use crate::ui::dialogs::Purpose;
use crate::ui::inspector::Tab;
use crate::ui::operations;
use crate::ui::operations::Verb;
use crate::ui::preferences::Preferences;
use crate::ui::preview;
use crate::ui::viewport;
use crate::ui::viewport::{Borrower, ToolKind};
use crate::ui::workspace::{Overlay, Workspace};
use crate::ui::{export_report, findings, weights};

const PLAIN: Modifiers = Modifiers::NONE;
const SHIFT: Modifiers = Modifiers::SHIFT;
const COMMAND: Modifiers = Modifiers::COMMAND;
const COMMAND_SHIFT: Modifiers = COMMAND.plus(SHIFT);

/// Each menu as groups of actions.
pub const MENUS: [(&str, Menu); 10] = [
    ("File", FILE),
    ("Edit", EDIT),
    ("Select", SELECT),
    ("Weights", WEIGHTS),
    ("Skeleton", SKELETON),
    ("Clip", CLIP),
    ("Findings", FINDINGS),
    ("Pose", POSE),
    ("View", VIEW),
    ("Help", HELP),
];

pub const POINTER: [(&str, &str); 15] = [
    ("Orbit", "Middle drag; Alt+drag"),
    ("Pan", "Right drag; Shift+middle drag"),
    ("Zoom to the pointer", "Wheel; pinch"),
    ("Pick a bone or vertex", "Click"),
    ("Select many", "Drag"),
    ("Add to the selection", "Shift"),
    ("Take from the selection", "Ctrl"),
    ("Pick the strongest bone", "S+click"),
    ("Smooth while painting", "Shift"),
    ("Invert while painting", "Ctrl"),
    ("Plot another bone too", "Ctrl+click in the tree"),
    ("Add a key", "Double-click a curve"),
    ("Drag keys along one axis", "Shift"),
    ("Drag keys between frames", "Ctrl"),
    ("Drag one side of a tangent", "Alt"),
];

/// An operation of the Operations tab, with the numbers that are set there.
macro_rules! operate {
    ($name:literal, $verb:ident) => {
        action($name, Verb::$verb.tip(), |app| {
            let (panels, mut cx) = app.split();
            panels.inspector.operations.run(Verb::$verb, &mut cx);
        })
        .when(|app| {
            app.panels
                .inspector
                .operations
                .can_run(Verb::$verb, &app.editor)
        })
    };
}

#[rustfmt::skip]
const FILE: Menu = &[
    &[
        action("Open…", "Open a .glb, .gltf, .vrm or .fbx file", |app| app.dialogs.ask(Purpose::open(), &app.editor))
            .key(COMMAND, Key::O),
    ],
    &[
        action("Save", "Write the edits into the file", |app| app.outbox.send(FileCommand::Save))
            .key(COMMAND, Key::S),
        action("Save As…", "Save under another name; the extension chooses between .glb and .gltf",
            |app| app.dialogs.ask(Purpose::SaveAs, &app.editor)).key(COMMAND_SHIFT, Key::S),
    ],
    &[
        action("Compare With…", findings::COMPARE_TIP, |app| {
            let (panels, mut cx) = app.split();
            panels.inspector.open(Tab::Findings);
            panels.inspector.findings.compare_with(&mut cx);
        }),
        action("Export Report…", "Write the findings, with pictures, as one HTML page",
            |app| app.dialogs.ask(export_report::purpose(&app.editor), &app.editor)),
        action("Export Weights as CSV…", weights::EXPORT_TIP, |app| weights::export(&mut app.split().1)),
        action("Save View as PNG…", "Write the viewport, with its legend, to a picture",
            |app| app.viewport.snapshot.request()),
    ],
    &[action("Quit", "Close the window", |app| app.outbox.send(FileCommand::Quit)).key(COMMAND, Key::Q)],
];

#[rustfmt::skip]
const EDIT: Menu = &[
    &[
        action("Undo", "Take back the last edit or posing", |app| app.outbox.send(Command::Undo))
            .key(COMMAND, Key::Z).when(|app| app.editor.can_undo()),
        action("Redo", "Bring back what was just undone", |app| app.outbox.send(Command::Redo))
            .key(COMMAND_SHIFT, Key::Z).when(|app| app.editor.can_redo()),
        action("Show Before", "Draw the character as it was before the last edit",
            |app| app.outbox.send(Command::ShowBefore(!app.editor.character.shows_before)))
            .key(PLAIN, Key::B).when(has_edits).checked(|app| app.editor.character.shows_before),
    ],
    &[
        action("Copy Weights", "Copy the weights of the picked vertex", |app| app.outbox.send(Command::CopyWeights))
            .key(SHIFT, Key::C).when(|app| app.editor.character.selection.picked.is_some()),
        operate!("Paste Weights", Paste).key(SHIFT, Key::V),
    ],
    &[
        action("Lock Bone", "Keep every edit from changing the selected bone's weights", toggle_lock)
            .key(PLAIN, Key::L).when(has_bone)
            .checked(|app| app.editor.character.selection.bones().any(|bone| app.editor.character.locked.contains(&bone))),
        action("Unlock All", "Let edits change every bone again", |app| app.outbox.send(Command::Lock([].into())))
            .when(|app| !app.editor.character.locked.is_empty()),
        action("Auto-Normalize", operations::NORMALIZE_TIP, |app| configure(app, |settings| settings.auto_normalize ^= true))
            .checked(|app| app.editor.settings.auto_normalize),
        action("Edit Across Seams", operations::SEAMS_TIP, |app| configure(app, |settings| settings.across_seams ^= true))
            .checked(|app| app.editor.settings.across_seams),
    ],
];

#[rustfmt::skip]
const SELECT: Menu = &[
    &[
        action("Box, Lasso or Brush", "Take the select tool. If you have it, switch between box, lasso and brush",
            |app| app.viewport.options.tool.next_shape()).key(PLAIN, Key::Q),
        action("Select Through", viewport::THROUGH_TIP, |app| app.viewport.options.tool.through ^= true)
            .key(PLAIN, Key::T).checked(|app| app.viewport.options.tool.through),
    ],
    &[
        action("All", "Every vertex of the visible meshes", |app| app.outbox.send(Reselect::All)).key(COMMAND, Key::A),
        action("None", "Cancel the gesture, or else clear the selection", escape).key(PLAIN, Key::Escape),
        action("Invert", "The vertices that are not selected", |app| app.outbox.send(Reselect::Invert))
            .key(COMMAND, Key::I),
    ],
    &[
        action("Grow", "Add the next ring of vertices", |app| app.outbox.send(Reselect::Grow))
            .key(PLAIN, Key::G).when(has_vertices),
        action("Shrink", "Take away the outer ring", |app| app.outbox.send(Reselect::Shrink))
            .key(SHIFT, Key::G).when(has_vertices),
        action("Connected", "The whole of each piece that has a selected vertex",
            |app| app.outbox.send(Reselect::Connected)).key(COMMAND, Key::L).when(has_vertices),
    ],
    &[
        action("Bone's Territory", "Every vertex that the selected bone moves",
            |app| app.outbox.send(Reselect::WeightRange(f32::MIN, f32::MAX))).when(has_bone),
        action("Bad Sums", "Every vertex whose weights do not total 1", |app| app.outbox.send(Reselect::BadSums)),
    ],
];

#[rustfmt::skip]
const WEIGHTS: Menu = &[
    &[
        action("Paint Tool", "Paint the selected bone's weight on the mesh",
            |app| app.viewport.options.tool.toggle(ToolKind::Paint))
            .key(PLAIN, Key::P).checked(|app| app.viewport.options.tool.kind == ToolKind::Paint),
        action("Smaller Brush", "Shrink the brush", |app| app.viewport.options.tool.resize(0.8))
            .key(PLAIN, Key::OpenBracket),
        action("Larger Brush", "Grow the brush", |app| app.viewport.options.tool.resize(1.25))
            .key(PLAIN, Key::CloseBracket),
        action("Paint Symmetrically", viewport::SYMMETRY_TIP, toggle_symmetry)
            .key(PLAIN, Key::X).checked(|app| app.editor.settings.symmetry.is_some()),
    ],
    &[
        operate!("Normalize", Normalize).key(PLAIN, Key::N),
        action("Normalize All", Verb::Normalize.tip(),
            |app| app.outbox.send(Edit::Operate(Operation::Normalize, Scope::Visible))).key(SHIFT, Key::N),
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
    &[
        action("Transfer from File…", Verb::Transfer.tip(), |app| {
            let (panels, mut cx) = app.split();
            panels.inspector.operations.transfer_from_file(&mut cx);
        }),
    ],
    &[
        action("Bind…", preview::BIND_TIP, super::binding::bind_meshes),
        action("Bind Selection…", preview::BIND_SELECTION_TIP, super::binding::bind_selection)
            .when(|app| !app.editor.character.selection.vertices.is_empty()),
        action("Add Mesh From File…", preview::ADD_MESH_TIP, |app| app.dialogs.ask(Purpose::add_meshes(), &app.editor)),
    ],
];

#[rustfmt::skip]
const FINDINGS: Menu = &[
    &[
        action("Next Finding", "Go to the next finding", |app| step_findings(app, true)).key(PLAIN, Key::Period),
        action("Previous Finding", "Go to the finding before", |app| step_findings(app, false)).key(PLAIN, Key::Comma),
    ],
    &[
        action("Fix All", findings::FIX_ALL_TIP, |app| fix(app, Edit::FixAll)),
        action("Fix for the Engine", findings::FIX_FOR_ENGINE_TIP, |app| fix(app, Edit::FixForEngine))
            .when(|app| app.editor.settings.engine != Engine::GLTF),
    ],
];

#[rustfmt::skip]
const POSE: Menu = &[
    &[
        action("Play or Pause", "Play the clip, or the test motion", |app| app.outbox.send(PoseCommand::TogglePlay))
            .key(PLAIN, Key::Space),
        action("Previous Key", "Step back one key", |app| app.outbox.send(PoseCommand::StepKey { forward: false }))
            .key(PLAIN, Key::ArrowLeft),
        action("Next Key", "Step forward one key", |app| app.outbox.send(PoseCommand::StepKey { forward: true }))
            .key(PLAIN, Key::ArrowRight),
    ],
    &[
        action("Pose Tool", "Turn, move or scale the selected bone with handles",
            |app| app.viewport.options.tool.toggle(ToolKind::Pose))
            .key(PLAIN, Key::R).checked(|app| app.viewport.options.tool.kind == ToolKind::Pose),
        action("Pose Both Sides", viewport::MIRROR_POSING_TIP, |app| configure(app, |settings| settings.mirrors_posing ^= true))
            .key(SHIFT, Key::X).checked(|app| app.editor.settings.mirrors_posing),
        action("Reset Posing", "Take back all posing by hand, and the test motion",
            |app| app.outbox.send(PoseCommand::ResetAll))
            .key(Modifiers::ALT, Key::R).when(|app| app.editor.character.playback.is_posed_by_hand()),
    ],
];

#[rustfmt::skip]
const VIEW: Menu = &[
    &[
        action("Frame Selection", "Fill the view with the selected vertices or bone",
            |app| app.viewport.frame_selection(&app.editor)).key(PLAIN, Key::F),
        action("Frame All", "Fill the view with the character", |app| app.viewport.frame_all(&app.editor))
            .key(PLAIN, Key::Home),
        action("Front", "Look at the character from its front", |app| look_from(app, Side::Front)).key(PLAIN, Key::Num1),
        action("Side", "Look at the character from its left", |app| look_from(app, Side::Left)).key(PLAIN, Key::Num3),
        action("Top", "Look at the character from above", |app| look_from(app, Side::Top)).key(PLAIN, Key::Num7),
        action("Orthographic", "Draw without perspective", |app| app.viewport.camera.orthographic ^= true)
            .key(PLAIN, Key::Num5).checked(|app| app.viewport.camera.orthographic),
    ],
    &[
        action("Next Mode", "Go on to the next view mode", |app| step_mode(app, 1)).key(PLAIN, Key::M),
        action("Previous Mode", "Go back one view mode", |app| step_mode(app, Mode::ALL.len() - 1)).key(SHIFT, Key::M),
        action("Hide Other Territories", "Hide what the selected bone does not move, instead of greying it",
            |app| app.viewport.options.look.hide_others ^= true)
            .key(PLAIN, Key::H).checked(|app| app.viewport.options.look.hide_others),
    ],
    &[
        action("X-Ray", viewport::X_RAY_TIP, |app| app.viewport.options.look.x_ray ^= true)
            .key(Modifiers::ALT, Key::Z).checked(|app| app.viewport.options.look.x_ray),
        action("Section Plane", "Cut away what lies between you and the selection, or the near half of the character",
            |app| app.viewport.toggle_section(&app.editor, &mut app.outbox))
            .key(PLAIN, Key::C).checked(|app| app.editor.character.cutaway.section.is_some()),
        action("Hide Selected Faces", "Take the selected faces out of the view, to reach what lies behind them",
            |app| app.outbox.send(CutawayCommand::HideSelected)).key(SHIFT, Key::H).when(has_vertices),
        action("Reveal Faces", "Show the hidden faces again", |app| app.outbox.send(CutawayCommand::RevealFaces))
            .key(Modifiers::ALT, Key::H).when(|app| !app.editor.character.cutaway.hidden.is_empty()),
    ],
    &[
        action("Maximize Curves", "Give the curves the room of the viewport and the tabs",
            |app| app.panels.curves.is_maximized ^= true).key(COMMAND, Key::Space)
            .when(|app| !app.editor.character.scene.rig.clips.is_empty()).checked(|app| app.panels.curves.is_maximized),
        action("Light Theme", "Light panels and a light background", toggle_theme)
            .checked(|app| app.preferences.light_theme),
        action("Larger Interface", "Zoom the whole window in", |app| zoom(app, 0.1)).key(COMMAND, Key::Equals),
        action("Smaller Interface", "Zoom the whole window out", |app| zoom(app, -0.1)).key(COMMAND, Key::Minus),
        action("Normal Interface", "Go back to the usual size", |app| app.preferences.zoom = 1.0).key(COMMAND, Key::Num0),
        action("Frame Time", "Show what each frame costs", |app| app.frame_time.shown ^= true)
            .key(PLAIN, Key::F3).checked(|app| app.frame_time.shown),
    ],
];

#[rustfmt::skip]
const HELP: Menu = &[
    &[
        action("Command Palette", "Find any command by its name", |app| app.overlay = Some(Overlay::Commands))
            .key(COMMAND, Key::P),
        action("Mouse and Keys", "List every shortcut", |app| app.overlay = Some(Overlay::Shortcuts)).key(PLAIN, Key::F1),
    ],
    &[
        action("Take the Tour", "Find, see, fix and save the faults of a sample", take_tour),
        action("Open the Sample", "A clean character with three clips",
            |app| app.outbox.send(FileCommand::Open(Origin::Sample))),
    ],
];

fn has_vertices(app: &Workspace) -> bool {
    !app.editor.character.selection.vertices.is_empty()
}

fn has_edits(app: &Workspace) -> bool {
    app.editor.character.history.done() > 0
}

fn step_findings(app: &mut Workspace, forward: bool) {
    let (panels, mut cx) = app.split();
    panels.inspector.open(Tab::Findings);
    panels.inspector.findings.step(forward, &mut cx);
}

fn fix(app: &mut Workspace, edit: Edit) {
    let (panels, mut cx) = app.split();
    panels.inspector.open(Tab::Findings);
    panels.inspector.findings.fix(edit, &mut cx);
}

fn look_from(app: &mut Workspace, side: Side) {
    app.viewport
        .camera
        .look_from(side, app.editor.character.sides.front);
}

fn toggle_symmetry(app: &mut Workspace) {
    let settings = app.editor.settings;
    let symmetry = settings.symmetry.xor(Some(app.editor.character.sides.axis));
    app.outbox.send(Command::Configure(Settings {
        symmetry,
        ..settings
    }));
}

fn toggle_lock(app: &mut Workspace) {
    let character = &app.editor.character;
    app.outbox.send(Command::Lock(
        &character.locked ^ &character.selection.bones().collect(),
    ));
}

fn escape(app: &mut Workspace) {
    let editor = &app.editor;
    if editor.character.history.in_gesture()
        || editor.is_working_on_edit()
        || editor.proposal().is_some()
    {
        app.outbox.send(Command::Cancel);
    } else if !app.panels.curves.selection.keys.is_empty() {
        app.panels.curves.selection.keys.clear();
    } else if !app.viewport.was_dragging {
        app.viewport.take_back(Borrower::Finding);
        app.outbox.send(SelectCommand::Clear);
    }
}

fn configure(app: &mut Workspace, change: fn(&mut Settings)) {
    let mut settings = app.editor.settings;
    change(&mut settings);
    app.outbox.send(Command::Configure(settings));
}

fn step_mode(app: &mut Workspace, steps: usize) {
    let mode = &mut app.viewport.options.look.mode;
    *mode = Mode::ALL[(*mode as usize + steps) % Mode::ALL.len()];
}

fn toggle_theme(app: &mut Workspace) {
    app.preferences.light_theme ^= true;
    app.viewport.options.look.background = if app.preferences.light_theme {
        Background::Light
    } else {
        Background::Dark
    };
}

fn zoom(app: &mut Workspace, change: f32) {
    app.preferences.zoom = (((app.preferences.zoom + change) * 10.0).round() / 10.0)
        .clamp(*Preferences::ZOOMS.start(), *Preferences::ZOOMS.end());
}

fn take_tour(app: &mut Workspace) {
    app.tour = Some(Default::default());
    app.outbox.send(FileCommand::Open(Origin::FaultySample));
}
