//! Controls that several panels share.

mod icon;
mod list;
mod number;

use egui::{Align2, Button, Color32, FontId, Painter, Rect, Response, RichText, Sense, Ui, vec2};
pub use icon::Icon;
pub use list::VirtualList;
pub use number::{Change, Number};

use super::theme;
use crate::editor::{Character, Command};
use crate::scene::NodeId;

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
    ui.painter_at(rect).galley(rect.center() - vec2(0.0, galley.size().y / 2.0), galley, theme::weak());
}

/// A button that stays down while `on`. Returns whether it was clicked.
pub fn chip(ui: &mut Ui, on: bool, label: &str, tip: &str) -> bool {
    ui.add(Button::new(label).selected(on)).on_hover_text(tip).on_disabled_hover_text(tip).clicked()
}

pub fn toggle(ui: &mut Ui, on: &mut bool, label: &str, tip: &str) {
    *on ^= chip(ui, *on, label, tip);
}

pub fn button(ui: &mut Ui, enabled: bool, label: &str, tip: &str) -> bool {
    ui.add_enabled(enabled, Button::new(label)).on_hover_text(tip).on_disabled_hover_text(tip).clicked()
}

pub fn check(ui: &mut Ui, on: &mut bool, label: &str, tip: &str) {
    ui.checkbox(on, label).on_hover_text(tip);
}

/// Buttons side by side, of which one is down. Returns whether one was clicked.
pub fn choice<T: Copy + PartialEq>(ui: &mut Ui, value: &mut T, options: &[(T, &str, &str)]) -> bool {
    let gap = std::mem::replace(&mut ui.spacing_mut().item_spacing.x, 1.0);
    let mut clicked = false;
    for (at, &(option, label, tip)) in options.iter().enumerate() {
        if at + 1 == options.len() {
            ui.spacing_mut().item_spacing.x = gap;
        }
        if chip(ui, *value == option, label, tip) {
            (*value, clicked) = (option, true);
        }
    }
    clicked
}

pub fn bone_colour(character: &Character, node: Option<NodeId>) -> Color32 {
    node.and_then(|node| character.hues.colour(node)).map_or(theme::weak(), theme::colour)
}

pub fn swatch(ui: &mut Ui, colour: Color32) {
    let (rect, _) = ui.allocate_exact_size(vec2(10.0, 10.0), Sense::hover());
    ui.painter().rect_filled(rect, 2.0, colour);
}

/// One line that fits `rect`. Bone names differ at their ends (`mixamorig:`, `.L`), so the middle goes.
pub fn elided(painter: &Painter, rect: Rect, anchor: Align2, text: &str, font: FontId, colour: Color32) {
    const LONGEST: usize = 400;
    let letters: Vec<char> =
        text.chars().map(|each| if each.is_control() { '\u{FFFD}' } else { each }).collect();
    let mut kept = letters.len().min(LONGEST);
    let galley = loop {
        let (head, tail) = (&letters[..kept * 2 / 5], &letters[letters.len() - (kept - kept * 2 / 5)..]);
        let shown = head.iter().chain((kept < letters.len()).then_some(&'…')).chain(tail).collect();
        let galley = painter.layout_no_wrap(shown, font.clone(), colour);
        if galley.size().x <= rect.width() || kept <= 1 {
            break galley;
        }
        kept = ((kept as f32 * rect.width() / galley.size().x) as usize).clamp(1, kept - 1);
    };
    painter.galley(anchor.align_size_within_rect(galley.size(), rect).min, galley, colour);
}

/// A name in a row of widgets, with the whole of it as its tooltip.
pub fn name(ui: &mut Ui, text: &str, width: f32, colour: Color32) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(width.max(0.0), theme::ROW_HEIGHT), Sense::click());
    elided(ui.painter(), rect, Align2::LEFT_CENTER, text, theme::BODY, colour);
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Label, true, text));
    response.on_hover_text(text)
}

/// The clickable background of a row in a list.
pub fn row(ui: &Ui, rect: Rect, id: egui::Id, label: &str, fill: Option<Color32>) -> Response {
    let response = ui.interact(rect, id, Sense::CLICK);
    response.widget_info(|| {
        egui::WidgetInfo::selected(egui::Role::ListItem, true, fill == Some(theme::selected()), label)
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

/// `Some` in the first frame that `value` differs from `seen`: the moment to scroll it into view.
pub fn newly<T: Copy + PartialEq>(seen: &mut Option<T>, value: Option<T>) -> Option<T> {
    let before = std::mem::replace(seen, value);
    value.filter(|_| before != value)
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
    let (icon, verb) = if is_locked { (Icon::Locked, "Unlock") } else { (Icon::Unlocked, "Lock") };
    let clicked = (is_locked || hovered)
        && icon
            .in_row(ui, rect, id.with("lock"), &format!("{verb} {}", character.scene.rig.nodes.label(bone)))
            .clicked();
    clicked.then(|| Command::Lock(&character.locked ^ &[bone].into()))
}

/// A line of a form: a label of fixed width, then its controls.
pub fn labelled<T>(ui: &mut Ui, label: &str, controls: impl FnOnce(&mut Ui) -> T) -> T {
    ui.horizontal(|ui| {
        name(ui, label, 76.0, theme::weak());
        controls(ui)
    })
    .inner
}

/// A slider that fills the line, and its number.
pub fn slide(ui: &mut Ui, number: Number, value: &mut f32, logarithmic: bool) {
    ui.spacing_mut().slider_width = (ui.available_width() - number.width - 2.0 * theme::GAP).max(30.0);
    let slider = egui::Slider::new(value, number.range.clone())
        .show_value(false)
        .logarithmic(logarithmic)
        .clamping(egui::SliderClamping::Edits);
    ui.add(slider).accessible_name(format!("Slide: {}", number.label)).on_hover_text(number.label);
    number.edit(ui, value);
}

pub fn count(ui: &mut Ui, label: &str, value: &mut usize, most: usize) {
    let change =
        Number::new(label, *value as f32).range(1.0..=most as f32).steps(0.05, 0).width(34.0).show(ui);
    *value = change.map_or(*value, |change| change.value.round() as usize);
}
