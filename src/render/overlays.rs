//! Builds the lines and solids that show skeletons, axes and boxes.

use glam::{Mat4, Vec3, Vec4};

use super::look::rgb;
use super::{Bones, Frame};
use crate::animation::{PoseSource, bone_segments};
use crate::geometry::Bounds;
use crate::model::NodeId;

pub const AXIS_COLOURS: [Vec3; 3] = [rgb(0xF0605A), rgb(0x7BCB4E), rgb(0x549BF5)];
pub const SELECTION_COLOUR: Vec3 = rgb(0xFFC233);
pub const GHOST_COLOUR: Vec3 = rgb(0x62B8FF);
const BONE_COLOUR: Vec3 = rgb(0xEEF0F4);
const OUTLINE: Vec4 = Vec4::new(0.05, 0.06, 0.08, 0.55);
const BIND_SKELETON: Vec4 = Vec4::new(0.45, 0.8, 1.0, 0.45);
const BOX_ALPHA: f32 = 0.9;
const BONE_LINE_ALPHA: f32 = 0.85;

/// Under this pitch the floor is seen edge on.
const EDGE_ON_RADIANS: f32 = 0.02;
/// A multiple of the distance to the camera's target, which is wider than any view.
const FLOOR_LINE_REACH: f32 = 4.0;

// The widths of lines and dots are in points.
const BOX_WIDTH: f32 = 1.2;
const AXIS_WIDTH: f32 = 1.5;
const BIND_BONE_WIDTH: f32 = 1.5;
const BIND_JOINT_WIDTH: f32 = 4.0;
const BONE_WIDTH: f32 = 1.1;
const SELECTED_BONE_WIDTH: f32 = 2.2;
// These are added to the width of the bone.
const BONE_OUTLINE_EXTRA: f32 = 1.4;
const JOINT_EXTRA: f32 = 2.4;
const JOINT_OUTLINE_EXTRA: f32 = 4.0;

// These are shares of the model's size.
const AXIS_LENGTH: f32 = 0.018;
const MOST_WAIST_RADIUS: f32 = 0.0055;
// These are shares of a bone's length.
const WAIST_RADIUS: f32 = 0.065;
const WAIST_PLACE: f32 = 0.15;

/// The light on solid bones moves with the camera.
const LIGHT_IN_VIEW: Vec3 = Vec3::new(-0.42, 0.57, 0.7);
const AMBIENT_LIGHT: f32 = 0.6;
const DIRECT_LIGHT: f32 = 0.45;

/// A line of constant width on screen. One without length is a dot.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Stroke {
    start: Vec3,
    width_points: f32,
    end: Vec4,
    colour: Vec4,
}

/// One corner of a triangle.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct SolidVertex {
    position: Vec4,
    colour: Vec4,
}

#[derive(Default)]
pub struct Layer {
    pub strokes: Vec<Stroke>,
    pub solids: Vec<SolidVertex>,
}

#[derive(Default)]
pub struct Overlays {
    pub depth_tested: Layer,
    pub in_front: Layer,
}

impl Overlays {
    pub fn of(frame: &Frame) -> Self {
        let mut overlays = Self::default();
        for (bounds, colour) in &frame.boxes {
            overlays
                .depth_tested
                .outline_box(bounds, colour.extend(BOX_ALPHA));
        }
        if frame.look.grid {
            overlays.depth_tested.floor_line(frame);
        }
        let layer = if frame.look.bones_in_front {
            &mut overlays.in_front
        } else {
            &mut overlays.depth_tested
        };
        if frame.look.bones != Bones::Hidden {
            // The bind skeleton is there to compare with the rest pose. Beside a clip it would only
            // be clutter.
            if frame.look.bind_ghost
                && frame.bind.differs_from_rest
                && frame.pose.spec.base == PoseSource::Rest
            {
                layer.bind_skeleton(frame);
            }
            layer.skeleton(frame);
        }
        if frame.look.bone_axes {
            layer.bone_axes(frame);
        }
        overlays
    }
}

impl Layer {
    fn stroke(&mut self, start: Vec3, end: Vec3, width_points: f32, colour: Vec4) {
        if start.is_finite() && end.is_finite() {
            self.strokes.push(Stroke {
                start,
                width_points,
                end: end.extend(0.0),
                colour,
            });
        }
    }

    /// Seen from the side without perspective, the floor is only a line.
    fn floor_line(&mut self, frame: &Frame) {
        let camera = &frame.camera;
        if !camera.orthographic || camera.pitch.abs() > EDGE_ON_RADIANS {
            return;
        }
        let across = Vec3::Y.cross(camera.backward()) * FLOOR_LINE_REACH * camera.distance;
        let middle = camera.target.with_y(frame.floor_height)
            + camera.backward().with_y(0.0) * frame.model_size;
        let colour = frame.look.scenery().grid.with_w(BOX_ALPHA);
        self.stroke(middle - across, middle + across, BOX_WIDTH, colour);
    }

    fn outline_box(&mut self, bounds: &Bounds, colour: Vec4) {
        let corners = bounds.corners();
        // The numbers of the two corners of an edge differ in one bit.
        for (number, &corner) in corners.iter().enumerate() {
            for bit in [1, 2, 4] {
                if number & bit == 0 {
                    self.stroke(corner, corners[number | bit], BOX_WIDTH, colour);
                }
            }
        }
    }

    fn bind_skeleton(&mut self, frame: &Frame) {
        for (_, head, tail) in bone_segments(&frame.scene.rig, &frame.bind.world_from_node) {
            self.stroke(head, tail, BIND_BONE_WIDTH, BIND_SKELETON);
            self.stroke(head, head, BIND_JOINT_WIDTH, BIND_SKELETON);
        }
    }

    fn bone_axes(&mut self, frame: &Frame) {
        for bone in frame.scene.rig.bones() {
            let world_from_bone = frame.pose.world(bone);
            let origin = frame.pose.origin(bone);
            for (axis, colour) in AXIS_COLOURS.into_iter().enumerate() {
                let along = world_from_bone.col(axis).truncate().normalize_or_zero();
                let tip = origin + along * frame.model_size * AXIS_LENGTH;
                self.stroke(origin, tip, AXIS_WIDTH, colour.extend(1.0));
            }
        }
    }

    fn skeleton(&mut self, frame: &Frame) {
        let mut segments = bone_segments(&frame.scene.rig, &frame.pose.world_from_node);
        let is_selected = |bone: NodeId| frame.bone == Some(bone);
        // The selected bone goes last, on top.
        segments.sort_by_key(|&(bone, _, _)| is_selected(bone));
        let colour = |bone| {
            if is_selected(bone) {
                SELECTION_COLOUR
            } else {
                BONE_COLOUR
            }
        };
        if frame.look.bones == Bones::Solids {
            for &(bone, head, tail) in &segments {
                self.octahedron(frame, &frame.pose.world(bone), head, tail, colour(bone));
            }
            return;
        }
        let width = |bone| {
            if is_selected(bone) {
                SELECTED_BONE_WIDTH
            } else {
                BONE_WIDTH
            }
        };
        for &(bone, head, tail) in &segments {
            self.stroke(head, tail, width(bone) + BONE_OUTLINE_EXTRA, OUTLINE);
            self.stroke(head, head, width(bone) + JOINT_OUTLINE_EXTRA, OUTLINE);
        }
        for &(bone, head, tail) in &segments {
            let alpha = if is_selected(bone) {
                1.0
            } else {
                BONE_LINE_ALPHA
            };
            self.stroke(head, tail, width(bone), colour(bone).extend(alpha));
            self.stroke(
                head,
                head,
                width(bone) + JOINT_EXTRA,
                colour(bone).extend(1.0),
            );
        }
    }

    /// Adds one solid bone. Its waist turns with the joint, so that a twist shows.
    fn octahedron(
        &mut self,
        frame: &Frame,
        world_from_joint: &Mat4,
        head: Vec3,
        tail: Vec3,
        colour: Vec3,
    ) {
        let Some(along) = (tail - head).try_normalize() else {
            return;
        };
        let [x_across, z_across] = [world_from_joint.x_axis, world_from_joint.z_axis].map(|axis| {
            axis.truncate()
                .normalize_or_zero()
                .reject_from_normalized(along)
        });
        // The joint's x axis will not do if it runs nearly along the bone.
        let across = if x_across.length() > 0.5 {
            x_across
        } else {
            z_across
        };
        let side = across.normalize_or(along.any_orthonormal_vector());
        let up = along.cross(side);
        let length = head.distance(tail);
        let radius = (length * WAIST_RADIUS).min(frame.model_size * MOST_WAIST_RADIUS);
        let waist = [side + up, up - side, -side - up, side - up]
            .map(|corner| head + along * length * WAIST_PLACE + corner * radius);
        let light = frame.camera.rotation() * LIGHT_IN_VIEW;
        for (at, &corner) in waist.iter().enumerate() {
            let next = waist[(at + 1) % waist.len()];
            self.lit_triangle([head, next, corner], colour, light);
            self.lit_triangle([tail, corner, next], colour, light);
        }
    }

    fn lit_triangle(&mut self, corners: [Vec3; 3], colour: Vec3, light: Vec3) {
        let [a, b, c] = corners;
        let normal = (b - a).cross(c - a).normalize_or_zero();
        let lit = colour * (AMBIENT_LIGHT + DIRECT_LIGHT * normal.dot(light));
        self.solids.extend(corners.map(|corner| SolidVertex {
            position: corner.extend(1.0),
            colour: lit.extend(1.0),
        }));
    }
}
