//! The worked sum: each bone's point times its weight, added up.

use egui::{Align2, Color32, Rect, Sense, Ui, vec2};
use glam::Vec3;

use crate::animation::Method;
use crate::editor::Character;
use crate::inspect::{BlendBreakdown, Term, format_numbers};
use crate::ui::theme;
use crate::ui::widgets;
use crate::ui::widgets::{cut_left, cut_right};

const SUM_TOLERANCE: f32 = 1e-5;
const LINE_HEIGHT: f32 = 15.0;
const FIGURE_WIDTH: f32 = 62.0;

pub fn show(ui: &mut Ui, character: &Character, breakdown: &BlendBreakdown) {
    ui.spacing_mut().item_spacing.y = 0.0;
    let heading = row(
        ui,
        "Axes",
        ["x", "y", "z"].map(str::to_owned),
        theme::weak(),
    );
    ui.painter().text(
        heading.left_center(),
        Align2::LEFT_CENTER,
        "In metres of the world",
        theme::SMALL,
        theme::weak(),
    );
    for term in &breakdown.terms {
        term_lines(ui, character, term);
    }
    if let Some((missing, anchor)) = breakdown.pull {
        ui.add_space(3.0);
        let label = point(ui, "Point of the missing weight", anchor, theme::weak());
        caption(ui, label, "The missing weight pulls to", theme::error());
        let label = point(
            ui,
            "Share of the missing weight",
            anchor * missing,
            theme::error(),
        );
        times(ui, label, missing, theme::error());
    }
    ui.add_space(3.0);
    ui.painter().hline(
        ui.max_rect().x_range(),
        ui.cursor().top(),
        (1.0, theme::weak()),
    );
    ui.add_space(3.0);
    let label = point(ui, "Sum", breakdown.lbs, theme::strong());
    caption(ui, label, "Added up", theme::strong());
    let is_whole = (breakdown.total - 1.0).abs() <= SUM_TOLERANCE;
    let total = format!("weights total {:.4}", breakdown.total);
    ui.painter().text(
        label.right_center(),
        Align2::RIGHT_CENTER,
        total,
        theme::SMALL,
        if is_whole {
            theme::weak()
        } else {
            theme::error()
        },
    );
    if breakdown.method == Method::Dqs {
        let label = point(ui, "With DQS", breakdown.dqs, theme::accent());
        caption(ui, label, "DQS puts it here instead", theme::accent());
    }
}

/// Writes a bone's point, and below it that point times the weight.
fn term_lines(ui: &mut Ui, character: &Character, term: &Term) {
    let name = character.derived.names.of(term.node);
    let colour = character
        .derived
        .hues
        .colour(term.node)
        .map_or(theme::text(), theme::ink);
    ui.add_space(3.0);
    let mut label = point(ui, &format!("Point of {name}"), term.point, theme::weak());
    let bar = Rect::from_min_size(
        label.min + vec2(0.0, 1.0),
        vec2(3.0, 2.0 * LINE_HEIGHT - 2.0),
    );
    ui.painter()
        .rect_filled(bar, 1.0, widgets::bone_colour(character, Some(term.node)));
    cut_left(&mut label, 8.0);
    let written = ui.painter().text(
        label.right_center(),
        Align2::RIGHT_CENTER,
        "puts it at",
        theme::SMALL,
        theme::weak(),
    );
    cut_right(&mut label, written.width() + 4.0);
    widgets::bone_name(
        ui.painter(),
        label,
        character,
        term.node,
        theme::BODY,
        colour,
    );

    let label = point(ui, &format!("Share of {name}"), term.share, colour);
    times(ui, label, term.weight, colour);
}

fn caption(ui: &Ui, rect: Rect, text: &str, colour: Color32) {
    widgets::elided(
        ui.painter(),
        rect,
        Align2::LEFT_CENTER,
        text,
        theme::BODY,
        colour,
    );
}

fn times(ui: &Ui, rect: Rect, weight: f32, colour: Color32) {
    ui.painter().text(
        rect.right_center(),
        Align2::RIGHT_CENTER,
        format!("× {weight:.4} ="),
        theme::NUMBERS,
        colour,
    );
}

/// Writes a point with the same decimals in every line, so that the columns can be added up by eye.
fn point(ui: &mut Ui, spoken: &str, point: Vec3, colour: Color32) -> Rect {
    let figure = |number: f32| match number.abs() {
        ..5e-5 => "0.0000".to_owned(),
        ..100.0 => format!("{number:.4}"),
        ..1e5 => format!("{number:.1}"),
        _ => format_numbers(&[number]).trim().to_owned(),
    };
    row(ui, spoken, point.to_array().map(figure), colour)
}

/// Writes three figures at the right of a new line, and returns the room at their left.
fn row(ui: &mut Ui, spoken: &str, figures: [String; 3], colour: Color32) -> Rect {
    let (mut rect, response) =
        ui.allocate_exact_size(vec2(ui.available_width(), LINE_HEIGHT), Sense::hover());
    response.widget_info(|| {
        egui::WidgetInfo::labeled(
            egui::Role::Label,
            true,
            format!("{spoken}: {}", figures.join(" ")),
        )
    });
    for figure in figures.iter().rev() {
        ui.painter().text(
            cut_right(&mut rect, FIGURE_WIDTH).right_center(),
            Align2::RIGHT_CENTER,
            figure,
            theme::NUMBERS,
            colour,
        );
    }
    rect
}
