//! The vertices that an operation on weights works on, each with a strength.

use crate::model::{Row, Scene, VertexId};

/// The vertices that an operation works on, and how strongly.
#[derive(Clone, Default)]
pub struct Targets {
    /// These are sorted, and each is listed once.
    pub vertices: Vec<VertexId>,
    /// There is one for each vertex, or none if all are 1.
    strengths: Vec<f32>,
}

impl From<Vec<VertexId>> for Targets {
    fn from(vertices: Vec<VertexId>) -> Self {
        Self {
            vertices,
            strengths: Vec::new(),
        }
    }
}

impl Targets {
    /// Every skinned vertex, at full strength.
    pub fn everything(scene: &Scene) -> Self {
        let mut vertices = Vec::new();
        for part in scene.rig.skinned_parts() {
            vertices.extend(scene.rig.vertices_of(part));
        }
        vertices.into()
    }

    /// Takes vertices with their strengths. If a vertex is listed twice, the greater strength
    /// counts.
    pub fn soft(mut pairs: Vec<(VertexId, f32)>) -> Self {
        pairs.retain(|&(_, strength)| strength > 0.0);
        pairs.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
        pairs.dedup_by_key(|&mut (vertex, _)| vertex);
        let (vertices, strengths) = pairs.into_iter().unzip();
        Self {
            vertices,
            strengths,
        }
    }

    pub fn filtered(&self, is_kept: impl Fn(VertexId) -> bool) -> Self {
        if self.strengths.is_empty() {
            return self
                .vertices
                .iter()
                .copied()
                .filter(|&vertex| is_kept(vertex))
                .collect::<Vec<_>>()
                .into();
        }
        let pairs = self
            .vertices
            .iter()
            .copied()
            .zip(self.strengths.iter().copied());
        let (vertices, strengths) = pairs.filter(|&(vertex, _)| is_kept(vertex)).unzip();
        Self {
            vertices,
            strengths,
        }
    }

    /// The strength of the target at this place in `vertices`.
    #[inline]
    pub fn strength(&self, at: usize) -> f32 {
        self.strengths.get(at).copied().unwrap_or(1.0)
    }

    /// A vertex that is not a target has a strength of 0.
    pub fn strength_of(&self, vertex: VertexId) -> f32 {
        self.vertices
            .binary_search(&vertex)
            .map_or(0.0, |at| self.strength(at))
    }

    /// Moves each vertex toward a tidy row by its strength, and has `settle` make the result
    /// storable.
    pub fn blend(
        &self,
        scene: &Scene,
        goal: impl Fn(VertexId) -> Option<Row> + Sync,
        settle: impl Fn(VertexId, Row) -> Option<Row> + Sync,
    ) -> Scene {
        scene.with_rows(&self.vertices, |at, vertex| {
            let mut row = goal(vertex)?;
            let strength = self.strength(at);
            if strength < 1.0 {
                row = Row::mix([(&scene.tidy_row(vertex), 1.0 - strength), (&row, strength)]);
            }
            settle(vertex, row)
        })
    }
}
