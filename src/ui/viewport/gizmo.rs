//! Handles that rotate, move or scale the selected bone along its own axes.

use egui::{Pos2, Response, Ui};
use glam::{Mat4, Quat, Vec3};

use super::handles::{Grip, Handle, RADIUS, Shape, grip, starts_drag};
use super::{Pane, ToolKind};
use crate::editor::{Editor, Outbox, PoseCommand};
use crate::model::{NodeId, Transform};

/// One drag cannot shrink a bone by more than this factor.
const SMALLEST_FACTOR: f32 = 0.01;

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
    grip: Grip,
    /// The handle as a vector in the space of the bone's parent.
    handle_in_parent: Vec3,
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
        let Some(bone) = character.view.selection.bone else {
            self.drag = None;
            return false;
        };
        let pose = character.pose();
        let length = pane.camera.scale_at(pose.origin(bone), pane.size()) * RADIUS;
        let shapes =
            [0, 1, 2].map(|axis| Shape::new(self.handle, axis, pane, &pose.world(bone), length));
        let hovered = grip(ui, response, pane, &shapes);
        if starts_drag(ui, response)
            && let Some(grip) = hovered
        {
            let parent = character.scene.rig.nodes[bone]
                .parent
                .map_or(Mat4::IDENTITY, |parent| pose.world(parent));
            let handle = pose
                .world(bone)
                .col(grip.axis)
                .truncate()
                .normalize_or_zero()
                * length;
            let offsets = &character.view.playback.spec.offsets;
            self.drag = Some(Drag {
                pane: response.id,
                bone,
                grip,
                handle_in_parent: parent.inverse().transform_vector3(handle),
                before: offsets.get(&bone).copied().unwrap_or(Transform::IDENTITY),
            });
        }
        for shape in &shapes {
            shape.draw(ui, pane, self.drag.map(|drag| drag.grip).or(hovered));
        }
        let Some(drag) = self.drag.filter(|drag| drag.pane == response.id) else {
            return hovered.is_some();
        };
        if ui.input(|input| input.key_pressed(egui::Key::Escape)) {
            outbox.send(PoseCommand::Offset(drag.bone, drag.before));
        } else if let Some(pointer) = response.interact_pointer_pos() {
            outbox.send(PoseCommand::Offset(drag.bone, drag.offset(pointer)));
        }
        if !response.dragged() {
            self.drag = None;
        }
        true
    }
}

impl Drag {
    fn offset(&self, pointer: Pos2) -> Transform {
        let amount = self.grip.amount(pointer);
        let axis = self.grip.axis;
        let mut offset = self.before;
        match self.grip.handle {
            Handle::Rotate => {
                offset.rotation =
                    (offset.rotation * Quat::from_axis_angle(Vec3::AXES[axis], amount)).normalize()
            }
            Handle::Move if self.handle_in_parent.is_finite() => {
                offset.translation += self.handle_in_parent * amount
            }
            Handle::Move => {}
            Handle::Scale => offset.scale[axis] *= (1.0 + amount).max(SMALLEST_FACTOR),
        }
        offset
    }
}
