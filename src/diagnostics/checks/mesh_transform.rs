use glam::{Quat, Vec3};

use crate::diagnostics::{Check, Finding, Severity, Study, View};
use crate::scene::{NodeId, listed, sorted_set};

pub static CHECK: Check = Check {
    code: "mesh-transform",
    title: "A transform on a skinned mesh",
    severity: Severity::Warning,
    why: "glTF ignores the transform of a skinned node, but some importers apply it, and then the mesh leaves its skeleton.",
    cure: "Apply the object's transform before exporting, and move the armature instead.",
    view: View::Skeletons,
    find,
    repair: None,
};

const NOTICEABLE: f32 = 1e-3;

fn find(study: &Study) -> Vec<Finding> {
    let rig = study.rig;
    let finding = |node: NodeId| {
        let local = rig.nodes[node].rest.parts();
        let changes = [(local.translation.length(), "moved"), (local.rotation.angle_between(Quat::IDENTITY), "turned"), (local.scale.distance(Vec3::ONE), "scaled")];
        let words: Vec<&str> = changes.into_iter().filter(|&(amount, _)| amount > NOTICEABLE).map(|(_, word)| word).collect();
        // A joint's transform does count, through the skin.
        let message = (!words.is_empty() && !rig.is_bone(node)).then(|| format!("The skinned node {} is {}", rig.nodes.label(node), listed(words.into_iter())))?;
        Some(Finding { node: Some(node), ..CHECK.finding(message) })
    };
    sorted_set(rig.skinned_parts().map(|part| rig.parts[part].node).collect()).into_iter().filter_map(finding).collect()
}
