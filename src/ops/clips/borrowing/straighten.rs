//! Works out a standing pose for a skeleton that comes without one, from its bones and its motion.

use std::collections::BTreeMap;

use glam::{Mat3, Mat4, Quat, Vec3, Vec4};

use crate::anatomy::{Anatomy, BodyPart, Limb, LimbKind, Role, origin_in, rotation_in};
use crate::animation::BodySide;
use crate::model::{NodeId, Rig};
use crate::symptoms::evenly_played;

const MOST_CLIPS: usize = 4;
/// A foot is taken to lie flat in this share of the frames, in which its ankle is lowest.
const FLAT_SHARE: f32 = 0.15;
/// A knee or an elbow shows its hinge if the sine of its mean bend is over this.
const LEAST_BEND: f32 = 0.1;
/// A bone has its carrier's axes if, with those, it points on within this angle.
const SAME_AXES_DEGREES: f32 = 30.0;

/// The skeleton upright, with its legs straight down, its arms level and its feet flat.
pub(super) fn straightened(rig: &Rig, anatomy: &Anatomy) -> Vec<Mat4> {
    let clips = 0..rig.clips.len().min(MOST_CLIPS);
    let mut frames: Vec<Vec<Mat4>> = clips.flat_map(|clip| evenly_played(rig, clip).1).collect();
    frames.push(anatomy.stance.clone());
    let of_hips = upright_hips(anatomy);
    let mut turns = BTreeMap::from([(anatomy.hips, of_hips)]);
    for limb in &anatomy.limbs {
        turns.extend(limb_turns(anatomy, limb, &frames));
        if limb.kind == LimbKind::Leg {
            let toes = anatomy
                .roles
                .get(&Role::on(limb.side, BodyPart::Toes))
                .copied();
            for bone in limb.end.into_iter().chain(toes) {
                turns.insert(bone, flat_foot(anatomy, limb, bone, of_hips, &frames));
            }
        }
    }
    let trunk = [&anatomy.spine[..], &anatomy.neck, anatomy.head.as_slice()].concat();
    anatomy.carriers.turned(&anatomy.stance, |node, inherited| {
        let is_of_hand = anatomy
            .role_of(node)
            .is_some_and(|role| matches!(role.part, BodyPart::Hand));
        match turns.get(&node) {
            Some(&turn) => turn,
            None if trunk.contains(&node) || is_of_hand => {
                in_line(anatomy, node, inherited, &trunk)
            }
            None => inherited,
        }
    })
}

/// The turn that takes two directions onto two others. The first is met exactly.
fn turn_between(from: [Vec3; 2], to: [Vec3; 2]) -> Option<Quat> {
    let axes = |[main, second]: [Vec3; 2]| {
        let main = main.try_normalize()?;
        let second = second.reject_from_normalized(main).try_normalize()?;
        Some(Quat::from_mat3(&Mat3::from_cols(
            main,
            second,
            main.cross(second),
        )))
    };
    Some(axes(to)? * axes(from)?.inverse())
}

/// The hips' own axis that lies along the trunk, if one does, says better what is upright than the
/// trunk, which bends.
fn upright_hips(anatomy: &Anatomy) -> Quat {
    let stance = &anatomy.stance;
    let trunk = anatomy.trunk_in(stance);
    let rotation = rotation_in(stance, anatomy.hips);
    let axes = Vec3::AXES
        .into_iter()
        .flat_map(|axis| [rotation * axis, rotation * -axis]);
    let across = anatomy.origin(anatomy.limbs[0].upper) - anatomy.origin(anatomy.limbs[1].upper);
    let is_aligned = axes
        .clone()
        .any(|axis| axis.angle_between(across).to_degrees() < 1.0);
    let mut along = axes
        .filter(|axis| is_aligned && axis.angle_between(trunk).to_degrees() < SAME_AXES_DEGREES);
    turn_between(
        [across, along.next().unwrap_or(trunk)],
        [anatomy.facing * Vec3::X, Vec3::Y],
    )
    .unwrap_or_default()
}

/// The turns of the upper and the lower bone. The hinge between them tells how each is rolled.
fn limb_turns(anatomy: &Anatomy, limb: &Limb, frames: &[Vec<Mat4>]) -> Vec<(NodeId, Quat)> {
    let outward = anatomy.facing
        * if limb.side == BodySide::Left {
            Vec3::X
        } else {
            Vec3::NEG_X
        };
    let (way, fold) = match limb.kind {
        LimbKind::Leg => (Vec3::NEG_Y, -anatomy.forward()),
        LimbKind::Arm => (outward, anatomy.forward()),
    };
    let halves = |pose: &[Mat4]| {
        let end = anatomy.end_in(limb, pose);
        let middle = limb.lower.map_or(end, |lower| origin_in(pose, lower));
        [middle - origin_in(pose, limb.upper), end - middle].map(Vec3::normalize_or_zero)
    };
    let turn_of = |(bone, own_way): (NodeId, Vec3)| {
        let hinge_in_bone = |pose: &Vec<Mat4>| {
            let [upper, lower] = halves(pose);
            rotation_in(pose, bone).inverse() * upper.cross(lower)
        };
        let hinge = frames.iter().map(hinge_in_bone).sum::<Vec3>() / frames.len() as f32;
        let by_hinge = turn_between(
            [own_way, rotation_in(&anatomy.stance, bone) * hinge],
            [way, way.cross(fold)],
        );
        let turn = by_hinge.filter(|_| hinge.length() > LEAST_BEND);
        (
            bone,
            turn.unwrap_or_else(|| Quat::from_rotation_arc(own_way.normalize_or(way), way)),
        )
    };
    [limb.upper]
        .into_iter()
        .chain(limb.lower)
        .zip(halves(&anatomy.stance))
        .map(turn_of)
        .collect()
}

/// The turn to the mean rotation that a bone of the foot has on the floor, less the body's heading.
fn flat_foot(
    anatomy: &Anatomy,
    leg: &Limb,
    bone: NodeId,
    of_hips: Quat,
    frames: &[Vec<Mat4>],
) -> Quat {
    let mut lowest: Vec<&Vec<Mat4>> = frames.iter().collect();
    lowest.sort_by(|a, b| {
        anatomy
            .end_in(leg, a)
            .y
            .total_cmp(&anatomy.end_in(leg, b).y)
    });
    lowest.truncate((FLAT_SHARE * frames.len() as f32) as usize + 1);
    let turn_in = |pose: &[Mat4], bone| {
        rotation_in(pose, bone) * rotation_in(&anatomy.stance, bone).inverse()
    };
    let mut sum = Vec4::ZERO;
    for pose in lowest {
        let heading = turn_in(pose, anatomy.hips) * of_hips.inverse();
        let heading =
            Quat::from_vec4(Vec4::new(0.0, heading.y, 0.0, heading.w).normalize_or(Vec4::W));
        let turn = Vec4::from(heading.inverse() * turn_in(pose, bone));
        sum += if turn.dot(sum) < 0.0 { -turn } else { turn };
    }
    Quat::from_vec4(sum.normalize_or(Vec4::W))
}

/// Most rigs give a straight chain the same axes throughout. Where this one does not, a bone of the
/// trunk is stood upright, and a last bone stays as it is.
fn in_line(anatomy: &Anatomy, bone: NodeId, inherited: Quat, trunk: &[NodeId]) -> Quat {
    let stance = &anatomy.stance;
    let carrier = anatomy.carriers.of(bone).unwrap_or(bone);
    let with_same_axes =
        inherited * rotation_in(stance, carrier) * rotation_in(stance, bone).inverse();
    let next = trunk.iter().skip_while(|&&each| each != bone).nth(1);
    match next.and_then(|&next| (anatomy.origin(next) - anatomy.origin(bone)).try_normalize()) {
        Some(way)
            if (with_same_axes * way).angle_between(Vec3::Y).to_degrees() < SAME_AXES_DEGREES =>
        {
            with_same_axes
        }
        Some(way) => Quat::from_rotation_arc(inherited * way, Vec3::Y) * inherited,
        None if with_same_axes.angle_between(inherited).to_degrees() < 2.0 * SAME_AXES_DEGREES => {
            with_same_axes
        }
        None => inherited,
    }
}
