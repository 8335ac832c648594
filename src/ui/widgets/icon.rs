//! Icons are drawn, so that they are sharp at any zoom and need no font.

use egui::{Color32, Painter, Pos2, Response, Sense, Shape, Stroke, Ui, vec2};

use crate::ui::theme;

#[derive(Clone, Copy, PartialEq)]
pub enum Icon {
    Play,
    Pause,
    StepBack,
    StepForward,
    Cross,
    Folded,
    Unfolded,
    Ascending,
    Shown,
    Hidden,
    Key,
    Locked,
    Unlocked,
    Pin,
    Maximize,
    Restore,
    Pointer,
    Brush,
    Turn,
}

impl Icon {
    pub fn paint(self, painter: &Painter, centre: Pos2, colour: Color32) {
        let points = |points: &[[f32; 2]]| {
            points
                .iter()
                .map(|&[x, y]| centre + vec2(x, y))
                .collect::<Vec<_>>()
        };
        let fill = |corners: &[[f32; 2]]| {
            painter.add(Shape::convex_polygon(points(corners), colour, Stroke::NONE));
        };
        let line = |width: f32, along: &[[f32; 2]]| {
            painter.line(points(along), Stroke::new(width, colour));
        };
        match self {
            Self::Play => fill(&[[-3.5, -5.5], [5.5, 0.0], [-3.5, 5.5]]),
            Self::Pause => {
                line(3.0, &[[-2.5, -5.0], [-2.5, 5.0]]);
                line(3.0, &[[2.5, -5.0], [2.5, 5.0]]);
            }
            Self::StepBack | Self::StepForward => {
                let x = if self == Self::StepBack { -4.0 } else { 4.0 };
                fill(&[[-x, -x * 1.1], [x * 0.7, 0.0], [-x, x * 1.1]]);
                line(1.6, &[[x, -4.5], [x, 4.5]]);
            }
            Self::Cross => {
                line(1.3, &[[-3.5, -3.5], [3.5, 3.5]]);
                line(1.3, &[[3.5, -3.5], [-3.5, 3.5]]);
            }
            Self::Folded => fill(&[[-2.0, -3.5], [3.0, 0.0], [-2.0, 3.5]]),
            Self::Unfolded => fill(&[[-3.5, -2.0], [3.5, -2.0], [0.0, 3.0]]),
            Self::Ascending => fill(&[[0.0, -3.0], [3.5, 2.0], [-3.5, 2.0]]),
            Self::Shown | Self::Hidden => {
                let lid = |sign: f32| {
                    (-6..=6)
                        .map(|x| [x as f32, sign * (3.6 - (x * x) as f32 / 10.0)])
                        .collect::<Vec<_>>()
                };
                line(1.1, &lid(1.0));
                if self == Self::Shown {
                    line(1.1, &lid(-1.0));
                    painter.circle_filled(centre, 1.9, colour);
                }
            }
            Self::Locked | Self::Unlocked => {
                fill(&[[-4.0, -0.5], [4.0, -0.5], [4.0, 5.0], [-4.0, 5.0]]);
                line(
                    1.3,
                    &[
                        [-2.5, 0.0],
                        [-2.5, -3.5],
                        [-1.2, -5.0],
                        [1.2, -5.0],
                        [2.5, -3.5],
                        [2.5, if self == Self::Locked { 0.0 } else { -3.0 }],
                    ],
                );
            }
            Self::Pin => {
                fill(&[[-2.2, -6.0], [2.2, -6.0], [2.2, 0.0], [-2.2, 0.0]]);
                fill(&[[-2.2, -1.5], [2.2, -1.5], [4.5, 1.5], [-4.5, 1.5]]);
                line(1.2, &[[0.0, 1.0], [0.0, 6.5]]);
            }
            Self::Maximize | Self::Restore => {
                let (corner, arm) = if self == Self::Maximize {
                    (5.0, 1.5)
                } else {
                    (2.0, 5.5)
                };
                for [x, y] in [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]] {
                    line(
                        1.3,
                        &[
                            [x * arm, y * corner],
                            [x * corner, y * corner],
                            [x * corner, y * arm],
                        ],
                    );
                }
            }
            Self::Pointer => {
                fill(&[[-4.5, -8.0], [6.0, 2.0], [-0.5, 2.6], [-4.5, 6.5]]);
                line(2.4, &[[-0.5, 1.0], [2.8, 8.0]]);
            }
            Self::Brush => {
                fill(&[[6.5, -8.0], [8.0, -6.5], [0.8, 2.2], [-2.2, -0.8]]);
                painter.circle_filled(centre + vec2(-3.2, 3.6), 3.0, colour);
                fill(&[[-6.0, 3.0], [-2.6, 6.6], [-8.5, 7.8]]);
            }
            Self::Turn => {
                let arc = (0..=18).map(|step| (step as f32 * 0.27 + 0.5).sin_cos());
                line(
                    1.7,
                    &arc.map(|(sin, cos)| [cos * 6.8, sin * 6.8])
                        .collect::<Vec<_>>(),
                );
                fill(&[[6.4, -8.2], [7.6, -1.8], [1.6, -3.4]]);
                painter.circle_filled(centre, 1.8, colour);
            }
            Self::Key => fill(&[[0.0, -3.2], [3.2, 0.0], [0.0, 3.2], [-3.2, 0.0]]),
        }
    }

    pub fn button(self, ui: &mut Ui, label: &str, tip: &str) -> Response {
        let (rect, response) =
            ui.allocate_exact_size(vec2(24.0, theme::ROW_HEIGHT), Sense::click());
        let visuals = ui.style().interact(&response);
        ui.painter()
            .rect_filled(rect, theme::RADIUS, visuals.weak_bg_fill);
        self.paint(ui.painter(), rect.center(), visuals.text_color());
        response
            .widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, ui.is_enabled(), label));
        response.on_hover_text(tip)
    }

    /// A button without a frame, for use inside a row of a list.
    pub fn in_row(self, ui: &Ui, rect: egui::Rect, id: egui::Id, label: &str) -> Response {
        let response = ui.interact(rect, id, Sense::CLICK);
        self.paint(
            ui.painter(),
            rect.center(),
            if response.hovered() {
                theme::strong()
            } else {
                theme::weak()
            },
        );
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, label));
        response.on_hover_text(label)
    }
}
