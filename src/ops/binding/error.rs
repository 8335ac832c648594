//! Why a mesh cannot be bound.

use crate::ops::SolveError;
use crate::ops::skeleton::SkeletonError;

/// Each message continues a sentence that starts with "Rigscope".
#[derive(Debug, thiserror::Error)]
pub enum BindError {
    #[error(
        "cannot bind, because the file has no skeleton. It needs a skin that lists the bones, \
         even one that no mesh uses"
    )]
    NoSkeleton,
    #[error("cannot bind to no bone at all. Choose one or more")]
    NoBoneChosen,
    #[error("cannot bind {subject}, because its bones have no size, or no place that is a number")]
    NoBoneFrames { subject: String },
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
