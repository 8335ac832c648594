//! Finds the pose of the other file that stands for a bind pose: upright, level and flat on its
//! feet.
//!
//! A file with a mesh was bound in such a pose. A file of clips alone may rest in any frame of
//! them.

use glam::{Mat4, Quat, Vec3};

use super::figure::{Figure, Pairs};
use super::straighten::straightened;
use crate::anatomy::{Anatomy, Limb, origin_in, rotation_in};
use crate::animation::BindPose;
use crate::model::{NodeId, Rig};
use crate::ops::match_by_name;

/// In a neutral pose, twins mirror each other within this share of the leg's length, and no limb
/// bends or trunk leans by more than these angles.
const MIRROR_TOLERANCE: f32 = 0.03;
const MOST_BEND_DEGREES: f32 = 35.0;
const MOST_LEAN_DEGREES: f32 = 20.0;
/// Two rigs have the same axes if, with the same rotations, their bones point alike within this.
const SAME_AXES_DEGREES: f32 = 4.0;
/// A pose that was worked out from the motion has its rolls right within this.
const SAME_ROLL_DEGREES: f32 = 65.0;

pub(super) struct Reference {
    /// The world matrix of each node.
    pub pose: Vec<Mat4>,
    /// Ends the sentence "It was retargeted from ...".
    pub origin: &'static str,
}

impl Reference {
    /// `given` is a rig whose bind pose the user chose.
    pub fn of(source: &Figure, target: &Figure, pairs: &Pairs, given: Option<&Rig>) -> Self {
        let as_found = |origin| Self {
            pose: source.stance().to_vec(),
            origin,
        };
        if let Some(given) = given {
            return Self {
                pose: as_bound_in(source, given),
                origin: "the reference pose that was given",
            };
        }
        let Some(anatomy) = source
            .anatomy
            .as_ref()
            .filter(|_| source.rig().parts.is_empty())
        else {
            return as_found("its bind pose");
        };
        if source.rig().humanoid.is_some() || is_neutral(anatomy, &anatomy.stance) {
            return as_found("its rest pose");
        }
        let worked_out = (!anatomy.is_four_legged).then(|| straightened(source.rig(), anatomy));
        let is_plausible = |pose: &Vec<Mat4>| {
            worked_out
                .as_ref()
                .is_none_or(|other| has_rolls_of(anatomy, pose, other))
        };
        let (pose, origin) =
            if let Some(pose) = with_axes_of(source, anatomy, target, pairs).filter(is_plausible) {
                (
                    pose,
                    "this character's bind pose, since it rests in another",
                )
            } else if let Some(pose) = unrotated(anatomy) {
                (pose, "its unrotated bones, since it rests in another pose")
            } else if let Some(pose) = worked_out {
                (pose, "a standing pose that was worked out from its motion")
            } else {
                return as_found("its rest pose");
            };
        Self {
            pose: placed_like(anatomy, pose, source, target),
            origin,
        }
    }
}

fn is_neutral(anatomy: &Anatomy, pose: &[Mat4]) -> bool {
    let left = anatomy.facing * Vec3::X;
    let pelvis = anatomy.pelvis_in(pose);
    let joints = |limb: &Limb| {
        let [upper, lower] =
            [limb.upper, limb.lower.unwrap_or(limb.upper)].map(|bone| origin_in(pose, bone));
        [upper, lower, anatomy.end_in(limb, pose)].map(|joint| joint - pelvis)
    };
    let mirrors = |twins: &[Limb]| {
        let mut pairs = joints(&twins[0]).into_iter().zip(joints(&twins[1]));
        pairs.all(|(one, other)| {
            one.reflect(left).distance(other) < MIRROR_TOLERANCE * anatomy.leg_length()
        })
    };
    let is_straight = |limb: &Limb| {
        let [upper, lower, end] = joints(limb);
        limb.lower.is_none()
            || (lower - upper).angle_between(end - lower).to_degrees() < MOST_BEND_DEGREES
    };
    let is_upright = anatomy.trunk_in(pose).angle_between(Vec3::Y).to_degrees() < MOST_LEAN_DEGREES
        && anatomy
            .legs()
            .iter()
            .all(|leg| anatomy.end_in(leg, pose).y < pelvis.y);
    anatomy.limbs.chunks(2).all(mirrors)
        && (anatomy.is_four_legged || is_upright && anatomy.limbs.iter().all(is_straight))
}

/// The source with these rotations in the world. Other bones keep theirs against their carriers.
fn with_rotations(source: &Figure, rotation_of: impl Fn(NodeId) -> Option<Quat>) -> Vec<Mat4> {
    let stance = source.stance();
    source.carriers().turned(stance, |node, inherited| {
        rotation_of(node).map_or(inherited, |wanted| {
            wanted * rotation_in(stance, node).inverse()
        })
    })
}

fn as_bound_in(source: &Figure, given: &Rig) -> Vec<Mat4> {
    let bound = BindPose::new(given).world_from_node;
    let namesakes = match_by_name(source.rig(), given);
    let pose = with_rotations(source, |node| {
        Some(rotation_in(&bound, namesakes[node.index()]?))
    });
    let top = source.anatomy.as_ref().map(|anatomy| anatomy.hips);
    let shift = top
        .and_then(|top| Some(origin_in(&bound, namesakes[top.index()]?) - origin_in(&pose, top)));
    shifted(source, pose, shift.unwrap_or_default())
}

/// The source in the character's own bind pose, if their bones have the same axes.
fn with_axes_of(
    source: &Figure,
    anatomy: &Anatomy,
    target: &Figure,
    pairs: &Pairs,
) -> Option<Vec<Mat4>> {
    let own = target.anatomy.as_ref()?;
    let back = target.facing_of(source);
    let follower = |node: NodeId| {
        pairs
            .iter()
            .find(|&(_, &driver)| driver == node)
            .map(|(&bone, _)| bone)
    };
    let pose = with_rotations(source, |node| {
        Some(back * rotation_in(&own.stance, follower(node)?))
    });
    let ways = |anatomy: &Anatomy, pose: &[Mat4]| {
        let mut ways = vec![anatomy.trunk_in(pose)];
        for limb in &anatomy.limbs {
            ways.push(anatomy.end_in(limb, pose) - origin_in(pose, limb.upper));
        }
        ways.push(
            origin_in(pose, anatomy.limbs[0].upper) - origin_in(pose, anatomy.limbs[1].upper),
        );
        ways
    };
    let mut both = ways(anatomy, &pose).into_iter().zip(ways(own, &own.stance));
    let is_alike = both
        .all(|(theirs, ours)| theirs.angle_between(back * ours).to_degrees() < SAME_AXES_DEGREES);
    is_alike.then_some(pose)
}

/// Whether the limbs are rolled alike in two poses. Bones of another rig can point the right way
/// and still be rolled about their length.
fn has_rolls_of(anatomy: &Anatomy, pose: &[Mat4], other: &[Mat4]) -> bool {
    let is_alike = |bone: NodeId, way_in: &dyn Fn(&[Mat4]) -> Vec3| {
        let swing = Quat::from_rotation_arc(
            way_in(pose).normalize_or(Vec3::Y),
            way_in(other).normalize_or(Vec3::Y),
        );
        (swing * rotation_in(pose, bone))
            .angle_between(rotation_in(other, bone))
            .to_degrees()
            < SAME_ROLL_DEGREES
    };
    anatomy.limbs.iter().all(|limb| {
        let way_in = |pose: &[Mat4]| anatomy.end_in(limb, pose) - origin_in(pose, limb.upper);
        let girdle = anatomy.carriers.of(limb.upper);
        [girdle, Some(limb.upper), limb.lower, limb.end]
            .into_iter()
            .flatten()
            .all(|bone| is_alike(bone, &way_in))
    })
}

/// Captured motion often has its standing pose where every rotation is zero.
fn unrotated(anatomy: &Anatomy) -> Option<Vec<Mat4>> {
    let pose = anatomy.carriers.turned(&anatomy.stance, |node, inherited| {
        if anatomy.bones.contains(&node) {
            anatomy.facing * rotation_in(&anatomy.stance, node).inverse()
        } else {
            inherited
        }
    });
    is_neutral(anatomy, &pose).then_some(pose)
}

/// Puts the pelvis where the character has its own, in proportion.
fn placed_like(anatomy: &Anatomy, pose: Vec<Mat4>, source: &Figure, target: &Figure) -> Vec<Mat4> {
    let Some(own) = &target.anatomy else {
        return pose;
    };
    let place = target.facing_of(source) * own.pelvis_in(&own.stance) * anatomy.leg_length()
        / own.leg_length();
    let shift = place - anatomy.pelvis_in(&pose);
    shifted(source, pose, shift)
}

fn shifted(source: &Figure, mut pose: Vec<Mat4>, shift: Vec3) -> Vec<Mat4> {
    if let Some(anatomy) = &source.anatomy {
        for node in anatomy.carriers.below(anatomy.bones[0]) {
            pose[node.index()].w_axis += shift.extend(0.0);
        }
    }
    pose
}
