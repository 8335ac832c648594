//! The options of the paint tool.

use egui::{Button, Ui};

use super::Tool;
use super::gizmo::Gizmo;
use crate::editor::{EditCommand, Editor, Outbox, Settings};
use crate::model::NodeId;
use crate::ops::AnyEdit;
use crate::ops::weights::edits::{AdjustWeights, Smooth};
use crate::ops::{Adjust, Brush, BrushExtent, BrushKind, Falloff};
use crate::ui::widgets;
use crate::ui::widgets::{Number, choice, labelled};

pub const SYMMETRY_TIP: &str = "Paint the other side of the body too, on the opposite bone";
/// Each kind of brush with its label and its tip.
const KINDS: [(BrushKind, &str, &str); 6] = [
    (BrushKind::Add, "Add", "Add to the selected bone's weight"),
    (
        BrushKind::Subtract,
        "Subtract",
        "Take from the selected bone's weight",
    ),
    (
        BrushKind::Replace,
        "Replace",
        "Bring the selected bone's weight toward a value",
    ),
    (
        BrushKind::Scale,
        "Scale",
        "Multiply the selected bone's weight, which never spreads it",
    ),
    (
        BrushKind::Smooth,
        "Smooth",
        "Blend all weights with those of the neighbours",
    ),
    (
        BrushKind::Sharpen,
        "Sharpen",
        "Tighten the falloff between bones",
    ),
];

pub fn show(
    ui: &mut Ui,
    tool: &mut Tool,
    gizmo: &mut Gizmo,
    settings: &mut Settings,
    editor: &Editor,
    outbox: &mut Outbox,
) {
    let character = &editor.character;
    brush_kind(ui, &mut tool.brush);
    ui.weak("Radius");
    widgets::length(
        ui,
        "The radius of the brush. The [ and ] keys change it",
        &mut tool.radius,
        Tool::RADII,
        character.derived.size,
    );
    ui.weak("Strength");
    widgets::percent(
        ui,
        "How much one stroke does",
        &mut tool.brush.strength,
        0.0..=100.0,
    );
    if widgets::chip(ui, settings.symmetry.is_some(), "Mirror", SYMMETRY_TIP) {
        settings.symmetry = settings.symmetry.xor(Some(character.derived.sides.axis));
    }
    widgets::toggle(
        ui,
        &mut gizmo.stays_while_painting,
        "Handles",
        "Keep the pose handles, to bend the bone between strokes",
    );
    let flood = flood(&tool.brush, character.view.selection.bone);
    if widgets::button(
        ui,
        flood.is_some(),
        "Flood",
        "Apply the brush evenly to the selection or, without one, to all that is visible",
    ) && let Some(operation) = flood
    {
        outbox.send(EditCommand::Operate(operation, editor.usual_scope()));
    }
    widgets::options_menu(
        ui,
        Button::new("More"),
        "The brush's falloff, reach and mask",
        |ui| more(ui, tool, settings),
    );
}

/// Chooses the kind of brush, and the number that this kind needs.
fn brush_kind(ui: &mut Ui, brush: &mut Brush) {
    let name = KINDS
        .iter()
        .find(|(kind, ..)| *kind == brush.kind)
        .map_or("", |(_, name, _)| name);
    let kinds = egui::ComboBox::from_id_salt("brush")
        .width(78.0)
        .selected_text(name)
        .show_ui(ui, |ui| {
            for (kind, name, tip) in KINDS {
                ui.selectable_value(&mut brush.kind, kind, name)
                    .on_hover_text(tip);
            }
        });
    kinds
        .response
        .accessible_name("Kind of brush")
        .on_hover_text("What a stroke does. While you paint, Shift smooths and Ctrl inverts");
    match brush.kind {
        BrushKind::Replace => Number::weight("The weight to paint", brush.weight)
            .steps(0.004, 2)
            .width(42.0)
            .edit(ui, &mut brush.weight),
        BrushKind::Scale => Number::new("What to multiply the weight by", brush.factor)
            .range(0.0..=2.0)
            .steps(0.004, 2)
            .suffix("×")
            .width(46.0)
            .edit(ui, &mut brush.factor),
        _ => {}
    }
}

fn more(ui: &mut Ui, tool: &mut Tool, settings: &mut Settings) {
    let falloffs = [
        (Falloff::Smooth, "Soft", "Ease out toward the rim"),
        (Falloff::Linear, "Linear", "Fall evenly to the rim"),
        (
            Falloff::Constant,
            "Hard",
            "Paint at full strength up to the rim",
        ),
    ];
    labelled(ui, "Falloff", |ui| {
        choice(ui, &mut tool.brush.falloff, &falloffs)
    });
    let extents = [
        (
            BrushExtent::Surface,
            "Surface",
            "Paint only the skin that is joined to the middle of the brush",
        ),
        (
            BrushExtent::Volume,
            "Volume",
            "Paint everything inside the brush's sphere",
        ),
    ];
    labelled(ui, "Reach", |ui| {
        choice(ui, &mut tool.brush.extent, &extents)
    });
    let axes = [
        (None, "Off", "Paint one side only"),
        (Some(0), "X", SYMMETRY_TIP),
        (Some(1), "Y", SYMMETRY_TIP),
        (Some(2), "Z", SYMMETRY_TIP),
    ];
    labelled(ui, "Mirror axis", |ui| {
        choice(ui, &mut settings.symmetry, &axes)
    });
    widgets::check(
        ui,
        &mut tool.only_selection,
        "Paint only the selection",
        "Leave the vertices that are not selected alone",
    );
}

/// The operation that does evenly what the brush does.
fn flood(brush: &Brush, bone: Option<NodeId>) -> Option<AnyEdit> {
    let how = match brush.adjust() {
        None => {
            let amount = if brush.kind == BrushKind::Smooth {
                brush.strength
            } else {
                -brush.strength
            };
            return Some(Smooth { amount, rounds: 1 }.into());
        }
        Some(Adjust::Add(sign)) => Adjust::Add(sign * brush.strength),
        Some(exact) => exact,
    };
    Some(
        AdjustWeights {
            bones: vec![bone?],
            how,
        }
        .into(),
    )
}
