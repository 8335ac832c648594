use crate::diagnostics::{Check, Finding, Severity, Study, View};
use crate::scene::{NodeId, counted, listed};

pub static CHECK: Check = Check {
    code: "unused-joint",
    title: "Bones that move nothing",
    severity: Severity::Info,
    why: "They cost time and count against an engine's bone limit. Sockets and the tips of chains are unused on purpose.",
    cure: "Export only the bones that deform, unless the engine attaches something to these.",
    view: View::Skeletons,
    find,
    repair: None,
};

fn find(study: &Study) -> Vec<Finding> {
    let rig = study.rig;
    let mut moves = vec![false; rig.nodes.len()];
    for (at, part) in rig.parts.iter().enumerate() {
        let Some(skin) = rig.skin_of(at) else {
            moves[part.node.index()] = true;
            continue;
        };
        let slots = study
            .scene
            .influences(at)
            .blocks()
            .iter()
            .flat_map(|block| (0..block.row_count()).flat_map(|row| block.slots(row)));
        slots
            .filter(|each| each.takes_effect(skin.joints.len()))
            .for_each(|each| moves[skin.joints[each.joint.index()].index()] = true);
    }
    // A joint also moves whatever its children move.
    for &node in rig.nodes.parents_first().iter().rev() {
        rig.nodes[node].parent.into_iter().for_each(|parent| moves[parent.index()] |= moves[node.index()]);
    }
    let joints: Vec<NodeId> = rig.bones().filter(|bone| !moves[bone.index()]).collect();
    let message = format!(
        "{} no vertex: {}",
        counted(joints.len(), "bone moves", "bones move"),
        listed(joints.iter().map(|&joint| rig.nodes.label(joint)))
    );
    (!joints.is_empty() && rig.skinned_parts().next().is_some())
        .then(|| Finding { joints, ..CHECK.finding(message) })
        .into_iter()
        .collect()
}
