//! Linear blending on typed points, with no file involved.

use egui::{RichText, Ui};
use glam::Vec3;

use crate::inspect::format_numbers;
use crate::ui::theme;
use crate::ui::widgets;
use crate::ui::widgets::{Icon, Number};

const SUM_TOLERANCE: f32 = 1e-6;

pub struct Scratch {
    /// Where each joint alone would put the vertex, and its weight.
    terms: Vec<(Vec3, f32)>,
}

impl Default for Scratch {
    fn default() -> Self {
        Self {
            terms: vec![(Vec3::ZERO, 0.75), (Vec3::new(0.0, 4.0, 0.0), 0.25)],
        }
    }
}

impl Scratch {
    pub fn show(&mut self, ui: &mut Ui) {
        widgets::note(
            ui,
            "Each point is where one bone alone would put a vertex. Linear blending adds them \
             up by weight.",
        );
        let mut removed = None;
        for (at, (point, weight)) in self.terms.iter_mut().enumerate() {
            ui.horizontal(|ui| {
                if term_row(ui, at + 1, point, weight) {
                    removed = Some(at);
                }
            });
        }
        if let Some(at) = removed {
            self.terms.remove(at);
        }
        let total: f32 = self
            .terms
            .iter()
            .fold(0.0, |total, (_, weight)| total + weight);
        ui.horizontal(|ui| {
            if widgets::button(ui, true, "Add point", "Blend one more point") {
                self.terms.push((Vec3::ZERO, 0.0));
            }
            if widgets::button(
                ui,
                total.is_normal(),
                "Normalize",
                "Scale the weights to total 1",
            ) {
                for (_, weight) in &mut self.terms {
                    *weight /= total;
                }
            }
            if widgets::button(ui, true, "Start over", "Go back to the first example") {
                *self = Self::default();
            }
        });
        theme::card().show(ui, |ui| self.sum(ui, total));
        if (total - 1.0).abs() > SUM_TOLERANCE {
            ui.colored_label(
                theme::warning(),
                "The weights do not total 1, so the result is scaled about the origin.",
            );
        }
    }

    fn sum(&self, ui: &mut Ui, total: f32) {
        ui.set_width(ui.available_width());
        let line = |label: &str, numbers: &[f32]| {
            RichText::new(format!("{label:<14}{}", format_numbers(numbers))).monospace()
        };
        let shares = self.terms.iter().map(|(point, weight)| point * weight);
        for (at, share) in shares.clone().enumerate() {
            ui.label(line(&format!("Share {}", at + 1), &share.to_array()));
        }
        ui.label(line("Weight total", &[total]));
        let result: Vec3 = shares.sum();
        ui.label(line("Result", &result.to_array()).strong());
    }
}

/// Returns whether the point is to be removed.
fn term_row(ui: &mut Ui, number: usize, point: &mut Vec3, weight: &mut f32) -> bool {
    widgets::name(ui, &format!("Point {number}"), 48.0, theme::text());
    for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
        Number::new(&format!("{name} of point {number}"), point[axis])
            .width(56.0)
            .edit(ui, &mut point[axis]);
    }
    ui.label("×");
    Number::new(&format!("Weight of point {number}"), *weight)
        .steps(0.004, 3)
        .width(56.0)
        .edit(ui, weight);
    Icon::Cross
        .button(ui, &format!("Remove point {number}"), "Remove this point")
        .clicked()
}
