use glam::{Mat4, Quat, Vec3};
use serde_json::Value;

use super::{meshes, reference};
use crate::formats::gltf::json;
use crate::formats::gltf::source::Source;
use crate::formats::{Reading, limits};
use crate::model::{Hierarchy, Local, Node, NodeId, Transform};

pub fn hierarchy(source: &Source, warnings: &mut Vec<String>) -> Reading<Hierarchy> {
    let declared = source.list("nodes");
    let describe = |at: usize| json::describe("node", at, &declared[at]);
    let morph_counts: Vec<usize> = source
        .list("meshes")
        .iter()
        .map(meshes::morph_count)
        .collect();
    let mut nodes = Vec::with_capacity(declared.len());
    for (at, node) in declared.iter().enumerate() {
        let mut warn = |fault: String| warnings.push(format!("{} {fault}", describe(at)));
        let mesh = reference(source, &node["mesh"], "meshes", &mut warn);
        let morph_weights = mesh.map_or_else(Vec::new, |mesh| {
            let stated = if node["weights"].is_array() {
                &node["weights"]
            } else {
                &source.json["meshes"][mesh]["weights"]
            };
            (0..morph_counts[mesh])
                .map(|target| json::number(&stated[target]).unwrap_or(0.0))
                .collect()
        });
        let skin = reference(source, &node["skin"], "skins", &mut warn);
        let rest = local(node, warn);
        nodes.push(Node {
            raw_rotation: raw_rotation(node),
            is_visible: node["extensions"]["KHR_node_visibility"]["visible"] != false,
            has_idle_matrix: matches!(rest, Local::Parts(_)) && !node["matrix"].is_null(),
            rest,
            mesh,
            skin,
            morph_weights,
            ..Node::named(json::name(node))
        });
    }
    // A second parent is dropped, but the link is kept aside: it may be the one that closes a
    // cycle.
    let mut links = vec![Vec::new(); declared.len()];
    for (at, node) in declared.iter().enumerate() {
        let mut warn = |fault: String| warnings.push(format!("{} {fault}", describe(at)));
        for child in json::list(&node["children"]) {
            let Some(child) = reference(source, child, "nodes", &mut warn) else {
                continue;
            };
            links[at].push(child);
            match nodes[child].parent {
                None => nodes[child].parent = Some(NodeId(at as u32)),
                Some(first) => warn(format!(
                    "lists {} as a child, which stays under {}",
                    describe(child),
                    describe(first.index())
                )),
            }
        }
    }
    let cycle = |at: usize| {
        format!(
            "its nodes form a cycle: {} is its own ancestor. Mend its `children`, or export it \
             again",
            describe(at)
        )
    };
    if let Some(at) = node_on_cycle(&links) {
        return Err(cycle(at));
    }
    if super::skins::any_joint_missing(source) {
        nodes.push(Node {
            is_stand_in: true,
            ..Node::named("missing node")
        });
    }
    let hierarchy = Hierarchy::new(nodes).map_err(|node| cycle(node.index()))?;
    let deepest = hierarchy
        .iter()
        .map(|(id, _)| hierarchy.depth(id) as usize + 1)
        .max()
        .unwrap_or(0);
    limits::within("levels in its hierarchy", deepest, limits::MAX_DEPTH)?;
    Ok(hierarchy)
}

fn node_on_cycle(links: &[Vec<usize>]) -> Option<usize> {
    let (mut on_path, mut next_link) = (vec![false; links.len()], vec![0; links.len()]);
    for root in 0..links.len() {
        let mut path = vec![root];
        while let Some(&node) = path.last() {
            let child = links[node].get(next_link[node]).copied();
            on_path[node] = child.is_some();
            next_link[node] += 1;
            match child {
                Some(child) if on_path[child] => return Some(child),
                Some(child) => path.push(child),
                None => _ = path.pop(),
            }
        }
    }
    None
}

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
