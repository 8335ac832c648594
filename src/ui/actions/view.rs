//! The View menu.

use egui::Key;

use super::action::{ALT, COMMAND, Menu, PLAIN, SHIFT, action, has_vertices};
use crate::editor::CutawayCommand;
use crate::render::{Background, Mode, Side};
use crate::ui::preferences::Preferences;
use crate::ui::viewport;
use crate::ui::workspace::Workspace;

const ZOOM_STEP: f32 = 0.1;

pub const VIEW: Menu = &[
    &[
        action(
            "Frame Selection",
            "Fill the view with the selected vertices or bone",
            |app| app.viewport.frame_selection(&app.editor),
        )
        .key(PLAIN, Key::F),
        action("Frame All", "Fill the view with the character", |app| {
            app.viewport.frame_all(&app.editor)
        })
        .key(PLAIN, Key::Home),
        action("Front", "Look at the character from its front", |app| {
            look_from(app, Side::Front)
        })
        .key(PLAIN, Key::Num1),
        action("Side", "Look at the character from its left", |app| {
            look_from(app, Side::Left)
        })
        .key(PLAIN, Key::Num3),
        action("Top", "Look at the character from above", |app| {
            look_from(app, Side::Top)
        })
        .key(PLAIN, Key::Num7),
        action("Orthographic", "Draw without perspective", |app| {
            app.viewport.camera.orthographic ^= true
        })
        .key(PLAIN, Key::Num5)
        .checked(|app| app.viewport.camera.orthographic),
    ],
    &[
        action("Next Mode", "Go on to the next view mode", |app| {
            step_mode(app, 1)
        })
        .key(PLAIN, Key::M),
        action("Previous Mode", "Go back one view mode", |app| {
            step_mode(app, Mode::ALL.len() - 1)
        })
        .key(SHIFT, Key::M),
        action(
            "Hide Other Territories",
            "Hide what the selected bone does not move, instead of greying it",
            |app| app.viewport.options.look.hide_others ^= true,
        )
        .key(PLAIN, Key::H)
        .checked(|app| app.viewport.options.look.hide_others),
    ],
    &[
        action("X-Ray", viewport::X_RAY_TIP, |app| {
            app.viewport.options.look.x_ray ^= true
        })
        .key(ALT, Key::Z)
        .checked(|app| app.viewport.options.look.x_ray),
        action(
            "Section Plane",
            "Cut away what lies between you and the selection, or the near half of the character",
            |app| app.viewport.toggle_section(&app.editor, &mut app.outbox),
        )
        .key(PLAIN, Key::C)
        .checked(|app| app.editor.character.view.cutaway.section.is_some()),
        action(
            "Hide Selected Faces",
            "Take the selected faces out of the view, to reach what lies behind them",
            |app| app.outbox.send(CutawayCommand::HideSelected),
        )
        .key(SHIFT, Key::H)
        .when(has_vertices),
        action("Reveal Faces", "Show the hidden faces again", |app| {
            app.outbox.send(CutawayCommand::RevealFaces)
        })
        .key(ALT, Key::H)
        .when(|app| !app.editor.character.view.cutaway.hidden.is_empty()),
    ],
    &[
        action(
            "Maximize Curves",
            "Give the curves the room of the viewport and the tabs",
            |app| app.panels.curves.is_maximized ^= true,
        )
        .key(COMMAND, Key::Space)
        .when(|app| !app.editor.character.scene.rig.clips.is_empty())
        .checked(|app| app.panels.curves.is_maximized),
        action(
            "Light Theme",
            "Light panels and a light background",
            toggle_theme,
        )
        .checked(|app| app.preferences.light_theme),
        action("Larger Interface", "Zoom the whole window in", |app| {
            zoom(app, ZOOM_STEP)
        })
        .key(COMMAND, Key::Equals),
        action("Smaller Interface", "Zoom the whole window out", |app| {
            zoom(app, -ZOOM_STEP)
        })
        .key(COMMAND, Key::Minus),
        action("Normal Interface", "Go back to the usual size", |app| {
            app.preferences.zoom = 1.0
        })
        .key(COMMAND, Key::Num0),
        action("Frame Time", "Show what each frame costs", |app| {
            app.frame_time.shown ^= true
        })
        .key(PLAIN, Key::F3)
        .checked(|app| app.frame_time.shown),
    ],
];

fn look_from(app: &mut Workspace, side: Side) {
    app.viewport
        .camera
        .look_from(side, app.editor.character.derived.sides.front);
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

/// Rounds to a tenth, so that repeated steps do not drift.
fn zoom(app: &mut Workspace, change: f32) {
    app.preferences.zoom = (((app.preferences.zoom + change) * 10.0).round() / 10.0)
        .clamp(*Preferences::ZOOMS.start(), *Preferences::ZOOMS.end());
}
