//! Puts a biped into a T-pose or an A-pose, from the pose that it was bound in.

use std::collections::BTreeMap;

use glam::{Mat4, Quat, Vec3};

use crate::anatomy::{Anatomy, Limb, LimbKind};
use crate::animation::BodySide;
use crate::model::NodeId;

/// A leg within this angle of upright stays as it is.
const UPRIGHT_DEGREES: f32 = 10.0;

/// The world matrix of each node, with the arms straight and this far below level.
pub(super) fn with_arms_lowered(anatomy: &Anatomy, degrees: f32) -> Vec<Mat4> {
    let (down, out) = degrees.to_radians().sin_cos();
    let mut turns = BTreeMap::new();
    for limb in &anatomy.limbs {
        let sign = if limb.side == BodySide::Left {
            1.0
        } else {
            -1.0
        };
        match limb.kind {
            LimbKind::Arm => turns.extend(straight(
                anatomy,
                limb,
                anatomy.facing * Vec3::new(sign * out, -down, 0.0),
            )),
            LimbKind::Leg if leans(anatomy, limb) => {
                turns.extend(straight(anatomy, limb, Vec3::NEG_Y));
                // The foot stays flat.
                turns.extend(limb.end.map(|foot| (foot, Quat::IDENTITY)));
            }
            LimbKind::Leg => {}
        }
    }
    let mut pose = anatomy.carriers.turned(&anatomy.stance, |node, inherited| {
        turns.get(&node).copied().unwrap_or(inherited)
    });
    let lowest_ankle = |pose: &[Mat4]| {
        anatomy
            .legs()
            .iter()
            .map(|leg| anatomy.end_in(leg, pose).y)
            .fold(f32::INFINITY, f32::min)
    };
    let lift =
        Mat4::from_translation(Vec3::Y * (lowest_ankle(&anatomy.stance) - lowest_ankle(&pose)));
    let carries_legs = |node: &NodeId| {
        anatomy.legs().iter().all(|leg| {
            anatomy
                .carriers
                .lineage(leg.upper)
                .any(|above| above == *node)
        })
    };
    let top = anatomy
        .carriers
        .lineage(anatomy.hips)
        .find(carries_legs)
        .unwrap_or(anatomy.hips);
    for node in anatomy.carriers.below(top) {
        pose[node.index()] = lift * pose[node.index()];
    }
    pose
}

fn leans(anatomy: &Anatomy, leg: &Limb) -> bool {
    (leg.end_place - anatomy.origin(leg.upper))
        .angle_between(Vec3::NEG_Y)
        .to_degrees()
        > UPRIGHT_DEGREES
}

/// The least turns that point both halves of a limb this way.
fn straight(anatomy: &Anatomy, limb: &Limb, way: Vec3) -> Vec<(NodeId, Quat)> {
    let onto_way = |own: Vec3| Quat::from_rotation_arc(own.normalize_or(way), way);
    let middle = limb
        .lower
        .map_or(limb.end_place, |lower| anatomy.origin(lower));
    let of_upper = onto_way(middle - anatomy.origin(limb.upper));
    let of_lower = onto_way(of_upper * (limb.end_place - middle)) * of_upper;
    [(limb.upper, of_upper)]
        .into_iter()
        .chain(limb.lower.map(|lower| (lower, of_lower)))
        .collect()
}
