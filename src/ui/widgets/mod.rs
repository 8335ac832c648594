//! Controls that several panels share.

mod icon;
mod influence_menu;
mod list;
mod names;
mod number;

use egui::{Align2, Button, Color32, Painter, Pos2, Rect, Response, RichText, Sense, Ui, vec2};
pub use icon::Icon;
pub use influence_menu::influence_menu;
pub use list::VirtualList;
pub use names::{bone, bone_colour, bone_name, elided, elided_among, name};
pub use number::{Change, Number};

use super::theme;
use crate::editor::{Character, Command};
use crate::model::NodeId;

pub const LABEL_WIDTH: f32 = 84.0;

pub fn heading(ui: &mut Ui, text: &str) -> Response {
    ui.label(RichText::new(text).color(theme::strong()))
}

pub fn note(ui: &mut Ui, text: impl Into<String>) -> Response {
    ui.add(egui::Label::new(RichText::new(text).small().color(theme::weak())).wrap())
}

/// What a panel with nothing to show says instead.
pub fn advice(ui: &Ui, rect: Rect, text: &str) {
    let mut job = egui::text::LayoutJob::simple(
        text.to_owned(),
        theme::BODY,
        theme::weak(),
        (rect.width() - 32.0).min(420.0),
    );
    job.halign = egui::Align::Center;
    let galley = ui.painter().layout_job(job);
    ui.painter_at(rect).galley(
        rect.center() - vec2(0.0, galley.size().y / 2.0),
        galley,
        theme::weak(),
    );
}

/// A button that stays down while `on`. Returns whether it was clicked.
pub fn chip(ui: &mut Ui, on: bool, label: &str, tip: &str) -> bool {
    ui.add(Button::new(label).selected(on))
        .on_hover_text(tip)
        .on_disabled_hover_text(tip)
        .clicked()
}

pub fn toggle(ui: &mut Ui, on: &mut bool, label: &str, tip: &str) {
    *on ^= chip(ui, *on, label, tip);
}

pub fn button(ui: &mut Ui, enabled: bool, label: &str, tip: &str) -> bool {
    ui.add_enabled(enabled, Button::new(label))
        .on_hover_text(tip)
        .on_disabled_hover_text(tip)
        .clicked()
}

pub fn check(ui: &mut Ui, on: &mut bool, label: &str, tip: &str) {
    ui.checkbox(on, label).on_hover_text(tip);
}

/// Shows buttons side by side, of which one is down. Each option is a value, its label and its tip.
/// Returns whether one was clicked.
pub fn choice<T: Copy + PartialEq>(
    ui: &mut Ui,
    value: &mut T,
    options: &[(T, &str, &str)],
) -> bool {
    let gap = std::mem::replace(&mut ui.spacing_mut().item_spacing.x, 1.0);
    let mut clicked = false;
    for (at, &(option, label, tip)) in options.iter().enumerate() {
        if at + 1 == options.len() {
            ui.spacing_mut().item_spacing.x = gap;
        }
        if chip(ui, *value == option, label, tip) {
            *value = option;
            clicked = true;
        }
    }
    clicked
}

pub fn swatch(ui: &mut Ui, colour: Color32) {
    let (rect, _) = ui.allocate_exact_size(vec2(10.0, 10.0), Sense::hover());
    ui.painter().rect_filled(rect, 2.0, colour);
}

pub const PLATE_PADDING: egui::Vec2 = vec2(4.0, 1.5);

/// Text that floats over a picture. Returns the room that it takes.
pub fn plate(painter: &Painter, at: Pos2, anchor: Align2, text: &str, colour: Color32) -> Rect {
    let galley = painter.layout(
        text.to_owned(),
        theme::SMALL,
        colour,
        painter.clip_rect().width() * 0.7,
    );
    let rect = anchor.anchor_size(at, galley.size() + PLATE_PADDING * 2.0);
    painter.rect_filled(rect, theme::RADIUS, theme::plate());
    painter.galley(rect.min + PLATE_PADDING, galley, colour);
    rect
}

/// A menu that stays open while its controls are used.
pub fn options_menu(ui: &mut Ui, button: Button, tip: &str, contents: impl FnOnce(&mut Ui)) {
    let config = egui::containers::menu::MenuConfig::new()
        .close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside)
        .style(egui::style::StyleModifier::default());
    let (response, _) = egui::containers::menu::MenuButton::from_button(button)
        .config(config)
        .ui(ui, contents);
    response.on_hover_text(tip);
}

/// Fills the rest of the line. Returns what was typed, in lower case.
pub fn filter(ui: &mut Ui, text: &mut String, label: &str) -> String {
    let field = egui::TextEdit::singleline(text)
        .hint_text("Filter")
        .desired_width(f32::INFINITY);
    ui.add(field)
        .accessible_name(label)
        .on_hover_text("List only the names that contain this");
    text.trim().to_lowercase()
}

/// A small figure at the right of a row, which it takes off `rect`.
pub fn trailing_figure(ui: &Ui, rect: &mut Rect, figure: String) {
    let written = ui.painter().text(
        rect.right_center(),
        Align2::RIGHT_CENTER,
        figure,
        theme::SMALL,
        theme::weak(),
    );
    cut_right(rect, written.width() + 4.0);
}

/// The clickable background of a row in a list.
pub fn row(ui: &Ui, rect: Rect, id: egui::Id, label: &str, fill: Option<Color32>) -> Response {
    let response = ui.interact(rect, id, Sense::CLICK);
    response.widget_info(|| {
        egui::WidgetInfo::selected(
            egui::Role::ListItem,
            true,
            fill == Some(theme::selected()),
            label,
        )
    });
    let hovered = response.contains_pointer() && fill.is_none_or(|fill| fill == theme::stripe());
    if let Some(fill) = hovered.then_some(theme::hover()).or(fill) {
        ui.painter().rect_filled(rect, theme::RADIUS, fill);
    }
    response
}

/// Cuts `width` off the left of `rect`.
pub fn cut_left(rect: &mut Rect, width: f32) -> Rect {
    let (cut, rest) = rect.split_left_right_at_x((rect.left() + width).min(rect.right()));
    *rect = rest;
    cut
}

pub fn cut_right(rect: &mut Rect, width: f32) -> Rect {
    let (rest, cut) = rect.split_left_right_at_x((rect.right() - width).max(rect.left()));
    *rect = rest;
    cut
}

/// Gives `value` in the first frame that it differs from `seen`, which is the moment to scroll it
/// into view.
pub fn newly<T: Copy + PartialEq>(seen: &mut Option<T>, value: Option<T>) -> Option<T> {
    let before = std::mem::replace(seen, value);
    if before == value { None } else { value }
}

/// A padlock in a row, to lock or unlock a bone. An open one shows only while the row is `hovered`.
pub fn lock(
    ui: &Ui,
    rect: Rect,
    id: egui::Id,
    character: &Character,
    bone: NodeId,
    hovered: bool,
) -> Option<Command> {
    let is_locked = character.locked.contains(&bone);
    let (icon, verb) = if is_locked {
        (Icon::Locked, "Unlock")
    } else {
        (Icon::Unlocked, "Lock")
    };
    if !is_locked && !hovered {
        return None;
    }
    let label = format!("{verb} {}", character.derived.names.of(bone));
    let clicked = icon.in_row(ui, rect, id.with("lock"), &label).clicked();
    clicked.then(|| Command::Lock(&character.locked ^ &[bone].into()))
}

/// A line of a form: a label of fixed width, then its controls.
pub fn labelled<T>(ui: &mut Ui, label: &str, controls: impl FnOnce(&mut Ui) -> T) -> T {
    ui.horizontal(|ui| {
        let (_, rect) = ui.allocate_space(vec2(LABEL_WIDTH, theme::ROW_HEIGHT));
        ui.painter().text(
            rect.left_center(),
            Align2::LEFT_CENTER,
            label,
            theme::BODY,
            theme::weak(),
        );
        controls(ui)
    })
    .inner
}

/// A slider that fills the line, and its number.
pub fn slide(ui: &mut Ui, number: Number, value: &mut f32, logarithmic: bool) {
    ui.spacing_mut().slider_width =
        (ui.available_width() - number.width - 2.0 * theme::GAP).max(30.0);
    let slider = egui::Slider::new(value, number.range.clone())
        .show_value(false)
        .logarithmic(logarithmic)
        .clamping(egui::SliderClamping::Edits);
    ui.add(slider)
        .accessible_name(format!("Slide: {}", number.label))
        .on_hover_text(number.label);
    number.edit(ui, value);
}

pub fn count(ui: &mut Ui, label: &str, value: &mut usize, most: usize) {
    let change = Number::new(label, *value as f32)
        .range(1.0..=most as f32)
        .steps(0.05, 0)
        .width(34.0)
        .show(ui);
    if let Some(change) = change {
        *value = change.value.round() as usize;
    }
}

/// A length of the character, which is kept as a share of its size.
pub fn length(ui: &mut Ui, label: &str, share: &mut f32, shares: [f32; 2], size: f32) {
    let mm_per_share = size * 1000.0;
    let millimetres = *share * mm_per_share;
    let number = Number::new(label, millimetres)
        .range(shares[0] * mm_per_share..=shares[1] * mm_per_share)
        .steps(millimetres * 0.01, 0)
        .suffix(" mm");
    if let Some(change) = number.show(ui) {
        *share = change.value / mm_per_share;
    }
}

/// Edits a share from 0 to 1 as a percentage.
pub fn percent(ui: &mut Ui, label: &str, share: &mut f32, range: std::ops::RangeInclusive<f32>) {
    let number = Number::new(label, *share * 100.0)
        .range(range)
        .steps(0.4, 0)
        .suffix("%")
        .width(46.0);
    if let Some(change) = number.show(ui) {
        *share = change.value / 100.0;
    }
}
