//! Finds the branches of the body that come in pairs. It compares lengths and counts, which do not
//! change with the pose, so a rig that rests in mid-stride has the same twins as a T-pose.

use super::names::side_named;
use super::tree::BodyTree;
use crate::model::{NodeId, Rig};

/// Two branches are twins if they differ by less than this.
const GREATEST_DIFFERENCE: f32 = 0.45;
/// Names of opposite sides multiply the difference by this.
const NAMED_DISCOUNT: f32 = 0.4;
/// A bone with more children than this has only its longest ones compared.
const MOST_COMPARED_CHILDREN: usize = 24;

#[derive(Clone, Copy)]
pub(super) struct Twins {
    pub parent: NodeId,
    /// The first bone of each branch.
    pub tops: [NodeId; 2],
}

/// The twins on the trunk, the head and the tail. Those within a twin, such as fingers, are left
/// out.
pub(super) fn twins(rig: &Rig, tree: &BodyTree) -> Vec<Twins> {
    let mut found = Vec::new();
    let mut open = vec![tree.root];
    while let Some(parent) = open.pop() {
        let mut single = tree.children[parent.index()].clone();
        single.sort_by(|&a, &b| tree.reach_through(b).total_cmp(&tree.reach_through(a)));
        single.truncate(MOST_COMPARED_CHILDREN);
        while let Some(tops) = most_alike(rig, tree, &single) {
            single.retain(|bone| !tops.contains(bone));
            found.push(Twins { parent, tops });
        }
        open.extend(single);
    }
    found
}

fn most_alike(rig: &Rig, tree: &BodyTree, bones: &[NodeId]) -> Option<[NodeId; 2]> {
    let mut best = None;
    let mut least = GREATEST_DIFFERENCE;
    for (at, &one) in bones.iter().enumerate() {
        for &other in &bones[at + 1..] {
            let difference = difference(rig, tree, [one, other]);
            if difference < least {
                least = difference;
                best = Some([one, other]);
            }
        }
    }
    best
}

fn difference(rig: &Rig, tree: &BodyTree, tops: [NodeId; 2]) -> f32 {
    let relative =
        |[one, other]: [f32; 2]| (one - other).abs() / one.max(other).max(f32::MIN_POSITIVE);
    let reaches = tops.map(|top| tree.reach_through(top));
    let offsets = tops.map(|top| tree.reach_through(top) - tree.reaches[top.index()]);
    let by_shape = relative(reaches)
        + relative(tops.map(|top| tree.counts[top.index()] as f32))
        + 2.0 * (offsets[0] - offsets[1]).abs() / reaches[0].max(reaches[1]);
    match tops.map(|top| side_named(&rig.nodes[top].name)) {
        [Some(one), Some(other)] if one != other => NAMED_DISCOUNT * by_shape,
        [None, None] => by_shape,
        _ => by_shape / NAMED_DISCOUNT,
    }
}
