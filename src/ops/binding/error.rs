//! Why a mesh cannot be bound.

use crate::ops::EditError;
use crate::ops::SolveError;
use crate::ops::skeleton::SkeletonError;
use crate::text::count_vertices;

/// Each message continues a sentence that starts with "Rigscope". A `subject` names the mesh or
/// the vertices that were to be bound.
#[derive(Debug, thiserror::Error)]
pub enum BindError {
    #[error(
        "cannot bind, because the file has no skeleton. It needs a skin that lists the bones, \
         even one that no mesh uses"
    )]
    NoSkeleton,
    #[error("cannot bind to no bone at all. Choose one or more")]
    NoBoneChosen,
    #[error(
        "cannot bind {} that only a locked bone would move. Unlock {locked} first",
        count_vertices(*vertices)
    )]
    OnlyLockedBones { vertices: usize, locked: String },
    /// No joint is usable, as when no bone has a world matrix that can be inverted.
    #[error("cannot bind {subject}, because its bones have zero scale or an invalid transform")]
    NoBoneFrames { subject: String },
    /// No skinned mesh is near enough to copy weights from, as a garment does from a body.
    #[error(
        "finds no skinned surface under {subject}. Both must stand in the same place. \
         Otherwise, bind it from the bones"
    )]
    NoBody { subject: String },
    #[error("finds no mesh in {file}")]
    NoMesh { file: String },
    #[error(transparent)]
    Skeleton(#[from] SkeletonError),
    #[error(transparent)]
    Solve(#[from] SolveError),
}

impl From<BindError> for EditError {
    fn from(cause: BindError) -> Self {
        Self::refused(cause)
    }
}
