//! A VRM's humanoid map that lacks a required bone, names a node that is missing or already taken,
//! or puts a bone outside its limb.

use rustc_hash::FxHashMap;

use crate::checks::{Check, CheckContext, Finding, Severity, View};
use crate::model::{Hierarchy, Humanoid, NodeId};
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
    let mut findings = Vec::from_iter(missing_roles(humanoid));
    findings.extend(missing_or_shared_nodes(humanoid, nodes));
    findings.extend(misplaced_bones(humanoid, nodes));
    findings
}

fn missing_roles(humanoid: &Humanoid) -> Option<Finding> {
    let mut missing = required(humanoid);
    missing.retain(|role| humanoid.bones.iter().all(|bone| bone.role != *role));
    if missing.is_empty() {
        return None;
    }
    let roles = listed(missing.iter().map(String::as_str));
    Some(CHECK.finding(format!("The map lacks {roles}, which VRM requires")))
}

fn missing_or_shared_nodes(humanoid: &Humanoid, nodes: &Hierarchy) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut role_by_node = FxHashMap::default();
    for bone in &humanoid.bones {
        let role = &bone.role;
        let Some(node) = bone.node else {
            let message = format!("The map gives {role} a node that does not exist");
            findings.push(CHECK.finding(message));
            continue;
        };
        let earlier = role_by_node.insert(node, role);
        if let Some(earlier) = earlier
            && earlier != role
        {
            let name = nodes.label(node);
            let message = format!("The map gives {name} to both {earlier} and {role}");
            findings.push(Finding {
                joints: vec![node],
                ..CHECK.finding(message)
            });
        }
    }
    findings
}

/// Finds the bones that do not hang below the one before them in their limb.
fn misplaced_bones(humanoid: &Humanoid, nodes: &Hierarchy) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut reported = Vec::new();
    for chain in chains() {
        let mapped: Vec<(&String, NodeId)> = chain
            .iter()
            .filter_map(|role| Some((role, humanoid.node_of(role)?)))
            .collect();
        for [(upper_role, upper), (role, node)] in mapped.array_windows().copied() {
            if nodes.lineage(node).any(|above| above == upper) || reported.contains(&node) {
                continue;
            }
            reported.push(node);
            let message = format!(
                "The map's {role}, {}, does not hang below its {upper_role}, {}",
                nodes.label(node),
                nodes.label(upper)
            );
            findings.push(Finding {
                joints: vec![node, upper],
                ..CHECK.finding(message)
            });
        }
    }
    findings
}

fn required(humanoid: &Humanoid) -> Vec<String> {
    let mut roles = Vec::from(REQUIRED.map(str::to_owned));
    if humanoid.is_version_0 {
        roles.extend(REQUIRED_IN_VERSION_0.map(str::to_owned));
    }
    for side in SIDES {
        roles.extend(REQUIRED_ON_EACH_SIDE.map(|part| format!("{side}{part}")));
    }
    roles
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
