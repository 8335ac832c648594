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
    #[error("cannot work with {0}, which has a scale of zero or an invalid transform")]
    NoFrame(String),
    #[error("cannot hang {node} from {parent}, which is itself or hangs from it")]
    OwnAncestor { node: String, parent: String },
    #[error("cannot hang {node} elsewhere, because {reason}")]
    Pinned { node: String, reason: &'static str },
    #[error("cannot hang {node} there, because VRM forbids the result. {fault}")]
    BreaksMap { node: String, fault: String },
    #[error("cannot add a bone called \"{0}\": another node has that name")]
    NameTaken(String),
    #[error("finds no body with two legs and two arms in this skeleton")]
    NoBiped,
    #[error("finds no body of two or four legs in this skeleton")]
    NoBody,
    #[error("cannot change the humanoid map, because the file is no VRM")]
    NoVrm,
    #[error("knows no role \"{given}\" in a VRM's map. The nearest is {nearest}")]
    UnknownRole { given: String, nearest: String },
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
