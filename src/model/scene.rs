//! A rig together with its weights, and the snapshots that edits make of both.

use std::sync::Arc;

use super::{Influences, PartId, Revision, Rig, Row, VertexId, WeightFormat};

/// A character and its weights. Cloning takes a cheap copy-on-write snapshot.
#[derive(Clone)]
pub struct Scene {
    pub rig: Arc<Rig>,
    /// One entry for each of `rig.surfaces`.
    pub weights: Vec<Arc<Influences>>,
}

impl Scene {
    /// Places the rig's surfaces by its nodes, which fills `rig.parts`.
    pub fn new(mut rig: Rig, weights: Vec<Arc<Influences>>) -> Self {
        rig.parts = rig.placed_parts(&weights).into();
        Self {
            rig: Arc::new(rig),
            weights,
        }
    }

    pub fn influences(&self, part: PartId) -> &Influences {
        &self.weights[self.rig.parts[part].surface]
    }

    /// The stored weights of a vertex. They are empty on a rigid part.
    pub fn row(&self, vertex: VertexId) -> Row {
        match self.rig.skin_of(vertex.part()) {
            Some(_) => self.influences(vertex.part()).row(vertex.in_surface()),
            None => Row::default(),
        }
    }

    /// The weights that move a vertex, each joint once and the largest first.
    #[inline]
    pub fn tidy_row(&self, vertex: VertexId) -> Row {
        let joint_count = self
            .rig
            .skin_of(vertex.part())
            .map_or(0, |skin| skin.joints.len());
        Row::tidy(
            self.influences(vertex.part()).slots(vertex.in_surface()),
            joint_count,
        )
    }

    /// [`Self::tidy_row`] scaled to total 1. `None` if nothing moves the vertex.
    pub fn unit_row(&self, vertex: VertexId) -> Option<Row> {
        self.tidy_row(vertex).normalized(WeightFormat::Float)
    }

    /// A snapshot in which each of `vertices` has the row that `row_for` gives it, if any.
    /// `row_for` also gets the vertex's place in `vertices`, which must be sorted.
    pub fn with_rows(
        &self,
        vertices: &[VertexId],
        row_for: impl Fn(usize, VertexId) -> Option<Row> + Sync,
    ) -> Self {
        let mut edited = self.clone();
        for same_part in vertices.chunk_by(|a, b| a.part() == b.part()) {
            let part = self.rig.parts[same_part[0].part()];
            if part.skin.is_some() {
                let row_for =
                    |vertex: &VertexId| row_for(vertices.element_offset(vertex)?, *vertex);
                Arc::make_mut(&mut edited.weights[part.surface]).rewrite(
                    same_part,
                    |vertex| vertex.in_surface(),
                    row_for,
                );
            }
        }
        edited
    }

    /// A snapshot with another skeleton, skins, geometry or clips. It shares all that `change` does
    /// not write to.
    pub fn with_rig(&self, change: impl FnOnce(&mut Rig)) -> Self {
        self.with_rig_and_weights(|rig, _| change(rig))
    }

    /// Like [`Self::with_rig`], for a change that also adds surfaces or replaces their weights.
    pub fn with_rig_and_weights(
        &self,
        change: impl FnOnce(&mut Rig, &mut Vec<Arc<Influences>>),
    ) -> Self {
        let mut rig = Rig::clone(&self.rig);
        let mut weights = self.weights.clone();
        change(&mut rig, &mut weights);
        let keeps_shape = have_same_shape(&weights, &self.weights);
        if rig.is_same(&self.rig) && keeps_shape {
            return Self {
                rig: self.rig.clone(),
                weights,
            };
        }
        rig.renew_since(&self.rig, &weights, keeps_shape);
        Self {
            rig: Arc::new(rig),
            weights,
        }
    }

    /// The scene as a save writes it.
    pub fn without_borrowed_clips(&self) -> Self {
        let has_any = self.rig.clips.iter().any(|clip| clip.is_borrowed);
        if has_any {
            self.with_rig(|rig| rig.clips.retain(|clip| !clip.is_borrowed))
        } else {
            self.clone()
        }
    }

    /// Whether the weights of both can be compared row by row.
    pub fn has_weights_shaped_like(&self, other: &Self) -> bool {
        have_same_shape(&self.weights, &other.weights)
    }

    /// Whether the vertex is skinned and its weights do not total 1.
    pub fn has_bad_sum(&self, vertex: VertexId) -> bool {
        self.rig.skin_of(vertex.part()).is_some()
            && !self
                .influences(vertex.part())
                .sums_to_one(vertex.in_surface())
    }

    /// Changes whenever any weight does, or what the weights mean.
    pub fn weights_revision(&self) -> WeightsRevision {
        WeightsRevision {
            binding: self.rig.binding,
            rows: self.weights.iter().map(|each| each.revision()).max(),
        }
    }
}

/// Names one state of a scene's weights and of the skins that they refer to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WeightsRevision {
    binding: Revision,
    rows: Option<Revision>,
}

fn have_same_shape(weights: &[Arc<Influences>], others: &[Arc<Influences>]) -> bool {
    weights.len() == others.len()
        && weights
            .iter()
            .zip(others)
            .all(|(own, other)| own.has_shape_of(other))
}
