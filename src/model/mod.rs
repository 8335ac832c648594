//! Plain data: what a character is, with no knowledge of files, poses or drawing.

mod channel;
mod clip;
#[cfg(test)]
pub mod fixtures;
mod ids;
mod mesh;
mod revision;
mod rig;
mod scene;
mod shared;
mod skeleton;
mod storage;
mod territory;
mod weights;

pub use channel::{Channel, Interpolation, OtherChannel, Property, UNIT_TOLERANCE, as_short};
pub use clip::{Clip, FrameGrid};
pub use ids::{
    ChannelId, ClipId, MeshId, NodeId, PartId, SkinId, SurfaceId, VertexId, VertexIndex,
};
pub use mesh::bytes::{Bytes, Indices};
pub use mesh::material::{
    AlphaMode, AssetPack, Bitmap, Image, ImageSource, Material, Sampler, TextureKey, TextureSlot,
    TextureUse, Textures, Wrap,
};
pub use mesh::morph_controls::{MorphBinding, MorphControl};
pub use mesh::surface::{
    DRACO_ROUNDING, MorphDelta, Morphs, Primitive, Surface, Topology, offsets_in_bytes,
};
pub use revision::Revision;
pub use rig::weld::{Pieces, Point, Weld, sorted_set};
pub use rig::{Mesh, MeshOrigin, MorphSource, Part, Rig};
pub use scene::{Scene, WeightsRevision};
pub use shared::Shared;
pub use skeleton::constraint::{Constraint, ConstraintKind};
pub use skeleton::hierarchy::{Hierarchy, Node};
pub use skeleton::humanoid::{Humanoid, HumanoidBone};
pub use skeleton::pins::{Pin, Pins};
pub use skeleton::skin::{SkeletonRoot, Skin};
pub use skeleton::transform::{Local, Transform};
pub use storage::defect::{Defect, DefectKind};
pub use storage::features::{EmptyList, Feature, RequiredExtension, Storage};
pub use storage::flaws::{KeyFlaw, UnplayedReason, WeightFlaw};
pub use territory::{Territories, bone_weight, dominant_bone, moves_vertex};
pub use weights::block::{BLOCK_ROWS, Block, SET_WIDTH};
pub use weights::format::WeightFormat;
pub use weights::influences::Influences;
pub use weights::row::{Influence, JointSlot, Row};
