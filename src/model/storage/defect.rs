//! Data that the file has lost.

use crate::model::{ClipId, SkinId};

/// Data that the character needs and that is missing from the file, or unreadable. No repair can
/// bring it back.
#[derive(Clone, Debug, PartialEq)]
pub struct Defect {
    pub kind: DefectKind,
    pub message: String,
}

/// What was lost.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DefectKind {
    /// Data that skinning needs is missing or unreadable. The skin is named if the fault is in that
    /// skin itself.
    Skin(Option<SkinId>),
    /// The skin has too few bind matrices, or they are not stored as glTF demands.
    MissingBindMatrices(SkinId),
    NonFiniteBindMatrix(SkinId),
    /// The clip could not be read, and so is not in the rig.
    Clip(ClipId),
}
