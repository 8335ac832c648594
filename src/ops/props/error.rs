//! Why a prop cannot be placed.

use crate::ops::EditError;

/// Each message reads on from "Rigscope".
#[derive(Debug, thiserror::Error)]
pub enum PropError {
    #[error(
        "cannot place {0}, because it is skinned, so its bones alone say where it is. Make it \
         rigid first"
    )]
    Skinned(String),
    #[error(
        "cannot make {mesh} rigid: that would change the weights of {locked}, which are locked"
    )]
    Locked { mesh: String, locked: String },
    #[error(
        "cannot make {0} rigid: it has no weights that say which bone to hang it from. Name one"
    )]
    NoBone(String),
}

impl From<PropError> for EditError {
    fn from(cause: PropError) -> Self {
        Self::refused(cause)
    }
}
