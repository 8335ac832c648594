use glam::{Vec2, Vec3, Vec4};

use serde::{Deserialize, Serialize};

use crate::model::storage::packed;
use crate::model::{Indices, WeightFlaw};

/// Draco stores each weight on its own grid, which leaves sums off by less than this. That is
/// tolerated while they are compressed, and invalid once they are plain.
pub const DRACO_ROUNDING: f32 = 0.02;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Topology {
    Points,
    Lines,
    Triangles,
}

impl Topology {
    pub fn corners(self) -> usize {
        match self {
            Self::Points => 1,
            Self::Lines => 2,
            Self::Triangles => 3,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Primitive {
    /// The index within its mesh in the file.
    pub file_index: usize,
    pub topology: Topology,
    /// A plain list, all in range: strips, fans and loops are unrolled.
    #[serde(with = "packed")]
    pub indices: Indices,
    pub material: Option<usize>,
}

impl Primitive {
    pub fn triangle_count(&self) -> usize {
        if self.topology == Topology::Triangles {
            self.indices.len() / 3
        } else {
            0
        }
    }
}

/// What one morph target does to one vertex.
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct MorphDelta {
    pub position: Vec3,
    pub normal: Vec3,
    pub tangent: Vec3,
    pub target: u32,
}

/// Morph targets grouped by vertex. Most targets move few vertices, so zeros are left out.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Morphs {
    /// Vertex `v` owns `deltas[starts[v]..starts[v + 1]]`. Empty if there are no deltas.
    #[serde(with = "packed")]
    pub starts: Vec<u32>,
    #[serde(with = "packed")]
    pub deltas: Vec<MorphDelta>,
}

impl Morphs {
    pub fn new(vertex_count: usize, mut entries: Vec<(u32, MorphDelta)>) -> Self {
        if entries.is_empty() {
            return Self::default();
        }
        entries.sort_by_key(|&(vertex, _)| vertex);
        let mut starts = vec![0; vertex_count + 1];
        entries
            .iter()
            .for_each(|&(vertex, _)| starts[vertex as usize + 1] += 1);
        (1..starts.len()).for_each(|vertex| starts[vertex] += starts[vertex - 1]);
        Self {
            starts,
            deltas: entries.into_iter().map(|(_, delta)| delta).collect(),
        }
    }

    pub fn of(&self, vertex: usize) -> &[MorphDelta] {
        match self.starts.get(vertex..vertex + 2) {
            Some(&[start, end]) => &self.deltas[start as usize..end as usize],
            _ => &[],
        }
    }
}

/// One list of vertices and the primitives of a mesh that draw from it. Exporters often give every
/// material its own indices into shared vertices; those are edited as one.
///
/// Every attribute is either empty or as long as `positions`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Surface {
    pub mesh: usize,
    pub primitives: Vec<Primitive>,
    #[serde(with = "packed")]
    pub positions: Vec<Vec3>,
    #[serde(with = "packed")]
    pub normals: Vec<Vec3>,
    #[serde(with = "packed")]
    pub tangents: Vec<Vec4>,
    #[serde(with = "packed_pair")]
    pub uvs: [Vec<Vec2>; 2],
    #[serde(with = "packed")]
    pub colours: Vec<Vec4>,
    pub morphs: Morphs,
    /// Its weights came from a Draco stream: see [`DRACO_ROUNDING`].
    pub was_draco: bool,
    /// The file has influence sets that could not be read, so its totals here are not the true
    /// ones.
    pub has_unread_sets: bool,
    pub weight_flaw: Option<WeightFlaw>,
}

impl Surface {
    pub fn vertex_count(&self) -> usize {
        self.positions.len()
    }

    pub fn size_in_bytes(&self) -> usize {
        let directions = size_of_val(&self.normals[..]) + size_of_val(&self.tangents[..]);
        let paint = self
            .uvs
            .iter()
            .map(|set| size_of_val(&set[..]))
            .sum::<usize>()
            + size_of_val(&self.colours[..]);
        let indices: usize = self
            .primitives
            .iter()
            .map(|primitive| size_of_val(&primitive.indices[..]))
            .sum();
        size_of_val(&self.positions[..])
            + directions
            + paint
            + indices
            + size_of_val(&self.morphs.deltas[..])
    }

    pub fn triangles(&self) -> impl Iterator<Item = [u32; 3]> {
        let lists = self
            .primitives
            .iter()
            .filter(|primitive| primitive.topology == Topology::Triangles);
        lists.flat_map(|primitive| primitive.indices.as_chunks().0.iter().copied())
    }

    /// The first primitive that draws a vertex, or else the first of all.
    pub fn primitive_of(&self, vertex: usize) -> usize {
        let shared = self.primitives.len() > 1;
        let user = self
            .primitives
            .iter()
            .find(|each| !shared || each.indices.contains(&(vertex as u32)));
        user.or(self.primitives.first())
            .map_or(0, |primitive| primitive.file_index)
    }
}

mod packed_pair {
    use super::*;

    #[derive(Serialize, Deserialize)]
    struct Set(#[serde(with = "packed")] Vec<Vec2>);

    pub fn serialize<S: serde::Serializer>(
        sets: &[Vec<Vec2>; 2],
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        sets.clone().map(Set).serialize(serializer)
    }

    pub fn deserialize<'de, D: serde::Deserializer<'de>>(
        deserializer: D,
    ) -> Result<[Vec<Vec2>; 2], D::Error> {
        Ok(<[Set; 2]>::deserialize(deserializer)?.map(|set| set.0))
    }
}
