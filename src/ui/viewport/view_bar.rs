//! The view mode, overlays and skinning method.

use egui::{Button, Ui};

use super::{BOXES, ViewOptions, Viewport};
use crate::animation::Method;
use crate::editor::{Command, Editor, Outbox, Settings};
use crate::engines::{ENGINES, Engine, Keeps};
use crate::render::{Background, Bones, Look, Mode, Wireframe};
use crate::ui::findings::{directxtk_weights, engine_entries};
use crate::ui::widgets;
use crate::ui::widgets::{check, choice, labelled};

pub const X_RAY_TIP: &str = "See and select through the surface";

/// The label and the tip of a mode.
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
        Mode::Normals => (
            "Normals",
            "The angle between each stored normal and its surface, in this pose",
        ),
        Mode::Morph => ("Morph", "How far the selected morph moves each vertex"),
        Mode::Strain => ("Strain", "Stretch and collapse against the bind shape"),
    }
}

pub fn show(ui: &mut Ui, viewport: &mut Viewport, editor: &Editor, outbox: &mut Outbox) {
    ui.horizontal_wrapped(|ui| {
        mode_menu(ui, &mut viewport.options.look.mode);
        widgets::options_menu(
            ui,
            Button::new("Overlays"),
            "Bones, wireframe, normals, boxes and background",
            |ui| overlays(ui, viewport),
        );
        widgets::toggle(ui, &mut viewport.options.look.x_ray, "X-ray", X_RAY_TIP);
        viewport.section_menu(ui, editor, outbox);

        method_choice(ui, viewport, editor, outbox);
        engines(ui, editor, outbox);
        let character = &editor.character;
        if character.history.done() > 0
            && widgets::chip(
                ui,
                character.view.shows_before,
                "Before",
                "Draw the character as it was before the last edit (B)",
            )
        {
            outbox.send(Command::ShowBefore(!character.view.shows_before));
        }
    });
}

fn mode_menu(ui: &mut Ui, mode: &mut Mode) {
    let menu = egui::ComboBox::from_id_salt("mode")
        .width(96.0)
        .selected_text(describe(*mode).0)
        .show_ui(ui, |ui| {
            for each in Mode::ALL {
                let (label, tip) = describe(each);
                ui.selectable_value(mode, each, label).on_hover_text(tip);
            }
        });
    menu.response
        .accessible_name("View mode")
        .on_hover_text("What the colours show (M steps through them)");
}

fn method_choice(ui: &mut Ui, viewport: &mut Viewport, editor: &Editor, outbox: &mut Outbox) {
    let mut shown = if viewport.side_by_side {
        None
    } else {
        Some(editor.settings.method)
    };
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
}

fn engines(ui: &mut Ui, editor: &Editor, outbox: &mut Outbox) {
    let mut engine = editor.settings.engine;
    let custom = if ENGINES.contains(&engine) {
        Engine::custom(4, Keeps::Largest, true)
    } else {
        engine
    };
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
    skeleton_overlays(ui, &mut viewport.options);
    ui.separator();
    surface_overlays(ui, &mut viewport.options.look);
    ui.separator();
    scene_overlays(ui, viewport);
    ui.separator();
    colour_options(ui, &mut viewport.options.look);
}

fn skeleton_overlays(ui: &mut Ui, options: &mut ViewOptions) {
    let look = &mut options.look;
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
        &mut options.bone_names,
        "Bone names",
        "Label as many bones as fit",
    );
    let mut has_trail = !options.hides_trail;
    check(
        ui,
        &mut has_trail,
        "Motion trail",
        "Draw the way that the selected bone's tip takes through the clip",
    );
    options.hides_trail = !has_trail;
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
}

fn surface_overlays(ui: &mut Ui, look: &mut Look) {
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
}

fn scene_overlays(ui: &mut Ui, viewport: &mut Viewport) {
    for (kind, shown) in BOXES.iter().zip(&mut viewport.boxes) {
        check(ui, shown, kind.name, kind.tip);
    }
    check(
        ui,
        &mut viewport.options.look.grid,
        "Ground grid",
        "A grid at y = 0",
    );
    check(
        ui,
        &mut viewport.options.follows,
        "Camera follows",
        "Keep the character in view while it travels",
    );
}

/// How the skin is drawn where the selected bone does not move it.
#[derive(Clone, Copy, PartialEq)]
enum OtherBones {
    Coloured,
    Greyed,
    Hidden,
}

fn colour_options(ui: &mut Ui, look: &mut Look) {
    let mut others = if look.hide_others {
        OtherBones::Hidden
    } else if look.colours_others {
        OtherBones::Coloured
    } else {
        OtherBones::Greyed
    };
    let treatments = [
        (
            OtherBones::Coloured,
            "Coloured",
            "Leave the other territories their colours while a bone is selected",
        ),
        (
            OtherBones::Greyed,
            "Greyed",
            "Grey what the selected bone does not move",
        ),
        (
            OtherBones::Hidden,
            "Hidden",
            "Hide what the selected bone does not move (H)",
        ),
    ];
    if labelled(ui, "Other bones", |ui| choice(ui, &mut others, &treatments)) {
        look.hide_others = others == OtherBones::Hidden;
        look.colours_others = others == OtherBones::Coloured;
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
