use crate::model::{Row, Scene, VertexId};

/// The vertices that an operation works on, and how strongly.
#[derive(Clone, Default)]
pub struct Targets {
    /// Sorted, each once.
    pub vertices: Vec<VertexId>,
    /// Empty if all are 1.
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
    pub fn everything(scene: &Scene) -> Self {
        let mut vertices = Vec::new();
        scene
            .rig
            .skinned_parts()
            .for_each(|part| vertices.extend(scene.rig.vertices_of(part)));
        vertices.into()
    }

    /// Of a vertex that is listed twice, the greater strength counts.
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

    #[inline]
    pub fn strength(&self, at: usize) -> f32 {
        self.strengths.get(at).copied().unwrap_or(1.0)
    }

    /// 0 for a vertex that is no target.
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
            let (goal, strength) = (goal(vertex)?, self.strength(at));
            settle(
                vertex,
                if strength < 1.0 {
                    Row::mix([(&scene.tidy_row(vertex), 1.0 - strength), (&goal, strength)])
                } else {
                    goal
                },
            )
        })
    }
}
