//! Tells the legs, the arms, the trunk and the head from the shape of the body's tree.

use glam::Vec3;

use super::layout::Layout;
use super::limb::{Chain, Limb, LimbKind};
use super::names::{part_named, side_named};
use super::role::BodyPart;
use super::tree::BodyTree;
use super::twins::{Twins, twins};
use crate::animation::BodySide;
use crate::model::{NodeId, Rig};

/// A shorter branch than this share of the skeleton's size is no limb.
const SHORTEST_LIMB: f32 = 0.12;
/// Front legs end within this share of the hind legs' length above where those do.
const STANDING_TOLERANCE: f32 = 0.2;
/// Names of arms make a branch count as this many times as long.
const NAMED_ARM_FACTOR: f32 = 3.0;
/// The feet tell the front if they point that way by this share of the skeleton's size.
const SHORTEST_FOOT: f32 = 0.015;
/// Differences under this share of the skeleton's size decide nothing.
const MARGIN: f32 = 0.02;

/// Two branches that are twins.
struct Pair {
    parent: NodeId,
    chains: [Chain; 2],
}

impl Pair {
    fn lowest(&self) -> f32 {
        self.chains[0].lowest().min(self.chains[1].lowest())
    }

    fn length(&self) -> f32 {
        self.chains[0].length()
    }

    fn start(&self) -> Vec3 {
        self.chains[0].joints[0].midpoint(self.chains[1].joints[0])
    }
}

/// `None` unless it has two legs and either two arms or two more legs.
pub(super) fn layout(rig: &Rig, tree: &BodyTree) -> Option<Layout> {
    let pair = |Twins { parent, tops }| Pair {
        parent,
        chains: tops.map(|top| Chain::from(tree, top)),
    };
    let mut pairs: Vec<Pair> = twins(rig, tree).into_iter().map(pair).collect();
    pairs.retain(|pair| pair.length() > SHORTEST_LIMB * tree.size);
    pairs.sort_by(|a, b| a.lowest().total_cmp(&b.lowest()));
    let (legs, others) = pairs.split_first()?;
    let stands_too = |other: &&Pair| {
        let trunk = other.start() - legs.start();
        other.lowest() - legs.lowest() < STANDING_TOLERANCE * legs.length()
            && trunk.with_y(0.0).length() > trunk.y.abs()
    };
    if let Some(other) = others.iter().find(stands_too) {
        return Some(four_legged(rig, tree, [legs, other]));
    }
    let is_above_legs = |arms: &&Pair| arms.start().y > legs.start().y + MARGIN * tree.size;
    let likeness = |arms: &&Pair| {
        let is_arm = |&bone: &NodeId| {
            LimbKind::Arm
                .parts()
                .map(Some)
                .contains(&part_named(rig, bone))
        };
        let is_named = arms.chains[0].bones.iter().any(is_arm);
        (arms.length() * if is_named { NAMED_ARM_FACTOR } else { 1.0 }).to_bits()
    };
    let arms = others.iter().filter(is_above_legs).max_by_key(likeness)?;
    Some(two_legged(rig, tree, legs, arms))
}

fn two_legged(rig: &Rig, tree: &BodyTree, legs: &Pair, arms: &Pair) -> Layout {
    let mut limbs = [
        Chain::limbs(rig, &legs.chains, LimbKind::Leg),
        Chain::limbs(rig, &arms.chains, LimbKind::Arm),
    ];
    let left = leftward(rig, tree, &limbs[0], &legs.chains);
    for twins in &mut limbs {
        tell_sides(tree, twins, left);
    }
    let middle = |twins: &[Limb; 2]| {
        tree.origin(twins[0].upper)
            .midpoint(tree.origin(twins[1].upper))
    };
    let hips = hips(tree, legs.parent, arms.parent, middle(&limbs[0]));
    let mut spine = tree.between(hips, arms.parent);
    let highest_tip = |chain: &Vec<NodeId>| tree.tails[chain[chain.len() - 1].index()].y;
    let mut neck = single_chains(tree, arms.parent, &limbs)
        .max_by(|a, b| {
            let is_named = |chain: &Vec<NodeId>| named_head(rig, chain).is_some();
            is_named(a)
                .cmp(&is_named(b))
                .then(highest_tip(a).total_cmp(&highest_tip(b)))
        })
        .unwrap_or_default();
    // Biped hangs the collar bones from the neck.
    let is_neck = tree.origin(arms.parent).y > middle(&limbs[1]).y + MARGIN * tree.size
        || part_named(rig, arms.parent) == Some(BodyPart::Neck);
    if is_neck && spine.len() > 1 && !neck.is_empty() {
        neck.splice(..0, spine.pop());
    }
    let head = split_off_head(rig, tree, &mut neck, arms.parent);
    Layout {
        is_four_legged: false,
        hips,
        spine,
        neck,
        head,
        tail: Vec::new(),
        limbs: limbs.concat(),
        left,
    }
}

fn four_legged(rig: &Rig, tree: &BodyTree, pairs: [&Pair; 2]) -> Layout {
    let is_head =
        |&&bone: &&NodeId| matches!(part_named(rig, bone), Some(BodyPart::Head | BodyPart::Neck));
    let middle = pairs[0].start().midpoint(pairs[1].start());
    let by_name = tree
        .bones
        .iter()
        .find(is_head)
        .map(|&head| tree.origin(head) - middle);
    let chains = pairs.iter().flat_map(|pair| &pair.chains);
    let by_paws = chains
        .map(|chain| chain.joints[chain.bones.len()] - chain.joints[chain.bones.len() - 1])
        .sum();
    let forward: Vec3 = by_name.unwrap_or(by_paws);
    let [hind, front] = if (pairs[1].start() - middle).with_y(0.0).dot(forward) > 0.0 {
        pairs
    } else {
        [pairs[1], pairs[0]]
    };
    let forward = (front.start() - hind.start())
        .with_y(0.0)
        .normalize_or_zero();
    let left = Vec3::Y.cross(forward);
    let mut limbs = [(hind, LimbKind::Leg), (front, LimbKind::Arm)]
        .map(|(pair, kind)| pair.chains.each_ref().map(|chain| chain.animal_leg(kind)));
    for twins in &mut limbs {
        tell_sides(tree, twins, left);
    }
    let hips = hips(tree, hind.parent, front.parent, hind.start());
    let furthest = |from: NodeId, way: Vec3| {
        let progress = |chain: &Vec<NodeId>| {
            (tree.tails[chain[chain.len() - 1].index()] - tree.origin(from)).dot(way)
        };
        let chains = single_chains(tree, from, &limbs).filter(|chain| progress(chain) > 0.0);
        chains
            .max_by(|a, b| progress(a).total_cmp(&progress(b)))
            .unwrap_or_default()
    };
    let mut neck = furthest(front.parent, forward + Vec3::Y);
    Layout {
        is_four_legged: true,
        hips,
        spine: tree.between(hips, front.parent),
        head: split_off_head(rig, tree, &mut neck, front.parent),
        neck,
        tail: furthest(hind.parent, -forward),
        limbs: limbs.concat(),
        left,
    }
}

/// The bone that carries both pairs of limbs, or one above it that is nearer to the thighs.
fn hips(tree: &BodyTree, under_legs: NodeId, under_arms: NodeId, thighs: Vec3) -> NodeId {
    let carries_arms = |&bone: &NodeId| tree.lineage(under_arms).any(|above| above == bone);
    let mut hips = tree
        .lineage(under_legs)
        .find(carries_arms)
        .unwrap_or(tree.root);
    let distance = |bone: NodeId| tree.origin(bone).distance(thighs);
    while let Some(parent) = tree.parents[hips.index()]
        && distance(parent) + MARGIN * tree.size < distance(hips)
    {
        hips = parent;
    }
    hips
}

/// The longest chain from each child of a bone that starts no limb.
fn single_chains<'t>(
    tree: &'t BodyTree,
    parent: NodeId,
    limbs: &'t [[Limb; 2]; 2],
) -> impl Iterator<Item = Vec<NodeId>> {
    let starts_limb = |bone: NodeId| {
        limbs
            .as_flattened()
            .iter()
            .any(|limb| limb.bones[0] == bone)
    };
    let children = tree.children[parent.index()].iter();
    children
        .filter(move |&&child| !starts_limb(child))
        .map(|&child| tree.longest_chain(child))
}

fn named_head(rig: &Rig, chain: &[NodeId]) -> Option<usize> {
    chain
        .iter()
        .position(|&bone| part_named(rig, bone) == Some(BodyPart::Head))
}

/// Takes the head and what follows it off a chain. Without a name, the head is the bone with the
/// most skin, or else the first that has a face of several bones, or else the last.
fn split_off_head(
    rig: &Rig,
    tree: &BodyTree,
    chain: &mut Vec<NodeId>,
    shoulders: NodeId,
) -> Option<NodeId> {
    let bulk = |&at: &usize| tree.skin[chain[at].index()].diagonal().to_bits();
    let bulkiest = (0..chain.len())
        .max_by_key(bulk)
        .filter(|at| !tree.skin[chain[*at].index()].is_empty());
    let branching = || {
        chain
            .iter()
            .position(|&bone| bone != shoulders && tree.children[bone.index()].len() > 1)
    };
    let at = named_head(rig, chain)
        .or(bulkiest.filter(|&at| at > 0))
        .or_else(branching)
        .or(chain.len().checked_sub(1))?;
    chain.drain(at..).next()
}

/// The level way to the character's left. The feet say which side that is, and else the names, and
/// else the format.
fn leftward(rig: &Rig, tree: &BodyTree, legs: &[Limb; 2], chains: &[Chain; 2]) -> Vec3 {
    let across = (tree.origin(legs[0].upper) - tree.origin(legs[1].upper))
        .with_y(0.0)
        .normalize_or(Vec3::X);
    let forward = across.cross(Vec3::Y);
    let foot = |(leg, chain): (&Limb, &Chain)| {
        let last = chain.bones[chain.bones.len() - 1];
        let has_shape = leg
            .end
            .is_some_and(|end| end != last || !tree.skin[end.index()].is_empty());
        if has_shape {
            (tree.tails[last.index()] - leg.end_place).dot(forward)
        } else {
            0.0
        }
    };
    let by_feet = legs.iter().zip(chains).map(foot).sum::<f32>() / 2.0;
    let first_is_left = if by_feet.abs() > SHORTEST_FOOT * tree.size {
        by_feet > 0.0
    } else if let Some(side) = side_named(&rig.nodes[legs[0].upper].name) {
        side == BodySide::Left
    } else {
        (across.x > 0.0) != rig.faces_backward
    };
    if first_is_left { across } else { -across }
}

fn tell_sides(tree: &BodyTree, twins: &mut [Limb; 2], left: Vec3) {
    if (tree.origin(twins[0].upper) - tree.origin(twins[1].upper)).dot(left) < 0.0 {
        twins.swap(0, 1);
    }
    twins[0].side = BodySide::Left;
    twins[1].side = BodySide::Right;
}
