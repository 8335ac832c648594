//! Turns the numbers of a capture into poses, in metres and Y up. The format names neither its unit
//! nor its up, so both are read from the skeleton.

use std::f32::consts::FRAC_PI_2;
use std::ops::RangeInclusive;

use glam::{Quat, Vec3};

use super::parse::{Capture, Channel, Joint};
use crate::geometry::Bounds;
use crate::model::Transform;

/// Metres, centimetres, inches, millimetres, decimetres, feet, and the unit of CMU's library.
const METRES_PER_UNIT: [f32; 7] = [1.0, 0.01, 0.0254, 0.001, 0.1, 0.3048, 0.0254 / 0.45];
/// The first unit is taken that makes the skeleton this large. Without one, it is made the last.
const HUMAN_METRES: RangeInclusive<f32> = 1.1..=2.2;
const USUAL_METRES: f32 = 1.7;
/// A first frame is set apart from the motion if the joints jump from it by this many times the
/// next step, and by this many radians on average.
const JUMP_FACTOR: f32 = 8.0;
const LEAST_JUMP: f32 = 0.03;
/// Spread arms are at least this share of the height wide.
const LEAST_SPAN: f32 = 0.6;
const SAMPLED_FRAMES: usize = 16;

/// For each joint, its transform in its parent.
pub type Locals = Vec<Transform>;

pub struct Poses {
    pub rest: Locals,
    pub frames: Vec<Locals>,
    /// The first frame was a T-pose. It is the rest pose, and not among the frames.
    pub had_t_pose: bool,
}

impl Poses {
    pub fn of(capture: &Capture) -> Self {
        let joints = &capture.joints;
        let mut poses = Self {
            rest: joints
                .iter()
                .map(|joint| Transform {
                    translation: joint.offset,
                    ..Transform::IDENTITY
                })
                .collect(),
            frames: capture
                .frames
                .iter()
                .map(|numbers| locals(joints, numbers))
                .collect(),
            had_t_pose: false,
        };
        if poses.is_z_up(joints) {
            let upright = Transform {
                rotation: Quat::from_rotation_x(-FRAC_PI_2),
                ..Transform::IDENTITY
            };
            poses.change(joints, |joint, local| {
                if joint.parent.is_none() {
                    upright.then(&local)
                } else {
                    local
                }
            });
        }
        poses.had_t_pose = poses.starts_in_t_pose(joints);
        if poses.had_t_pose {
            poses.rest = poses.frames.remove(0);
        }
        let size = extent(
            joints,
            poses
                .frames
                .first()
                .filter(|_| !poses.had_t_pose)
                .unwrap_or(&poses.rest),
        );
        let size = size.max(extent(joints, &poses.rest)).y;
        let known = METRES_PER_UNIT
            .into_iter()
            .find(|unit| HUMAN_METRES.contains(&(unit * size)));
        let unit = known
            .or(Some(USUAL_METRES / size).filter(|unit| unit.is_normal()))
            .unwrap_or(1.0);
        poses.change(joints, |_, local| Transform {
            translation: local.translation * unit,
            ..local
        });
        poses.stand_rest_on_origin(joints);
        poses
    }

    fn change(&mut self, joints: &[Joint], change: impl Fn(&Joint, Transform) -> Transform) {
        for pose in self.frames.iter_mut().chain([&mut self.rest]) {
            for (joint, local) in joints.iter().zip(pose) {
                *local = change(joint, *local);
            }
        }
    }

    /// Whether it is taller along z than along y, both without rotations and as it moves.
    fn is_z_up(&self, joints: &[Joint]) -> bool {
        let sample = self
            .frames
            .iter()
            .step_by(self.frames.len().div_ceil(SAMPLED_FRAMES).max(1));
        let moving: Vec3 = sample.map(|pose| extent(joints, pose)).sum();
        let still = extent(joints, &self.rest);
        let is_high_in_z =
            |pose: &Locals| pose[0].translation.z.abs() >= pose[0].translation.y.abs();
        still.z > still.y && moving.z >= moving.y && self.frames.iter().all(is_high_in_z)
    }

    fn starts_in_t_pose(&self, joints: &[Joint]) -> bool {
        let [first, second, third, ..] = &self.frames[..] else {
            return false;
        };
        let jump = |from: &Locals, to: &Locals| {
            from.iter()
                .zip(to)
                .map(|(from, to)| from.rotation.angle_between(to.rotation))
                .sum::<f32>()
                / joints.len() as f32
        };
        let extent = extent(joints, first);
        jump(first, second) > LEAST_JUMP.max(JUMP_FACTOR * jump(second, third))
            && extent.x.max(extent.z) > LEAST_SPAN * extent.y
    }

    fn stand_rest_on_origin(&mut self, joints: &[Joint]) {
        let lowest = Bounds::of(
            worlds(joints, &self.rest)
                .iter()
                .map(|each| each.translation),
        )
        .min
        .y;
        let shift = self.rest[0].translation.with_y(lowest);
        for (_, local) in joints
            .iter()
            .zip(&mut self.rest)
            .filter(|(joint, _)| joint.parent.is_none())
        {
            local.translation -= shift;
        }
    }
}

/// A position channel takes the place of the offset, and rotations apply in the order of their
/// channels.
fn locals(joints: &[Joint], numbers: &[f32]) -> Locals {
    let mut numbers = numbers.iter();
    let local = |joint: &Joint| {
        let mut local = Transform {
            translation: joint.offset,
            ..Transform::IDENTITY
        };
        for (&channel, &number) in joint.channels.iter().zip(&mut numbers) {
            match channel {
                Channel::Position(axis) => local.translation[axis] = number,
                Channel::Rotation(axis) => {
                    local.rotation *= Quat::from_axis_angle(Vec3::AXES[axis], number.to_radians())
                }
            }
        }
        local
    };
    joints.iter().map(local).collect()
}

pub fn worlds(joints: &[Joint], locals: &Locals) -> Vec<Transform> {
    let mut worlds: Vec<Transform> = Vec::new();
    for (joint, local) in joints.iter().zip(locals) {
        worlds.push(
            joint
                .parent
                .map_or(*local, |parent| worlds[parent].then(local)),
        );
    }
    worlds
}

/// The size of the box round the joints. A top joint on the floor does not travel with them.
fn extent(joints: &[Joint], locals: &Locals) -> Vec3 {
    let worlds = worlds(joints, locals);
    let bounds = Bounds::of(
        worlds
            .iter()
            .skip(usize::from(worlds.len() > 2))
            .map(|each| each.translation),
    );
    bounds.max - bounds.min
}
