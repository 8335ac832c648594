//! Plain data: what a character is, with no knowledge of files, poses or drawing.

mod bounds;
mod bytes;
mod clip;
mod constraint;
mod defect;
#[cfg(test)]
pub mod fixtures;
mod hierarchy;
mod hues;
mod humanoid;
mod influences;
mod lists;
mod material;
mod morph_controls;
mod nearby;
mod progress;
mod revision;
mod rig;
mod row;
mod short_names;
mod storage;
mod surface;
mod territory;
mod weld;
mod words;

use std::sync::Arc;

pub use bounds::Bounds;
pub use bytes::{Bytes, Indices};
pub use clip::{Channel, Clip, FrameGrid, Interpolation, Property, UNIT_TOLERANCE};
pub use constraint::{Constraint, ConstraintKind};
pub use defect::{Defect, DefectKind, Effect};
pub use hierarchy::{Hierarchy, Local, Node, NodeId, Transform};
pub use hues::Hues;
pub use humanoid::{Humanoid, HumanoidBone};
pub use influences::{BLOCK_ROWS, Block, Influences, SET_WIDTH, WeightFormat};
pub use lists::Lists;
pub use material::{
    AlphaMode, Bitmap, Image, ImageSource, Material, Sampler, TextureKey, TextureSlot, TextureUse, Textures,
    Wrap,
};
pub use morph_controls::{MorphBinding, MorphControl};
pub use nearby::close_pairs;
pub use progress::Progress;
pub use revision::Revision;
pub use rig::{Mesh, Part, Rig, Skin, VertexId};
pub use row::{Influence, JointSlot, Row};
pub use short_names::{ShortNames, abbreviated, shortened};
pub use storage::{Feature, Storage};
pub use surface::{DRACO_ROUNDING, MorphDelta, Morphs, Primitive, Surface, Topology};
pub use territory::{Territories, bone_weight, dominant_bone, moves_vertex};
pub use weld::{Point, Weld, sorted_set};
pub use words::{count_vertices, counted, grouped, length_text, listed};

/// A character and its weights. Cloning takes a cheap copy-on-write snapshot.
#[derive(Clone)]
pub struct Scene {
    pub rig: Arc<Rig>,
    /// One entry for each of `rig.surfaces`.
    pub weights: Vec<Arc<Influences>>,
}

impl Scene {
    pub fn influences(&self, part: usize) -> &Influences {
        &self.weights[self.rig.parts[part].surface]
    }

    /// The stored weights of a vertex; empty on a rigid part.
    pub fn row(&self, vertex: VertexId) -> Row {
        match self.rig.skin_of(vertex.part()) {
            Some(_) => self.influences(vertex.part()).row(vertex.index()),
            None => Row::default(),
        }
    }

    /// The weights that move a vertex, each joint once and the largest first.
    #[inline]
    pub fn tidy_row(&self, vertex: VertexId) -> Row {
        let joint_count = self.rig.skin_of(vertex.part()).map_or(0, |skin| skin.joints.len());
        Row::tidy(self.influences(vertex.part()).slots(vertex.index()), joint_count)
    }

    /// The same, scaled to total 1. `None` if nothing moves the vertex.
    pub fn unit_row(&self, vertex: VertexId) -> Option<Row> {
        self.tidy_row(vertex).normalized(WeightFormat::Float)
    }

    /// A snapshot with new rows, where `row_for` gives any. It also gets the place in `vertices`, which must be sorted.
    pub fn with_rows(
        &self,
        vertices: &[VertexId],
        row_for: impl Fn(usize, VertexId) -> Option<Row> + Sync,
    ) -> Self {
        let mut edited = self.clone();
        for same_part in vertices.chunk_by(|a, b| a.part() == b.part()) {
            let part = self.rig.parts[same_part[0].part()];
            if part.skin.is_some() {
                let row_for = |vertex: &VertexId| row_for(vertices.element_offset(vertex)?, *vertex);
                Arc::make_mut(&mut edited.weights[part.surface]).rewrite(
                    same_part,
                    |vertex| vertex.index(),
                    row_for,
                );
            }
        }
        edited
    }

    /// A snapshot with other bind matrices or keys.
    pub fn with_motion(&self, change: impl FnOnce(&mut Rig)) -> Self {
        let mut rig = Rig::clone(&self.rig);
        change(&mut rig);
        rig.motion_revision = Revision::next();
        Self { rig: Arc::new(rig), weights: self.weights.clone() }
    }

    pub fn has_bad_sum(&self, vertex: VertexId) -> bool {
        self.rig.skin_of(vertex.part()).is_some()
            && !self.influences(vertex.part()).sums_to_one(vertex.index())
    }

    /// Changes whenever any weight does.
    pub fn weights_revision(&self) -> Revision {
        self.weights.iter().map(|influences| influences.revision()).fold(self.rig.revision, Revision::max)
    }
}
