//! A VRM's humanoid map that lacks a required bone, names a node that is missing or already taken,
//! or puts a bone outside its limb.

use rustc_hash::FxHashMap;

use crate::checks::{Check, CheckContext, Finding, Severity, View};
use crate::model::{Humanoid, NodeId};
use crate::text::listed;

pub static CHECK: Check = Check {
    code: "humanoid-map",
    title: "The VRM's humanoid map is wrong",
    severity: Severity::Error,
    why: "VRM players find the bones through this map. They refuse the avatar, or move the \
         wrong bones.",
    cure: "Assign the bones in the VRM exporter's humanoid settings.",
    view: View::Skeletons,
    find,
    repair: None,
};

const SIDES: [&str; 2] = ["left", "right"];
const REQUIRED: [&str; 3] = ["hips", "spine", "head"];
const REQUIRED_IN_VERSION_0: [&str; 2] = ["chest", "neck"];
const REQUIRED_ON_EACH_SIDE: [&str; 6] = [
    "UpperLeg", "LowerLeg", "Foot", "UpperArm", "LowerArm", "Hand",
];

const TRUNK: [&str; 6] = ["hips", "spine", "chest", "upperChest", "neck", "head"];
/// Each limb from the top down, with the parts of the trunk that it lies below.
const LIMBS: [(&[&str], &[&str]); 3] = [
    (&["hips"], &["UpperLeg", "LowerLeg", "Foot", "Toes"]),
    (
        &["hips", "spine", "chest", "upperChest"],
        &["Shoulder", "UpperArm", "LowerArm", "Hand"],
    ),
    (&["head"], &["Eye"]),
];
const FINGERS: [&str; 5] = ["Thumb", "Index", "Middle", "Ring", "Little"];
const FINGER_BONES: [&str; 4] = ["Metacarpal", "Proximal", "Intermediate", "Distal"];

fn find(context: &CheckContext) -> Vec<Finding> {
    let Some(humanoid) = &*context.rig.humanoid else {
        return Vec::new();
    };
    let nodes = &context.rig.nodes;
    let mut findings = Vec::new();
    let mut report = |message: String, joints: Vec<NodeId>| {
        findings.push(Finding {
            joints,
            ..CHECK.finding(message)
        })
    };

    let mut missing = required(humanoid);
    missing.retain(|role| humanoid.bones.iter().all(|bone| bone.role != *role));
    if !missing.is_empty() {
        report(
            format!(
                "The map lacks {}, which VRM requires",
                listed(missing.iter().map(String::as_str))
            ),
            Vec::new(),
        );
    }
    let mut roles = FxHashMap::default();
    for bone in &humanoid.bones {
        let Some(node) = bone.node else {
            report(
                format!("The map gives {} a node that does not exist", bone.role),
                Vec::new(),
            );
            continue;
        };
        if let Some(earlier) = roles
            .insert(node, &bone.role)
            .filter(|&earlier| *earlier != bone.role)
        {
            report(
                format!(
                    "The map gives {} to both {earlier} and {}",
                    nodes.label(node),
                    bone.role
                ),
                vec![node],
            );
        }
    }
    let mut misplaced = Vec::new();
    for chain in chains() {
        let mapped: Vec<(&String, NodeId)> = chain
            .iter()
            .filter_map(|role| Some((role, humanoid.node_of(role)?)))
            .collect();
        for [(upper_role, upper), (role, node)] in mapped.array_windows().copied() {
            if !nodes.lineage(node).any(|above| above == upper) && !misplaced.contains(&node) {
                misplaced.push(node);
                let (name, upper_name) = (nodes.label(node), nodes.label(upper));
                report(
                    format!(
                        "The map's {role}, {name}, does not hang below its {upper_role}, \
                         {upper_name}"
                    ),
                    vec![node, upper],
                );
            }
        }
    }
    findings
}

fn required(humanoid: &Humanoid) -> Vec<String> {
    let older = REQUIRED_IN_VERSION_0
        .into_iter()
        .filter(|_| humanoid.is_version_0);
    let limbs = SIDES
        .into_iter()
        .flat_map(|side| REQUIRED_ON_EACH_SIDE.map(|part| format!("{side}{part}")));
    REQUIRED
        .into_iter()
        .chain(older)
        .map(str::to_owned)
        .chain(limbs)
        .collect()
}

/// Lists of roles in which each must hang below the one before.
fn chains() -> Vec<Vec<String>> {
    let owned = |roles: &[&str]| roles.iter().copied().map(str::to_owned).collect::<Vec<_>>();
    let mut chains = vec![owned(&TRUNK), owned(&["head", "jaw"])];
    for side in SIDES {
        for (trunk, limb) in LIMBS {
            chains.push(
                owned(trunk)
                    .into_iter()
                    .chain(limb.iter().map(|part| format!("{side}{part}")))
                    .collect(),
            );
        }
        for finger in FINGERS {
            let bones = FINGER_BONES.map(|bone| format!("{side}{finger}{bone}"));
            chains.push([format!("{side}Hand")].into_iter().chain(bones).collect());
        }
    }
    chains
}
