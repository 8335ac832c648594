//! The view mode, overlays and skinning method.

use egui::{Button, Ui};

use super::{BOXES, Viewport};
use crate::animation::Method;
use crate::editor::{Command, Editor, Outbox, Settings};
use crate::engines::{ENGINES, Engine, Keeps};
use crate::render::{Background, Bones, Mode, Wireframe};
use crate::ui::findings::{directxtk_weights, engine_entries};
use crate::ui::widgets;
use crate::ui::widgets::{check, choice, labelled};

pub const X_RAY_TIP: &str = "See and select through the surface";

pub fn describe(mode: Mode) -> (&'static str, &'static str) {
    match mode {
        Mode::Territory => (
            "Territory",
            "Each vertex in the colour of its strongest bone",
        ),
        Mode::Blend => (
            "Blend",
            "Bone colours mixed by weight: a falloff is a gradient, and a missing one is an edge",
        ),
        Mode::Distribution => ("Distribution", "How many bones have a weight above 0.05"),
        Mode::Joint => (
            "Weight",
            "The selected bone's weight, with exactly zero set apart",
        ),
        Mode::Mesh => ("Mesh", "One colour for each mesh"),
        Mode::Clay => ("Clay", "Plain lit form, without textures"),
        Mode::Shaded => ("Shaded", "The file's materials and textures"),
        Mode::Error => (
            "Error",
            "How far each vertex is from the compared file, or from where it should be under \
             the chosen engine. With neither, how far DQS is from LBS",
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
                    _ = ui
                        .selectable_value(mode, each, describe(each).0)
                        .on_hover_text(describe(each).1)
                });
            });
        modes
            .response
            .accessible_name("View mode")
            .on_hover_text("What the colours show (M steps through them)");
        widgets::options_menu(
            ui,
            Button::new("Overlays"),
            "Bones, wireframe, normals, boxes and background",
            |ui| overlays(ui, viewport),
        );
        widgets::toggle(ui, &mut viewport.options.look.x_ray, "X-ray", X_RAY_TIP);
        viewport.section_menu(ui, editor, outbox);

        let mut shown = Some(editor.settings.method).filter(|_| !viewport.side_by_side);
        let methods = [
            (
                Some(Method::Lbs),
                "LBS",
                "Linear blend skinning, as glTF defines it",
            ),
            (
                Some(Method::Dqs),
                "DQS",
                "Dual-quaternion skinning, which keeps volume at bends and twists",
            ),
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
    let custom = Some(engine)
        .filter(|engine| !ENGINES.contains(engine))
        .unwrap_or(Engine::custom(4, Keeps::Largest, true));
    let menu = egui::ComboBox::from_id_salt("engine")
        .width(96.0)
        .height(400.0)
        .selected_text(engine.label)
        .show_ui(ui, |ui| {
            for each in engine_entries(engine) {
                ui.selectable_value(&mut engine, each, each.label)
                    .on_hover_text(each.describe());
            }
            ui.selectable_value(&mut engine, custom, custom.label)
                .on_hover_text("Set its rules under Findings > Engines");
        });
    menu.response
        .accessible_name("Engine")
        .on_hover_text("Deform the mesh as this engine would, without touching the data");
    directxtk_weights(ui, &mut engine);
    if engine != editor.settings.engine {
        outbox.send(Command::Configure(Settings {
            engine,
            ..editor.settings
        }));
    }
}

fn overlays(ui: &mut Ui, viewport: &mut Viewport) {
    let look = &mut viewport.options.look;
    labelled(ui, "Bones", |ui| {
        choice(
            ui,
            &mut look.bones,
            &[
                (Bones::Hidden, "None", "Draw no skeleton"),
                (Bones::Lines, "Lines", "Draw bones as lines"),
                (
                    Bones::Solids,
                    "Solids",
                    "Draw bones as solids, which show a twist",
                ),
            ],
        )
    });
    check(
        ui,
        &mut look.bones_in_front,
        "Bones in front",
        "Draw the skeleton over the mesh, not inside it",
    );
    check(
        ui,
        &mut viewport.options.bone_names,
        "Bone names",
        "Label as many bones as fit",
    );
    let mut has_trail = !viewport.options.hides_trail;
    check(
        ui,
        &mut has_trail,
        "Motion trail",
        "Draw the way that the selected bone's tip takes through the clip",
    );
    viewport.options.hides_trail = !has_trail;
    check(
        ui,
        &mut look.bone_axes,
        "Bone axes",
        "Draw each bone's x, y and z in red, green and blue",
    );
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
    check(
        ui,
        &mut look.points,
        "Vertex points",
        "A dot on every vertex",
    );
    check(
        ui,
        &mut look.normals,
        "Normals",
        "The skinned normals, in cyan, where the file has any",
    );
    check(
        ui,
        &mut look.tangents,
        "Tangents",
        "The skinned tangents, in pink, where the file has any",
    );
    ui.separator();
    BOXES
        .into_iter()
        .zip(&mut viewport.boxes)
        .for_each(|((name, tip, _), shown)| check(ui, shown, name, tip));
    check(ui, &mut look.grid, "Ground grid", "A grid at y = 0");
    check(
        ui,
        &mut viewport.options.follows,
        "Camera follows",
        "Keep the character in view while it travels",
    );
    ui.separator();
    let mut others = (look.hide_others, look.colours_others && !look.hide_others);
    let treatments = [
        (
            (false, true),
            "Coloured",
            "Leave the other territories their colours while a bone is selected",
        ),
        (
            (false, false),
            "Greyed",
            "Grey what the selected bone does not move",
        ),
        (
            (true, false),
            "Hidden",
            "Hide what the selected bone does not move (H)",
        ),
    ];
    if labelled(ui, "Other bones", |ui| choice(ui, &mut others, &treatments)) {
        (look.hide_others, look.colours_others) = others;
    }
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
    check(
        ui,
        &mut look.colour_blind_safe,
        "Colour-blind-safe ramps",
        "Ramps that also differ in lightness",
    );
}
