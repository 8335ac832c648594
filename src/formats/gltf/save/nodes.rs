//! Writes changed and new nodes, and the scenes that hold them.

use glam::{Quat, Vec3};
use serde_json::{Value, json};

use super::vrm;
use crate::formats::changes::RigChanges;
use crate::formats::gltf::{json, node_references};
use crate::model::{Hierarchy, Local, MeshId, Node, NodeId, Rig, SkinId, Transform};

/// Moves broken references past the nodes that will be added, so that none comes to mean a new
/// node. Call it before anything names the new nodes.
pub fn make_room(root: &mut Value, stored: &Rig, changes: &RigChanges) {
    let count = stored.nodes.len();
    let added = changes.nodes.range(NodeId(count as u32)..).count();
    if added > 0 {
        node_references::renumber(root, |node| {
            if node < count {
                node
            } else {
                node.saturating_add(added)
            }
        });
    }
}

pub fn patch(root: &mut Value, stored: &Rig, changes: &RigChanges) {
    let blank = Node::named("");
    let mut is_regrouped = false;
    for (&id, node) in &changes.nodes {
        let before = stored.nodes.as_slice().get(id.index());
        let declared = json::entry_mut(root, "nodes", id.index());
        write_node(declared, before.unwrap_or(&blank), node);
        if let Some(scale) = node.baked_scale {
            vrm::scale_offsets(root, id, scale);
        }
        if node.pivot_shift != Vec3::ZERO {
            vrm::shift_offsets(root, id, -node.pivot_shift);
        }
        if let Some(old_holder) = node.mesh_from {
            vrm::follow_moved_mesh(root, old_holder, id);
            move_instancing(root, old_holder, id);
        }
        is_regrouped |= node.is_removed
            || before.is_none_or(|before| {
                before.parent != node.parent || before.in_default_scene != node.in_default_scene
            });
    }
    if is_regrouped {
        let mut edited = stored.clone();
        changes.apply(&mut edited);
        write_children(root, &stored.nodes, &edited.nodes);
        write_scenes(root, &stored.nodes, &edited.nodes);
    }
}

/// The instances are those of the node's mesh, so they go where it goes.
fn move_instancing(root: &mut Value, old_node: NodeId, new_node: NodeId) {
    const INSTANCING: &str = "EXT_mesh_gpu_instancing";
    let old_holder = &mut root["nodes"][old_node.index()];
    if let Some(instancing) = old_holder
        .pointer(&format!("/extensions/{INSTANCING}"))
        .cloned()
    {
        json::remove_extension(old_holder, INSTANCING);
        root["nodes"][new_node.index()]["extensions"][INSTANCING] = instancing;
    }
}

fn write_node(declared: &mut Value, before: &Node, node: &Node) {
    // The fields left out are written on other entries, or the change set has refused a change to
    // them.
    let Node {
        name,
        rest,
        raw_rotation,
        has_idle_matrix,
        mesh,
        skin,
        morph_weights,
        parent: _,
        in_default_scene: _,
        is_visible: _,
        is_stand_in: _,
        mesh_from: _,
        baked_scale: _,
        pivot_shift: _,
        is_removed: _,
    } = node;
    json::set_name(declared, name);
    if *rest != before.rest
        || *raw_rotation != before.raw_rotation
        || *has_idle_matrix != before.has_idle_matrix
    {
        write_transform(declared, before, node);
    }
    if *mesh != before.mesh {
        json::set(declared, "mesh", mesh.map(MeshId::index).map(Value::from));
    }
    if *skin != before.skin {
        json::set(declared, "skin", skin.map(SkinId::index).map(Value::from));
    }
    if *morph_weights != before.morph_weights {
        json::set_list(declared, "weights", morph_weights.clone());
    }
}

/// Writes only the parts that changed. One that is now the default is left out.
fn write_transform(declared: &mut Value, before: &Node, node: &Node) {
    let transform = match node.rest {
        Local::Parts(transform) => transform,
        Local::Matrix(matrix) => {
            for key in ["translation", "rotation", "scale"] {
                json::remove(declared, key);
            }
            json::set(declared, "matrix", Some(json!(matrix)));
            return;
        }
    };
    if !node.has_idle_matrix {
        json::remove(declared, "matrix");
    }
    let as_stored = |node: &Node, transform: Transform| Transform {
        rotation: node.raw_rotation.unwrap_or(transform.rotation),
        ..transform
    };
    let new = as_stored(node, transform);
    let old = match before.rest {
        Local::Parts(old) => Some(as_stored(before, old)),
        Local::Matrix(_) => None,
    };
    if old.is_none_or(|old| old.translation != new.translation) {
        json::set(
            declared,
            "translation",
            (new.translation != Vec3::ZERO).then(|| json!(new.translation)),
        );
    }
    if old.is_none_or(|old| old.rotation != new.rotation) {
        // A product of rotations can round to just past 1, which glTF forbids.
        let within_range = new.rotation.to_array().map(|each| each.clamp(-1.0, 1.0));
        let rotation = if node.raw_rotation.is_some() {
            new.rotation
        } else {
            Quat::from_array(within_range)
        };
        json::set(
            declared,
            "rotation",
            (rotation != Quat::IDENTITY).then(|| json!(rotation)),
        );
    }
    if old.is_none_or(|old| old.scale != new.scale) {
        json::set(
            declared,
            "scale",
            (new.scale != Vec3::ONE).then(|| json!(new.scale)),
        );
    }
}

/// Children that stay keep their order, and those that come are listed after them.
fn write_children(root: &mut Value, stored: &Hierarchy, edited: &Hierarchy) {
    for (id, _) in edited.iter() {
        let before = if id.index() < stored.len() {
            stored.children(id)
        } else {
            &[]
        };
        let now = edited.children(id);
        if before != now {
            let declared = &mut root["nodes"][id.index()];
            let listed = json::list(&declared["children"])
                .iter()
                .filter_map(json::index);
            let mut children: Vec<usize> = listed
                .filter(|&child| now.iter().any(|each| each.index() == child))
                .collect();
            children.extend(
                now.iter()
                    .filter(|child| !before.contains(child))
                    .map(|child| child.index()),
            );
            json::set_list(declared, "children", without_duplicates(children));
        }
    }
}

/// A scene lists the root of every node that it held. The default scene lists the root of every
/// node that is to be in it.
fn write_scenes(root: &mut Value, stored: &Hierarchy, edited: &Hierarchy) {
    let scene_count = json::list(&root["scenes"]).len();
    let default = json::index(&root["scene"])
        .filter(|&at| at < scene_count)
        .unwrap_or(0);
    let all_roots: Vec<NodeId> = edited
        .iter()
        .filter(|(_, node)| node.parent.is_none())
        .map(|(id, _)| id)
        .collect();
    for at in 0..scene_count {
        let scene = &mut root["scenes"][at];
        let listed = json::list(&scene["nodes"])
            .iter()
            .filter_map(json::index)
            .filter(|&node| node < stored.len());
        let listed: Vec<NodeId> = listed.map(|node| NodeId(node as u32)).collect();
        let was_held = |node: NodeId| {
            node.index() < stored.len() && stored.lineage(node).any(|above| listed.contains(&above))
        };
        let mut roots: Vec<NodeId> = listed.iter().map(|&node| edited.root_of(node)).collect();
        if at == default {
            roots.extend(&all_roots);
            roots.retain(|&top| edited[top].in_default_scene);
        } else {
            roots.extend(all_roots.iter().filter(|&&top| was_held(top)));
        }
        roots.retain(|&top| !edited[top].is_removed);
        let roots = without_duplicates(roots);
        if roots != listed {
            json::set_list(
                scene,
                "nodes",
                roots.iter().map(|node| node.index()).collect(),
            );
        }
    }
}

/// Keeps the first of equal items.
fn without_duplicates<T: Copy + Eq + std::hash::Hash>(mut items: Vec<T>) -> Vec<T> {
    let mut seen = rustc_hash::FxHashSet::default();
    items.retain(|&item| seen.insert(item));
    items
}
