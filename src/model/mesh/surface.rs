//! The vertices of a mesh, with the primitives that draw them and the morph targets that move them.

use glam::{Vec2, Vec3, Vec4};

use crate::model::{Indices, MeshId, VertexIndex, WeightFlaw};

/// Draco stores each weight on its own grid, which leaves sums off by less than this. That is
/// tolerated while they are compressed, and invalid once they are plain.
pub const DRACO_ROUNDING: f32 = 0.02;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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

#[derive(Clone, Debug)]
pub struct Primitive {
    /// The index within its mesh in the file.
    pub file_index: usize,
    pub topology: Topology,
    /// The indices are a plain list, and all in range. Strips, fans and loops are unrolled.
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

/// The least that one attribute of a morph target takes in a file, sparse or in full.
pub fn offsets_in_bytes(moved: usize, vertex_count: usize) -> usize {
    let index = if vertex_count <= usize::from(u16::MAX) {
        size_of::<u16>()
    } else {
        size_of::<u32>()
    };
    (moved.max(1) * (index + size_of::<Vec3>())).min(vertex_count * size_of::<Vec3>())
}

/// Morph targets grouped by vertex. Most targets move few vertices, so zeros are left out.
#[derive(Clone, Debug, Default)]
pub struct Morphs {
    /// Vertex `v` owns `deltas[starts[v]..starts[v + 1]]`. Empty if there are no deltas.
    pub starts: Vec<u32>,
    pub deltas: Vec<MorphDelta>,
}

impl Morphs {
    pub fn new(vertex_count: usize, mut entries: Vec<(VertexIndex, MorphDelta)>) -> Self {
        if entries.is_empty() {
            return Self::default();
        }
        entries.sort_by_key(|&(vertex, _)| vertex);
        let mut starts = vec![0; vertex_count + 1];
        for (vertex, _) in &entries {
            starts[vertex.index() + 1] += 1;
        }
        for at in 1..starts.len() {
            starts[at] += starts[at - 1];
        }
        Self {
            starts,
            deltas: entries.into_iter().map(|(_, delta)| delta).collect(),
        }
    }

    pub fn of(&self, vertex: VertexIndex) -> &[MorphDelta] {
        match self.starts.get(vertex.index()..vertex.index() + 2) {
            Some(&[start, end]) => &self.deltas[start as usize..end as usize],
            _ => &[],
        }
    }

    pub fn of_mut(&mut self, vertex: VertexIndex) -> &mut [MorphDelta] {
        match self.starts.get(vertex.index()..vertex.index() + 2) {
            Some(&[start, end]) => &mut self.deltas[start as usize..end as usize],
            _ => &mut [],
        }
    }
}

/// One list of vertices and the primitives of a mesh that draw from it. Exporters often give every
/// material its own indices into shared vertices; those are edited as one.
///
/// Every attribute is either empty or as long as `positions`.
#[derive(Clone, Debug, Default)]
pub struct Surface {
    pub mesh: MeshId,
    pub primitives: Vec<Primitive>,
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub tangents: Vec<Vec4>,
    pub uvs: [Vec<Vec2>; 2],
    pub colours: Vec<Vec4>,
    pub morphs: Morphs,
    /// An edit that splits a vertex adds the copy at the end. For each such copy, this is the
    /// vertex of the file whose other attributes a save gives it.
    pub copied_from: Vec<u32>,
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
        let uvs: usize = self.uvs.iter().map(|set| size_of_val(&set[..])).sum();
        let indices: usize = self
            .primitives
            .iter()
            .map(|primitive| size_of_val(&primitive.indices[..]))
            .sum();
        size_of_val(&self.positions[..])
            + size_of_val(&self.normals[..])
            + size_of_val(&self.tangents[..])
            + uvs
            + size_of_val(&self.colours[..])
            + indices
            + size_of_val(&self.morphs.deltas[..])
    }

    pub fn triangles(&self) -> impl Iterator<Item = [u32; 3]> {
        self.triangle_lists().flat_map(|list| list.iter().copied())
    }

    /// The triangles, as one slice for each primitive that draws triangles.
    pub(in crate::model) fn triangle_lists(&self) -> impl Iterator<Item = &[[u32; 3]]> {
        self.primitives
            .iter()
            .filter(|primitive| primitive.topology == Topology::Triangles)
            .map(|primitive| primitive.indices.as_chunks().0)
    }

    /// The file's index of the first primitive that draws a vertex, or else of the first of all.
    pub fn primitive_of(&self, vertex: VertexIndex) -> usize {
        let is_shared = self.primitives.len() > 1;
        let user = self
            .primitives
            .iter()
            .find(|each| !is_shared || each.indices.contains(&vertex.0));
        user.or(self.primitives.first())
            .map_or(0, |primitive| primitive.file_index)
    }
}
