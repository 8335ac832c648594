//! Lines of figures whose columns align.

use egui::{Color32, RichText, Ui};
use glam::{Mat4, Vec3};

use crate::inspect::{format_matrix, format_numbers};
use crate::ui::{theme, widgets};

pub fn card(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    theme::card().show(ui, |ui| {
        ui.set_width(ui.available_width());
        ui.spacing_mut().item_spacing.y = 2.0;
        contents(ui);
    });
}

/// Writes a label at the left and figures at the right, so that the columns of all lines align.
pub fn line(ui: &mut Ui, label: &str, figures: &str, colour: Color32) {
    let (mut rect, response) =
        ui.allocate_exact_size(egui::vec2(ui.available_width(), 14.0), egui::Sense::hover());
    let written = ui.painter().text(
        rect.right_center(),
        egui::Align2::RIGHT_CENTER,
        figures,
        theme::NUMBERS,
        colour,
    );
    widgets::cut_right(&mut rect, written.width());
    widgets::elided(
        ui.painter(),
        rect,
        egui::Align2::LEFT_CENTER,
        label,
        theme::SMALL,
        theme::weak(),
    );
    let spoken = || {
        format!(
            "{label}: {}",
            figures.split_whitespace().collect::<Vec<_>>().join(" ")
        )
    };
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Label, true, spoken()));
}

pub fn numbers(ui: &mut Ui, label: &str, numbers: &[f32], colour: Color32) {
    line(ui, label, &format_numbers(numbers), colour);
}

pub fn vector(ui: &mut Ui, label: &str, vector: Vec3, colour: Color32) {
    numbers(ui, label, &vector.to_array(), colour);
}

pub fn matrix(ui: &mut Ui, title: &str, matrix: &Mat4) {
    ui.label(RichText::new(title).small().color(theme::accent()));
    for row in format_matrix(matrix) {
        line(ui, "", &row, theme::text());
    }
}
