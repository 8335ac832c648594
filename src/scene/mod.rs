//! Plain data: what a character is, with no knowledge of files, poses or drawing.

mod bounds;
mod bytes;
mod clip;
#[cfg(test)]
pub mod fixtures;
mod hierarchy;
mod hues;
mod influences;
mod material;
mod progress;
mod revision;
mod rig;
mod row;
mod seams;
mod surface;
mod territory;
mod words;

use std::sync::Arc;

pub use bounds::Bounds;
pub use bytes::Bytes;
pub use clip::{Channel, Clip, Interpolation, Property};
pub use hierarchy::{Hierarchy, Local, Node, NodeId, Transform};
pub use hues::Hues;
pub use influences::{Influences, SET_WIDTH, WeightFormat};
pub use material::{
    AlphaMode, Bitmap, Image, ImageSource, Material, Sampler, TextureKey, TextureSlot, TextureUse, Textures,
    Wrap,
};
pub use progress::Progress;
pub use revision::Revision;
pub use rig::{Mesh, Part, Rig, Skin, VertexId};
pub use row::{Influence, JointSlot, Row};
pub use seams::Seams;
pub use surface::{MorphDelta, Morphs, Primitive, Surface, Topology};
pub use territory::{Territories, bone_weight, dominant_bone, moves_vertex};
pub use words::{count_vertices, counted, grouped, length_text};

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

    pub fn has_bad_sum(&self, vertex: VertexId) -> bool {
        self.rig.skin_of(vertex.part()).is_some()
            && !self.influences(vertex.part()).sums_to_one(vertex.index())
    }

    /// Changes whenever any weight does.
    pub fn weights_revision(&self) -> Revision {
        self.weights.iter().map(|influences| influences.revision()).fold(self.rig.revision, Revision::max)
    }
}
