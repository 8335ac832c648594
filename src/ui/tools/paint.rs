use egui::Ui;

use super::length_slider;
use crate::edit::{Adjust, Brush, BrushKind, Falloff, Operation, Reach};
use crate::editor::{Edit, Settings};
use crate::scene::NodeId;
use crate::ui::inspector::Surroundings;
use crate::ui::theme;
use crate::ui::widgets::{self, Number, choice, labelled};

const KINDS: [(BrushKind, &str, &str); 6] = [
    (BrushKind::Add, "Add", "Add to the selected bone's weight"),
    (BrushKind::Subtract, "Subtract", "Take from it"),
    (BrushKind::Replace, "Replace", "Bring it toward a weight"),
    (BrushKind::Scale, "Scale", "Multiply it, which never spreads it"),
    (BrushKind::Smooth, "Smooth", "Blend all the bones' weights with their neighbours'"),
    (BrushKind::Sharpen, "Sharpen", "Tighten the falloff"),
];

pub fn show(ui: &mut Ui, settings: &mut Settings, around: &mut Surroundings) {
    let (character, tool) = (&around.editor.character, &mut around.viewport.options.tool);
    let bone = character.selection.bone;
    ui.horizontal(|ui| match bone {
        Some(bone) => {
            widgets::swatch(ui, widgets::bone_colour(character, Some(bone)));
            let state = if character.locked.contains(&bone) { " (locked)" } else { "" };
            widgets::name(
                ui,
                &format!("{}{state}", character.scene.rig.nodes.label(bone)),
                ui.available_width(),
                theme::strong(),
            );
        }
        None => _ = ui.colored_label(theme::warning(), "Choose a bone: in the tree, or hold S and click."),
    });
    let brush = &mut tool.brush;
    tool.paints |= ui.horizontal(|ui| choice(ui, &mut brush.kind, &KINDS)).inner;
    labelled(ui, "Radius", |ui| {
        length_slider(ui, "The radius of the brush; [ and ] change it", &mut tool.radius, character.size)
    });
    let slider = |ui: &mut Ui, label, tip, value: &mut f32, most| {
        labelled(ui, label, |ui| {
            widgets::slide(
                ui,
                Number::new(tip, *value).range(0.0..=most).steps(0.004, 2).width(74.0),
                value,
                false,
            )
        })
    };
    slider(ui, "Strength", "How much one stroke does", &mut brush.strength, 1.0);
    match brush.kind {
        BrushKind::Replace => slider(ui, "Weight", "The weight to paint", &mut brush.weight, 1.0),
        BrushKind::Scale => slider(ui, "Factor", "What to multiply the weight by", &mut brush.factor, 2.0),
        _ => {}
    }
    let falloffs = [
        (Falloff::Smooth, "Soft", "Eases out toward the rim"),
        (Falloff::Linear, "Linear", "Falls evenly to the rim"),
        (Falloff::Constant, "Hard", "Full strength up to the rim"),
    ];
    labelled(ui, "Falloff", |ui| choice(ui, &mut brush.falloff, &falloffs));
    labelled(ui, "Reach", |ui| {
        choice(
            ui,
            &mut brush.reach,
            &[
                (Reach::Surface, "Surface", "Only the skin that is joined to the middle of the brush"),
                (Reach::Volume, "Volume", "Everything inside the brush's sphere"),
            ],
        );
        widgets::check(ui, &mut tool.only_selection, "Only selection", "Paint only the selected vertices");
    });
    let axes = [
        (None, "Off", "Paint one side only"),
        (Some(0), "X", super::SYMMETRY_TIP),
        (Some(1), "Y", super::SYMMETRY_TIP),
        (Some(2), "Z", super::SYMMETRY_TIP),
    ];
    labelled(ui, "Symmetry", |ui| choice(ui, &mut settings.symmetry, &axes));
    let flood = flood(brush, bone);
    if labelled(ui, "", |ui| {
        widgets::button(
            ui,
            flood.is_some(),
            "Flood",
            "Apply the brush evenly to the selection or, without one, to all that is visible",
        )
    }) {
        flood
            .into_iter()
            .for_each(|operation| around.outbox.send(Edit::Operate(operation, super::scope(around.editor))));
    }
    widgets::note(ui, "While painting, Shift smooths and Ctrl inverts.");
}

fn flood(brush: &Brush, bone: Option<NodeId>) -> Option<Operation> {
    let how = match brush.adjust() {
        None => {
            return Some(Operation::Smooth {
                amount: if brush.kind == BrushKind::Smooth { brush.strength } else { -brush.strength },
                rounds: 1,
            });
        }
        Some(Adjust::Add(sign)) => Adjust::Add(sign * brush.strength),
        Some(exact) => exact,
    };
    Some(Operation::Adjust { bones: vec![bone?], how })
}
