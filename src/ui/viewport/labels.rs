//! Places text in the viewport so that no label covers another, or the legend.

use egui::{Align2, Color32, Painter, Pos2, Rect, vec2};

use crate::ui::theme;
use crate::ui::widgets::{PLATE_PADDING, plate};

/// How far a label lies from its point, in points.
const OFFSET: f32 = 10.0;

pub struct Labels<'a> {
    painter: &'a Painter,
    taken: Vec<Rect>,
}

impl<'a> Labels<'a> {
    pub fn new(painter: &'a Painter, taken: Vec<Rect>) -> Self {
        Self { painter, taken }
    }

    pub fn reserve(&mut self, rect: Rect) {
        self.taken.push(rect);
    }

    /// Tries beside the point, then `more_lines` further up and down. Leaves the label out if no
    /// place is free.
    pub fn add(&mut self, at: Pos2, text: &str, colour: Color32, more_lines: i32) {
        let size = self
            .painter
            .layout_no_wrap(text.to_owned(), theme::SMALL, colour)
            .size()
            + PLATE_PADDING * 2.0;
        let Some(rect) = free_place(at, size, more_lines, self.painter.clip_rect(), &self.taken)
        else {
            return;
        };
        if !rect.y_range().contains(at.y) {
            self.painter
                .line_segment([at, near_side(rect, at)], (1.0, colour));
        }
        plate(self.painter, rect.min, Align2::LEFT_TOP, text, colour);
        self.taken.push(rect);
    }
}

/// The middle of the side of `rect` that faces `point`.
fn near_side(rect: Rect, point: Pos2) -> Pos2 {
    if point.x < rect.left() {
        rect.left_center()
    } else {
        rect.right_center()
    }
}

fn free_place(
    at: Pos2,
    size: egui::Vec2,
    more_lines: i32,
    view: Rect,
    taken: &[Rect],
) -> Option<Rect> {
    let beside = |line: i32| {
        let down = line as f32 * (size.y + 2.0);
        let aside = if line == 0 { OFFSET } else { 2.0 * OFFSET };
        [
            Align2::LEFT_CENTER.anchor_size(at + vec2(aside, down), size),
            Align2::RIGHT_CENTER.anchor_size(at + vec2(-aside, down), size),
        ]
    };
    let mut places = (0..=more_lines)
        .flat_map(|line| [-line, line])
        .flat_map(beside);
    places.find(|rect| {
        view.contains_rect(*rect) && taken.iter().all(|other| !other.intersects(*rect))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn eight_labels_of_one_point_all_find_a_place_of_their_own() {
        let view = Rect::from_min_size(Pos2::ZERO, vec2(600.0, 380.0));
        let mut taken = Vec::new();
        for _ in 0..8 {
            taken.push(
                free_place(egui::pos2(580.0, 30.0), vec2(110.0, 16.0), 8, view, &taken).unwrap(),
            );
        }
        assert!(
            taken
                .iter()
                .all(|rect| taken.iter().filter(|other| other.intersects(*rect)).count() == 1)
        );
    }
}
