//! The roles of a VRM's humanoid map: how they are spelled, and the rules that a map must keep.

use rustc_hash::FxHashMap;

use super::role::{BodyPart, Role};
use crate::animation::BodySide;
use crate::model::{Hierarchy, Humanoid, NodeId};
use crate::text::listed;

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

/// One way in which a map breaks VRM's rules.
pub struct MapFault {
    /// A sentence without its full stop.
    pub message: String,
    pub nodes: Vec<NodeId>,
}

/// A role as VRM spells it, such as `leftUpperArm`.
pub fn spelled(role: Role, is_version_0: bool) -> String {
    let part = match role.part {
        BodyPart::Finger { finger, joint } => {
            // VRM 1 renamed the bones of the thumb.
            let bones = if finger == 0 && !is_version_0 {
                ["Metacarpal", "Proximal", "Distal"]
            } else {
                ["Proximal", "Intermediate", "Distal"]
            };
            format!("{}{}", FINGERS[finger], bones[joint])
        }
        part => format!("{part:?}"),
    };
    match role.side {
        Some(BodySide::Left) => format!("left{part}"),
        Some(BodySide::Right) => format!("right{part}"),
        None => part[..1].to_lowercase() + &part[1..],
    }
}

/// Every role that a map can have, from the hips outward.
pub fn all_roles() -> Vec<Role> {
    use BodyPart::*;
    let mut roles = Vec::from([Hips, Spine, Chest, UpperChest, Neck, Head, Jaw].map(Role::middle));
    for side in [BodySide::Left, BodySide::Right] {
        let limbs = [
            UpperLeg, LowerLeg, Foot, Toes, Shoulder, UpperArm, LowerArm, Hand, Eye,
        ];
        let fingers =
            (0..FINGERS.len()).flat_map(|finger| (0..3).map(move |joint| Finger { finger, joint }));
        roles.extend(
            limbs
                .into_iter()
                .chain(fingers)
                .map(|part| Role::on(side, part)),
        );
    }
    roles
}

pub fn faults(humanoid: &Humanoid, nodes: &Hierarchy) -> Vec<MapFault> {
    let mut faults = Vec::from_iter(missing_roles(humanoid));
    faults.extend(conflicts(humanoid, nodes));
    faults
}

/// The faults of the entries that the map has.
pub fn conflicts(humanoid: &Humanoid, nodes: &Hierarchy) -> Vec<MapFault> {
    let mut faults = missing_or_shared_nodes(humanoid, nodes);
    faults.extend(misplaced_bones(humanoid, nodes));
    faults
}

fn missing_roles(humanoid: &Humanoid) -> Option<MapFault> {
    let mut missing = required(humanoid);
    missing.retain(|role| humanoid.bones.iter().all(|bone| bone.role != *role));
    if missing.is_empty() {
        return None;
    }
    let roles = listed(missing.iter().map(String::as_str));
    Some(MapFault {
        message: format!("The map lacks {roles}, which VRM requires"),
        nodes: Vec::new(),
    })
}

fn missing_or_shared_nodes(humanoid: &Humanoid, nodes: &Hierarchy) -> Vec<MapFault> {
    let mut faults = Vec::new();
    let mut role_by_node = FxHashMap::default();
    for bone in &humanoid.bones {
        let role = &bone.role;
        let Some(node) = bone.node else {
            let message = format!("The map gives {role} a node that does not exist");
            faults.push(MapFault {
                message,
                nodes: Vec::new(),
            });
            continue;
        };
        if let Some(earlier) = role_by_node.insert(node, role)
            && earlier != role
        {
            let name = nodes.label(node);
            let message = format!("The map gives {name} to both {earlier} and {role}");
            faults.push(MapFault {
                message,
                nodes: vec![node],
            });
        }
    }
    faults
}

/// Finds the bones that do not hang below the one before them in their limb.
fn misplaced_bones(humanoid: &Humanoid, nodes: &Hierarchy) -> Vec<MapFault> {
    let mut faults: Vec<MapFault> = Vec::new();
    for chain in chains() {
        let mapped: Vec<(&String, NodeId)> = chain
            .iter()
            .filter_map(|role| Some((role, humanoid.node_of(role)?)))
            .collect();
        for [(upper_role, upper), (role, node)] in mapped.array_windows().copied() {
            let is_known = faults.iter().any(|fault| fault.nodes[0] == node);
            if is_known || nodes.lineage(node).any(|above| above == upper) {
                continue;
            }
            let message = format!(
                "The map's {role}, {}, does not hang below its {upper_role}, {}",
                nodes.label(node),
                nodes.label(upper)
            );
            faults.push(MapFault {
                message,
                nodes: vec![node, upper],
            });
        }
    }
    faults
}

pub fn required(humanoid: &Humanoid) -> Vec<String> {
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
