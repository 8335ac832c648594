//! The one table behind the menus and the keys.

use egui::{Key, KeyboardShortcut, Modifiers};

use super::app::App;
use super::dialogs::Purpose;
use crate::editor::{
    Combine, Command, Edit, Editor, FileCommand, Origin, PoseCommand, Scope, SelectCommand, Settings,
};
use crate::render::{Mode, Side};
use crate::scene::{VertexId, moves_vertex};

#[derive(Clone, Copy)]
pub struct Action {
    pub name: &'static str,
    pub tip: &'static str,
    pub shortcut: Option<KeyboardShortcut>,
    pub run: fn(&mut App),
    pub enabled: fn(&App) -> bool,
    /// For a setting, whether it is on.
    pub checked: Option<fn(&App) -> bool>,
}

const fn action(name: &'static str, tip: &'static str, run: fn(&mut App)) -> Action {
    Action { name, tip, shortcut: None, run, enabled: |_| true, checked: None }
}

impl Action {
    const fn key(self, modifiers: Modifiers, key: Key) -> Self {
        Self { shortcut: Some(KeyboardShortcut::new(modifiers, key)), ..self }
    }

    const fn when(self, enabled: fn(&App) -> bool) -> Self {
        Self { enabled, ..self }
    }

    const fn checked(self, checked: fn(&App) -> bool) -> Self {
        Self { checked: Some(checked), ..self }
    }
}

const PLAIN: Modifiers = Modifiers::NONE;
const COMMAND: Modifiers = Modifiers::COMMAND;
const COMMAND_SHIFT: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

/// Each menu as groups of actions.
pub const MENUS: [(&str, &[&[Action]]); 7] = [
    ("File", FILE),
    ("Edit", EDIT),
    ("Select", SELECT),
    ("Weights", WEIGHTS),
    ("Pose", POSE),
    ("View", VIEW),
    ("Help", HELP),
];

#[rustfmt::skip]
const FILE: &[&[Action]] = &[
    &[
        action("Open…", "Open a .glb, .gltf or .vrm file", |app| app.dialogs.ask(Purpose::Open, &app.editor))
            .key(COMMAND, Key::O),
    ],
    &[
        action("Save", "Write the edited weights into the file", |app| app.outbox.send(FileCommand::Save))
            .key(COMMAND, Key::S),
        action("Save As…", "Save under another name; the extension chooses between .glb and .gltf",
            |app| app.dialogs.ask(Purpose::SaveAs, &app.editor))
            .key(COMMAND_SHIFT, Key::S),
        action("Save View as PNG…", "Write the viewport, with its legend, to a picture",
            |app| app.viewport.snapshot.request()),
    ],
    &[action("Quit", "Close the window", |app| app.outbox.send(FileCommand::Quit)).key(COMMAND, Key::Q)],
];

#[rustfmt::skip]
const EDIT: &[&[Action]] = &[&[
    action("Undo", "Take back the last edit", |app| app.outbox.send(Command::Undo))
        .key(COMMAND, Key::Z).when(|app| app.editor.character.history.undo_label().is_some()),
    action("Redo", "Make the undone edit again", |app| app.outbox.send(Command::Redo))
        .key(COMMAND_SHIFT, Key::Z).when(|app| app.editor.character.history.redo_label().is_some()),
]];

#[rustfmt::skip]
const SELECT: &[&[Action]] = &[
    &[
        action("All", "Every vertex of the visible meshes", |app| select_where(app, |_, _| true))
            .key(COMMAND, Key::A),
        action("None", "Cancel the gesture, or else clear the selection", escape).key(PLAIN, Key::Escape),
        action("Invert", "The vertices that are not selected",
            |app| select_where(app, |editor, vertex| !editor.character.selection.contains(vertex)))
            .key(COMMAND, Key::I),
    ],
    &[
        action("Bone's Territory", "Every vertex that the selected bone moves", |app| select_where(app, in_territory))
            .when(|app| app.editor.character.selection.bone.is_some()),
        action("Bad Sums", "Every vertex whose weights do not total 1",
            |app| select_where(app, |editor, vertex| editor.character.scene.has_bad_sum(vertex))),
    ],
];

pub const RENORMALIZE_TIP: &str = "Scale the weights to total 1. A vertex with no weight takes that of its \
    neighbours, or, on a piece with no weight at all, the nearest bone";

#[rustfmt::skip]
const WEIGHTS: &[&[Action]] = &[
    &[
        action("Renormalize Selection", RENORMALIZE_TIP, |app| app.outbox.send(Edit::Renormalize(Scope::Selection)))
            .key(PLAIN, Key::N).when(has_vertices),
        action("Renormalize All", RENORMALIZE_TIP, |app| app.outbox.send(Edit::Renormalize(Scope::Everything)))
            .key(Modifiers::SHIFT, Key::N),
    ],
    &[
        action("Auto-Normalize", "When a weight changes, the vertex's other weights absorb the difference",
            |app| configure(app, |settings| settings.auto_normalize ^= true))
            .checked(|app| app.editor.settings.auto_normalize),
        action("Edit Across Seams", "Edit the copies of a vertex at a UV or normal seam together",
            |app| configure(app, |settings| settings.across_seams ^= true))
            .checked(|app| app.editor.settings.across_seams),
    ],
];

#[rustfmt::skip]
const POSE: &[&[Action]] = &[
    &[
        action("Play or Pause", "Play the clip, or the test motion", |app| app.outbox.send(PoseCommand::TogglePlay))
            .key(PLAIN, Key::Space),
        action("Previous Key", "Step back one key", |app| app.outbox.send(PoseCommand::StepKey { forward: false }))
            .key(PLAIN, Key::ArrowLeft),
        action("Next Key", "Step forward one key", |app| app.outbox.send(PoseCommand::StepKey { forward: true }))
            .key(PLAIN, Key::ArrowRight),
    ],
    &[
        action("Reset Posing", "Take back all posing by hand, and the test motion",
            |app| app.outbox.send(PoseCommand::ResetAll))
            .key(Modifiers::ALT, Key::R).when(|app| app.editor.character.playback.is_posed_by_hand()),
    ],
];

#[rustfmt::skip]
const VIEW: &[&[Action]] = &[
    &[
        action("Frame Selection", "Fill the view with the selected vertices or bone",
            |app| app.viewport.frame_selection(&app.editor)).key(PLAIN, Key::F),
        action("Frame All", "Fill the view with the character", |app| app.viewport.frame_all(&app.editor))
            .key(PLAIN, Key::Home),
    ],
    &[
        action("Front", "Look along -z", |app| app.viewport.camera.look_from(Side::Front)).key(PLAIN, Key::Num1),
        action("Side", "Look along -x", |app| app.viewport.camera.look_from(Side::Right)).key(PLAIN, Key::Num3),
        action("Top", "Look down", |app| app.viewport.camera.look_from(Side::Top)).key(PLAIN, Key::Num7),
        action("Orthographic", "Draw without perspective", |app| app.viewport.camera.orthographic ^= true)
            .key(PLAIN, Key::Num5).checked(|app| app.viewport.camera.orthographic),
    ],
    &[
        action("Next Mode", "Go on to the next view mode", |app| step_mode(app, 1)).key(PLAIN, Key::M),
        action("Previous Mode", "Go back one view mode", |app| step_mode(app, Mode::ALL.len() - 1))
            .key(Modifiers::SHIFT, Key::M),
        action("Hide Other Territories", "Hide what the selected bone does not move, instead of greying it",
            |app| app.viewport.look.hide_others ^= true)
            .key(PLAIN, Key::H).checked(|app| app.viewport.look.hide_others),
    ],
];

#[rustfmt::skip]
const HELP: &[&[Action]] = &[&[
    action("Open the Sample", "A clean character with three clips",
        |app| app.outbox.send(FileCommand::Open(Origin::Sample))),
    action("Open the Faulty Sample", "The same character with a few faults to find",
        |app| app.outbox.send(FileCommand::Open(Origin::FaultySample))),
]];

pub fn all() -> impl Iterator<Item = &'static Action> {
    MENUS.into_iter().flat_map(|(_, groups)| groups).copied().flatten()
}

/// Asked before the panels are drawn, because the key that closes a field or a menu belongs to it too.
pub fn keys_are_taken(ctx: &egui::Context, editor: &Editor) -> bool {
    let was_typing = ctx.data(|data| data.get_temp(typing_id())).unwrap_or(false);
    was_typing || ctx.any_popup_open() || editor.prompt().is_some()
}

fn typing_id() -> egui::Id {
    egui::Id::unique("was typing")
}

pub fn run_shortcuts(ctx: &egui::Context, app: &mut App, keys_are_taken: bool) {
    let is_typing = ctx.text_edit_focused();
    ctx.data_mut(|data| data.insert_temp(typing_id(), is_typing));
    if keys_are_taken || is_typing {
        return;
    }
    for event in ctx.input(|input| input.events.clone()) {
        let egui::Event::Key { key, pressed: true, modifiers, .. } = event else { continue };
        let matches = |shortcut: KeyboardShortcut| {
            shortcut.logical_key == key && modifiers.matches_exact(shortcut.modifiers)
        };
        if let Some(action) =
            all().find(|action| action.shortcut.is_some_and(matches) && (action.enabled)(app))
        {
            (action.run)(app);
            ctx.request_repaint();
        }
    }
}

fn has_vertices(app: &App) -> bool {
    !app.editor.character.selection.vertices.is_empty()
}

fn in_territory(editor: &Editor, vertex: VertexId) -> bool {
    editor.character.selection.bone.is_some_and(|bone| moves_vertex(&editor.character.scene, bone, vertex))
}

fn select_where(app: &mut App, wanted: fn(&Editor, VertexId) -> bool) {
    let character = &app.editor.character;
    let parts = (0..character.visible.len()).filter(|&part| character.visible[part]);
    let vertices = parts
        .flat_map(|part| character.scene.rig.vertices_of(part))
        .filter(|&vertex| wanted(&app.editor, vertex));
    app.outbox.send(SelectCommand::Vertices(vertices.collect(), Combine::Replace));
}

fn escape(app: &mut App) {
    if app.editor.character.history.in_gesture() {
        app.outbox.send(Command::CancelGesture);
    } else if !app.viewport.was_dragging {
        app.outbox.send(SelectCommand::Clear);
    }
}

fn configure(app: &mut App, change: fn(&mut Settings)) {
    let mut settings = app.editor.settings;
    change(&mut settings);
    app.outbox.send(Command::Configure(settings));
}

fn step_mode(app: &mut App, steps: usize) {
    let mode = &mut app.viewport.look.mode;
    *mode = Mode::ALL[(*mode as usize + steps) % Mode::ALL.len()];
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_actions_share_a_name_or_a_key() {
        for (at, action) in all().enumerate() {
            for other in all().take(at) {
                assert_ne!(action.name, other.name);
                assert!(
                    action.shortcut.is_none() || action.shortcut != other.shortcut,
                    "{} and {}",
                    action.name,
                    other.name
                );
            }
        }
    }
}
