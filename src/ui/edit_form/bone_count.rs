//! The control for how many bones to leave, with a plot of what each number costs.

use egui::{Slider, Ui};
use egui_plot::{GridInput, GridMark, Line, Plot, Points, VLine};

use crate::editor::EditPreview;
use crate::ops::skeleton::ReductionCurve;
use crate::text::{grouped, length_text};
use crate::ui::{theme, widgets};

const PLOT_HEIGHT: f32 = 130.0;

pub fn show(ui: &mut Ui, label: &str, tip: &str, count: &mut usize, preview: &EditPreview) {
    let total = preview.before.rig.bones().count();
    let curve = preview
        .curve
        .as_ref()
        .filter(|curve| curve.points.len() > 1);
    let least = curve
        .and_then(|curve| curve.points.last())
        .map_or(1, |&(least, _)| least);
    widgets::labelled(ui, label, |ui| {
        ui.spacing_mut().slider_width = (ui.available_width() - 96.0).max(30.0);
        let slider = Slider::new(count, least..=total)
            .show_value(false)
            .clamping(egui::SliderClamping::Edits);
        ui.add(slider)
            .accessible_name("Slide: bones to keep")
            .on_hover_text(tip);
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
        if plot.response().is_pointer_button_down_on() {
            plot.pointer_coordinate()
        } else {
            None
        }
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
