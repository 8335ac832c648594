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

/// In points.
const RADIUS: f32 = 64.0;
const REACH: f32 = 7.0;
const RING_STEPS: usize = 64;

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
    /// Set by the pose tool, so that the handles stay when the brush is taken next.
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
    /// The pointer's way on screen for one radian, or for the length of one handle.
    unit: Vec2,
    /// That length in the parent's space.
    reach_in_parent: Vec3,
    before: Transform,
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
        let Some(bone) = character.selection.bone else {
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
        if let Some(((axis, unit), grabbed_at)) = hovered.zip(pointer).filter(|_| starts) {
            let parent = character.scene.rig.nodes[bone]
                .parent
                .map_or(Mat4::IDENTITY, |parent| pose.world(parent));
            let reach_in_parent = parent.inverse().transform_vector3(
                pose.world(bone).col(axis).truncate().normalize_or_zero() * length,
            );
            let before = character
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
                reach_in_parent,
                before,
            });
        }
        let lit = self
            .drag
            .map(|drag| drag.axis)
            .or(hovered.map(|(axis, _)| axis));
        paths
            .iter()
            .enumerate()
            .for_each(|(axis, path)| self.draw(ui, pane, axis, path, lit == Some(axis)));
        let Some(drag) = self.drag.filter(|drag| drag.pane == response.id) else {
            return hovered.is_some();
        };
        if ui.input(|input| input.key_pressed(egui::Key::Escape)) {
            outbox.send(PoseCommand::Offset(drag.bone, drag.before));
        } else if let Some(pointer) = response.interact_pointer_pos() {
            outbox.send(PoseCommand::Offset(drag.bone, self.offset(&drag, pointer)));
        }
        self.drag.take_if(|_| !response.dragged());
        true
    }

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

    /// The axis under the pointer, and which way the pointer must go to work it.
    fn grip(&self, paths: &[Vec<Pos2>; 3], pointer: Pos2) -> Option<(usize, Vec2)> {
        let pieces = paths.iter().enumerate().flat_map(|(axis, path)| {
            path.windows(2).map(move |ends| {
                (
                    distance_to_segment(pointer, ends[0], ends[1]),
                    axis,
                    ends[1] - ends[0],
                )
            })
        });
        let (_, axis, way) = pieces
            .filter(|piece| piece.0 <= REACH && piece.2.length() > 0.5)
            .min_by(|a, b| a.0.total_cmp(&b.0))?;
        Some((
            axis,
            if self.handle == Handle::Rotate {
                way.normalized() * RADIUS
            } else {
                way
            },
        ))
    }

    fn offset(&self, drag: &Drag, pointer: Pos2) -> Transform {
        let (amount, mut offset) = (
            (pointer - drag.grabbed_at).dot(drag.unit) / drag.unit.length_sq(),
            drag.before,
        );
        match self.handle {
            Handle::Rotate => {
                offset.rotation = (offset.rotation
                    * Quat::from_axis_angle(Vec3::AXES[drag.axis], amount))
                .normalize()
            }
            Handle::Move if drag.reach_in_parent.is_finite() => {
                offset.translation += drag.reach_in_parent * amount
            }
            Handle::Move => {}
            Handle::Scale => offset.scale[drag.axis] *= (1.0 + amount).max(0.01),
        }
        offset
    }

    fn draw(&self, ui: &Ui, pane: &Pane, axis: usize, path: &[Pos2], is_lit: bool) {
        let (painter, colour) = (
            ui.painter_at(pane.rect),
            if is_lit {
                theme::strong()
            } else {
                theme::colour(AXIS_COLOURS[axis])
            },
        );
        painter.line(
            path.to_vec(),
            Stroke::new(4.0, theme::plate().gamma_multiply(0.6)),
        );
        painter.line(path.to_vec(), Stroke::new(2.0, colour));
        match (self.handle, path) {
            (Handle::Move, &[start, tip]) => {
                let way = (tip - start).normalized();
                painter.add(egui::Shape::convex_polygon(
                    vec![
                        tip + way * 6.0,
                        tip - way * 6.0 - way.rot90() * 5.0,
                        tip - way * 6.0 + way.rot90() * 5.0,
                    ],
                    colour,
                    Stroke::NONE,
                ));
            }
            (Handle::Scale, &[_, tip]) => {
                _ = painter.rect_filled(Rect::from_center_size(tip, Vec2::splat(9.0)), 1.0, colour)
            }
            _ => {}
        }
    }
}
