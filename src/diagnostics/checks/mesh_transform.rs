use glam::{Quat, Vec3};

use crate::diagnostics::{Check, Finding, Severity, Study, View};
use crate::scene::{NodeId, listed, sorted_set};

pub static CHECK: Check = Check {
    code: "mesh-transform",
    title: "A transform on a skinned mesh",
    severity: Severity::Info,
    why: "glTF ignores the transform of a skinned node, and so does every engine tried, so it moves nothing.",
    cure: "Nothing needs to change. To move the character, move its armature.",
    view: View::Skeletons,
    find,
    repair: None,
};

const NOTICEABLE: f32 = 1e-3;

fn find(study: &Study) -> Vec<Finding> {
    let rig = study.rig;
    // A quantizer leaves the way back from its integer grid on the node, besides folding it into the bind matrices.
    let is_quantized = |part: usize| {
        rig.surface_of(part).positions.iter().all(|position| position.fract() == Vec3::ZERO)
            && rig.nodes[rig.parts[part].node].rest.parts().scale.max_element() < 0.5
    };
    let finding = |node: NodeId| {
        let local = rig.nodes[node].rest.parts();
        let changes = [
            (local.translation.length(), "moved"),
            (local.rotation.angle_between(Quat::IDENTITY), "turned"),
            (local.scale.distance(Vec3::ONE), "scaled"),
        ];
        let words: Vec<&str> =
            changes.into_iter().filter(|&(amount, _)| amount > NOTICEABLE).map(|(_, word)| word).collect();
        // A joint's transform does count, through the skin.
        let message = (!words.is_empty() && !rig.is_bone(node)).then(|| {
            format!("{}, which holds a skinned mesh, is {}", rig.nodes.label(node), listed(words.into_iter()))
        })?;
        Some(Finding { node: Some(node), ..CHECK.finding(message) })
    };
    sorted_set(
        rig.skinned_parts().filter(|&part| !is_quantized(part)).map(|part| rig.parts[part].node).collect(),
    )
    .into_iter()
    .filter_map(finding)
    .collect()
}
