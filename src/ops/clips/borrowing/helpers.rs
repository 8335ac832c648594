//! The bones beside a body: its root, and the IK targets, poles and weapons that belong to its
//! limbs.

use glam::{Mat4, Vec3};

use super::figure::Figure;
use crate::anatomy::{Anatomy, Limb, LimbKind, origin_in};
use crate::animation::{Pose, PoseSource};
use crate::model::NodeId;

/// A helper bone within this share of the size from a hand or a foot is its IK target or its
/// weapon.
const TARGET_DISTANCE: f32 = 0.1;
/// One that lies further than this share of the size to one side is the pole of a knee or an elbow.
const POLE_OFFSET: f32 = 0.02;

/// The bone on the floor that carries the body, if there is one.
pub(super) fn root_bone(figure: &Figure) -> Option<NodeId> {
    let rig = figure.rig();
    let top = figure.anatomy.as_ref()?.bones[0];
    rig.nodes
        .lineage(top)
        .skip(1)
        .filter(|&node| rig.is_bone(node))
        .last()
}

pub(super) struct Helpers {
    /// Each helper bone, with the bone of a limb that is to carry it.
    pub carriers: Vec<(NodeId, NodeId)>,
    /// The figure's stance, with each weapon in its hand.
    pub stance: Vec<Mat4>,
}

impl Helpers {
    pub fn of(figure: &Figure) -> Self {
        let mut helpers = Self {
            carriers: Vec::new(),
            stance: figure.stance().to_vec(),
        };
        let Some(anatomy) = &figure.anatomy else {
            return helpers;
        };
        let rig = figure.rig();
        let rest = Pose::new(rig, PoseSource::Rest).world_from_node;
        let on_hips = anatomy.carriers.below(anatomy.hips);
        let holds_body = |node: NodeId| {
            anatomy
                .bones
                .iter()
                .any(|&bone| rig.nodes.lineage(bone).any(|above| above == node))
        };
        let is_near = |node: NodeId| {
            origin_in(&rest, node).distance(origin_in(&rest, anatomy.hips)) < figure.size
        };
        for helper in rig
            .bones()
            .filter(|&bone| !on_hips.contains(&bone) && !holds_body(bone) && is_near(bone))
        {
            let at_end = |pose: &[Mat4]| {
                limb_ending_near(anatomy, pose, helper, TARGET_DISTANCE * figure.size)
            };
            let carrier = if let Some(limb) = at_end(&anatomy.stance) {
                Some(limb.last())
            } else if let Some(arm) = at_end(&rest).filter(|limb| limb.kind == LimbKind::Arm) {
                // A weapon is often bound beside the character, and put in the hand by the rest
                // pose.
                let hand = arm.last().index();
                let change = anatomy.stance[hand] * rest[hand].inverse();
                for node in anatomy.carriers.below(helper) {
                    helpers.stance[node.index()] = change * rest[node.index()];
                }
                Some(arm.last())
            } else {
                limb_of_pole(anatomy, helper, POLE_OFFSET * figure.size).map(|limb| limb.upper)
            };
            helpers
                .carriers
                .extend(carrier.map(|carrier| (helper, carrier)));
        }
        helpers
    }
}

fn limb_ending_near<'a>(
    anatomy: &'a Anatomy,
    pose: &[Mat4],
    node: NodeId,
    metres: f32,
) -> Option<&'a Limb> {
    let distance = |limb: &Limb| anatomy.end_in(limb, pose).distance(origin_in(pose, node));
    anatomy
        .limbs
        .iter()
        .min_by_key(|limb| distance(limb).to_bits())
        .filter(|limb| distance(limb) < metres)
}

/// The limb whose knee or elbow is nearest, if the node lies at least this far to one side.
fn limb_of_pole(anatomy: &Anatomy, node: NodeId, metres: f32) -> Option<&Limb> {
    let place = anatomy.origin(node);
    let aside = (place - anatomy.pelvis_in(&anatomy.stance))
        .dot(anatomy.facing * Vec3::X)
        .abs();
    let distance = |limb: &&Limb| {
        anatomy
            .origin(limb.lower.unwrap_or(limb.upper))
            .distance(place)
            .to_bits()
    };
    anatomy
        .limbs
        .iter()
        .min_by_key(distance)
        .filter(|_| aside > metres)
}
