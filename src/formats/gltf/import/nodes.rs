//! Reads the nodes, their transforms and their hierarchy.

use glam::{Mat4, Quat, Vec3};
use serde_json::Value;

use super::{meshes, reference, skins};
use crate::formats::gltf::json;
use crate::formats::gltf::source::Source;
use crate::formats::{ReadError, ReadResult, limits};
use crate::model::{Hierarchy, Local, MeshId, Node, NodeId, SkinId, Transform};

pub fn hierarchy(source: &Source, warnings: &mut Vec<String>) -> ReadResult<Hierarchy> {
    let morph_counts: Vec<usize> = source
        .list("meshes")
        .iter()
        .map(meshes::morph_count)
        .collect();
    let mut nodes = Vec::with_capacity(source.list("nodes").len());
    for (at, node) in source.list("nodes").iter().enumerate() {
        let warn = |fault: String| warnings.push(format!("{} {fault}", label(source, at)));
        nodes.push(read_node(source, node, &morph_counts, warn));
    }
    let children = link_parents(source, &mut nodes, warnings);
    let cycle_at = |at: usize| ReadError::NodeCycle {
        node: label(source, at),
    };
    if let Some(at) = node_on_cycle(&children) {
        return Err(cycle_at(at));
    }
    if skins::any_joint_missing(source) {
        nodes.push(Node {
            is_stand_in: true,
            ..Node::named("missing node")
        });
    }
    let hierarchy = Hierarchy::new(nodes).map_err(|node| cycle_at(node.index()))?;
    let deepest = hierarchy
        .iter()
        .map(|(id, _)| hierarchy.depth(id) as usize + 1)
        .max()
        .unwrap_or(0);
    limits::within("levels in its hierarchy", deepest, limits::MAX_DEPTH)?;
    Ok(hierarchy)
}

fn label(source: &Source, at: usize) -> String {
    json::describe("node", at, &source.list("nodes")[at])
}

/// The node has no parent yet. `morph_counts` has an entry for each mesh.
fn read_node(
    source: &Source,
    node: &Value,
    morph_counts: &[usize],
    mut warn: impl FnMut(String),
) -> Node {
    let mesh = reference(source, &node["mesh"], "meshes", &mut warn).map(MeshId::new);
    let mut morph_weights = Vec::new();
    if let Some(mesh) = mesh {
        let stated = if node["weights"].is_array() {
            &node["weights"]
        } else {
            &source.list("meshes")[mesh]["weights"]
        };
        let weight = |target: usize| json::number(&stated[target]).unwrap_or(0.0);
        morph_weights = (0..morph_counts[mesh]).map(weight).collect();
    }
    let skin = reference(source, &node["skin"], "skins", &mut warn).map(SkinId::new);
    let rest = local(node, warn);
    Node {
        raw_rotation: raw_rotation(node),
        is_visible: node["extensions"]["KHR_node_visibility"]["visible"] != false,
        has_idle_matrix: matches!(rest, Local::Parts(_)) && !node["matrix"].is_null(),
        rest,
        mesh,
        skin,
        morph_weights,
        ..Node::named(json::name(node))
    }
}

/// Gives each node the first parent that lists it. Returns the children that each node lists, with
/// those that stay elsewhere, because such a link may be the one that closes a cycle.
fn link_parents(
    source: &Source,
    nodes: &mut [Node],
    warnings: &mut Vec<String>,
) -> Vec<Vec<usize>> {
    let mut children = vec![Vec::new(); nodes.len()];
    for (at, node) in source.list("nodes").iter().enumerate() {
        let mut warn = |fault: String| warnings.push(format!("{} {fault}", label(source, at)));
        for child in json::list(&node["children"]) {
            let Some(child) = reference(source, child, "nodes", &mut warn) else {
                continue;
            };
            children[at].push(child);
            match nodes[child].parent {
                None => nodes[child].parent = Some(NodeId(at as u32)),
                Some(first) => warn(format!(
                    "lists {} as a child, which stays under {}",
                    label(source, child),
                    label(source, first.index())
                )),
            }
        }
    }
    children
}

/// A depth-first search without recursion, since a hierarchy may be very deep.
fn node_on_cycle(children: &[Vec<usize>]) -> Option<usize> {
    let mut on_path = vec![false; children.len()];
    let mut next_child = vec![0; children.len()];
    for root in 0..children.len() {
        let mut path = vec![root];
        while let Some(&node) = path.last() {
            let child = children[node].get(next_child[node]).copied();
            on_path[node] = child.is_some();
            next_child[node] += 1;
            match child {
                Some(child) if on_path[child] => return Some(child),
                Some(child) => path.push(child),
                None => {
                    path.pop();
                }
            }
        }
    }
    None
}

/// The rotation as the file has it, if that is not of unit length.
fn raw_rotation(node: &Value) -> Option<Quat> {
    /// What rounding to a float leaves of a unit quaternion.
    const ROUNDING: f32 = 1e-6;
    let rotation = Quat::from_array(json::numbers(&node["rotation"])?);
    ((rotation.length() - 1.0).abs() > ROUNDING).then_some(rotation)
}

fn local(node: &Value, mut warn: impl FnMut(String)) -> Local {
    fn field<const N: usize>(
        node: &Value,
        key: &str,
        warn: &mut impl FnMut(String),
    ) -> Option<[f32; N]> {
        let numbers = json::numbers(&node[key]);
        if numbers.is_none() && !node[key].is_null() {
            warn(format!(
                "has a {key} that is not {N} finite numbers, so it is ignored"
            ));
        }
        numbers
    }
    // Some exporters write an identity matrix beside the real transform.
    let matrix = field(node, "matrix", &mut warn).map(|numbers| Mat4::from_cols_array(&numbers));
    if let Some(matrix) = matrix.filter(|&matrix| matrix != Mat4::IDENTITY) {
        return Local::Matrix(matrix);
    }
    let rotation = field(node, "rotation", &mut warn)
        .and_then(|numbers| glam::Vec4::from(numbers).try_normalize());
    Local::Parts(Transform {
        translation: field(node, "translation", &mut warn).map_or(Vec3::ZERO, Vec3::from),
        rotation: rotation.map_or(Quat::IDENTITY, Quat::from_vec4),
        scale: field(node, "scale", &mut warn).map_or(Vec3::ONE, Vec3::from),
    })
}

/// For each node, whether the default scene holds it. Without any scene, every node counts.
pub fn default_scene(source: &Source, nodes: &Hierarchy, warnings: &mut Vec<String>) -> Vec<bool> {
    let mut warn = |fault: String| warnings.push(format!("the default scene {fault}"));
    let chosen = reference(source, &source.json["scene"], "scenes", &mut warn).unwrap_or(0);
    let Some(scene) = source.list("scenes").get(chosen) else {
        return vec![true; nodes.len()];
    };
    let mut inside = vec![false; nodes.len()];
    for root in json::list(&scene["nodes"]) {
        if let Some(root) = reference(source, root, "nodes", &mut warn) {
            inside[root] = true;
        }
    }
    for &node in nodes.parents_first() {
        inside[node.index()] |= nodes[node]
            .parent
            .is_some_and(|parent| inside[parent.index()]);
    }
    inside
}
