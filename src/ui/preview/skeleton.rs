//! The settings of the edits in the Skeleton menu.

use egui::{Slider, TextEdit, Ui};
use egui_plot::{GridInput, GridMark, Line, Plot, Points, VLine};

use crate::editor::EditPreview;
use crate::ops::skeleton::{NameRule, ReductionCurve, SkeletonEdit};
use crate::text::{grouped, length_text};
use crate::ui::{theme, widgets};

pub const APPLY_SCALE_TIP: &str = "Bake the armature's scale and quarter turn into the bones, keys and bind matrices, so \
     that every bone is in metres";
pub const MERGE_TIP: &str =
    "Move meshes from an idle copy of the skeleton to the one that the clips move";
pub const DROP_UNUSED_TIP: &str =
    "Take out the bones that have no weight and no other use. Locked bones stay";
pub const REMOVE_TIP: &str =
    "Give the bone's weights to the bone above it. Its children keep their motion";
pub const REDUCE_TIP: &str =
    "Give up the bones whose loss shows least, and refit the weights. Locked bones stay";
pub const RENAME_TIP: &str =
    "Take a prefix off the names of all the bones, or replace text in them";
const FIT_TIP: &str =
    "Drop the unused bones and, if that is not enough, give up those whose loss shows least";

const PLOT_HEIGHT: f32 = 130.0;

pub fn settings(ui: &mut Ui, edit: &mut SkeletonEdit, proposal: &EditPreview) {
    let tip = match edit {
        SkeletonEdit::ApplyScale => APPLY_SCALE_TIP,
        SkeletonEdit::MergeDuplicates => MERGE_TIP,
        SkeletonEdit::DropUnused { .. } => DROP_UNUSED_TIP,
        SkeletonEdit::Remove(_) => REMOVE_TIP,
        SkeletonEdit::Reduce { .. } => REDUCE_TIP,
        SkeletonEdit::FitSkins(_) => FIT_TIP,
        SkeletonEdit::Rename(_) | SkeletonEdit::RenameByRule(_) => RENAME_TIP,
    };
    widgets::note(ui, format!("{tip}."));
    match edit {
        SkeletonEdit::Reduce { count, .. } => bone_count(ui, count, proposal),
        SkeletonEdit::RenameByRule(rule) => name_rule(ui, rule),
        _ => {}
    }
}

fn name_rule(ui: &mut Ui, rule: &mut NameRule) {
    widgets::check(
        ui,
        &mut rule.strips_prefix,
        "Strip the prefix",
        "Take off a namespace such as mixamorig:, or a shared prefix such as DEF-",
    );
    for (label, text, tip) in [
        (
            "Find",
            &mut rule.find,
            "The text to replace in every bone's name. Case counts",
        ),
        (
            "Replace with",
            &mut rule.replacement,
            "Leave this empty to take the text out",
        ),
    ] {
        widgets::labelled(ui, label, |ui| {
            ui.add(TextEdit::singleline(text).desired_width(f32::INFINITY))
                .accessible_name(label)
                .on_hover_text(tip)
        });
    }
}

fn bone_count(ui: &mut Ui, count: &mut usize, proposal: &EditPreview) {
    let total = proposal.before.rig.bones().count();
    let curve = proposal
        .curve
        .as_ref()
        .filter(|curve| curve.points.len() > 1);
    let least = curve
        .and_then(|curve| curve.points.last())
        .map_or(1, |&(least, _)| least);
    widgets::labelled(ui, "Bones", |ui| {
        ui.spacing_mut().slider_width = (ui.available_width() - 96.0).max(30.0);
        let slider = Slider::new(count, least..=total)
            .show_value(false)
            .clamping(egui::SliderClamping::Edits);
        ui.add(slider)
            .accessible_name("Slide: bones to keep")
            .on_hover_text("How many bones are left");
        widgets::count(ui, "Bones to keep", count, total);
        widgets::note(ui, format!("of {}", grouped(total)));
    });
    if let Some(curve) = curve {
        error_plot(ui, curve, count);
        widgets::note(
            ui,
            "How far the skin moves (RMS) with each number of bones, before the weights are \
             refitted.",
        );
    }
}

/// The error spans many powers of ten, so its axis is logarithmic.
fn error_plot(ui: &mut Ui, curve: &ReductionCurve, count: &mut usize) {
    const LEAST_METRES: f32 = 1e-4;
    let point = |&(bones, metres): &(usize, f32)| {
        [bones as f64, f64::from(metres.max(LEAST_METRES).log10())]
    };
    let plot = Plot::new("error by bones")
        .height(PLOT_HEIGHT)
        .allow_drag(false)
        .allow_zoom(false)
        .allow_scroll(false)
        .allow_boxed_zoom(false)
        .show_x(false)
        .show_y(false)
        .y_axis_min_width(52.0)
        .grid_color(theme::control_hover())
        .grid_spacing(8.0..=40.0)
        .y_grid_spacer(powers_of_ten)
        .y_axis_formatter(|mark, _| length_text(10f32.powi(mark.value as i32) * 1.0001));
    let shown = plot.show(ui, |plot| {
        plot.line(
            Line::new("", Vec::from_iter(curve.points.iter().map(point)))
                .color(theme::accent())
                .width(1.5),
        );
        plot.vline(VLine::new("", *count as f64).color(theme::weak()));
        let chosen = curve.points.iter().rfind(|&&(bones, _)| bones >= *count);
        plot.points(
            Points::new(
                "",
                Vec::from_iter(chosen.map(|&(_, metres)| point(&(*count, metres)))),
            )
            .color(theme::strong())
            .radius(3.5),
        );
        plot.pointer_coordinate()
            .filter(|_| plot.response().is_pointer_button_down_on())
    });
    if let (Some(pressed), [(most, _), .., (least, _)]) = (shown.inner, &curve.points[..]) {
        *count = (pressed.x.round() as usize).clamp(*least, *most);
    }
}

fn powers_of_ten(axis: GridInput) -> Vec<GridMark> {
    let powers = axis.bounds.0.ceil() as i32..=axis.bounds.1.floor() as i32;
    // A large step keeps every label.
    powers
        .map(|power| GridMark {
            value: f64::from(power),
            step_size: 1e3,
        })
        .collect()
}
