//! Keeps what a VRM says of a node or a mesh true, once an edit has changed the space of the
//! one, or moved or copied the other.

use glam::Vec3;
use serde_json::{Value, json};

use crate::formats::gltf::json;
use crate::formats::gltf::node_references::MESH_HOLDERS;
use crate::model::{Humanoid, MeshId, NodeId};

/// Vectors that are in the space of one node. Radii are not among them: three-vrm takes those as
/// metres of the world, whatever the node's scale.
struct LocalVectors {
    /// The path to the objects that have the vectors.
    holder: &'static str,
    /// A JSON pointer from such an object to the node's index.
    node: &'static str,
    /// The paths from such an object to its offsets and its normals.
    offsets: &'static [&'static str],
    normals: &'static [&'static str],
}

const LOCAL_VECTORS: [LocalVectors; 4] = [
    LocalVectors {
        holder: "extensions/VRM/secondaryAnimation/colliderGroups/*",
        node: "/node",
        offsets: &["colliders/*/offset"],
        normals: &[],
    },
    LocalVectors {
        holder: "extensions/VRM/firstPerson",
        node: "/firstPersonBone",
        offsets: &["firstPersonBoneOffset"],
        normals: &[],
    },
    LocalVectors {
        holder: "extensions/VRMC_springBone/colliders/*",
        node: "/node",
        offsets: &[
            "shape/*/offset",
            "shape/*/tail",
            "extensions/*/shape/*/offset",
            "extensions/*/shape/*/tail",
        ],
        normals: &["extensions/*/shape/plane/normal"],
    },
    LocalVectors {
        holder: "extensions/VRMC_vrm",
        node: "/humanoid/humanBones/head/node",
        offsets: &["lookAt/offsetFromHeadBone"],
        normals: &[],
    },
];

/// The lists in which VRM 0 names a mesh by its index.
const VRM_0_MESH_LISTS: [&str; 2] = [
    "extensions/VRM/blendShapeMaster/blendShapeGroups/*/binds",
    "extensions/VRM/firstPerson/meshAnnotations",
];

/// `scale` is what was baked out of the node.
pub fn scale_offsets(root: &mut Value, node: NodeId, scale: Vec3) {
    for vectors in &LOCAL_VECTORS {
        json::for_each_at(root, vectors.holder, &mut |holder| {
            if holder.pointer(vectors.node).and_then(json::index) != Some(node.index()) {
                return;
            }
            for path in vectors.offsets {
                json::for_each_at(holder, path, &mut |offset| multiply(offset, scale));
            }
            for path in vectors.normals {
                json::for_each_at(holder, path, &mut |normal| multiply(normal, scale.signum()));
            }
        });
    }
}

fn multiply(vector: &mut Value, factors: Vec3) {
    change_components(vector, |axis, length| length * factors[axis]);
}

/// Adds a vector in the node's space to the offsets. One that is left out stands for zero.
pub fn shift_offsets(root: &mut Value, node: NodeId, shift: Vec3) {
    for vectors in &LOCAL_VECTORS {
        let is_version_0 = vectors.holder.starts_with("extensions/VRM/");
        // VRM 0 gives offsets in Unity's axes, whose z runs the other way.
        let (shift, zero) = if is_version_0 {
            (shift.with_z(-shift.z), json!({"x": 0, "y": 0, "z": 0}))
        } else {
            (shift, json!([0, 0, 0]))
        };
        json::for_each_at(root, vectors.holder, &mut |holder| {
            if holder.pointer(vectors.node).and_then(json::index) != Some(node.index()) {
                return;
            }
            for path in vectors.offsets {
                let (owners, key) = path.rsplit_once('/').unwrap_or(("", path));
                json::for_each_at(holder, owners, &mut |owner| {
                    if owner.is_object() && owner[key].is_null() && key != "tail" {
                        owner[key] = zero.clone();
                    }
                });
                json::for_each_at(holder, path, &mut |offset| {
                    change_components(offset, |axis, length| length + shift[axis])
                });
            }
        });
    }
}

/// VRM 0 writes a vector as an object, and VRM 1 as a list. `change` gets the axis and the number.
fn change_components(vector: &mut Value, change: impl Fn(usize, f32) -> f32) {
    for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
        let component = if vector.is_array() {
            vector.get_mut(axis)
        } else {
            vector.get_mut(name)
        };
        if let Some(component) = component
            && let Some(length) = json::number(component)
        {
            *component = change(axis, length).into();
        }
    }
}

/// An entry that stays keeps its place and whatever else it holds, such as its limits.
pub fn write_humanoid(root: &mut Value, humanoid: &Humanoid) {
    let extensions = &mut root["extensions"];
    let name = match humanoid.is_version_0 {
        true => "VRM",
        false if extensions["VRMC_vrm_animation"]["humanoid"].is_object() => "VRMC_vrm_animation",
        false => "VRMC_vrm",
    };
    let mut declared = extensions[name]["humanoid"].take();
    let old = &declared["humanBones"];
    let mapped = humanoid
        .bones
        .iter()
        .filter_map(|bone| Some((bone.role.as_str(), bone.node?)));
    let with_node = |mut entry: Value, node: NodeId| {
        json::set(&mut entry, "node", Some(node.index().into()));
        entry
    };
    let entries: Value = if humanoid.is_version_0 {
        let entry = |role: &str| {
            let kept = json::list(old).iter().find(|entry| entry["bone"] == role);
            kept.cloned()
                .unwrap_or(json!({"bone": role, "useDefaultValues": true}))
        };
        mapped
            .map(|(role, node)| with_node(entry(role), node))
            .collect()
    } else {
        mapped
            .map(|(role, node)| (role, with_node(old[role].clone(), node)))
            .collect()
    };
    json::set(&mut declared, "humanBones", Some(entries));
    extensions[name]["humanoid"] = declared;
}

/// The expressions and the first-person rule of a mesh follow it to another node.
pub fn follow_moved_mesh(root: &mut Value, old_node: NodeId, new_node: NodeId) {
    for path in MESH_HOLDERS {
        json::renumber(root, path, |node| {
            if node == old_node.index() {
                new_node.index()
            } else {
                node
            }
        });
    }
}

/// The copy of a mesh takes part in the same expressions, under the same first-person rule.
pub fn follow_copied_mesh(root: &mut Value, original: MeshId, copy: MeshId) {
    for path in VRM_0_MESH_LISTS {
        json::for_each_at(root, path, &mut |list| {
            let Some(entries) = list.as_array_mut() else {
                return;
            };
            let of_original = entries
                .iter()
                .filter(|entry| json::index(&entry["mesh"]) == Some(original.index()));
            for mut entry in Vec::from_iter(of_original.cloned()) {
                entry["mesh"] = copy.index().into();
                entries.push(entry);
            }
        });
    }
}
