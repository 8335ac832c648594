//! A skinned node with a transform of its own, other than a quantizer's. Every engine tried ignores
//! it. The repair keeps the node's children where they are.

use glam::{Quat, Vec3};

use crate::checks::{Check, CheckContext, Finding, Repair, Severity, Tier, View};
use crate::model::{Channel, Constraint, NodeId, Part, PartId, Property, Rig, Scene, sorted_set};
use crate::ops::skeleton;
use crate::ops::{Context, EditError, Edited};
use crate::text::listed;

pub static CHECK: Check = Check {
    code: "mesh-transform",
    title: "A transform on a skinned mesh",
    severity: Severity::Info,
    why: "glTF ignores the transform of a skinned node, and so does every engine tried, so \
         it moves nothing.",
    cure: "Clear it, and keep its children where they are. To move the character, move its \
         armature.",
    view: View::Skeletons,
    find,
    repair: Repair::exact(Tier::All, "Clear the transform", repair),
};

/// A smaller translation, angle or change of scale is not reported.
const LEAST_CHANGE: f32 = 1e-3;
/// The scale that leads back from a quantizer's integer grid is under this.
const MOST_GRID_SCALE: f32 = 0.5;

fn find(context: &CheckContext) -> Vec<Finding> {
    let rig = context.rig;
    let nodes = rig
        .skinned_parts()
        .filter(|&part| !is_quantized(rig, part))
        .map(|part| rig.parts[part].node);
    sorted_set(nodes.collect())
        .into_iter()
        .filter_map(|node| finding(rig, node))
        .collect()
}

/// A quantizer leaves the way back from its integer grid on the node, besides folding it into the
/// bind matrices.
fn is_quantized(rig: &Rig, part: PartId) -> bool {
    let is_on_grid = |position: &Vec3| position.fract() == Vec3::ZERO;
    let scale = rig.nodes[rig.parts[part].node].rest.parts().scale;
    rig.surface_of(part).positions.iter().all(is_on_grid) && scale.max_element() < MOST_GRID_SCALE
}

fn finding(rig: &Rig, node: NodeId) -> Option<Finding> {
    let local = rig.nodes[node].rest.parts();
    let changes = [
        (local.translation.length(), "moved"),
        (local.rotation.angle_between(Quat::IDENTITY), "turned"),
        (local.scale.distance(Vec3::ONE), "scaled"),
    ];
    let words: Vec<&str> = changes
        .into_iter()
        .filter(|&(amount, _)| amount > LEAST_CHANGE)
        .map(|(_, word)| word)
        .collect();
    // A joint's transform does count, through the skin.
    if words.is_empty() || rig.is_bone(node) {
        return None;
    }
    let mut finding = CHECK.finding(format!(
        "{}, which holds a skinned mesh, is {}",
        rig.nodes.label(node),
        listed(words.into_iter())
    ));
    finding.node = Some(node);
    if let Some(reason) = reason_to_keep(rig, node) {
        finding.tier = None;
        finding.cure = format!("Leave it, since {reason}.");
    }
    Some(finding)
}

fn reason_to_keep(rig: &Rig, node: NodeId) -> Option<&'static str> {
    let is_its_rigid_part = |part: &Part| part.node == node && part.skin.is_none();
    let names_it = |constraint: &Constraint| constraint.node == node || constraint.source == node;
    if rig.parts.iter().any(is_its_rigid_part) {
        Some("it places a part of the mesh that has no weights")
    } else if rig.nodes[node].rest.parent_from_node().determinant() < 0.0 {
        Some("it mirrors, and engines choose by that which side of the triangles to draw")
    } else if rig.constraints.iter().any(names_it) {
        Some("a constraint depends on it")
    } else if rig.pins.depends_on_place_of(node) {
        Some("a light, a camera or an extension's collider would move with it")
    } else {
        let needs_holder = !rig.nodes.children(node).is_empty();
        let hides =
            |channel: &Channel| channel.node == node && channel.property == Property::Visibility;
        let is_ever_hidden = !rig.nodes[node].is_visible
            || rig.clips.iter().flat_map(|clip| &clip.channels).any(hides);
        (needs_holder && (is_ever_hidden || rig.nodes.has_stand_in()))
            .then_some("its children cannot be moved to another node")
    }
}

fn repair(scene: &Scene, _: &Context, findings: &[&Finding]) -> Result<Edited, EditError> {
    let repaired = scene.with_rig(|rig| {
        for node in findings.iter().filter_map(|finding| finding.node) {
            skeleton::clear_transform(rig, node);
        }
    });
    Ok(repaired.into())
}
