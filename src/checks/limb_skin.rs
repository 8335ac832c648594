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
    /// The points that it shares with the bone before it.
    pub blend: Vec<Vec3>,
}

pub(super) struct LimbSkin {
    pub joints: Vec<LimbJoint>,
    /// For each limb, the box round the skin that it leads.
    pub boxes: Vec<Bounds>,
}

/// What one task has seen.
struct Seen {
    /// By joint.
    rings: Vec<Vec<Vec3>>,
    blends: Vec<Vec<Vec3>>,
    /// By limb.
    boxes: Vec<Bounds>,
}

impl Seen {
    fn join(mut self, more: Self) -> Self {
        let lists = self.rings.iter_mut().chain(&mut self.blends);
        for (list, more) in lists.zip(more.rings.into_iter().chain(more.blends)) {
            list.extend(more);
        }
        for (bounds, more) in self.boxes.iter_mut().zip(more.boxes) {
            *bounds = bounds.union(more);
        }
        self
    }
}

/// A second bone with less weight than this takes no part in a blend.
const LEAST_BLENDED_WEIGHT: f32 = 0.05;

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
        let section_of = |point: Point, rank: usize| {
            let influence = heaviest[point.index()][rank];
            let bone = rig.skins[weld.skin(rig, point)].node(influence.joint)?;
            sections[bone.index()].filter(|_| influence.weight > 0.0)
        };
        let section: Vec<Option<usize>> =
            weld.par_all().map(|point| section_of(point, 0)).collect();
        let place = |point: Point| bind.place(rig, weld.vertex(point));
        let earlier = |at: usize| joints[at].before.map(|_| at - 1);
        let is_blended = |point: Point| heaviest[point.index()][1].weight >= LEAST_BLENDED_WEIGHT;
        let nothing = || Seen {
            rings: vec![Vec::new(); joints.len()],
            blends: vec![Vec::new(); joints.len()],
            boxes: vec![Bounds::EMPTY; anatomy.limbs.len()],
        };
        let see = |mut seen: Seen, point: Point| {
            let leading = section[point.index()];
            if is_blended(point) {
                let second = section_of(point, 1);
                if let Some(at) = leading
                    .max(second)
                    .filter(|&at| earlier(at) == leading.min(second))
                {
                    seen.blends[at].push(place(point));
                }
            }
            let Some(at) = leading else {
                return seen;
            };
            let bounds = &mut seen.boxes[joints[at].limb];
            *bounds = bounds.union(Bounds::of([place(point)]));
            // Rigid plates may meet anywhere along a limb, so only a blend says where it bends.
            let hands_over = |other: &&Point| {
                section[other.index()] == earlier(at) && (is_blended(point) || is_blended(**other))
            };
            for &other in weld.neighbours(point).iter().filter(hands_over) {
                seen.rings[at].extend([place(point), place(other)]);
            }
            seen
        };
        let Seen {
            rings,
            blends,
            boxes,
        } = weld
            .par_all()
            .fold(nothing, see)
            .reduce(nothing, Seen::join);
        for ((joint, ring), blend) in joints.iter_mut().zip(rings).zip(blends) {
            joint.ring = ring;
            joint.blend = blend;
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
                blend: Vec::new(),
            });
        }
    }
    joints
}
