//! Turns the pointer's path into evenly spaced touches of the brush, and draws the brush on the
//! surface.

use std::f32::consts::TAU;

use egui::{Event, Key, Pos2, Response, Stroke, Ui};
use glam::Vec3;

use super::picking;
use super::picking::Target;
use super::{Pane, ViewOptions};
use crate::editor::{Command, Editor, Outbox, Touch};
use crate::ops::{Brush, BrushKind, Falloff};
use crate::ui::theme;

/// The distance between touches, as a share of the radius.
const SPACING: f32 = 0.25;
const RING_STEPS: usize = 40;

#[derive(Default)]
pub struct Painter {
    stroke: Option<TouchSpacer>,
    /// Escape ended the stroke, and the button is still down.
    cancelled: bool,
}

/// Touches fall by distance along the pointer's path, never by time or frame.
struct TouchSpacer {
    pane: egui::Id,
    last: Pos2,
    /// The distance between touches, in points.
    spacing: f32,
    until_next: f32,
}

impl TouchSpacer {
    fn advance(&mut self, to: Pos2, mut touch: impl FnMut(Pos2)) {
        let length = self.last.distance(to);
        let direction = (to - self.last).normalized();
        while self.until_next <= length {
            touch(self.last + direction * self.until_next);
            self.until_next += self.spacing;
        }
        self.last = to;
        self.until_next -= length;
    }
}

impl Painter {
    pub fn is_painting(&self) -> bool {
        self.stroke.is_some()
    }

    /// Returns a description of what is under the pointer.
    pub fn show(
        &mut self,
        ui: &Ui,
        response: &Response,
        pane: &Pane,
        editor: &Editor,
        options: &ViewOptions,
        outbox: &mut Outbox,
    ) -> Option<String> {
        self.follow_stroke(ui, response, pane, editor, options, outbox);
        let pointer = response.hover_pos()?;
        if !editor.character.can_hover() {
            return None;
        }
        let hit = picking::surface_under(pane, editor, &options.look, pointer)?;
        let radius = options.tool.radius * editor.character.derived.size;
        let posed = editor.character.probed(pane.method).0;
        let opposite = editor
            .symmetry()
            .and_then(|symmetry| Some(posed.at(symmetry.opposite(hit.vertex)?)));
        for centre in [hit.point].into_iter().chain(opposite) {
            cursor(ui, pane, editor, options, centre, radius);
        }
        Some(picking::preview(
            ui,
            pane,
            editor,
            Target::Vertex(hit.vertex),
        ))
    }

    /// Begins, continues and ends the stroke, and sends a command for each touch.
    fn follow_stroke(
        &mut self,
        ui: &Ui,
        response: &Response,
        pane: &Pane,
        editor: &Editor,
        options: &ViewOptions,
        outbox: &mut Outbox,
    ) {
        let tool = &options.tool;
        let modifiers = ui.input(|input| input.modifiers);
        let brush = if modifiers.shift {
            Brush {
                kind: BrushKind::Smooth,
                ..tool.brush
            }
        } else if modifiers.command {
            tool.brush.inverted()
        } else {
            tool.brush
        };
        let radius = tool.radius * editor.character.derived.size;
        let under = |pointer| picking::surface_under(pane, editor, &options.look, pointer);
        self.cancelled = ui.input(|input| {
            input.pointer.primary_down() && (self.cancelled || input.key_pressed(Key::Escape))
        });
        if self.cancelled {
            self.stroke = None;
        }
        for event in ui.input(|input| input.events.clone()) {
            let to = match event {
                Event::PointerButton {
                    pos,
                    button: egui::PointerButton::Primary,
                    pressed: true,
                    ..
                } if response.hovered() && !modifiers.alt && !ui.ctx().any_popup_open() => {
                    let centre = under(pos).map_or(pane.camera.target, |hit| hit.point);
                    let radius_points = radius / pane.camera.scale_at(centre, pane.size());
                    self.stroke = Some(TouchSpacer {
                        pane: response.id,
                        last: pos,
                        spacing: (radius_points * SPACING).max(1.0),
                        until_next: 0.0,
                    });
                    pos
                }
                Event::PointerMoved(pos) => pos,
                _ => continue,
            };
            if let Some(spacer) = self
                .stroke
                .as_mut()
                .filter(|spacer| spacer.pane == response.id)
            {
                spacer.advance(to, |at| {
                    let ray = pane.camera.ray(pane.local(at), pane.size());
                    outbox.send(Command::Paint(Touch {
                        ray,
                        radius,
                        brush,
                        method: pane.method,
                        isolated: options.look.hide_others,
                        only_selection: tool.only_selection,
                    }));
                });
            }
        }
        if self.stroke.is_some() && !ui.input(|input| input.pointer.primary_down()) {
            self.stroke = None;
            outbox.send(Command::EndGesture);
        }
    }
}

/// Draws a ring where the brush's sphere meets the surface. Where the surface ends first, it runs
/// on in the tangent plane.
fn cursor(ui: &Ui, pane: &Pane, editor: &Editor, options: &ViewOptions, centre: Vec3, radius: f32) {
    let (posed, tree) = editor.character.probed(pane.method);
    let project = pane.projector();
    let [a, b, c] = tree.closest(&posed, centre).map_or([centre; 3], |closest| {
        closest.corners.map(|corner| posed.at(corner))
    });
    let (across, along) = (b - a)
        .cross(c - a)
        .normalize_or(pane.camera.backward())
        .any_orthonormal_pair();
    let ring = |radius: f32| {
        let on_surface = |step: usize| {
            let (sin, cos) = (step as f32 * TAU / RING_STEPS as f32).sin_cos();
            let flat = centre + (across * cos + along * sin) * radius;
            let landed = tree
                .closest(&posed, flat)
                .map(|closest| closest.point(&posed))
                .filter(|landed| landed.distance(centre) > 0.5 * radius);
            project(landed.map_or(flat, |landed| {
                centre + (landed - centre).normalize() * radius
            }))
        };
        (0..RING_STEPS).filter_map(on_surface).collect::<Vec<_>>()
    };
    let painter = ui.painter_at(pane.rect);
    let rim = ring(radius);
    painter.add(egui::Shape::closed_line(
        rim.clone(),
        Stroke::new(3.0, theme::plate()),
    ));
    painter.add(egui::Shape::closed_line(
        rim,
        Stroke::new(1.4, theme::strong()),
    ));
    if options.tool.brush.falloff != Falloff::Constant {
        painter.add(egui::Shape::closed_line(
            ring(radius / 2.0),
            Stroke::new(1.0, theme::strong().gamma_multiply(0.5)),
        ));
    }
}

#[cfg(test)]
mod tests {
    use egui::pos2;

    use super::*;

    #[test]
    fn touches_fall_in_the_same_places_at_any_frame_rate() {
        for frames in [1, 3, 100] {
            let mut spacer = TouchSpacer {
                pane: egui::Id::NULL,
                last: Pos2::ZERO,
                spacing: 7.0,
                until_next: 0.0,
            };
            let mut touches = Vec::new();
            for frame in 1..=frames {
                let to = pos2(30.0 * frame as f32 / frames as f32, 0.0);
                spacer.advance(to, |at| touches.push(at.x.round()));
            }
            assert_eq!(touches, [0.0, 7.0, 14.0, 21.0, 28.0]);
        }
    }
}
