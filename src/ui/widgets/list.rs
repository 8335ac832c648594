//! A list that lays out only its visible rows. It scrolls in rows, as `f64`: the `f32` offset of
//! egui's own scroll area moves in steps of several pixels once a list has a million rows.

use egui::{Rect, Sense, Ui, UiBuilder, pos2, vec2};

use crate::ui::theme;

const BAR_WIDTH: f32 = 9.0;
const SHORTEST_THUMB: f32 = 24.0;
/// A row that is further out of view than this many rows is centred, not scrolled to the edge.
const LONGEST_NUDGE: f64 = 2.0;

#[derive(Default)]
pub struct VirtualList {
    top_row: f64,
    reveal: Option<usize>,
}

impl VirtualList {
    /// What rows keep clear at their right, for a header to match.
    pub const GUTTER: f32 = BAR_WIDTH;

    /// Scrolls this row into view when the list is next shown.
    pub fn reveal(&mut self, row: Option<usize>) {
        self.reveal = row.or(self.reveal);
    }

    pub fn top_row(&self) -> usize {
        self.top_row as usize
    }

    pub fn rewind(&mut self) {
        self.top_row = 0.0;
    }

    /// Fills the rest of `ui`, and returns that space.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        row_height: f32,
        count: usize,
        mut show_row: impl FnMut(&mut Ui, usize, Rect),
    ) -> Rect {
        let (whole, area) =
            ui.allocate_exact_size(ui.available_size().max(vec2(0.0, 0.0)), Sense::hover());
        let fitting = f64::from(whole.height() / row_height);
        let last_top = (count as f64 - fitting).max(0.0);
        if let Some(row) = self.reveal.take().map(|row| row as f64) {
            let nudged = self.top_row.max(row + 1.0 - fitting).min(row);
            self.top_row = if (nudged - self.top_row).abs() > LONGEST_NUDGE {
                row - (fitting / 2.0).floor()
            } else {
                nudged
            };
        }
        if ui.rect_contains_pointer(whole) {
            self.top_row -= f64::from(ui.input(|input| input.smooth_scroll_delta().y) / row_height);
        }
        let (body, track) = whole.split_left_right_at_x(whole.right() - BAR_WIDTH);
        if last_top > 0.0 {
            self.scroll_bar(ui, area.id, track, fitting / count as f64, last_top);
        }
        self.top_row = self.top_row.clamp(0.0, last_top);
        let mut rows = ui.new_child(UiBuilder::new().max_rect(body));
        rows.shrink_clip_rect(body);
        for row in self.top_row as usize..count.min((self.top_row + fitting).ceil() as usize) {
            let top = body.top() + ((row as f64 - self.top_row) as f32 * row_height).round();
            show_row(
                &mut rows,
                row,
                Rect::from_min_size(pos2(body.left(), top), vec2(body.width(), row_height)),
            );
        }
        whole
    }

    fn scroll_bar(&mut self, ui: &Ui, id: egui::Id, track: Rect, shown_share: f64, last_top: f64) {
        let length = (track.height() * shown_share as f32).max(SHORTEST_THUMB);
        let travel = f64::from(track.height() - length).max(1.0);
        let response = ui.interact(track, id.with("bar"), Sense::DRAG);
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::ScrollBar, true, "Scroll"));
        let thumb_at = |top_row: f64| {
            let top = track.top() + ((top_row / last_top).clamp(0.0, 1.0) * travel) as f32;
            Rect::from_x_y_ranges(track.left() + 3.0..=track.right(), top..=top + length)
        };
        let jump = response.interact_pointer_pos().filter(|at| {
            response.drag_started() && !thumb_at(self.top_row).y_range().contains(at.y)
        });
        let moved = jump.map_or(response.drag_delta().y, |at| {
            at.y - thumb_at(self.top_row).center().y
        });
        self.top_row += f64::from(moved) / travel * last_top;
        let lit = response.hovered() || response.dragged();
        ui.painter().rect_filled(
            thumb_at(self.top_row),
            theme::RADIUS,
            if lit {
                theme::weak()
            } else {
                theme::control_hover()
            },
        );
    }
}
