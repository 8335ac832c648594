//! Why an edit of the skeleton cannot be made. Each holds names as the user knows them.

use crate::ops::EditError;
use crate::ops::rename::RenameError;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum SkeletonError {
    #[error("cannot change the bones: the file has no skin")]
    NoSkin,
    #[error(
        "cannot change the bones: part of a skin is missing from the file, as `skin-structure` \
         or `bind-matrix` says"
    )]
    DataMissing,
    #[error(
        "cannot change these bones alone: {0} is shared by several skeletons, whose bones would \
         no longer match"
    )]
    SharedMesh(String),
    #[error("cannot remove {0}: it is the skeleton's only root")]
    OnlyRoot(String),
    #[error("cannot remove {0}: it has weight, and no bone above it is left to take that")]
    NoBoneAbove(String),
    #[error("cannot remove {bone}: that would change the weights of {locked}, which are locked")]
    Locked { bone: String, locked: String },
    #[error(
        "cannot reduce to {wanted}: {least} must stay, as roots, as bones to keep, or for the \
         file's extensions. They are {kept}"
    )]
    TooFew {
        wanted: String,
        least: usize,
        kept: String,
    },
    #[error(
        "cannot apply the scale: {0} is scaled unevenly, which shears what hangs from it, and \
         no key can hold shear"
    )]
    UnevenScale(String),
    #[error(transparent)]
    Rename(#[from] RenameError),
    #[error("it was cancelled")]
    Cancelled,
}

impl From<SkeletonError> for EditError {
    fn from(cause: SkeletonError) -> Self {
        Self::refused(cause)
    }
}
