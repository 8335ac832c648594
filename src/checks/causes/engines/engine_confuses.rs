//! Nodes that the chosen engine cannot tell apart, because the names from the root down to them are
//! the same.
//!
//! It matters only where a clip moves one of them. The repair numbers the later of each set of
//! namesakes.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::checks::{Check, CheckContext, Finding, Repair, Severity, Tier, View};
use crate::model::{NodeId, Rig, Scene, sorted_set};
use crate::ops::skeleton::unused_name;
use crate::ops::{Context, EditError, Edited};
use crate::text::listed;

pub static CHECK: Check = Check {
    code: "engine-confuses",
    title: "The engine mixes up bones of one name",
    severity: Severity::Warning,
    why: "The engine finds a clip's target by its name and those above it, so it plays the \
         keys of each on all of them.",
    cure: "Give them different names.",
    view: View::Skeletons,
    find,
    repair: Repair::exact(Tier::Engine, "Number the names", repair),
};

fn find(context: &CheckContext) -> Vec<Finding> {
    if !context.engine.finds_nodes_by_name {
        return Vec::new();
    }
    let rig = context.rig;
    let namesakes = confused_siblings(rig);
    if namesakes.is_empty() {
        return Vec::new();
    }
    let names = sorted_set(
        namesakes
            .iter()
            .map(|&node| rig.nodes[node].name.as_str())
            .collect(),
    );
    let message = format!(
        "{} cannot tell apart the nodes that share the name {} under one parent, and clips move \
         them",
        context.engine.label,
        listed(names.into_iter())
    );
    vec![Finding {
        joints: namesakes,
        misplaces: false,
        ..CHECK.finding(message)
    }]
}

/// For each node, the first that has the same path of names from the root. An engine names a node
/// without a name by its index, so such a node has a path of its own.
fn first_with_same_path(rig: &Rig) -> Vec<NodeId> {
    let mut firsts: Vec<NodeId> = rig.nodes.iter().map(|(id, _)| id).collect();
    let mut paths = FxHashMap::default();
    for &id in rig.nodes.parents_first() {
        let node = &rig.nodes[id];
        if !node.is_removed && !node.name.is_empty() {
            let above = node.parent.map(|parent| firsts[parent.index()]);
            firsts[id.index()] = *paths.entry((above, node.name.as_str())).or_insert(id);
        }
    }
    firsts
}

/// The nodes that have the name of an earlier sibling, where that makes the target of some channel
/// ambiguous.
fn confused_siblings(rig: &Rig) -> Vec<NodeId> {
    let first_with_path = first_with_same_path(rig);
    let channels = rig.clips.iter().flat_map(|clip| &clip.channels);
    let animated: FxHashSet<NodeId> = channels
        .map(|channel| first_with_path[channel.node.index()])
        .collect();
    let is_later = |node: &NodeId| first_with_path[node.index()] != *node;
    let confused = rig
        .nodes
        .iter()
        .map(|(id, _)| id)
        .filter(|node| is_later(node) && animated.contains(&first_with_path[node.index()]));
    // Renaming the top of a doubled branch tells all below it apart.
    sorted_set(
        confused
            .filter_map(|node| rig.nodes.lineage(node).take_while(is_later).last())
            .collect(),
    )
}

fn repair(scene: &Scene, _: &Context, findings: &[&Finding]) -> Result<Edited, EditError> {
    let repaired = scene.with_rig(|rig| {
        for &node in findings.iter().flat_map(|finding| &finding.joints) {
            let name = unused_name(rig, &rig.nodes[node].name);
            rig.edit_nodes(|nodes| nodes[node.index()].name = name);
        }
    });
    Ok(repaired.into())
}
