//! Why an edit of clips cannot be made. Each holds names as the user knows them.

use crate::ops::EditError;
use crate::ops::rename::RenameError;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ClipError {
    #[error("cannot edit clips: the file has none")]
    NoClips,
    #[error(
        "cannot trim {clip} to {from_secs:.3} to {to_secs:.3} s: it runs from {start_secs:.3} \
         to {end_secs:.3} s"
    )]
    TrimOutside {
        clip: String,
        from_secs: f32,
        to_secs: f32,
        start_secs: f32,
        end_secs: f32,
    },
    #[error("cannot trim {0}: nothing would be left between those two times")]
    EmptyTrim(String),
    #[error("cannot change the speed of {0} by so much: its keys would run together, or never end")]
    Speed(String),
    #[error("cannot give {0} clips one name. Choose one of them")]
    OneName(usize),
    #[error("cannot delete every key of {0}. Delete the clip instead")]
    LastKeys(String),
    #[error("cannot give {0} keys: it is sheared, and no key can hold shear")]
    Sheared(String),
    #[error("cannot add clips from {0}: it has none")]
    NothingToBorrow(String),
    #[error(
        "cannot add clips from {0}: none of the bones that they move pairs with a bone of this \
         character"
    )]
    NoBoneInCommon(String),
    #[error(
        "cannot add clips from {file}: it walks on {theirs} legs, and this character on {ours}. \
         Pair the bones by hand if that is meant"
    )]
    OtherKind {
        file: String,
        theirs: usize,
        ours: usize,
    },
    #[error("cannot find the legs of this character, or they have no skin")]
    NoLegs,
    #[error("cannot have {0} follow a target: it needs two bones above it to bend")]
    NoLimb(String),
    #[error("cannot have {bone} follow {target}, which hangs from the limb itself")]
    TargetOnLimb { bone: String, target: String },
    #[error("cannot merge {one} and {other}: both move {node}")]
    BothMove {
        one: String,
        other: String,
        node: String,
    },
    #[error("cannot merge {0}: it has channels that Rigscope does not play, which would be lost")]
    UnplayedChannels(String),
    #[error(transparent)]
    Rename(#[from] RenameError),
    #[error("it was cancelled")]
    Cancelled,
}

impl From<ClipError> for EditError {
    fn from(cause: ClipError) -> Self {
        Self::refused(cause)
    }
}
