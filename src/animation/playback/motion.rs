//! Generated motions, so that a character without clips can be tested like any other.

use std::f32::consts::TAU;

use glam::{Mat4, Quat, Vec3};

use crate::model::{NodeId, Rig};

/// A limb counts as bent at rest if the sine of the angle at its joint is above this.
const BENT_SINE: f32 = 0.02;
/// A direction lies on an axis if the cosine of the angle between them is above this.
const ON_AXIS_COSINE: f32 = 0.999;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MotionKind {
    /// Turns a joint about its hinge, there and back.
    Bend(NodeId),
    /// Turns a bone about its own length, there and back.
    Twist(NodeId),
    /// Turns a joint both ways about each of its three axes in turn.
    Sweep(NodeId),
    /// Moves the whole character round a circle.
    Travel { radius: f32 },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Motion {
    pub kind: MotionKind,
    /// How far a joint turns at most.
    pub reach_degrees: f32,
    /// Runs from 0 to 1 over one round, which starts and ends at the unmoved pose.
    pub phase: f32,
}

impl Motion {
    pub fn new(kind: MotionKind) -> Self {
        let reach_degrees = match kind {
            MotionKind::Bend(_) => 120.0,
            MotionKind::Twist(_) => 180.0,
            MotionKind::Sweep(_) | MotionKind::Travel { .. } => 60.0,
        };
        Self {
            kind,
            reach_degrees,
            phase: 0.0,
        }
    }

    pub fn round_secs(&self) -> f32 {
        match self.kind {
            MotionKind::Bend(_) | MotionKind::Twist(_) => 3.0,
            MotionKind::Sweep(_) | MotionKind::Travel { .. } => 9.0,
        }
    }

    /// Where the motion has carried the whole character.
    pub(in crate::animation) fn travel(&self) -> Mat4 {
        let MotionKind::Travel { radius } = self.kind else {
            return Mat4::IDENTITY;
        };
        // glTF characters face +z, so they set off that way.
        let centre = Vec3::X * radius;
        Mat4::from_translation(centre)
            * Mat4::from_rotation_y(self.phase * TAU)
            * Mat4::from_translation(-centre)
    }

    pub(in crate::animation) fn describe(&self, rig: &Rig) -> Option<String> {
        let (joint, turn) = self.turn(rig)?;
        Some(format!(
            "with {} turned {:.0}°",
            rig.nodes.label(joint),
            turn.angle_between(Quat::IDENTITY).to_degrees()
        ))
    }

    /// The joint that turns, and its turn in its own space.
    pub(in crate::animation) fn turn(&self, rig: &Rig) -> Option<(NodeId, Quat)> {
        const HINGE: usize = 0;
        const LENGTHWISE: usize = 2;
        let about = |joint, axis: usize, share: f32| {
            let angle = self.reach_degrees.to_radians() * share;
            (
                joint,
                Quat::from_axis_angle(joint_axes(rig, joint)[axis], angle),
            )
        };
        let there_and_back = 0.5 - 0.5 * (self.phase * TAU).cos();
        match self.kind {
            MotionKind::Bend(joint) => Some(about(joint, HINGE, there_and_back)),
            MotionKind::Twist(joint) => Some(about(joint, LENGTHWISE, there_and_back)),
            MotionKind::Sweep(joint) => {
                // Each axis has a third of the round.
                let thirds = self.phase * 3.0;
                let axis = (thirds as usize).min(LENGTHWISE);
                Some(about(joint, axis, (thirds * TAU).sin()))
            }
            MotionKind::Travel { .. } => None,
        }
    }
}

/// The hinge, the axis square to it, and the bone's length, in the joint's own space. glTF has no
/// bone axis, so they are read from where the neighbouring joints lie.
pub fn joint_axes(rig: &Rig, joint: NodeId) -> [Vec3; 3] {
    let local = rig.nodes[joint].rest.parts();
    let arriving = rig
        .parent_bone(joint)
        .and((local.rotation.inverse() * local.translation).try_normalize());
    let children = rig
        .nodes
        .children(joint)
        .iter()
        .filter(|&&child| rig.is_bone(child));
    let offsets: Vec<Vec3> = children
        .map(|&child| rig.nodes[child].rest.parts().translation)
        .collect();
    let along = bone_direction(&offsets, arriving);
    // A limb that rests slightly bent shows which way it folds.
    let folded = arriving
        .map(|arriving| arriving.cross(along))
        .filter(|hinge| hinge.length() > BENT_SINE && offsets.len() == 1);
    // The components are rounded, so that noise does not choose between two axes.
    let squarest = Vec3::AXES[(along.abs() * 100.0).round().min_position()];
    let hinge = folded
        .unwrap_or_else(|| squarest.reject_from_normalized(along))
        .normalize();
    [hinge, along.cross(hinge), along]
}

/// The way that a bone points in its own space. `arriving` is the direction from its parent bone.
fn bone_direction(child_offsets: &[Vec3], arriving: Option<Vec3>) -> Vec3 {
    let signed_axis = |direction: Vec3| {
        let axis = direction.abs().max_position();
        Vec3::AXES[axis] * direction[axis].signum()
    };
    let directions = || {
        child_offsets
            .iter()
            .filter_map(|offset| offset.try_normalize())
    };
    // Of several children, one that lies on an axis of the joint is the one the bone points at.
    let on_axis =
        directions().find(|&direction| direction.dot(signed_axis(direction)) > ON_AXIS_COSINE);
    let mean = || directions().sum::<Vec3>().try_normalize();
    on_axis
        .or_else(mean)
        .or(arriving.map(signed_axis))
        .unwrap_or(Vec3::Y)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::animation::{Pose, PoseSpec};
    use crate::model::fixtures::{assert_near, tube};

    fn tip(kind: MotionKind, reach_degrees: f32, phase: f32) -> (Vec3, Vec3) {
        let motion = Some(Motion {
            kind,
            reach_degrees,
            phase,
        });
        let world = Pose::new(
            &tube(3).rig,
            PoseSpec {
                motion,
                ..PoseSpec::default()
            },
        )
        .world(NodeId(2));
        (world.w_axis.truncate(), world.x_axis.truncate())
    }

    #[test]
    fn a_bend_swings_the_child_and_a_twist_only_turns_it() {
        assert_near(
            tip(MotionKind::Bend(NodeId(1)), 90.0, 0.5).0,
            [0.0, 1.0, 1.0],
        );
        let (origin, x_axis) = tip(MotionKind::Twist(NodeId(1)), 180.0, 0.5);
        assert_near(origin, [0.0, 2.0, 0.0]);
        assert_near(x_axis, [-1.0, 0.0, 0.0]);
    }

    #[test]
    fn a_sweep_goes_both_ways_and_travel_goes_round() {
        let sweep = |twelfths: f32| tip(MotionKind::Sweep(NodeId(1)), 90.0, twelfths / 12.0).0;
        assert_near(sweep(1.0), [0.0, 1.0, 1.0]);
        assert_near(sweep(3.0), [0.0, 1.0, -1.0]);
        assert_near(sweep(5.0), [1.0, 1.0, 0.0]);
        assert_near(
            tip(MotionKind::Travel { radius: 2.0 }, 0.0, 0.25).0,
            [2.0, 2.0, 2.0],
        );
    }
}
