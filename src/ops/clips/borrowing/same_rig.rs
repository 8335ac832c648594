//! Recognizes two files that hold the same rig, so that keys can be copied as they are.

use std::collections::BTreeMap;

use glam::Mat4;

use super::pairs::Pairs;
use crate::animation::BindPose;
use crate::model::{NodeId, Rig};

/// Transforms that differ by less than this are the same.
pub const ROUNDING: f32 = 1e-4;

fn is_near(one: Mat4, other: Mat4) -> bool {
    let magnitude = one.x_axis.length().max(one.w_axis.truncate().length());
    one.abs_diff_eq(other, ROUNDING * magnitude)
}

/// For each node of the source, the character's. `None` unless every paired bone, and every node
/// above one, rests and is bound just as its source.
pub fn same_nodes(source: &Rig, target: &Rig, pairs: &Pairs) -> Option<BTreeMap<NodeId, NodeId>> {
    let source_bind = BindPose::new(source);
    let bind = BindPose::new(target);
    let mut same = BTreeMap::new();
    for (&bone, &driver) in pairs {
        if source.nodes.depth(driver) != target.nodes.depth(bone) {
            return None;
        }
        for (theirs, ours) in source.nodes.lineage(driver).zip(target.nodes.lineage(bone)) {
            if let Some(known) = same.insert(theirs, ours) {
                if known != ours {
                    return None;
                }
                break;
            }
            let rests_alike = is_near(
                source.nodes[theirs].rest.parent_from_node(),
                target.nodes[ours].rest.parent_from_node(),
            );
            let is_bound_alike = source.skins.is_empty()
                || is_near(
                    source_bind.world_from_node[theirs.index()],
                    bind.world_from_node[ours.index()],
                );
            if !(rests_alike && is_bound_alike) {
                return None;
            }
        }
    }
    add_props(source, target, &mut same);
    Some(same)
}

/// Adds the props that hang from the same bones under the same names, since they may have keys too.
fn add_props(source: &Rig, target: &Rig, same: &mut BTreeMap<NodeId, NodeId>) {
    for &theirs in source.nodes.parents_first() {
        let Some(parent) = source.nodes[theirs]
            .parent
            .and_then(|parent| same.get(&parent))
        else {
            continue;
        };
        let is_namesake = |ours: &&NodeId| {
            !target.is_bone(**ours)
                && target.nodes[**ours].name == source.nodes[theirs].name
                && !source.nodes[theirs].name.is_empty()
        };
        if let Some(&ours) = target.nodes.children(*parent).iter().find(is_namesake) {
            same.entry(theirs).or_insert(ours);
        }
    }
}
