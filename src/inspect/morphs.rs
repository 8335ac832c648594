//! What a morph moves, what uses it and what it costs.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;

use crate::animation::{BindPose, Distances, Pose};
use crate::model::{
    Channel, MeshId, MorphBinding, MorphControl, NodeId, PartId, Property, Revision, Rig, VertexId,
    offsets_in_bytes,
};
use crate::text::{bytes_text, count_vertices, length_text, listed};

/// One name, on all the meshes that have it.
#[derive(Clone, Debug)]
pub struct MorphFacts {
    pub control: MorphControl,
    pub meshes: Vec<String>,
    pub vertices: usize,
    pub furthest_metres: f32,
    pub default_weight: f32,
    /// The clips that give it a weight other than zero.
    pub clips: Vec<String>,
    pub expressions: Vec<String>,
    pub bytes: usize,
}

/// What one target does to one vertex.
#[derive(Clone, Debug, serde::Serialize)]
pub struct MorphShare {
    pub name: String,
    pub weight: f32,
    /// The offset at full weight, in mesh space.
    pub offset: Vec3,
}

/// How far one target of one node moves its vertices.
#[derive(Clone, Copy, Default)]
struct Reach {
    vertices: usize,
    furthest_metres: f32,
}

impl MorphFacts {
    pub fn all(rig: &Rig) -> Vec<Self> {
        let reaches = reaches(rig);
        let least: Vec<Vec<usize>> = rig.mesh_ids().map(|mesh| least_bytes(rig, mesh)).collect();
        let expressions = MorphControl::expressions(rig);
        let played: Vec<BTreeSet<(NodeId, usize)>> = rig
            .clips
            .iter()
            .map(|clip| clip.channels.iter().flat_map(played_targets).collect())
            .collect();
        let facts = |control: MorphControl| {
            let is_own = |other: &MorphBinding| {
                control
                    .bindings
                    .iter()
                    .any(|own| (own.node, own.target) == (other.node, other.target))
            };
            let keys = || control.bindings.iter().map(|each| (each.node, each.target));
            let own = || keys().map(|(node, target)| reaches[&node][target]);
            let stored: BTreeSet<(MeshId, usize)> = keys()
                .filter_map(|(node, target)| Some((rig.nodes[node].mesh?, target)))
                .collect();
            let first = control.bindings[0];
            Self {
                meshes: keys()
                    .map(|(node, _)| rig.mesh_label(node).to_owned())
                    .collect(),
                vertices: own().map(|reach| reach.vertices).sum(),
                furthest_metres: own().map(|reach| reach.furthest_metres).fold(0.0, f32::max),
                default_weight: rig.nodes[first.node].morph_weights[first.target],
                clips: rig
                    .clips
                    .iter()
                    .zip(&played)
                    .filter(|(_, played)| keys().any(|key| played.contains(&key)))
                    .map(|(clip, _)| clip.label())
                    .collect(),
                expressions: expressions
                    .iter()
                    .filter(|each| each.bindings.iter().any(is_own))
                    .map(|each| each.name.clone())
                    .collect(),
                bytes: stored
                    .into_iter()
                    .map(|(mesh, target)| {
                        bytes_in_file(rig, mesh, target).unwrap_or(least[mesh][target])
                    })
                    .sum(),
                control,
            }
        };
        MorphControl::by_name(rig).into_iter().map(facts).collect()
    }

    pub fn is_used(&self) -> bool {
        !self.clips.is_empty() || !self.expressions.is_empty() || self.default_weight != 0.0
    }

    pub fn sentences(&self) -> String {
        let names = |names: &[String]| listed(names.iter().map(String::as_str));
        let mut text = match self.vertices {
            0 => format!("It moves nothing on {}", names(&self.meshes)),
            count => format!(
                "It moves {} of {} by up to {}",
                count_vertices(count),
                names(&self.meshes),
                length_text(self.furthest_metres)
            ),
        };
        text += &format!(", and takes {}.", bytes_text(self.bytes));
        if !self.clips.is_empty() {
            text += &format!(" It plays in {}.", names(&self.clips));
        }
        if !self.expressions.is_empty() {
            text += &format!(
                " It is part of the expression {}.",
                names(&self.expressions)
            );
        }
        if self.default_weight != 0.0 {
            text += &format!(" It rests at {}.", self.default_weight);
        }
        text
    }
}

fn played_targets(channel: &Channel) -> Vec<(NodeId, usize)> {
    let first = match channel.property {
        Property::MorphWeights => 0,
        Property::MorphWeight(target) => target,
        _ => return Vec::new(),
    };
    let is_on = |&column: &usize| {
        (0..channel.times_secs.len()).any(|key| channel.value(key)[column] != 0.0)
    };
    (0..channel.width)
        .filter(is_on)
        .map(|column| (channel.node, first + column))
        .collect()
}

/// For each node with morphs, the reach of each target.
fn reaches(rig: &Rig) -> BTreeMap<NodeId, Vec<Reach>> {
    let bind = BindPose::new(rig);
    let holders = rig
        .nodes
        .iter()
        .filter(|(_, node)| !node.morph_weights.is_empty());
    let mut reaches: BTreeMap<_, _> = holders
        .map(|(id, node)| (id, vec![Reach::default(); node.morph_weights.len()]))
        .collect();
    for part in rig.parts.iter() {
        let Some(own) = reaches.get_mut(&part.node) else {
            continue;
        };
        let world_from_mesh = bind.world_from_part(part);
        for delta in rig.surfaces[part.surface]
            .morphs
            .deltas
            .iter()
            .filter(|delta| delta.position != Vec3::ZERO)
        {
            let reach = &mut own[delta.target as usize];
            reach.vertices += 1;
            reach.furthest_metres = reach
                .furthest_metres
                .max(world_from_mesh.transform_vector3(delta.position).length());
        }
    }
    reaches
}

/// `None` for a target that the next save stores anew.
pub fn bytes_in_file(rig: &Rig, id: MeshId, target: usize) -> Option<usize> {
    let mesh = &rig.meshes[id];
    let stored = mesh
        .stored_target(id, target)
        .filter(|_| !mesh.compacts_morphs)?;
    rig.storage
        .morph_bytes
        .get(id.index())?
        .get(stored)
        .copied()
}

/// For each target of a mesh, the bytes that it takes when it is stored as small as it can be.
pub fn least_bytes(rig: &Rig, mesh: MeshId) -> Vec<usize> {
    let mut sizes = vec![0; rig.meshes[mesh].morph_names.len()];
    for surface in rig.surfaces_of_mesh(mesh).map(|id| &rig.surfaces[id]) {
        let mut counts = vec![[0; 3]; sizes.len()];
        for delta in &surface.morphs.deltas {
            for (count, offset) in counts[delta.target as usize].iter_mut().zip([
                delta.position,
                delta.normal,
                delta.tangent,
            ]) {
                *count += usize::from(offset != Vec3::ZERO);
            }
        }
        for (size, [positions, directions @ ..]) in sizes.iter_mut().zip(counts) {
            let stored = directions
                .into_iter()
                .filter(|&count| count > 0)
                .chain([positions]);
            *size += stored
                .map(|count| offsets_in_bytes(count, surface.vertex_count()))
                .sum::<usize>();
        }
    }
    sizes
}

/// How far a morph moves each vertex at full weight.
pub fn morph_distances(rig: &Rig, control: &MorphControl) -> Distances {
    let bind = BindPose::new(rig);
    let of_part = |part: PartId| {
        let placed = &rig.parts[part];
        let targets: Vec<usize> = control
            .bindings
            .iter()
            .filter(|each| each.node == placed.node)
            .map(|each| each.target)
            .collect();
        let world_from_mesh = bind.world_from_part(placed);
        let moved = |vertex: VertexId| {
            let deltas = rig.surface_of(part).morphs.of(vertex.in_surface()).iter();
            let offset = deltas
                .filter(|delta| targets.contains(&(delta.target as usize)))
                .map(|delta| delta.position)
                .sum();
            world_from_mesh.transform_vector3(offset).length().max(0.0)
        };
        rig.vertices_of(part).map(moved).collect()
    };
    Distances {
        revision: Revision::next(),
        parts: rig.part_ids().map(of_part).collect(),
    }
}

/// The targets that move a vertex. Those that move it most in this pose come first.
pub fn morph_shares(rig: &Rig, pose: &Pose, vertex: VertexId) -> Vec<MorphShare> {
    let surface = rig.surface_of(vertex.part());
    let weights = &pose.morph_weights[rig.parts[vertex.part()].node.index()];
    let moving = surface
        .morphs
        .of(vertex.in_surface())
        .iter()
        .filter(|delta| delta.position != Vec3::ZERO);
    let mut shares: Vec<MorphShare> = moving
        .map(|delta| MorphShare {
            name: rig.meshes[surface.mesh].morph_names[delta.target as usize].clone(),
            weight: weights.get(delta.target as usize).copied().unwrap_or(0.0),
            offset: delta.position,
        })
        .collect();
    shares.sort_by_key(|share| {
        std::cmp::Reverse(
            [share.offset * share.weight, share.offset].map(|each| each.length().to_bits()),
        )
    });
    shares
}
