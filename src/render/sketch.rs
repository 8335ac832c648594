//! Skeletons, axes and boxes as lines and solids.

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

#[derive(Default)]
pub struct Layer {
    /// Start and width, end, colour.
    pub strokes: Vec<[Vec4; 3]>,
    /// Position and colour of triangle corners.
    pub solids: Vec<[Vec4; 2]>,
}

#[derive(Default)]
pub struct Sketch {
    pub depth_tested: Layer,
    pub in_front: Layer,
}

impl Sketch {
    pub fn of(frame: &Frame) -> Self {
        let mut sketch = Self::default();
        frame.boxes.iter().for_each(|(bounds, colour)| {
            sketch.depth_tested.outline_box(bounds, colour.extend(0.9))
        });
        let layer = if frame.look.bones_in_front {
            &mut sketch.in_front
        } else {
            &mut sketch.depth_tested
        };
        let rig = &frame.scene.rig;
        if frame.look.bones != Bones::Hidden {
            // Beside a clip the ghost would only be clutter: it is there to compare with the rest
            // pose.
            if frame.look.bind_ghost
                && frame.bind.differs_from_rest
                && frame.pose.spec.base == PoseSource::Rest
            {
                for (_, head, tail) in bone_segments(rig, &frame.bind.world_from_node) {
                    layer.stroke(head, tail, 1.5, BIND_SKELETON);
                    layer.stroke(head, head, 4.0, BIND_SKELETON);
                }
            }
            layer.skeleton(frame);
        }
        for bone in rig.bones().filter(|_| frame.look.bone_axes) {
            let world = frame.pose.world(bone);
            for (axis, colour) in AXIS_COLOURS.into_iter().enumerate() {
                let (origin, along) = (
                    frame.pose.origin(bone),
                    world.col(axis).truncate().normalize_or_zero(),
                );
                layer.stroke(
                    origin,
                    origin + along * frame.model_size * 0.018,
                    1.5,
                    colour.extend(1.0),
                );
            }
        }
        sketch
    }
}

impl Layer {
    fn stroke(&mut self, start: Vec3, end: Vec3, width_points: f32, colour: Vec4) {
        if start.is_finite() && end.is_finite() {
            self.strokes
                .push([start.extend(width_points), end.extend(0.0), colour]);
        }
    }

    fn outline_box(&mut self, bounds: &Bounds, colour: Vec4) {
        let corners = bounds.corners();
        for (corner, bit) in (0..8)
            .flat_map(|corner| [1, 2, 4].map(|bit| (corner, bit)))
            .filter(|(corner, bit)| corner & bit == 0)
        {
            self.stroke(corners[corner], corners[corner | bit], 1.2, colour);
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
        let width = |bone| if is_selected(bone) { 2.2 } else { 1.1 };
        for &(bone, head, tail) in &segments {
            self.stroke(head, tail, width(bone) + 1.4, OUTLINE);
            self.stroke(head, head, width(bone) + 4.0, OUTLINE);
        }
        for &(bone, head, tail) in &segments {
            self.stroke(
                head,
                tail,
                width(bone),
                colour(bone).extend(if is_selected(bone) { 1.0 } else { 0.85 }),
            );
            self.stroke(head, head, width(bone) + 2.4, colour(bone).extend(1.0));
        }
    }

    /// Its waist turns with the joint, so that a twist shows.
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
        let axes = [world_from_joint.x_axis, world_from_joint.z_axis].map(|axis| {
            axis.truncate()
                .normalize_or_zero()
                .reject_from_normalized(along)
        });
        let side = if axes[0].length() > 0.5 {
            axes[0]
        } else {
            axes[1]
        }
        .normalize_or(along.any_orthonormal_vector());
        let (length, up) = (head.distance(tail), along.cross(side));
        let radius = (length * 0.065).min(frame.model_size * 0.0055);
        let waist = [side + up, up - side, -side - up, side - up]
            .map(|corner| head + along * length * 0.15 + corner * radius);
        let light = frame.camera.rotation() * Vec3::new(-0.42, 0.57, 0.7);
        for (a, b) in (0..4).map(|corner| (waist[corner], waist[(corner + 1) % 4])) {
            for face in [[head, b, a], [tail, a, b]] {
                let normal = (face[1] - face[0])
                    .cross(face[2] - face[0])
                    .normalize_or_zero();
                let shade = (colour * (0.6 + 0.45 * normal.dot(light))).extend(1.0);
                self.solids
                    .extend(face.map(|corner| [corner.extend(1.0), shade]));
            }
        }
    }
}
