//! Decides which bone of another file stands for which of the character's.

use std::collections::{BTreeMap, VecDeque};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::inspect::without_prefixes;
use crate::model::{NodeId, Rig};
use crate::ops::clips::roles::roles_of;
use crate::ops::pairing::essence;

/// Where names pair less than this share of the parts of the body, they may mislead, as Rigify's
/// `spine` does for the hips.
const NAMES_AGREE: f32 = 0.8;

/// For each node of the character, the one of the other file that drives it.
pub type Pairs = BTreeMap<NodeId, NodeId>;

/// The bones, with parents first. A file of clips alone has no skin to say which nodes are bones,
/// so there every node counts.
pub fn pairable_nodes(rig: &Rig) -> Vec<NodeId> {
    let is_pairable = |node: &NodeId| {
        !rig.nodes[*node].is_removed && (rig.skins.is_empty() || rig.is_bone(*node))
    };
    rig.nodes
        .parents_first()
        .iter()
        .copied()
        .filter(is_pairable)
        .collect()
}

/// Pairs bones by their names and by their roles in a human body.
pub(super) fn pair_bones(source: &Rig, target: &Rig) -> Pairs {
    let theirs = pairable_nodes(source);
    let ours = pairable_nodes(target);
    let by_name = pair_by_name(source, &theirs, target, &ours);
    let their_roles = roles_of(source, &theirs);
    let by_role: Pairs = roles_of(target, &ours)
        .into_iter()
        .filter_map(|(role, own)| Some((own, *their_roles.get(&role)?)))
        .collect();

    let agreeing = by_role
        .iter()
        .filter(|(own, other)| by_name.get(own) == Some(other))
        .count();
    let (mut pairs, others) = if agreeing as f32 >= NAMES_AGREE * by_role.len() as f32 {
        (by_name, by_role)
    } else {
        (by_role, by_name)
    };
    let mut taken: FxHashSet<NodeId> = pairs.values().copied().collect();
    for (own, other) in others {
        if !pairs.contains_key(&own) && taken.insert(other) {
            pairs.insert(own, other);
        }
    }
    pairs
}

/// The names of the nodes in three ways: whole, without namespace, case and separators, and also
/// without a prefix that many share.
fn spellings(rig: &Rig, nodes: &[NodeId]) -> [Vec<String>; 3] {
    let names: Vec<&str> = nodes
        .iter()
        .map(|&node| rig.nodes[node].name.as_str())
        .collect();
    [
        names.iter().copied().map(str::to_owned).collect(),
        names.iter().copied().map(essence).collect(),
        without_prefixes(&names).into_iter().map(essence).collect(),
    ]
}

/// Pairs namesakes by each of the [`spellings`] in turn, the strictest first.
fn pair_by_name(source: &Rig, theirs: &[NodeId], target: &Rig, ours: &[NodeId]) -> Pairs {
    // Bones without names can only be those of the same rig.
    let pairs_unnamed = theirs.len() == ours.len();
    let their_spellings = spellings(source, theirs);
    let our_spellings = spellings(target, ours);
    let mut pairs = Pairs::new();
    for (their_names, our_names) in their_spellings.into_iter().zip(our_spellings) {
        let taken: FxHashSet<NodeId> = pairs.values().copied().collect();
        let mut free = FxHashMap::<String, VecDeque<NodeId>>::default();
        for (name, &node) in their_names.into_iter().zip(theirs) {
            if !taken.contains(&node) && (pairs_unnamed || !name.is_empty()) {
                free.entry(name).or_default().push_back(node);
            }
        }
        for (name, &own) in our_names.iter().zip(ours) {
            if !pairs.contains_key(&own)
                && let Some(other) = free.get_mut(name).and_then(VecDeque::pop_front)
            {
                pairs.insert(own, other);
            }
        }
    }
    pairs
}
