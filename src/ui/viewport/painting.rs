//! Turns the pointer's way into evenly spaced touches of the brush, and draws the brush on the
//! surface.

use std::f32::consts::TAU;

use egui::{Event, Key, Pos2, Response, Stroke, Ui};
use glam::Vec3;

use super::picking;
use super::picking::Target;
use super::{Pane, ViewOptions};
use crate::editor::{Command, Editor, Outbox, Touch};
use crate::ops::{Brush, BrushKind};
use crate::ui::theme;

/// Between touches, as a share of the radius.
const SPACING: f32 = 0.25;
const RING_STEPS: usize = 40;

#[derive(Default)]
pub struct Painter {
    stroke: Option<Pace>,
    /// Escape ended the stroke, and the button is still down.
    cancelled: bool,
}

/// Touches fall by distance along the pointer's way, never by time or frame.
struct Pace {
    pane: egui::Id,
    last: Pos2,
    /// In points.
    spacing: f32,
    until_next: f32,
}

impl Pace {
    fn advance(&mut self, to: Pos2, mut touch: impl FnMut(Pos2)) {
        let (length, way) = (self.last.distance(to), (to - self.last).normalized());
        while self.until_next <= length {
            touch(self.last + way * self.until_next);
            self.until_next += self.spacing;
        }
        (self.last, self.until_next) = (to, self.until_next - length);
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
        let (tool, modifiers) = (&options.tool, ui.input(|input| input.modifiers));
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
        let radius = tool.radius * editor.character.size;
        let under = |pointer| picking::surface_under(pane, editor, &options.look, pointer);
        self.cancelled = ui.input(|input| {
            input.pointer.primary_down() && (self.cancelled || input.key_pressed(Key::Escape))
        });
        self.stroke.take_if(|_| self.cancelled);
        for event in ui.input(|input| input.events.clone()) {
            let to = match event {
                Event::PointerButton {
                    pos,
                    button: egui::PointerButton::Primary,
                    pressed: true,
                    ..
                } if response.hovered() && !modifiers.alt && !ui.ctx().any_popup_open() => {
                    let points_across = radius
                        / pane.camera.scale_at(
                            under(pos).map_or(pane.camera.target, |hit| hit.point),
                            pane.size(),
                        );
                    self.stroke = Some(Pace {
                        pane: response.id,
                        last: pos,
                        spacing: (points_across * SPACING).max(1.0),
                        until_next: 0.0,
                    });
                    pos
                }
                Event::PointerMoved(pos) => pos,
                _ => continue,
            };
            if let Some(pace) = self.stroke.as_mut().filter(|pace| pace.pane == response.id) {
                pace.advance(to, |at| {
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
        if self
            .stroke
            .take_if(|_| !ui.input(|input| input.pointer.primary_down()))
            .is_some()
        {
            outbox.send(Command::EndGesture);
        }
        let hit = response
            .hover_pos()
            .filter(|_| editor.character.can_hover())
            .and_then(under)?;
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
}

/// A ring where the brush's sphere meets the surface. Where the surface ends first, it runs on in
/// the tangent plane.
fn cursor(ui: &Ui, pane: &Pane, editor: &Editor, options: &ViewOptions, centre: Vec3, radius: f32) {
    let ((posed, probe), project) = (editor.character.probed(pane.method), pane.projector());
    let [a, b, c] = probe
        .closest(&posed, centre)
        .map_or([centre; 3], |closest| {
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
            let landed = probe
                .closest(&posed, flat)
                .map(|closest| closest.point(&posed))
                .filter(|landed| landed.distance(centre) > 0.5 * radius);
            project(landed.map_or(flat, |landed| {
                centre + (landed - centre).normalize() * radius
            }))
        };
        (0..RING_STEPS).filter_map(on_surface).collect::<Vec<_>>()
    };
    let (painter, rim) = (ui.painter_at(pane.rect), ring(radius));
    painter.add(egui::Shape::closed_line(
        rim.clone(),
        Stroke::new(3.0, theme::plate()),
    ));
    painter.add(egui::Shape::closed_line(
        rim,
        Stroke::new(1.4, theme::strong()),
    ));
    if options.tool.brush.falloff != crate::ops::Falloff::Constant {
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
            let (mut pace, mut touches) = (
                Pace {
                    pane: egui::Id::NULL,
                    last: Pos2::ZERO,
                    spacing: 7.0,
                    until_next: 0.0,
                },
                Vec::new(),
            );
            (1..=frames).for_each(|frame| {
                pace.advance(pos2(30.0 * frame as f32 / frames as f32, 0.0), |at| {
                    touches.push(at.x.round())
                })
            });
            assert_eq!(touches, [0.0, 7.0, 14.0, 21.0, 28.0]);
        }
    }
}
