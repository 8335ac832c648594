//! The parts of VRM that move the character: the humanoid map, expressions and node constraints.

use glam::Vec3;
use rustc_hash::FxHashMap;
use serde_json::Value;

use crate::formats::gltf::json;
use crate::formats::gltf::source::Source;
use crate::model::{
    Constraint, ConstraintKind, Hierarchy, Humanoid, HumanoidBone, MeshId, MorphBinding,
    MorphControl, NodeId,
};

/// `None` if the file is neither a VRM nor an animation for one.
pub fn humanoid(source: &Source) -> Option<Humanoid> {
    let bone = |role: &str, entry: &Value| HumanoidBone {
        role: role.to_owned(),
        node: node(source, &entry["node"]),
    };
    let extensions = &source.json["extensions"];
    let of_animation = &extensions["VRMC_vrm_animation"]["humanoid"];
    if extensions["VRMC_vrm"].is_object() || of_animation.is_object() {
        let declared = if of_animation.is_object() {
            of_animation
        } else {
            &extensions["VRMC_vrm"]["humanoid"]
        };
        let entries = json::members(&declared["humanBones"]);
        let bones = entries.map(|(role, entry)| bone(role, entry)).collect();
        return Some(Humanoid {
            is_version_0: false,
            bones,
        });
    }
    if !extensions["VRM"].is_object() {
        return None;
    }
    let entries = json::list(&extensions["VRM"]["humanoid"]["humanBones"]).iter();
    // Exporters of VRM 0 list the bones that a model lacks, with node -1 or none.
    let mapped = entries.filter(|entry| entry["node"].as_f64().is_some_and(|node| node >= 0.0));
    let bones = mapped
        .filter_map(|entry| Some(bone(entry["bone"].as_str()?, entry)))
        .collect();
    Some(Humanoid {
        is_version_0: true,
        bones,
    })
}

/// The weight that shows a morph target in full, in each version of VRM.
const VRM_1_FULL_WEIGHT: f32 = 1.0;
const VRM_0_FULL_WEIGHT: f32 = 100.0;

/// The expressions that move a morph target.
pub fn expressions(source: &Source, nodes: &Hierarchy) -> Vec<MorphControl> {
    let mut controls = vrm_1_expressions(source, nodes);
    controls.extend(vrm_0_expressions(source, nodes));
    controls.retain(|control| !control.bindings.is_empty());
    controls
}

/// VRM 1 binds the morph targets of nodes.
fn vrm_1_expressions(source: &Source, nodes: &Hierarchy) -> Vec<MorphControl> {
    let declared = &source.json["extensions"]["VRMC_vrm"]["expressions"];
    let bind = |entry: &Value| {
        binding(
            nodes,
            node(source, &entry["node"])?,
            entry,
            VRM_1_FULL_WEIGHT,
        )
    };
    let mut controls = Vec::new();
    for group in ["preset", "custom"] {
        for (name, expression) in json::members(&declared[group]) {
            let entries = json::list(&expression["morphTargetBinds"]);
            controls.push(MorphControl {
                name: name.clone(),
                bindings: entries.iter().filter_map(bind).collect(),
            });
        }
    }
    controls
}

/// VRM 0 binds the morph targets of meshes, so the first node that holds the mesh is taken.
fn vrm_0_expressions(source: &Source, nodes: &Hierarchy) -> Vec<MorphControl> {
    let mut holder_of_mesh = FxHashMap::default();
    for (id, holder) in nodes.iter() {
        if let Some(mesh) = holder.mesh {
            holder_of_mesh.entry(mesh).or_insert(id);
        }
    }
    let mesh_count = source.list("meshes").len();
    let bind = |entry: &Value| {
        let mesh = json::index(&entry["mesh"]).filter(|&at| at < mesh_count)?;
        let holder = *holder_of_mesh.get(&MeshId::new(mesh))?;
        binding(nodes, holder, entry, VRM_0_FULL_WEIGHT)
    };
    let control = |group: &Value| MorphControl {
        name: json::name(group),
        bindings: json::list(&group["binds"])
            .iter()
            .filter_map(bind)
            .collect(),
    };
    let groups = &source.json["extensions"]["VRM"]["blendShapeMaster"]["blendShapeGroups"];
    json::list(groups).iter().map(control).collect()
}

/// `None` if the node lacks the entry's morph target, or the entry has no weight.
fn binding(
    nodes: &Hierarchy,
    node: NodeId,
    entry: &Value,
    full_weight: f32,
) -> Option<MorphBinding> {
    let morph_count = nodes[node].morph_weights.len();
    let target = json::index(&entry["index"]).filter(|&target| target < morph_count)?;
    let weight = json::number(&entry["weight"]).filter(|&weight| weight > 0.0)? / full_weight;
    Some(MorphBinding {
        node,
        target,
        weight,
    })
}

fn node(source: &Source, reference: &Value) -> Option<NodeId> {
    json::index(reference)
        .filter(|&at| at < source.list("nodes").len())
        .map(|at| NodeId(at as u32))
}

/// Each constraint comes after those that it depends on.
pub fn constraints(
    source: &Source,
    nodes: &Hierarchy,
    warnings: &mut Vec<String>,
) -> Vec<Constraint> {
    let mut by_node = vec![None; nodes.len()];
    for (at, declared) in source.list("nodes").iter().enumerate() {
        let constraint = &declared["extensions"]["VRMC_node_constraint"]["constraint"];
        by_node[at] = read_constraint(source, NodeId(at as u32), constraint);
        if by_node[at].is_none() && !constraint.is_null() {
            let name = json::describe("node", at, declared);
            warnings.push(format!(
                "{name} has a constraint without a valid source or axis, which is not played"
            ));
        }
    }
    if by_node.iter().all(Option::is_none) {
        return Vec::new();
    }
    let ordered = take_in_order(nodes, &mut by_node);
    for left in by_node.iter().flatten() {
        let name = nodes.label(left.node);
        warnings.push(format!(
            "the constraint on {name} depends on a circle of constraints, so it is not played"
        ));
    }
    ordered
}

fn read_constraint(source: &Source, constrained: NodeId, declared: &Value) -> Option<Constraint> {
    let (name, settings) = json::members(declared)
        .find(|(name, _)| ["roll", "aim", "rotation"].contains(&name.as_str()))?;
    let kind = match name.as_str() {
        "roll" => ConstraintKind::Roll(axis(settings["rollAxis"].as_str()?)?),
        "aim" => ConstraintKind::Aim(axis(settings["aimAxis"].as_str()?)?),
        _ => ConstraintKind::Rotation,
    };
    let weight = json::number(&settings["weight"])
        .unwrap_or(1.0)
        .clamp(0.0, 1.0);
    Some(Constraint {
        node: constrained,
        source: node(source, &settings["source"])?,
        kind,
        weight,
    })
}

fn axis(name: &str) -> Option<Vec3> {
    if let Some(letter) = name.strip_prefix("Negative") {
        return axis(letter).map(|axis| -axis);
    }
    let letter = name.strip_prefix("Positive").unwrap_or(name);
    ["X", "Y", "Z"]
        .iter()
        .position(|&each| each == letter)
        .map(|at| Vec3::AXES[at])
}

/// A topological sort over two steps for each node: its own rotation, and its place in the world.
/// Constraints that wait on a circle are left in `by_node`.
fn take_in_order(nodes: &Hierarchy, by_node: &mut [Option<Constraint>]) -> Vec<Constraint> {
    let local_step = |node: NodeId| node.index();
    let world_step = |node: NodeId| nodes.len() + node.index();
    let mut followers = vec![Vec::new(); 2 * nodes.len()];
    let mut waits_for = vec![0; 2 * nodes.len()];
    let mut require = |step: usize, earlier: Option<usize>| {
        if let Some(earlier) = earlier {
            followers[earlier].push(step);
            waits_for[step] += 1;
        }
    };
    for (id, node) in nodes.iter() {
        require(world_step(id), Some(local_step(id)));
        require(world_step(id), node.parent.map(world_step));
        match by_node[id.index()] {
            Some(Constraint {
                kind: ConstraintKind::Aim(_),
                source,
                ..
            }) => {
                require(local_step(id), node.parent.map(world_step));
                require(local_step(id), nodes[source].parent.map(world_step));
            }
            Some(Constraint { source, .. }) => require(local_step(id), Some(local_step(source))),
            None => {}
        }
    }
    let mut ready: Vec<usize> = (0..waits_for.len())
        .filter(|&step| waits_for[step] == 0)
        .collect();
    let mut ordered = Vec::new();
    while let Some(step) = ready.pop() {
        ordered.extend(by_node.get_mut(step).and_then(Option::take));
        for &follower in &followers[step] {
            waits_for[follower] -= 1;
            if waits_for[follower] == 0 {
                ready.push(follower);
            }
        }
    }
    ordered
}
