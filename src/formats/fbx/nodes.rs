//! The hierarchy. ufbx has already put pivots, geometric transforms and inherit modes into plain
//! transforms.

use serde_json::{Value, json};

use super::glb::{Glb, append};
use super::{number, rotation, skins, vector};
use crate::formats::Reading;

pub struct NodeIndices {
    /// By ufbx's node: the index of the glTF node with its transform. The file's root has none
    /// unless it is needed.
    by_node: Vec<Option<usize>>,
    /// A bone at the root that never moves, if some vertex has no weight. It has the name that
    /// Blender gives such a bone.
    pub neutral_bone: Option<usize>,
    pub root_from_world: glam::DMat4,
}

impl NodeIndices {
    pub fn of(&self, node: &ufbx::Node) -> Option<usize> {
        self.by_node[number(&node.element)]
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

pub fn add(glb: &mut Glb, scene: &ufbx::Scene) -> Reading<NodeIndices> {
    glb.json["scene"] = 0.into();
    glb.push("scenes", json!({}));
    let is_joint = joints(scene);
    // glTF ignores the node of a skinned mesh, so that mesh gets a new one, at the top.
    let only_holds_skin = |node: &ufbx::Node| {
        node.mesh.as_deref().and_then(skins::deformer).is_some()
            && node.children.is_empty()
            && !is_joint[number(&node.element)]
    };
    let needs_neutral_bone = scene
        .meshes
        .iter()
        .filter_map(|mesh| skins::deformer(mesh))
        .any(skins::has_bare_vertex);
    let keeps_root = needs_neutral_bone || needs_root(scene, &is_joint);
    let mut indices = NodeIndices {
        by_node: vec![None; scene.nodes.len()],
        neutral_bone: None,
        root_from_world: super::matrix(&scene.root_node.node_to_world).inverse(),
    };
    // Parents come before their children.
    for node in scene.nodes.iter().filter(|node| {
        if node.is_root {
            keeps_root
        } else {
            !only_holds_skin(node)
        }
    }) {
        let mut entry = placed(node)?;
        hide_like(node, &mut entry, glb);
        let index = glb.push("nodes", entry);
        indices.by_node[number(&node.element)] = Some(index);
        match node.parent.as_deref().and_then(|parent| indices.of(parent)) {
            Some(parent) => _ = append(&mut glb.json["nodes"][parent]["children"], index.into()),
            None => show_in_scene(glb, index),
        }
    }
    if let Some(root) = indices.of(&scene.root_node).filter(|_| needs_neutral_bone) {
        let bone = glb.push("nodes", json!({ "name": "neutral_bone" }));
        append(&mut glb.json["nodes"][root]["children"], bone.into());
        indices.neutral_bone = Some(bone);
    }
    Ok(indices)
}

pub fn show_in_scene(glb: &mut Glb, node: usize) {
    append(&mut glb.json["scenes"][0]["nodes"], node.into());
}

/// In FBX a hidden group leaves the bones below it working, and so it does with this extension.
pub fn hide_like(node: &ufbx::Node, entry: &mut Value, glb: &mut Glb) {
    if !node.visible && node.mesh.is_some() && node.children.is_empty() {
        entry["extensions"] = json!({ "KHR_node_visibility": { "visible": false } });
        glb.use_extension("KHR_node_visibility");
    }
}

fn placed(node: &ufbx::Node) -> Reading<Value> {
    let name = match own_name(node) {
        _ if node.is_root => "Root".to_owned(),
        name if node.is_scale_helper => format!("{name} scale"),
        name if node.is_geometry_transform_helper => format!("{name} geometry"),
        name => name.to_owned(),
    };
    let local = node.local_transform;
    let (translation, scale) = (
        vector(local.translation).as_vec3(),
        vector(local.scale).as_vec3(),
    );
    if !(translation.is_finite() && scale.is_finite()) {
        return Err(format!(
            "the place or scale of \"{name}\" is not a number. Reset it, and export again"
        ));
    }
    Ok(
        json!({ "name": name, "translation": translation, "rotation": rotation(local.rotation), "scale": scale }),
    )
}

/// By node.
fn joints(scene: &ufbx::Scene) -> Vec<bool> {
    let mut is_joint: Vec<bool> = scene.nodes.iter().map(|node| node.bone.is_some()).collect();
    for bone in scene
        .skin_clusters
        .iter()
        .filter_map(|cluster| cluster.bone_node.as_ref())
    {
        is_joint[number(&bone.element)] = true;
    }
    is_joint
}

/// glTF wants the joints of a skin under one node.
fn needs_root(scene: &ufbx::Scene, is_joint: &[bool]) -> bool {
    let mut leads_to_joint = is_joint.to_vec();
    for node in scene.nodes.iter().rev() {
        if let Some(parent) = &node.parent {
            leads_to_joint[number(&parent.element)] |= leads_to_joint[number(&node.element)];
        }
    }
    let root = &scene.root_node;
    is_joint[number(&root.element)]
        || root
            .children
            .iter()
            .filter(|child| leads_to_joint[number(&child.element)])
            .count()
            > 1
        || super::matrix(&root.node_to_world) != glam::DMat4::IDENTITY
}
