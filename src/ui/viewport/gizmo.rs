//! Handles that rotate, move or scale the selected bone along its own axes.

use std::f32::consts::TAU;

use egui::{PointerButton, Pos2, Rect, Response, Stroke, Ui, Vec2};
use glam::{Mat4, Quat, Vec3};

use super::picking::distance_to_segment;
use super::{Pane, ToolKind};
use crate::editor::{Editor, Outbox, PoseCommand};
use crate::model::{NodeId, Transform};
use crate::render::AXIS_COLOURS;
use crate::ui::theme;

/// The radius of a ring and the length of an arrow, in points.
const RADIUS: f32 = 64.0;
/// How near, in points, the pointer must be to a handle.
const REACH: f32 = 7.0;
const RING_STEPS: usize = 64;
/// A piece of a handle that is shorter on screen, in points, gives no direction to drag in.
const SHORTEST_SEGMENT: f32 = 0.5;
/// One drag cannot shrink a bone by more than this factor.
const SMALLEST_FACTOR: f32 = 0.01;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Handle {
    #[default]
    Rotate,
    Move,
    Scale,
}

#[derive(Default)]
pub struct Gizmo {
    /// The Pose tab is open.
    pub is_wanted_by_tab: bool,
    /// The pose tool sets this, so that the handles stay when the brush is taken next.
    pub stays_while_painting: bool,
    pub handle: Handle,
    drag: Option<Drag>,
}

#[derive(Clone, Copy)]
struct Drag {
    pane: egui::Id,
    bone: NodeId,
    axis: usize,
    grabbed_at: Pos2,
    /// How the pointer moves on screen for one radian, or for the length of one handle.
    unit: Vec2,
    /// The handle as a vector in the space of the bone's parent.
    handle_in_parent: Vec3,
    before: Transform,
}

/// The handle under the pointer.
#[derive(Clone, Copy)]
struct Grip {
    axis: usize,
    /// This becomes `Drag::unit`.
    unit: Vec2,
}

impl Gizmo {
    pub fn is_dragging(&self) -> bool {
        self.drag.is_some()
    }

    pub fn is_shown(&self, tool: ToolKind) -> bool {
        match tool {
            ToolKind::Pose => true,
            ToolKind::Paint => self.is_wanted_by_tab || self.stays_while_painting,
            ToolKind::Select => self.is_wanted_by_tab,
        }
    }

    pub fn let_go(&mut self) {
        self.drag = None;
    }

    /// Returns whether the gizmo has the pointer.
    pub fn show(
        &mut self,
        ui: &Ui,
        response: &Response,
        pane: &Pane,
        editor: &Editor,
        outbox: &mut Outbox,
    ) -> bool {
        let character = &editor.character;
        let Some(bone) = character.view.selection.bone else {
            self.drag = None;
            return false;
        };
        let pose = character.pose();
        let length = pane.camera.scale_at(pose.origin(bone), pane.size()) * RADIUS;
        let paths = [0, 1, 2].map(|axis| self.path(pane, &pose.world(bone), axis, length));
        let starts = response.drag_started_by(PointerButton::Primary)
            && !ui.input(|input| input.modifiers.alt);
        let pointer = if starts {
            ui.input(|input| input.pointer.press_origin())
        } else {
            // Until a press has become a drag, it is where the button went down that counts.
            ui.input(|input| input.pointer.press_origin())
                .or(response.hover_pos())
                .filter(|at| !response.dragged() && pane.rect.contains(*at))
        };
        let hovered = pointer.and_then(|pointer| self.grip(&paths, pointer));
        if starts
            && let Some(Grip { axis, unit }) = hovered
            && let Some(grabbed_at) = pointer
        {
            let parent = character.scene.rig.nodes[bone]
                .parent
                .map_or(Mat4::IDENTITY, |parent| pose.world(parent));
            let handle_in_parent = parent.inverse().transform_vector3(
                pose.world(bone).col(axis).truncate().normalize_or_zero() * length,
            );
            let before = character
                .view
                .playback
                .spec
                .offsets
                .get(&bone)
                .copied()
                .unwrap_or(Transform::IDENTITY);
            self.drag = Some(Drag {
                pane: response.id,
                bone,
                axis,
                grabbed_at,
                unit,
                handle_in_parent,
                before,
            });
        }
        let lit = self
            .drag
            .map(|drag| drag.axis)
            .or(hovered.map(|grip| grip.axis));
        for (axis, path) in paths.iter().enumerate() {
            self.draw(ui, pane, axis, path, lit == Some(axis));
        }
        let Some(drag) = self.drag.filter(|drag| drag.pane == response.id) else {
            return hovered.is_some();
        };
        if ui.input(|input| input.key_pressed(egui::Key::Escape)) {
            outbox.send(PoseCommand::Offset(drag.bone, drag.before));
        } else if let Some(pointer) = response.interact_pointer_pos() {
            outbox.send(PoseCommand::Offset(drag.bone, self.offset(&drag, pointer)));
        }
        if !response.dragged() {
            self.drag = None;
        }
        true
    }

    /// One handle as points on screen. It is empty if any of it lies behind the eye.
    fn path(&self, pane: &Pane, world_from_joint: &Mat4, axis: usize, length: f32) -> Vec<Pos2> {
        let origin = world_from_joint.w_axis.truncate();
        let along = |step: usize| {
            world_from_joint
                .col((axis + step) % 3)
                .truncate()
                .normalize_or_zero()
                * length
        };
        let ring = (0..=RING_STEPS)
            .map(|step| (step as f32 * TAU / RING_STEPS as f32).sin_cos())
            .map(|(sin, cos)| origin + along(1) * cos + along(2) * sin);
        let points: Vec<Vec3> = if self.handle == Handle::Rotate {
            ring.collect()
        } else {
            vec![origin, origin + along(0)]
        };
        points
            .into_iter()
            .map(pane.projector())
            .collect::<Option<_>>()
            .unwrap_or_default()
    }

    fn grip(&self, paths: &[Vec<Pos2>; 3], pointer: Pos2) -> Option<Grip> {
        let mut nearest: Option<(f32, Grip)> = None;
        for (axis, path) in paths.iter().enumerate() {
            for ends in path.windows(2) {
                let distance = distance_to_segment(pointer, ends[0], ends[1]);
                let along = ends[1] - ends[0];
                let is_nearest = nearest.is_none_or(|(least, _)| distance < least);
                if is_nearest && distance <= REACH && along.length() > SHORTEST_SEGMENT {
                    let unit = if self.handle == Handle::Rotate {
                        along.normalized() * RADIUS
                    } else {
                        along
                    };
                    nearest = Some((distance, Grip { axis, unit }));
                }
            }
        }
        nearest.map(|(_, grip)| grip)
    }

    fn offset(&self, drag: &Drag, pointer: Pos2) -> Transform {
        let amount = (pointer - drag.grabbed_at).dot(drag.unit) / drag.unit.length_sq();
        let mut offset = drag.before;
        match self.handle {
            Handle::Rotate => {
                offset.rotation = (offset.rotation
                    * Quat::from_axis_angle(Vec3::AXES[drag.axis], amount))
                .normalize()
            }
            Handle::Move if drag.handle_in_parent.is_finite() => {
                offset.translation += drag.handle_in_parent * amount
            }
            Handle::Move => {}
            Handle::Scale => offset.scale[drag.axis] *= (1.0 + amount).max(SMALLEST_FACTOR),
        }
        offset
    }

    fn draw(&self, ui: &Ui, pane: &Pane, axis: usize, path: &[Pos2], is_lit: bool) {
        let painter = ui.painter_at(pane.rect);
        let colour = if is_lit {
            theme::strong()
        } else {
            theme::colour(AXIS_COLOURS[axis])
        };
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
