//! Every place where glTF, or an extension that we know, names a node by its index.

use serde_json::Value;

use super::json;

const PATHS: [&str; 21] = [
    "scenes/*/nodes/*",
    "nodes/*/children/*",
    "skins/*/joints/*",
    "skins/*/skeleton",
    "animations/*/channels/*/target/node",
    "nodes/*/extensions/MSFT_lod/ids/*",
    "nodes/*/extensions/VRMC_node_constraint/constraint/*/source",
    "extensions/VRM/humanoid/humanBones/*/node",
    "extensions/VRM/firstPerson/firstPersonBone",
    "extensions/VRM/secondaryAnimation/boneGroups/*/bones/*",
    "extensions/VRM/secondaryAnimation/boneGroups/*/center",
    "extensions/VRM/secondaryAnimation/colliderGroups/*/node",
    "extensions/VRMC_vrm/humanoid/humanBones/*/node",
    "extensions/VRMC_vrm/firstPerson/meshAnnotations/*/node",
    "extensions/VRMC_vrm/expressions/*/*/morphTargetBinds/*/node",
    "extensions/VRMC_springBone/colliders/*/node",
    "extensions/VRMC_springBone/springs/*/joints/*/node",
    "extensions/VRMC_springBone/springs/*/center",
    "extensions/VRMC_vrm_animation/humanoid/humanBones/*/node",
    "extensions/VRMC_vrm_animation/expressions/*/*/node",
    "extensions/VRMC_vrm_animation/lookAt/node",
];
const POINTERS: &str = "animations/*/channels/*/target/extensions/KHR_animation_pointer/pointer";

pub fn renumber(root: &mut Value, new_index: impl Fn(usize) -> usize) {
    for path in PATHS {
        json::renumber(root, path, &new_index);
    }
    json::for_each_at(root, POINTERS, &mut |pointer| {
        if let Some((node, rest)) = pointed_node(pointer) {
            *pointer = format!("/nodes/{}/{rest}", new_index(node)).into();
        }
    });
}

/// With the rest of the pointer.
fn pointed_node(pointer: &Value) -> Option<(usize, &str)> {
    let (node, rest) = pointer.as_str()?.strip_prefix("/nodes/")?.split_once('/')?;
    Some((node.parse().ok()?, rest))
}
