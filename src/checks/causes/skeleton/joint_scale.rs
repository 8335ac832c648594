//! An armature that is scaled beyond 20 times either way, or a bone that is mirrored or sheared.
//! Also a bone that has others below it and is scaled unevenly by over 1%, where an export may have
//! lost shear.

use glam::Vec3;

use crate::animation::{Pose, PoseSource};
use crate::checks::repair::by_their_edits;
use crate::checks::{Check, CheckContext, Finding, Repair, Severity, Tier, View};
use crate::model::{Local, NodeId, Property, Rig, sorted_set};
use crate::ops::skeleton::can_apply_scale;
use crate::ops::skeleton::edits::ApplyScale;

pub static CHECK: Check = Check {
    code: "joint-scale",
    title: "Scaled bones",
    severity: Severity::Info,
    why: "It plays correctly, but whatever a game attaches to a bone takes on this scale too.",
    cure: "Bake the scale into the bones, their keys and their bind matrices together, which \
         moves nothing. Do not use Blender's Apply Scale on an animated armature: that \
         leaves the location keys in the old unit.",
    view: View::Skeletons,
    find,
    repair: Repair::exact(Tier::Offered, "Apply the scale", by_their_edits),
};

/// A scale is uneven if its axes differ by over this share of the largest.
const MOST_SCALE_SPREAD: f32 = 0.01;
/// A bone is sheared if the cosine between two of its axes is over this.
const MOST_AXIS_COSINE: f32 = 0.01;
/// An armature beyond this factor either way was scaled between units.
const LEAST_UNIT_FACTOR: f32 = 20.0;

/// The words for one way in which a bone's scale can be odd.
struct Wording {
    fault: &'static str,
    why: &'static str,
    cure: &'static str,
}

const UNEVEN: Wording = Wording {
    fault: "Scaled unevenly, with other bones below",
    why: "glTF passes uneven scale down as shear, and no key can take it out again. If the rig \
         stretches without that, as Rigify does, the export may have lost shear, and the bones \
         below are not where Blender shows them.",
    cure: "If it differs from Blender, export with Flatten Bone Hierarchy, which keeps each \
         bone's shape.",
};
const SHEARED: Wording = Wording {
    fault: "Sheared at rest",
    why: "An engine that keeps a bone as a position, a turn and a scale cannot hold shear, and \
         drops it.",
    cure: "Take the uneven scale off whatever lies above these bones.",
};
const MIRRORED: Wording = Wording {
    fault: "Mirrored by a negative scale",
    why: "Engines do not turn skinned triangles round for a mirrored bone, so any that it turns \
         inside out are culled.",
    cure: "If the skin looks hollow there, mirror the bones by turning them instead.",
};

fn find(context: &CheckContext) -> Vec<Finding> {
    let rig = context.rig;
    let rest = Pose::new(rig, PoseSource::Rest);
    let joints = sorted_set(
        rig.skins
            .iter()
            .flat_map(|skin| &skin.joints)
            .copied()
            .collect(),
    );
    // What is above a root bone counts as its own.
    let own_rest = |joint: NodeId| match rig.parent_bone(joint) {
        Some(_) => rig.nodes[joint].rest,
        None => Local::Matrix(rest.world(joint)),
    };
    let where_scale = |is_odd: fn(Vec3) -> bool| {
        let keyed = keyed_where(rig, is_odd);
        let is_found = |joint: &NodeId| {
            is_odd(own_rest(*joint).parts().scale) || keyed.binary_search(joint).is_ok()
        };
        joints.iter().copied().filter(is_found).collect::<Vec<_>>()
    };
    let mut stretched = where_scale(is_uneven);
    // On a bone with none below it, uneven scale shears nothing.
    let parents = sorted_set(
        joints
            .iter()
            .filter_map(|&joint| rig.parent_bone(joint))
            .collect(),
    );
    stretched.retain(|joint| parents.binary_search(joint).is_ok());
    let sheared = joints
        .iter()
        .copied()
        .filter(|&joint| is_sheared(&own_rest(joint)))
        .collect();
    let mirrored = where_scale(is_mirrored);
    let mut findings = Vec::from_iter(scaled_armature(rig, &rest, &joints));
    for (wording, joints) in [
        (UNEVEN, stretched),
        (SHEARED, sheared),
        (MIRRORED, mirrored),
    ] {
        if !joints.is_empty() {
            findings.push(Finding {
                tier: None,
                why: wording.why.to_owned(),
                cure: wording.cure.to_owned(),
                ..naming(rig, joints, wording.fault)
            });
        }
    }
    findings
}

/// A finding whose message lists the joints after the fault.
fn naming(rig: &Rig, joints: Vec<NodeId>, fault: &str) -> Finding {
    let message = format!("{fault}: {}", rig.listed(&joints));
    Finding {
        joints,
        ..CHECK.finding(message)
    }
}

fn is_uneven(scale: Vec3) -> bool {
    let scale = scale.abs();
    scale.max_element() - scale.min_element() > MOST_SCALE_SPREAD * scale.max_element()
}

fn is_mirrored(scale: Vec3) -> bool {
    scale.element_product() < 0.0
}

fn is_sheared(local: &Local) -> bool {
    let [x, y, z] = [0, 1, 2].map(|axis| local.parent_from_node().col(axis).normalize_or_zero());
    [x.dot(y), y.dot(z), z.dot(x)]
        .iter()
        .any(|cosine| cosine.abs() > MOST_AXIS_COSINE)
}

/// The nodes that have an odd scale key in some clip, sorted and each once.
fn keyed_where(rig: &Rig, is_odd: fn(Vec3) -> bool) -> Vec<NodeId> {
    let scales = rig
        .clips
        .iter()
        .flat_map(|clip| &clip.channels)
        .filter(|channel| channel.property == Property::Scale);
    let odd = scales.filter(|channel| {
        (0..channel.times_secs.len()).any(|key| is_odd(Vec3::from_slice(channel.value(key))))
    });
    sorted_set(odd.map(|channel| channel.node).collect())
}

fn scaled_armature(rig: &Rig, rest: &Pose, joints: &[NodeId]) -> Option<Finding> {
    let scale = |joint: NodeId| rest.world(joint).x_axis.length();
    let is_in_other_units = |&joint: &NodeId| {
        rig.parent_bone(joint).is_none() && scale(joint).ln().abs() > LEAST_UNIT_FACTOR.ln()
    };
    let roots: Vec<NodeId> = joints.iter().copied().filter(is_in_other_units).collect();
    let factor = format!("{:.4}", scale(*roots.first()?));
    let factor = factor.trim_end_matches('0').trim_end_matches('.');
    let finding = naming(rig, roots, &format!("The armature is scaled by {factor}"));
    Some(finding.mended_by(ApplyScale, can_apply_scale(rig).err()))
}
