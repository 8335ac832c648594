//! The view mode, overlays and skinning method.

use egui::Ui;
use egui::containers::menu::{MenuButton, MenuConfig};

use super::{BOXES, Viewport};
use crate::editor::{Command, Editor, Outbox, Settings};
use crate::pose::Method;
use crate::render::{Background, Bones, Mode, Wireframe};
use crate::ui::theme;
use crate::ui::widgets::{self, check, choice};

fn describe(mode: Mode) -> (&'static str, &'static str) {
    match mode {
        Mode::Territory => ("Territory", "The dominant joint, one flat colour for each"),
        Mode::Blend => {
            ("Blend", "Joint colours mixed by weight: a falloff is a gradient, a missing one an edge")
        }
        Mode::Distribution => ("Distribution", "How many weights exceed 0.05"),
        Mode::Joint => ("Joint", "The selected joint's weight, with exactly zero set apart"),
        Mode::Clay => ("Clay", "Plain lit form, without textures"),
        Mode::Shaded => ("Shaded", "The file's materials and textures"),
        Mode::Error => ("Error", "The distance between linear and dual-quaternion skinning"),
        Mode::Strain => ("Strain", "Stretch and collapse against the bind shape"),
    }
}

pub fn show(ui: &mut Ui, viewport: &mut Viewport, editor: &Editor, outbox: &mut Outbox) {
    ui.horizontal_wrapped(|ui| {
        let mode = &mut viewport.look.mode;
        let modes = egui::ComboBox::from_id_salt("mode")
            .width(104.0)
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
    });
}

fn overlays(ui: &mut Ui, viewport: &mut Viewport) {
    let look = &mut viewport.look;
    let labelled = |ui: &mut Ui, label: &str, contents: &mut dyn FnMut(&mut Ui) -> bool| {
        ui.horizontal(|ui| {
            widgets::name(ui, label, 76.0, theme::WEAK);
            contents(ui)
        });
    };
    labelled(ui, "Bones", &mut |ui| {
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
    check(ui, &mut viewport.bone_names, "Bone names", "Label the joints, as many as fit");
    check(ui, &mut look.bone_axes, "Bone axes", "Each joint's x, y and z in red, green and blue");
    check(
        ui,
        &mut look.bind_ghost,
        "Bind skeleton as a ghost",
        "Where the rest pose is not the bind pose, draw both skeletons",
    );
    ui.separator();
    labelled(ui, "Wireframe", &mut |ui| {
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
    labelled(ui, "Other bones", &mut |ui| {
        choice(
            ui,
            &mut look.hide_others,
            &[
                (false, "Greyed", "Grey what the selected bone does not move"),
                (true, "Left out", "Hide what the selected bone does not move (H)"),
            ],
        )
    });
    labelled(ui, "Background", &mut |ui| {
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
