//! Turns the names and numbers of arguments into things in the file.

use std::ops::RangeInclusive;

use crate::model::{MeshId, MorphControl, NodeId, PartId, Rig, VertexId, VertexIndex, sorted_set};

/// How many similar names to offer for one that is not there.
const SUGGESTIONS: usize = 3;

#[derive(Debug, thiserror::Error)]
pub enum LookupError {
    #[error("there is no {kind} \"{wanted}\": the file has none")]
    NoneOfKind { kind: &'static str, wanted: String },
    #[error(
        "there is no {kind} \"{wanted}\". The nearest: {}. `rigscope {}` lists them all",
        nearest.join(", "), if *kind == "morph" { "morphs" } else { "info" }
    )]
    NotFound {
        kind: &'static str,
        wanted: String,
        nearest: Vec<String>,
    },
    #[error("{count} bones are called \"{wanted}\". Name one, such as \"{first}\" or \"{second}\"")]
    Ambiguous {
        count: usize,
        wanted: String,
        first: String,
        second: String,
    },
    #[error("--vertices needs one skinned mesh whose primitives share their vertices")]
    NotOneSurface,
    #[error("{mesh} has no vertex {vertex}: it has {count}")]
    NoSuchVertex {
        mesh: String,
        vertex: usize,
        count: usize,
    },
}

/// Something that the user could have named.
struct Candidate<'a> {
    name: &'a str,
    /// Its index in the file, where that names it too.
    index: Option<usize>,
}

/// For each part, whether it is one of the meshes with these names or indices. Without any, all
/// are.
pub fn parts(rig: &Rig, wanted: &[String]) -> Result<Vec<bool>, LookupError> {
    let is_named = |part: PartId, wanted: &str| {
        is_mesh_named(rig, rig.surface_of(part).mesh, wanted)
            || rig.nodes.label(rig.parts[part].node) == wanted
    };
    for name in wanted {
        if !rig.part_ids().any(|part| is_named(part, name)) {
            let known = rig.part_ids().map(|part| Candidate {
                name: rig.nodes.label(rig.parts[part].node),
                index: Some(rig.surface_of(part).mesh.index()),
            });
            return Err(not_found("mesh", name, known));
        }
    }
    let is_wanted = |part| wanted.is_empty() || wanted.iter().any(|name| is_named(part, name));
    Ok(rig.part_ids().map(is_wanted).collect())
}

fn is_mesh_named(rig: &Rig, mesh: MeshId, wanted: &str) -> bool {
    wanted.parse() == Ok(mesh.index()) || rig.meshes[mesh].name == wanted
}

/// The place of a clip in the rig, by its index in the file or else by its name.
pub fn clip(rig: &Rig, wanted: &str) -> Result<usize, LookupError> {
    let by_index = rig
        .clips
        .iter()
        .position(|clip| wanted.parse() == Ok(clip.id.number()));
    let found = by_index.or_else(|| rig.clips.iter().position(|clip| clip.name == wanted));
    let known = rig.clips.iter().map(|clip| Candidate {
        name: &clip.name,
        index: Some(clip.id.number()),
    });
    found.ok_or_else(|| not_found("clip", wanted, known))
}

/// A morph by the name that the lists show, or else by its whole name in the file.
pub fn morph(rig: &Rig, wanted: &str) -> Result<MorphControl, LookupError> {
    let controls = MorphControl::by_name(rig);
    let has_whole_name = |control: &&MorphControl| {
        control.bindings.iter().any(|each| {
            rig.nodes[each.node]
                .mesh
                .is_some_and(|mesh| rig.meshes[mesh].morph_names[each.target] == wanted)
        })
    };
    let found = controls
        .iter()
        .find(|control| control.name == wanted)
        .or_else(|| controls.iter().find(has_whole_name));
    let known = controls.iter().map(|control| Candidate {
        name: &control.name,
        index: None,
    });
    found
        .cloned()
        .ok_or_else(|| not_found("morph", wanted, known))
}

/// The nodes that hold a mesh, by a node's name, or else by the mesh's index in the file or its
/// name.
pub fn mesh_nodes(rig: &Rig, wanted: &str) -> Result<Vec<NodeId>, LookupError> {
    let holders = || {
        rig.nodes
            .iter()
            .filter_map(|(id, node)| Some((id, node.mesh?)))
    };
    let mut found: Vec<NodeId> = holders()
        .map(|(id, _)| id)
        .filter(|&id| rig.mesh_label(id) == wanted || rig.nodes[id].name == wanted)
        .collect();
    if found.is_empty() {
        found = holders()
            .filter(|&(_, mesh)| is_mesh_named(rig, mesh, wanted))
            .map(|(id, _)| id)
            .collect();
    }
    if found.is_empty() {
        let known = holders().map(|(id, mesh)| Candidate {
            name: rig.mesh_label(id),
            index: Some(mesh.index()),
        });
        return Err(not_found("mesh", wanted, known));
    }
    Ok(found)
}

/// The nodes that hold any of these meshes.
pub fn all_mesh_nodes(rig: &Rig, wanted: &[String]) -> Result<Vec<NodeId>, LookupError> {
    let mut nodes = Vec::new();
    for name in wanted {
        nodes.extend(mesh_nodes(rig, name)?);
    }
    Ok(nodes)
}

/// Ranges of the vertices of the one skinned surface that these nodes hold.
pub fn vertices(
    rig: &Rig,
    nodes: &[NodeId],
    ranges: &[RangeInclusive<usize>],
) -> Result<Vec<VertexId>, LookupError> {
    let parts: Vec<PartId> = rig
        .skinned_parts()
        .filter(|&part| nodes.contains(&rig.parts[part].node))
        .collect();
    let [part] = parts[..] else {
        return Err(LookupError::NotOneSurface);
    };
    let count = rig.surface_of(part).vertex_count();
    if let Some(beyond) = ranges.iter().find(|range| *range.end() >= count) {
        return Err(LookupError::NoSuchVertex {
            mesh: rig.part_label(part).to_string(),
            vertex: *beyond.end(),
            count,
        });
    }
    let indices = ranges.iter().cloned().flatten().map(VertexIndex::new);
    Ok(sorted_set(
        indices.map(|index| VertexId::new(part, index)).collect(),
    ))
}

/// A bone by its label, which tells same-named bones apart, or else by its name.
pub fn bone(rig: &Rig, wanted: &str) -> Result<NodeId, LookupError> {
    node_among(rig, &Vec::from_iter(rig.bones()), wanted)
}

pub fn node(rig: &Rig, wanted: &str) -> Result<NodeId, LookupError> {
    node_among(rig, &Vec::from_iter(rig.present_nodes()), wanted)
}

pub fn bones<T: FromIterator<NodeId>>(rig: &Rig, wanted: &[String]) -> Result<T, LookupError> {
    wanted.iter().map(|name| bone(rig, name)).collect()
}

/// One of these nodes, by its label or its name.
pub fn node_among(rig: &Rig, nodes: &[NodeId], wanted: &str) -> Result<NodeId, LookupError> {
    let is_named =
        |&node: &NodeId| rig.nodes.label(node) == wanted || rig.nodes[node].name == wanted;
    let named: Vec<_> = nodes.iter().copied().filter(is_named).collect();
    match named[..] {
        [] => {
            let known = nodes.iter().map(|&node| Candidate {
                name: rig.nodes.label(node),
                index: None,
            });
            Err(not_found("bone", wanted, known))
        }
        [bone] => Ok(bone),
        [first, second, ..] => Err(LookupError::Ambiguous {
            count: named.len(),
            wanted: wanted.to_owned(),
            first: rig.nodes.label(first).to_owned(),
            second: rig.nodes.label(second).to_owned(),
        }),
    }
}

fn not_found<'a>(
    kind: &'static str,
    wanted: &str,
    known: impl Iterator<Item = Candidate<'a>>,
) -> LookupError {
    let mut known: Vec<(f64, Candidate)> = known
        .map(|each| (likeness(each.name, wanted), each))
        .collect();
    let wanted = wanted.to_owned();
    if known.is_empty() {
        return LookupError::NoneOfKind { kind, wanted };
    }
    known.sort_by(|a, b| b.0.total_cmp(&a.0));
    let shown = |(_, Candidate { name, index }): (f64, Candidate)| match index {
        Some(index) => format!("\"{name}\" ({index})"),
        None => format!("\"{name}\""),
    };
    let nearest = known.into_iter().take(SUGGESTIONS).map(shown).collect();
    LookupError::NotFound {
        kind,
        wanted,
        nearest,
    }
}

/// A name that contains what was asked for ranks above any that only resembles it.
fn likeness(name: &str, wanted: &str) -> f64 {
    let name = name.to_lowercase();
    let wanted = wanted.to_lowercase();
    let bonus = if name.contains(&wanted) { 1.0 } else { 0.0 };
    strsim::normalized_damerau_levenshtein(&name, &wanted) + bonus
}
