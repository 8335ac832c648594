//! Shows as bands when each foot is planted.

use egui::{Id, Rect, Sense, Ui, pos2};

use super::axis::TimeAxis;
use crate::editor::Editor;
use crate::ui::theme;

/// The height of one foot's row.
const ROW: f32 = 5.0;
const FEET: [&str; 4] = ["left", "right", "left front", "right front"];

/// Takes the room that it needs from the bottom of `body`.
pub fn show(ui: &Ui, body: &mut Rect, axis: &TimeAxis, editor: &Editor) {
    let measured = editor.steps();
    let Some(steps) = measured.as_deref().and_then(Option::as_ref) else {
        return;
    };
    let height = (ROW * steps.feet.len() as f32).max(theme::SMALL.size) + 2.0;
    let (above, row) = body.split_top_bottom_at_y(body.bottom() - height);
    *body = above;
    ui.painter().text(
        row.left_center(),
        egui::Align2::LEFT_CENTER,
        "Planted feet",
        theme::SMALL,
        theme::text(),
    );
    let rect = Rect::from_x_y_ranges(axis.x_range, row.y_range()).with_min_y(row.top() + 2.0);
    let painter = ui.painter_at(rect);
    painter.rect_filled(rect, theme::RADIUS, theme::well());
    let row_height = rect.height() / steps.feet.len() as f32;
    let x = |frame: usize| axis.x(f64::from(steps.times_secs[frame]));
    for (at, (foot, name)) in steps.feet.iter().zip(FEET).enumerate() {
        let top = rect.top() + at as f32 * row_height;
        for span in foot.planted_spans() {
            let band = Rect::from_min_max(
                pos2(x(span.start), top + 0.5),
                pos2(x(span.end), top + row_height - 0.5),
            );
            painter.rect_filled(
                band,
                1.5,
                if at % 2 == 0 {
                    theme::accent()
                } else {
                    theme::weak()
                },
            );
            let [from, to] = [span.start, span.end]
                .map(|frame| axis.describe(f64::from(steps.times_secs[frame])));
            ui.interact(
                band.intersect(rect),
                Id::unique(("planted", at, span.start)),
                Sense::hover(),
            )
            .on_hover_text(format!("The {name} foot is planted from {from} to {to}"));
        }
    }
}
