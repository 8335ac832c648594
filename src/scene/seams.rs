use std::collections::hash_map::Entry;

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::{Rig, VertexId};

/// Which vertices are copies of one another: those at one position under one skin, which an exporter
/// split for their UVs, normals or materials.
pub struct Seams {
    /// For each skinned part and vertex, the next copy, in a ring.
    next: Vec<Vec<VertexId>>,
}

impl Seams {
    pub(super) fn new(rig: &Rig) -> Self {
        let mut next = vec![Vec::new(); rig.parts.len()];
        let mut first_at = FxHashMap::default();
        for (part, skin) in rig.parts.iter().enumerate().filter_map(|(index, part)| Some((index, part.skin?)))
        {
            next[part] = rig.vertices_of(part).collect();
            for (vertex, &position) in rig.vertices_of(part).zip(&rig.surface_of(part).positions) {
                // Adding zero turns -0 into +0, which mirrored halves disagree on.
                match first_at.entry((skin, (position + Vec3::ZERO).to_array().map(f32::to_bits))) {
                    Entry::Vacant(entry) => _ = entry.insert(vertex),
                    Entry::Occupied(entry) => {
                        let first: VertexId = *entry.get();
                        let after_first = std::mem::replace(&mut next[first.part()][first.index()], vertex);
                        next[part][vertex.index()] = after_first;
                    }
                }
            }
        }
        Self { next }
    }

    /// The vertex itself, then its copies.
    pub fn copies(&self, vertex: VertexId) -> impl Iterator<Item = VertexId> {
        std::iter::successors(Some(vertex), move |at| {
            self.next[at.part()].get(at.index()).copied().filter(|&next| next != vertex)
        })
    }

    /// The vertices and all their copies, sorted, each once.
    pub fn with_copies(&self, vertices: &[VertexId]) -> Vec<VertexId> {
        let mut all = std::collections::BTreeSet::new();
        for &vertex in vertices {
            if !all.contains(&vertex) {
                all.extend(self.copies(vertex));
            }
        }
        all.into_iter().collect()
    }
}
