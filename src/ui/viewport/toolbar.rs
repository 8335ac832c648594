//! The view mode, overlays and skinning method.

use egui::Ui;
use egui::containers::menu::{MenuButton, MenuConfig};

use super::{BOXES, Shape, Viewport};
use crate::editor::{Command, Editor, Outbox, Settings};
use crate::pose::{ENGINES, Engine, Keeps, Method};
use crate::render::{Background, Bones, Mode, Wireframe};
use crate::ui::findings::{directxtk_weights, engine_entries};
use crate::ui::widgets::{self, check, choice, labelled};

pub fn describe(mode: Mode) -> (&'static str, &'static str) {
    match mode {
        Mode::Territory => ("Territory", "The dominant joint, one flat colour for each"),
        Mode::Blend => {
            ("Blend", "Joint colours mixed by weight: a falloff is a gradient, a missing one an edge")
        }
        Mode::Distribution => ("Distribution", "How many weights exceed 0.05"),
        Mode::Joint => ("Joint", "The selected joint's weight, with exactly zero set apart"),
        Mode::Clay => ("Clay", "Plain lit form, without textures"),
        Mode::Shaded => ("Shaded", "The file's materials and textures"),
        Mode::Error => (
            "Error",
            "The distance from a compared file; else from the true result under an engine; else between LBS and DQS",
        ),
        Mode::Strain => ("Strain", "Stretch and collapse against the bind shape"),
    }
}

pub fn show(ui: &mut Ui, viewport: &mut Viewport, editor: &Editor, outbox: &mut Outbox) {
    ui.horizontal_wrapped(|ui| {
        let mode = &mut viewport.options.look.mode;
        let modes = egui::ComboBox::from_id_salt("mode")
            .width(96.0)
            .selected_text(describe(*mode).0)
            .show_ui(ui, |ui| {
                Mode::ALL.into_iter().for_each(|each| {
                    _ = ui.selectable_value(mode, each, describe(each).0).on_hover_text(describe(each).1)
                });
            });
        modes
            .response
            .accessible_name("View mode")
            .on_hover_text("What the colours show (M steps through them)");
        let stays_open = MenuConfig::new()
            .close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside)
            .style(egui::style::StyleModifier::default());
        MenuButton::new("Overlays")
            .config(stays_open)
            .ui(ui, |ui| overlays(ui, viewport))
            .0
            .on_hover_text("Bones, wireframe, normals, boxes and background");

        let mut shown = Some(editor.settings.method).filter(|_| !viewport.side_by_side);
        let methods = [
            (Some(Method::Lbs), "LBS", "Linear blend skinning, as glTF defines it"),
            (Some(Method::Dqs), "DQS", "Dual-quaternion skinning, which keeps volume at bends and twists"),
            (None, "Both", "LBS and DQS side by side, under one camera"),
        ];
        if choice(ui, &mut shown, &methods) {
            viewport.side_by_side = shown.is_none();
            outbox.send(Command::Configure(Settings {
                method: shown.unwrap_or(Method::Lbs),
                ..editor.settings
            }));
        }
        engines(ui, editor, outbox);
        let selecting = match viewport.options.tool.shape {
            Shape::Box => "Select",
            Shape::Lasso => "Lasso",
            Shape::Brush => "Brush select",
        };
        let tools = [
            (false, selecting, "Click or drag to select. Q goes on to the next of box, lasso and brush"),
            (true, "Paint", "Drag to paint the selected bone's weight (P)"),
        ];
        choice(ui, &mut viewport.options.tool.paints, &tools);
        let character = &editor.character;
        if character.history.done() > 0
            && widgets::chip(
                ui,
                character.shows_before,
                "Before",
                "Draw the character as it was before the last edit (B)",
            )
        {
            outbox.send(Command::ShowBefore(!character.shows_before));
        }
    });
}

fn engines(ui: &mut Ui, editor: &Editor, outbox: &mut Outbox) {
    let mut engine = editor.settings.engine;
    let custom = Some(engine).filter(|engine| !ENGINES.contains(engine)).unwrap_or(Engine::custom(
        4,
        Keeps::Largest,
        true,
    ));
    let menu = egui::ComboBox::from_id_salt("engine")
        .width(96.0)
        .height(400.0)
        .selected_text(engine.label)
        .show_ui(ui, |ui| {
            for each in engine_entries(engine) {
                ui.selectable_value(&mut engine, each, each.label).on_hover_text(each.describe());
            }
            ui.selectable_value(&mut engine, custom, custom.label)
                .on_hover_text("Set its rules under Findings > Engines");
        });
    menu.response
        .accessible_name("Engine")
        .on_hover_text("Deform the mesh as this engine would, without touching the data");
    directxtk_weights(ui, &mut engine);
    if engine != editor.settings.engine {
        outbox.send(Command::Configure(Settings { engine, ..editor.settings }));
    }
}

fn overlays(ui: &mut Ui, viewport: &mut Viewport) {
    let look = &mut viewport.options.look;
    labelled(ui, "Bones", |ui| {
        choice(
            ui,
            &mut look.bones,
            &[
                (Bones::Hidden, "Hidden", "Draw no skeleton"),
                (Bones::Lines, "Lines", "Draw bones as lines"),
                (Bones::Solids, "Solids", "Draw bones as solids, which show a twist"),
            ],
        )
    });
    check(ui, &mut look.bones_in_front, "Bones in front", "Draw the skeleton over the mesh, not inside it");
    check(ui, &mut viewport.options.bone_names, "Bone names", "Label the joints, as many as fit");
    check(ui, &mut look.bone_axes, "Bone axes", "Each joint's x, y and z in red, green and blue");
    check(
        ui,
        &mut look.bind_ghost,
        "Bind skeleton as a ghost",
        "Where the rest pose is not the bind pose, draw both skeletons",
    );
    ui.separator();
    labelled(ui, "Wireframe", |ui| {
        choice(
            ui,
            &mut look.wireframe,
            &[
                (Wireframe::Off, "Off", "Draw no edges"),
                (Wireframe::OnTop, "On top", "Draw the edges on the surface"),
                (Wireframe::Alone, "Alone", "Draw only the edges"),
            ],
        )
    });
    check(ui, &mut look.points, "Vertex points", "A dot on every vertex");
    check(ui, &mut look.normals, "Normals", "The skinned normals, in cyan, where the file has any");
    check(ui, &mut look.tangents, "Tangents", "The skinned tangents, in pink, where the file has any");
    ui.separator();
    BOXES
        .into_iter()
        .zip(&mut viewport.boxes)
        .for_each(|((name, tip, _), shown)| check(ui, shown, name, tip));
    check(ui, &mut look.grid, "Ground grid", "A grid at y = 0");
    ui.separator();
    labelled(ui, "Other bones", |ui| {
        choice(
            ui,
            &mut look.hide_others,
            &[
                (false, "Greyed", "Grey what the selected bone does not move"),
                (true, "Left out", "Hide what the selected bone does not move (H)"),
            ],
        )
    });
    labelled(ui, "Background", |ui| {
        choice(
            ui,
            &mut look.background,
            &[
                (Background::Dark, "Dark", "A dark background"),
                (Background::Light, "Light", "A light background"),
            ],
        )
    });
    check(ui, &mut look.colour_blind_safe, "Colour-blind-safe ramps", "Ramps that also differ in lightness");
}
