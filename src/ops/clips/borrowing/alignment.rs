//! Finds the turns that make two rigs' bind poses face and point the same way.

use std::collections::BTreeMap;
use std::f32::consts::{FRAC_PI_2, PI};

use glam::{Mat3, Quat, Vec3};

use super::pairs::{Pairs, pairable_nodes};
use crate::animation::{BindPose, Sides};
use crate::model::{NodeId, Rig};
use crate::ops::clips::roles::{Role, roles_of};

/// The way from a paired bone to one just below it, in the world and in the bind poses.
pub struct Segment {
    /// The way in the character.
    pub ours: Vec3,
    /// The way in the source, once that faces as the character does.
    pub theirs: Vec3,
}

pub fn origin(bind: &BindPose, node: NodeId) -> Vec3 {
    bind.world_from_node[node.index()].w_axis.truncate()
}

/// The least turn from `start` that best lays each of the character's segments along the source's.
pub fn aligned(start: Quat, segments: &[Segment]) -> Quat {
    const ROUNDS: usize = 40;
    let mut turn = start;
    for _ in 0..ROUNDS {
        // Each counts by its length, so that a bone which lies on its parent's joint says nothing.
        let mut torque = Vec3::ZERO;
        let mut total = 0.0;
        for segment in segments {
            let turned = turn * segment.ours;
            torque += turned.cross(segment.theirs.normalize_or_zero());
            total += turned.length();
        }
        if total <= 0.0 {
            break;
        }
        turn = (Quat::from_scaled_axis(torque / total) * turn).normalize();
    }
    turn
}

/// The quarter turns about the vertical that make the source face as the character does. They
/// follow from where each rig has the left side of its paired bones.
pub fn facing(
    source: &Rig,
    source_bind: &BindPose,
    target: &Rig,
    bind: &BindPose,
    pairs: &Pairs,
) -> Mat3 {
    let roles = roles_of(target, &pairable_nodes(target));
    let partners = Sides::new(target, bind).partners;
    let mut cosine = 0.0;
    let mut sine = 0.0;
    for (&bone, &driver) in pairs {
        let Some(other) = opposite_by_role(&roles, bone).or(partners[bone.index()]) else {
            continue;
        };
        let Some(&other_driver) = pairs.get(&other) else {
            continue;
        };
        let ours = (origin(bind, bone) - origin(bind, other)).normalize_or_zero();
        let theirs =
            (origin(source_bind, driver) - origin(source_bind, other_driver)).normalize_or_zero();
        cosine += ours.with_y(0.0).dot(theirs);
        sine += theirs.cross(ours).y;
    }
    let by_format = if source.faces_backward == target.faces_backward {
        0.0
    } else {
        PI
    };
    let radians = if cosine == 0.0 && sine == 0.0 {
        by_format
    } else {
        f32::atan2(sine, cosine)
    };
    Mat3::from_rotation_y((radians / FRAC_PI_2).round() * FRAC_PI_2)
}

/// The bone that has the same role on the other side of the body.
fn opposite_by_role(roles: &BTreeMap<Role, NodeId>, bone: NodeId) -> Option<NodeId> {
    let (&role, _) = roles.iter().find(|&(_, &own)| own == bone)?;
    let opposite = Role {
        side: Some(role.side?.other()),
        ..role
    };
    roles.get(&opposite).copied()
}
