//! The field for one number, which every panel uses.

use std::ops::RangeInclusive;

use egui::{DragValue, Rect, Ui, UiBuilder, vec2};

use crate::ui::theme;

/// A number that needs more characters than this is written with an exponent.
const LONGEST_TEXT: usize = 12;

/// A number to type or drag. It shows a value out of its range as it is, and never rounds one that
/// was only clicked.
pub struct Number<'a> {
    pub(super) label: &'a str,
    value: f32,
    pub(super) range: RangeInclusive<f32>,
    per_point: f32,
    decimals: usize,
    suffix: &'a str,
    pub(super) width: f32,
}

#[derive(Clone, Copy)]
pub struct Change {
    pub value: f32,
    pub dragging: bool,
}

impl<'a> Number<'a> {
    /// The label is the tooltip and the name for a screen reader.
    pub fn new(label: &'a str, value: f32) -> Self {
        Self {
            label,
            value,
            range: -1e9..=1e9,
            per_point: 0.01,
            decimals: 3,
            suffix: "",
            width: 62.0,
        }
    }

    pub fn weight(label: &'a str, value: f32) -> Self {
        Self::new(label, value).range(0.0..=1.0).steps(0.004, 4)
    }

    pub fn range(self, range: RangeInclusive<f32>) -> Self {
        Self { range, ..self }
    }

    pub fn steps(self, per_point: f32, decimals: usize) -> Self {
        Self {
            per_point,
            decimals,
            ..self
        }
    }

    pub fn suffix(self, suffix: &'a str) -> Self {
        Self { suffix, ..self }
    }

    pub fn width(self, width: f32) -> Self {
        Self { width, ..self }
    }

    pub fn show(self, ui: &mut Ui) -> Option<Change> {
        let (_, rect) = ui.allocate_space(vec2(self.width, theme::ROW_HEIGHT));
        self.show_at(ui, rect, ui.scope_id().with(ui.next_auto_id()))
    }

    pub fn edit(self, ui: &mut Ui, value: &mut f32) {
        if let Some(change) = self.show(ui) {
            *value = change.value;
        }
    }

    /// `id` keeps a drag or a half-typed number with its cell while a list scrolls.
    pub fn show_at(self, ui: &mut Ui, rect: Rect, id: egui::Id) -> Option<Change> {
        let Self {
            value, decimals, ..
        } = self;
        let format = move |value: f64| match format!("{value:.decimals$}") {
            text if text.len() > LONGEST_TEXT => format!("{value:.1e}"),
            // A value that rounds to zero has no sign.
            text if text.bytes().all(|each| b"-0.".contains(&each)) => text.replace('-', ""),
            text => text,
        };
        let mut changed = None;
        let field = DragValue::from_get_set(|new| {
            changed = new.map(|new| new as f32).or(changed);
            f64::from(changed.unwrap_or(value))
        });
        let parse = |text: &str| {
            // Text that was left as it was shown would round the value.
            if text == format(f64::from(value)) {
                return None;
            }
            let typed: f64 = text.trim().replace(',', ".").parse().ok()?;
            typed.is_finite().then_some(typed)
        };
        let field = field
            .speed(self.per_point)
            .range(self.range)
            .clamp_existing_to_range(false)
            .update_while_editing(false);
        let field = field
            .fixed_decimals(decimals)
            .custom_formatter(|value, _| format(value))
            .custom_parser(parse)
            .suffix(self.suffix);
        let layout = egui::Layout::centered_and_justified(egui::Direction::TopDown);
        let mut cell = ui.new_child(UiBuilder::new().scope_id(id).max_rect(rect).layout(layout));
        cell.spacing_mut().interact_size = rect.size();
        cell.spacing_mut().button_padding = vec2(2.0, 0.0);
        let response = cell
            .add(field)
            .accessible_name(self.label)
            .on_hover_text(format!("{}\nDrag, or click to type", self.label));
        changed
            .filter(|new| *new != value && new.is_finite())
            .map(|value| Change {
                value,
                dragging: response.dragged(),
            })
    }
}
