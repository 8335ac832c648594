//! An arm or a leg, and the choice of its three main joints among the bones of its chain.

use glam::Vec3;

use super::names::part_named;
use super::role::BodyPart;
use super::tree::BodyTree;
use crate::animation::BodySide;
use crate::model::{NodeId, Rig};

/// Of a longer chain, only this many bones are tried as joints.
const MOST_TRIED_BONES: usize = 12;
// A choice of joints scores the share of the chain that it covers, and these add to that.
const UNEQUAL_HALVES: f32 = -0.6;
const SKIPPED_JOINT: f32 = -0.3;
const SKIPPED_TWIST_BONE: f32 = -0.04;
const MISSING_END: f32 = -0.3;
const FITTING_NAME: f32 = 0.4;
/// A girdle, such as a collar bone, may be this share of the chain before it counts against a
/// choice.
const LONGEST_GIRDLE: f32 = 0.2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LimbKind {
    /// On four legs, a front leg.
    Arm,
    Leg,
}

#[derive(Clone, Debug)]
pub struct Limb {
    pub kind: LimbKind,
    pub side: BodySide,
    /// The whole chain from the trunk outward, with any collar, twist and toe bones.
    pub bones: Vec<NodeId>,
    pub upper: NodeId,
    /// A limb of one bone has neither of these two.
    pub lower: Option<NodeId>,
    /// The hand or the foot.
    pub end: Option<NodeId>,
    /// Where the wrist or the ankle is in the stance, even if no bone starts there.
    pub end_place: Vec3,
}

impl LimbKind {
    /// The parts that its upper, lower and end bones are.
    pub fn parts(self) -> [BodyPart; 3] {
        match self {
            Self::Arm => [BodyPart::UpperArm, BodyPart::LowerArm, BodyPart::Hand],
            Self::Leg => [BodyPart::UpperLeg, BodyPart::LowerLeg, BodyPart::Foot],
        }
    }
}

impl Limb {
    /// The bone that carries the wrist or the ankle.
    pub fn last(&self) -> NodeId {
        self.end.or(self.lower).unwrap_or(self.upper)
    }
}

/// The bones of one branch, up to where it fans out into fingers.
pub(super) struct Chain {
    pub bones: Vec<NodeId>,
    /// The joint of each bone, and then the tip.
    pub joints: Vec<Vec3>,
}

/// Places in [`Chain::joints`]: the shoulder, the elbow and the wrist, or those of a leg.
type Choice = [usize; 3];

impl Chain {
    pub fn from(tree: &BodyTree, top: NodeId) -> Self {
        let mut bones = tree.longest_chain(top);
        let fans_out = |&bone: &NodeId| is_palm(tree, top, bone);
        let mut tip = tree.tails[bones[bones.len() - 1].index()];
        if let Some(palm) = bones.iter().position(fans_out) {
            bones.truncate(palm + 1);
            let fingers = &tree.children[bones[palm].index()];
            tip = fingers
                .iter()
                .map(|&finger| tree.origin(finger))
                .sum::<Vec3>()
                / fingers.len() as f32;
        }
        let joints = bones
            .iter()
            .map(|&bone| tree.origin(bone))
            .chain([tip])
            .collect();
        Self { bones, joints }
    }

    pub fn lowest(&self) -> f32 {
        self.joints
            .iter()
            .map(|joint| joint.y)
            .fold(f32::INFINITY, f32::min)
    }

    pub fn length(&self) -> f32 {
        self.length_between(0, self.bones.len())
    }

    fn length_between(&self, from: usize, to: usize) -> f32 {
        self.joints[from..=to]
            .windows(2)
            .map(|ends| ends[0].distance(ends[1]))
            .sum()
    }

    /// The two limbs of a biped. Where both have as many bones, they choose their joints together.
    pub fn limbs(rig: &Rig, twins: &[Self; 2], kind: LimbKind) -> [Limb; 2] {
        /// Two bones that start within this share of a limb's length from each other are of the
        /// girdle.
        const TOGETHER: f32 = 0.05;
        const STARTS_IN_MIDDLE: f32 = -2.0;
        twins.each_ref().map(|chain| {
            let alike = twins
                .iter()
                .filter(|other| other.bones.len() == chain.bones.len());
            let score = |choice: Choice| {
                let scores = alike.clone().map(|each| each.score(rig, kind, choice));
                let starts_together = alike.clone().count() == twins.len()
                    && twins[0].joints[choice[0]].distance(twins[1].joints[choice[0]])
                        < TOGETHER * chain.length();
                scores.sum::<f32>()
                    + if starts_together {
                        STARTS_IN_MIDDLE
                    } else {
                        0.0
                    }
            };
            let best = chain
                .choices()
                .max_by(|&a, &b| score(a).total_cmp(&score(b)));
            chain.limb(kind, best)
        })
    }

    /// A leg of an animal, which has more joints than three. It bends between the first bone that
    /// runs downward and the joint above the paw.
    pub fn animal_leg(&self, kind: LimbKind) -> Limb {
        /// The paw starts under this share of the leg's height.
        const PAW_HEIGHT: f32 = 0.2;
        let height = self.joints[0].y - self.lowest();
        let runs_down = |&at: &usize| {
            let way = self.joints[at + 1] - self.joints[at];
            -way.y > way.with_y(0.0).length()
        };
        let upper = (0..self.bones.len()).find(runs_down).unwrap_or(0);
        let is_in_paw = |&at: &usize| self.joints[at].y - self.lowest() < PAW_HEIGHT * height;
        let end = (upper + 2..self.joints.len()).find(is_in_paw);
        let choice = end.and_then(|end| {
            let line = (self.joints[end] - self.joints[upper]).normalize_or_zero();
            let bend = |&at: &usize| {
                (self.joints[at] - self.joints[upper])
                    .cross(line)
                    .length()
                    .to_bits()
            };
            Some([upper, (upper + 1..end).max_by_key(bend)?, end])
        });
        self.limb(kind, choice)
    }

    fn choices(&self) -> impl Iterator<Item = Choice> + use<> {
        let last = self.bones.len().min(MOST_TRIED_BONES);
        (0..last).flat_map(move |upper| {
            (upper + 1..last)
                .flat_map(move |lower| (lower + 1..=last).map(move |end| [upper, lower, end]))
        })
    }

    /// The main joints of a limb bound two long, straight bones of about one length.
    fn score(&self, rig: &Rig, kind: LimbKind, choice: Choice) -> f32 {
        let [upper, lower, end] = choice;
        let total = self.length();
        let halves = [[upper, lower], [lower, end]];
        let [first, second] = halves.map(|[from, to]| self.joints[from].distance(self.joints[to]));
        let skipped = halves.into_iter().flat_map(|[from, to]| {
            (from + 1..to).map(move |at| {
                if self.is_halfway(from, at, to) {
                    SKIPPED_TWIST_BONE
                } else {
                    SKIPPED_JOINT
                }
            })
        });
        let is_named = |&(at, part): &(usize, BodyPart)| {
            self.bones
                .get(at)
                .is_some_and(|&bone| part_named(rig, bone) == Some(part))
        };
        let names = choice
            .into_iter()
            .zip(kind.parts())
            .filter(is_named)
            .count();
        let girdle = self.length_between(0, upper) / total;
        let score = (first + second) / total
            + UNEQUAL_HALVES * (first / second).ln().abs()
            + skipped.sum::<f32>()
            + if end == self.bones.len() {
                MISSING_END
            } else {
                0.0
            }
            + FITTING_NAME * names as f32
            - 2.0 * (girdle - LONGEST_GIRDLE).max(0.0);
        if score.is_finite() { score } else { f32::MIN }
    }

    /// Whether a joint lies near the middle of the line between two others, as a twist bone's does.
    fn is_halfway(&self, from: usize, at: usize, to: usize) -> bool {
        const SHARE_OF_LINE: f32 = 0.1;
        let middle = self.joints[from].midpoint(self.joints[to]);
        self.joints[at].distance(middle)
            < SHARE_OF_LINE * self.joints[from].distance(self.joints[to])
    }

    /// Its side is decided later.
    fn limb(&self, kind: LimbKind, choice: Option<Choice>) -> Limb {
        Limb {
            kind,
            side: BodySide::Left,
            upper: self.bones[choice.map_or(0, |[upper, ..]| upper)],
            lower: choice.map(|[_, lower, _]| self.bones[lower]),
            end: choice.and_then(|[.., end]| self.bones.get(end).copied()),
            end_place: self.joints[choice.map_or(self.bones.len(), |[.., end]| end)],
            bones: self.bones.clone(),
        }
    }
}

/// Whether at least two chains of a like length fan out from a bone, far out on its limb.
fn is_palm(tree: &BodyTree, top: NodeId, bone: NodeId) -> bool {
    /// The second finger is at least this share of the longest, which is at most this share of the
    /// arm.
    const SECOND_FINGER: f32 = 0.4;
    const LONGEST_FINGER: f32 = 0.7;
    let children = tree.children[bone.index()].iter();
    let mut fingers: Vec<f32> = children
        .filter(|child| tree.counts[child.index()] > 1)
        .map(|child| tree.reaches[child.index()])
        .collect();
    fingers.sort_by(|a, b| b.total_cmp(a));
    let arm = |finger: f32| tree.reaches[top.index()] - finger;
    let [longest, second, ..] = fingers[..] else {
        return false;
    };
    second > SECOND_FINGER * longest && longest < LONGEST_FINGER * arm(longest)
}
