//! Why an edit of morph targets cannot be made.

use crate::ops::EditError;

/// Each message reads on from "Rigscope".
#[derive(Debug, thiserror::Error)]
pub enum MorphError {
    #[error("finds no morph called \"{0}\"")]
    NotFound(String),
    #[error("cannot call a morph \"{0}\": another morph of the same mesh has that name")]
    NameTaken(String),
    #[error("cannot give several morphs one name. Choose one")]
    SeveralRenamed,
    #[error("cannot split {0}: it moves only one side")]
    OneSided(String),
    #[error(
        "left out the corrective for {joint}: it would remove only {percent:.0}% of the difference"
    )]
    PoorFit { joint: String, percent: f32 },
}

impl From<MorphError> for EditError {
    fn from(cause: MorphError) -> Self {
        Self::refused(cause)
    }
}
