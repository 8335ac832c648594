use glam::Vec3;

use crate::diagnostics::{Check, Finding, Severity, Study, View};
use crate::pose::{Base, Pose};
use crate::scene::{Local, NodeId, Property, listed, sorted_set};

pub static CHECK: Check = Check {
    code: "joint-scale",
    title: "Scaled joints",
    severity: Severity::Info,
    why: "Engines that keep bones as position, turn and scale cannot hold the shear that uneven scale gives a child. A scaled armature also scales whatever is attached to it.",
    cure: "Apply scale to the armature before exporting, and squash with leaf bones or morphs.",
    view: View::Skeletons,
    find,
    repair: None,
};

const UNEVEN: f32 = 0.01;
/// An armature beyond this factor either way was scaled between units.
const UNIT_CHANGE: f32 = 20.0;

fn is_odd(scale: Vec3) -> bool {
    scale.min_element() < 0.0 || scale.max_element() - scale.min_element() > UNEVEN * scale.max_element()
}

fn find(study: &Study) -> Vec<Finding> {
    let (rig, rest) = (study.rig, Pose::new(study.rig, Base::Rest));
    let joints = sorted_set(rig.skins.iter().flat_map(|skin| &skin.joints).copied().collect());
    let finding = |joints: Vec<NodeId>, fault: &str| {
        let message = format!("{fault}: {}", listed(joints.iter().map(|&joint| rig.nodes.label(joint))));
        (!joints.is_empty()).then(|| Finding { joints, ..CHECK.finding(message) })
    };
    let is_odd_at_rest = |&joint: &NodeId| {
        let local = if rig.parent_bone(joint).is_some() {
            rig.nodes[joint].rest
        } else {
            Local::Matrix(rest.world(joint))
        };
        let [x, y, z] = [0, 1, 2].map(|axis| local.parent_from_node().col(axis).normalize_or_zero());
        is_odd(local.parts().scale)
            || [x.dot(y), y.dot(z), z.dot(x)].iter().any(|cosine| cosine.abs() > UNEVEN)
    };
    let scaled =
        rig.clips.iter().flat_map(|clip| &clip.channels).filter(|channel| {
            channel.property == Property::Scale && joints.binary_search(&channel.node).is_ok()
        });
    let played = scaled
        .filter(|channel| {
            (0..channel.times_secs.len()).any(|key| is_odd(Vec3::from_slice(channel.value(key))))
        })
        .map(|channel| channel.node);
    let size = |joint: NodeId| rest.world(joint).x_axis.length();
    let in_other_units: Vec<NodeId> = joints
        .iter()
        .copied()
        .filter(|&joint| rig.parent_bone(joint).is_none() && size(joint).ln().abs() > UNIT_CHANGE.ln())
        .collect();
    let armature = in_other_units.first().map_or(String::new(), |&root| {
        format!(
            "The armature is scaled by {}",
            format!("{:.4}", size(root)).trim_end_matches('0').trim_end_matches('.')
        )
    });
    [
        finding(
            joints.iter().copied().filter(is_odd_at_rest).collect(),
            "Unevenly scaled, mirrored or sheared at rest",
        ),
        finding(sorted_set(played.collect()), "Unevenly scaled or mirrored by clips"),
        finding(in_other_units, &armature),
    ]
    .into_iter()
    .flatten()
    .collect()
}
