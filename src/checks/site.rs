//! Where on a mesh a finding lies.

use crate::model::{PartId, Rig, SurfaceId, VertexId, VertexIndex};

/// Vertices of one surface.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    pub surface: SurfaceId,
    /// It is `None` where no node skins the surface.
    pub part: Option<PartId>,
    /// They are sorted, and there is at least one.
    pub indices: Vec<VertexIndex>,
}

impl Site {
    pub fn vertices(&self) -> impl Iterator<Item = VertexId> {
        self.part.into_iter().flat_map(|part| {
            self.indices
                .iter()
                .map(move |&index| VertexId::new(part, index))
        })
    }

    pub fn contains(&self, rig: &Rig, vertex: VertexId) -> bool {
        rig.parts[vertex.part()].surface == self.surface
            && self.indices.binary_search(&vertex.in_surface()).is_ok()
    }
}
