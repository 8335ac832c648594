//! Every place where glTF, or an extension that we know, names a node by its index.

use serde_json::Value;

use super::json;
use crate::model::Pin;

/// These follow from the scene, which a save writes anew.
const CORE_PATHS: [&str; 5] = [
    "scenes/*/nodes/*",
    "nodes/*/children/*",
    "skins/*/joints/*",
    "skins/*/skeleton",
    "animations/*/channels/*/target/node",
];

/// Each is the top of a chain, and every node below it swings too.
pub const SPRING_ROOTS: &str = "extensions/VRM/secondaryAnimation/boneGroups/*/bones/*";

/// These name a node, and mean the mesh on it.
pub const MESH_HOLDERS: [&str; 2] = [
    "extensions/VRMC_vrm/firstPerson/meshAnnotations/*/node",
    "extensions/VRMC_vrm/expressions/*/*/morphTargetBinds/*/node",
];

/// Where extensions name a node, and what that makes of the node.
pub const EXTENSION_PATHS: [(&str, Pin); 16] = [
    ("extensions/VRM/humanoid/humanBones/*/node", Pin::Humanoid),
    (
        "extensions/VRMC_vrm/humanoid/humanBones/*/node",
        Pin::Humanoid,
    ),
    (
        "extensions/VRMC_vrm_animation/humanoid/humanBones/*/node",
        Pin::Humanoid,
    ),
    (
        "nodes/*/extensions/VRMC_node_constraint/constraint/*/source",
        Pin::Constraint,
    ),
    (SPRING_ROOTS, Pin::Spring),
    (
        "extensions/VRM/secondaryAnimation/boneGroups/*/center",
        Pin::Spring,
    ),
    (
        "extensions/VRM/secondaryAnimation/colliderGroups/*/node",
        Pin::Spring,
    ),
    ("extensions/VRMC_springBone/colliders/*/node", Pin::Spring),
    (
        "extensions/VRMC_springBone/springs/*/joints/*/node",
        Pin::Spring,
    ),
    ("extensions/VRMC_springBone/springs/*/center", Pin::Spring),
    ("extensions/VRM/firstPerson/firstPersonBone", Pin::Other),
    (MESH_HOLDERS[0], Pin::Display),
    (MESH_HOLDERS[1], Pin::Display),
    (
        "extensions/VRMC_vrm_animation/expressions/*/*/node",
        Pin::Other,
    ),
    ("extensions/VRMC_vrm_animation/lookAt/node", Pin::Other),
    ("nodes/*/extensions/MSFT_lod/ids/*", Pin::Other),
];

const POINTERS: &str = "animations/*/channels/*/target/extensions/KHR_animation_pointer/pointer";

/// These extensions name nodes only as above, and accessors and buffer views only as glTF itself
/// does.
const KNOWN_EXTENSIONS: [&str; 18] = [
    "EXT_lights_image_based",
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_xmp",
    "KHR_xmp_json_ld",
    "MSFT_lod",
    "VRM",
    "VRMC_node_constraint",
    "VRMC_springBone",
    "VRMC_springBone_extended_collider",
    "VRMC_vrm",
    "VRMC_vrm_animation",
];
const KNOWN_FAMILIES: [&str; 5] = [
    "KHR_materials_",
    "KHR_texture_",
    "EXT_texture_",
    "MSFT_texture_",
    "VRMC_materials_",
];

pub fn is_known_extension(name: &str) -> bool {
    KNOWN_EXTENSIONS.contains(&name) || KNOWN_FAMILIES.iter().any(|family| name.starts_with(family))
}

pub fn renumber(root: &mut Value, new_index: impl Fn(usize) -> usize) {
    let extension_paths = EXTENSION_PATHS.map(|(path, _)| path);
    for path in CORE_PATHS.into_iter().chain(extension_paths) {
        json::renumber(root, path, &new_index);
    }
    json::for_each_at(root, POINTERS, &mut |pointer| {
        if let Some((node, rest)) = pointer.as_str().and_then(pointed_node) {
            *pointer = format!("/nodes/{}/{rest}", new_index(node)).into();
        }
    });
}

/// The node that a JSON pointer leads into, and the rest of the pointer.
pub fn pointed_node(pointer: &str) -> Option<(usize, &str)> {
    let (node, rest) = pointer.strip_prefix("/nodes/")?.split_once('/')?;
    Some((node.parse().ok()?, rest))
}
