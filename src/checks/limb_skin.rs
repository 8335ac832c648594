//! Where the skin of each limb lies, and where it passes from one of the limb's bones to the next.

use glam::Vec3;
use rayon::prelude::*;

use super::CheckContext;
use crate::anatomy::Anatomy;
use crate::animation::BindPose;
use crate::geometry::Bounds;
use crate::model::{NodeId, Point};

/// A shoulder, an elbow, a wrist, a hip, a knee or an ankle. Places are those of the bind pose.
pub(super) struct LimbJoint {
    pub bone: NodeId,
    /// The limb's place in the anatomy.
    pub limb: usize,
    /// The places before it, and after it, along the limb. The top joint has none before it.
    pub before: Option<Vec3>,
    pub after: Option<Vec3>,
    /// Both ends of each edge on which it takes the skin over.
    pub ring: Vec<Vec3>,
}

pub(super) struct LimbSkin {
    pub joints: Vec<LimbJoint>,
    /// For each limb, the box round the skin that it leads.
    pub boxes: Vec<Bounds>,
}

/// What one task has seen: a ring for each joint, and a box for each limb.
type Seen = (Vec<Vec<Vec3>>, Vec<Bounds>);

impl LimbSkin {
    pub fn new(context: &CheckContext, anatomy: &Anatomy, bind: &BindPose) -> Self {
        let rig = context.rig;
        let mut joints = limb_joints(anatomy);
        // By node: the last of the joints that carries it.
        let mut sections = vec![None; rig.nodes.len()];
        for (at, joint) in joints.iter().enumerate() {
            for node in anatomy.carriers.below(joint.bone) {
                sections[node.index()] = Some(at);
            }
        }
        let weld = rig.weld();
        let heaviest = context.heaviest_two();
        let section_of = |point: Point| {
            let [leader, _] = heaviest[point.index()];
            let bone = rig.skins[weld.skin(rig, point)].node(leader.joint)?;
            sections[bone.index()].filter(|_| leader.weight > 0.0)
        };
        let section: Vec<Option<usize>> = weld.par_all().map(section_of).collect();
        let place = |point: Point| bind.place(rig, weld.vertex(point));
        // Rigid plates may meet anywhere along a limb, so only a blend says where it bends.
        let is_blended = |point: Point| heaviest[point.index()][1].weight > 0.0;
        let nothing = || -> Seen {
            (
                vec![Vec::new(); joints.len()],
                vec![Bounds::EMPTY; anatomy.limbs.len()],
            )
        };
        let see = |(mut rings, mut boxes): Seen, point: Point| {
            if let Some(at) = section[point.index()] {
                let joint = &joints[at];
                let earlier = joint.before.map(|_| at - 1);
                boxes[joint.limb] = boxes[joint.limb].union(Bounds::of([place(point)]));
                let hands_over = |other: &&Point| {
                    section[other.index()] == earlier && (is_blended(point) || is_blended(**other))
                };
                for &other in weld.neighbours(point).iter().filter(hands_over) {
                    rings[at].extend([place(point), place(other)]);
                }
            }
            (rings, boxes)
        };
        let join = |(mut rings, mut boxes): Seen, (more_rings, more_boxes): Seen| {
            for (ring, more) in rings.iter_mut().zip(more_rings) {
                ring.extend(more);
            }
            for (bounds, more) in boxes.iter_mut().zip(more_boxes) {
                *bounds = bounds.union(more);
            }
            (rings, boxes)
        };
        let (rings, boxes) = weld.par_all().fold(nothing, see).reduce(nothing, join);
        for (joint, ring) in joints.iter_mut().zip(rings) {
            joint.ring = ring;
        }
        Self { joints, boxes }
    }
}

/// The joints of each limb from the top down, without their rings.
fn limb_joints(anatomy: &Anatomy) -> Vec<LimbJoint> {
    let mut joints = Vec::new();
    for (limb, own) in anatomy.limbs.iter().enumerate() {
        let bones: Vec<NodeId> = [Some(own.upper), own.lower, own.end]
            .into_iter()
            .flatten()
            .collect();
        for (at, &bone) in bones.iter().enumerate() {
            let next = bones.get(at + 1).map(|&next| anatomy.origin(next));
            joints.push(LimbJoint {
                bone,
                limb,
                before: at
                    .checked_sub(1)
                    .map(|earlier| anatomy.origin(bones[earlier])),
                after: next.or((own.end != Some(bone)).then_some(own.end_place)),
                ring: Vec::new(),
            });
        }
    }
    joints
}
