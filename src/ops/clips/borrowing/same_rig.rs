//! Recognizes two files that hold the same rig, so that keys can be copied as they are.

use std::collections::BTreeMap;

use glam::Mat4;

use super::figure::Pairs;
use crate::animation::BindPose;
use crate::model::{Channel, Clip, NodeId, Property, Rig};
use crate::ops::clips::order::in_order;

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

/// The clip's keys on transforms, for the nodes that [`same_nodes`] gives.
pub fn copied_channels(played: &Clip, same: &BTreeMap<NodeId, NodeId>) -> Vec<Channel> {
    let of_transforms = played
        .channels
        .iter()
        .filter(|channel| channel.property.is_transform());
    of_transforms
        .filter_map(|channel| Some(moved_to(channel, *same.get(&channel.node)?)))
        .collect()
}

/// Carries over the morph channels of each mesh that has a namesake with the same targets.
pub fn morph_channels<'r>(source: &'r Rig, target: &'r Rig, played: &Clip) -> Vec<Channel> {
    let morphs = |rig: &'r Rig, node: NodeId| {
        Some((
            &rig.nodes[node].name,
            &rig.meshes[rig.nodes[node].mesh?].morph_names,
        ))
    };
    let moved = |channel: &Channel| {
        let theirs = morphs(source, channel.node)?;
        let own = target
            .nodes
            .iter()
            .map(|(id, _)| id)
            .find(|&node| morphs(target, node) == Some(theirs))?;
        Some(moved_to(channel, own))
    };
    played
        .channels
        .iter()
        .filter(|channel| channel.property == Property::MorphWeights)
        .filter_map(moved)
        .collect()
}

fn moved_to(channel: &Channel, node: NodeId) -> Channel {
    Channel {
        id: None,
        node,
        by_pointer: false,
        flaw: None,
        ..in_order(channel)
    }
}
