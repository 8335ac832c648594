//! Writes the hierarchy. ufbx has already put pivots, geometric transforms and inherit modes into
//! plain transforms.

use serde_json::{Value, json};

use super::deformers::{deformer, has_bare_vertex};
use super::{element_index, matrix, rotation, vector};
use crate::formats::ReadResult;
use crate::formats::error::FbxError;
use crate::formats::gltf::builder::{Glb, append};

pub struct NodeIndices {
    /// For each of ufbx's nodes, the index of the glTF node with its transform. The file's root has
    /// none unless it is needed.
    by_node: Vec<Option<usize>>,
    /// A bone at the root that never moves, if some vertex has no weight. It has the name that
    /// Blender gives such a bone.
    pub neutral_bone: Option<usize>,
    pub root_from_world: glam::DMat4,
}

impl NodeIndices {
    pub fn of(&self, node: &ufbx::Node) -> Option<usize> {
        self.by_node[element_index(&node.element)]
    }
}

/// A helper node has the name of the node that it helps.
pub fn own_name(node: &ufbx::Node) -> &str {
    match &node.parent {
        Some(parent) if node.is_scale_helper || node.is_geometry_transform_helper => {
            own_name(parent)
        }
        _ => &node.element.name,
    }
}

pub fn add(glb: &mut Glb, scene: &ufbx::Scene) -> ReadResult<NodeIndices> {
    glb.json["scene"] = 0.into();
    glb.push("scenes", json!({}));
    let is_joint = joints(scene);
    // glTF ignores the node of a skinned mesh, so that mesh gets a new one, at the top.
    let only_holds_skin = |node: &ufbx::Node| {
        node.mesh.as_deref().and_then(deformer).is_some()
            && node.children.is_empty()
            && !is_joint[element_index(&node.element)]
    };
    let needs_neutral_bone = scene
        .meshes
        .iter()
        .filter_map(|mesh| deformer(mesh))
        .any(has_bare_vertex);
    let keeps_root = needs_neutral_bone || needs_root(scene, &is_joint);
    let mut indices = NodeIndices {
        by_node: vec![None; scene.nodes.len()],
        neutral_bone: None,
        root_from_world: matrix(&scene.root_node.node_to_world).inverse(),
    };
    // Parents come before their children.
    for node in &scene.nodes {
        let is_kept = if node.is_root {
            keeps_root
        } else {
            !only_holds_skin(node)
        };
        if !is_kept {
            continue;
        }
        let mut entry = node_entry(node)?;
        hide_like(node, &mut entry, glb);
        let index = glb.push("nodes", entry);
        indices.by_node[element_index(&node.element)] = Some(index);
        match node.parent.as_deref().and_then(|parent| indices.of(parent)) {
            Some(parent) => add_child(glb, parent, index),
            None => show_in_scene(glb, index),
        }
    }
    if needs_neutral_bone && let Some(root) = indices.of(&scene.root_node) {
        let bone = glb.push("nodes", json!({ "name": "neutral_bone" }));
        add_child(glb, root, bone);
        indices.neutral_bone = Some(bone);
    }
    Ok(indices)
}

fn add_child(glb: &mut Glb, parent: usize, child: usize) {
    append(&mut glb.json["nodes"][parent]["children"], child.into());
}

pub fn show_in_scene(glb: &mut Glb, node: usize) {
    append(&mut glb.json["scenes"][0]["nodes"], node.into());
}

/// Hides the glTF node if the FBX node is a hidden mesh without children. In FBX a hidden group
/// leaves the bones below it working, and so it does with this extension.
pub fn hide_like(node: &ufbx::Node, entry: &mut Value, glb: &mut Glb) {
    if !node.visible && node.mesh.is_some() && node.children.is_empty() {
        entry["extensions"] = json!({ "KHR_node_visibility": { "visible": false } });
        glb.use_extension("KHR_node_visibility");
    }
}

fn node_entry(node: &ufbx::Node) -> ReadResult<Value> {
    let name = match own_name(node) {
        _ if node.is_root => "Root".to_owned(),
        name if node.is_scale_helper => format!("{name} scale"),
        name if node.is_geometry_transform_helper => format!("{name} geometry"),
        name => name.to_owned(),
    };
    let local = node.local_transform;
    let translation = vector(local.translation).as_vec3();
    let scale = vector(local.scale).as_vec3();
    if !(translation.is_finite() && scale.is_finite()) {
        return Err(FbxError::NonFiniteTransform { node: name }.into());
    }
    Ok(json!({
        "name": name,
        "translation": translation,
        "rotation": rotation(local.rotation),
        "scale": scale,
    }))
}

/// For each node, whether it is a bone or some skin uses it as one.
fn joints(scene: &ufbx::Scene) -> Vec<bool> {
    let mut is_joint: Vec<bool> = scene.nodes.iter().map(|node| node.bone.is_some()).collect();
    for bone in scene
        .skin_clusters
        .iter()
        .filter_map(|cluster| cluster.bone_node.as_ref())
    {
        is_joint[element_index(&bone.element)] = true;
    }
    is_joint
}

/// glTF wants the joints of a skin under one node.
fn needs_root(scene: &ufbx::Scene, is_joint: &[bool]) -> bool {
    let mut leads_to_joint = is_joint.to_vec();
    for node in scene.nodes.iter().rev() {
        if let Some(parent) = &node.parent {
            leads_to_joint[element_index(&parent.element)] |=
                leads_to_joint[element_index(&node.element)];
        }
    }
    let root = &scene.root_node;
    let skeletons = root
        .children
        .iter()
        .filter(|child| leads_to_joint[element_index(&child.element)]);
    is_joint[element_index(&root.element)]
        || skeletons.count() > 1
        || matrix(&root.node_to_world) != glam::DMat4::IDENTITY
}
