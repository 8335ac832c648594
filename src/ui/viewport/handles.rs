//! One arrow, ring or knob in the viewport: its shape on screen, how it is gripped and how it is
//! drawn.

use std::f32::consts::TAU;

use egui::{Color32, PointerButton, Pos2, Rect, Response, Stroke, Ui, Vec2};
use glam::Mat4;

use super::Pane;
use super::picking::distance_to_segment;
use crate::render::AXIS_COLOURS;
use crate::ui::theme;

/// The radius of a ring and the length of an arrow, in points.
pub const RADIUS: f32 = 64.0;
/// How near, in points, the pointer must be to a handle.
const REACH: f32 = 7.0;
const RING_STEPS: usize = 64;
/// A piece of a handle that is shorter on screen, in points, gives no direction to drag in.
const SHORTEST_SEGMENT: f32 = 0.5;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Handle {
    #[default]
    Rotate,
    Move,
    Scale,
}

/// A handle on screen.
pub struct Shape {
    pub handle: Handle,
    pub axis: usize,
    colour: Color32,
    /// It is empty if any of it lies behind the eye.
    path: Vec<Pos2>,
}

/// A handle that the pointer has taken hold of.
#[derive(Clone, Copy)]
pub struct Grip {
    pub handle: Handle,
    pub axis: usize,
    grabbed_at: Pos2,
    /// How the pointer moves on screen for one radian, or for the length of one handle.
    unit: Vec2,
}

impl Grip {
    /// The radians, or the lengths of the handle, that it has been dragged.
    pub fn amount(&self, pointer: Pos2) -> f32 {
        (pointer - self.grabbed_at).dot(self.unit) / self.unit.length_sq()
    }
}

pub fn starts_drag(ui: &Ui, response: &Response) -> bool {
    response.drag_started_by(PointerButton::Primary) && !ui.input(|input| input.modifiers.alt)
}

/// The handle that a drag starts on, or that the pointer hovers over.
pub fn grip(ui: &Ui, response: &Response, pane: &Pane, shapes: &[Shape]) -> Option<Grip> {
    // Until a press has become a drag, it is where the button went down that counts.
    let pressed = ui.input(|input| input.pointer.press_origin());
    let pointer = if starts_drag(ui, response) {
        pressed?
    } else {
        pressed
            .or(response.hover_pos())
            .filter(|at| !response.dragged() && pane.rect.contains(*at))?
    };
    let mut nearest: Option<(f32, Grip)> = None;
    for &Shape {
        handle,
        axis,
        ref path,
        ..
    } in shapes
    {
        for ends in path.windows(2) {
            let distance = distance_to_segment(pointer, ends[0], ends[1]);
            let along = ends[1] - ends[0];
            let is_nearest = nearest.is_none_or(|(least, _)| distance < least);
            if is_nearest && distance <= REACH && along.length() > SHORTEST_SEGMENT {
                let unit = if handle == Handle::Rotate {
                    along.normalized() * RADIUS
                } else {
                    along
                };
                nearest = Some((
                    distance,
                    Grip {
                        handle,
                        axis,
                        grabbed_at: pointer,
                        unit,
                    },
                ));
            }
        }
    }
    nearest.map(|(_, grip)| grip)
}

impl Shape {
    /// `frame` gives the origin and the axes, and `length` is in metres.
    pub fn new(handle: Handle, axis: usize, pane: &Pane, frame: &Mat4, length: f32) -> Self {
        let origin = frame.w_axis.truncate();
        let along =
            |step: usize| frame.col((axis + step) % 3).truncate().normalize_or_zero() * length;
        let ring = (0..=RING_STEPS)
            .map(|step| (step as f32 * TAU / RING_STEPS as f32).sin_cos())
            .map(|(sin, cos)| origin + along(1) * cos + along(2) * sin);
        let points = if handle == Handle::Rotate {
            ring.collect()
        } else {
            vec![origin, origin + along(0)]
        };
        let path = points
            .into_iter()
            .map(pane.projector())
            .collect::<Option<_>>()
            .unwrap_or_default();
        Self {
            handle,
            axis,
            colour: theme::colour(AXIS_COLOURS[axis]),
            path,
        }
    }

    /// A handle along the frame's first axis, which scales all three alike.
    pub fn knob(pane: &Pane, frame: &Mat4, length: f32) -> Self {
        Self {
            colour: theme::warning(),
            ..Self::new(Handle::Scale, 0, pane, frame, length)
        }
    }

    /// `lit` is the handle that is held, or under the pointer.
    pub fn draw(&self, ui: &Ui, pane: &Pane, lit: Option<Grip>) {
        let is_lit = lit.is_some_and(|grip| grip.handle == self.handle && grip.axis == self.axis);
        let path = &self.path[..];
        let painter = ui.painter_at(pane.rect);
        let colour = if is_lit { theme::strong() } else { self.colour };
        painter.line(
            path.to_vec(),
            Stroke::new(4.0, theme::plate().gamma_multiply(0.6)),
        );
        painter.line(path.to_vec(), Stroke::new(2.0, colour));
        match (self.handle, path) {
            (Handle::Move, &[start, tip]) => {
                let direction = (tip - start).normalized();
                painter.add(egui::Shape::convex_polygon(
                    vec![
                        tip + direction * 6.0,
                        tip - direction * 6.0 - direction.rot90() * 5.0,
                        tip - direction * 6.0 + direction.rot90() * 5.0,
                    ],
                    colour,
                    Stroke::NONE,
                ));
            }
            (Handle::Scale, &[_, tip]) => {
                painter.rect_filled(Rect::from_center_size(tip, Vec2::splat(9.0)), 1.0, colour);
            }
            _ => {}
        }
    }
}
