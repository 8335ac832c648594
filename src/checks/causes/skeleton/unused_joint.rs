//! Bones that move no vertex, and have nothing below them that does.

use std::collections::BTreeSet;

use crate::checks::repair::by_their_edits;
use crate::checks::{Check, CheckContext, Finding, Repair, Severity, Tier, View};
use crate::model::{NodeId, Scene};
use crate::ops::skeleton::edits::DropUnused;
use crate::ops::skeleton::{require_whole_skins, unused_bones, weighted_bones};
use crate::text::{counted, grouped};

pub static CHECK: Check = Check {
    code: "unused-joint",
    title: "Bones that move nothing",
    severity: Severity::Info,
    why: "They cost time and count against an engine's bone limit. Sockets and the tips of \
         chains are unused on purpose.",
    cure: "Drop them, unless your game attaches something to them by name.",
    view: View::Skeletons,
    find,
    repair: Repair::exact(Tier::Offered, "Drop them", by_their_edits),
};

/// The bones that move no skin and carry no rigid mesh, either themselves or through their
/// children.
fn idle_bones(scene: &Scene) -> Vec<NodeId> {
    let rig = &scene.rig;
    let mut moves = weighted_bones(scene);
    for part in rig.parts.iter().filter(|part| part.skin.is_none()) {
        moves[part.node.index()] = true;
    }
    for &node in rig.nodes.parents_first().iter().rev() {
        if let Some(parent) = rig.nodes[node].parent {
            moves[parent.index()] |= moves[node.index()];
        }
    }
    rig.bones().filter(|bone| !moves[bone.index()]).collect()
}

fn find(context: &CheckContext) -> Vec<Finding> {
    let rig = context.rig;
    let joints = idle_bones(context.scene);
    if joints.is_empty() || rig.skinned_parts().next().is_none() {
        return Vec::new();
    }
    let keep = BTreeSet::new();
    let staying = joints
        .len()
        .saturating_sub(unused_bones(context.scene, &keep).len());
    let message = format!(
        "{} no vertex: {}",
        counted(joints.len(), "bone moves", "bones move"),
        rig.listed(&joints)
    );
    let mut finding = CHECK.finding(message);
    if staying == joints.len() {
        let cure =
            "None is needed: something else in the file hangs from them or names them.".to_owned();
        return vec![Finding {
            joints,
            tier: None,
            cure,
            ..finding
        }];
    }
    if staying > 0 {
        finding.cure += &format!(
            " That keeps {} on which something else in the file depends.",
            grouped(staying)
        );
    }
    finding.joints = joints;
    let edit = DropUnused { keep };
    vec![finding.mended_by(edit, require_whole_skins(rig).err())]
}
