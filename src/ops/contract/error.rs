//! Why an edit was not made.

use std::error::Error;
use std::sync::Arc;

use super::parameter::Limits;

/// Each message reads on from "Rigscope" or from a file's name.
#[derive(Clone, Debug, thiserror::Error)]
pub enum EditError {
    #[error("was cancelled")]
    Cancelled,
    #[error("cannot start {edit}. {advice}")]
    Missing {
        edit: &'static str,
        advice: &'static str,
    },
    #[error("cannot start {edit}: \"{parameter}\" must be {limits}")]
    OutOfRange {
        edit: &'static str,
        parameter: &'static str,
        limits: Limits,
    },
    /// The edit's own error, such as a `SkeletonError`.
    #[error(transparent)]
    Refused(Arc<dyn Error + Send + Sync>),
}

impl EditError {
    pub fn refused(cause: impl Error + Send + Sync + 'static) -> Self {
        Self::Refused(Arc::new(cause))
    }

    /// The edit's own error, if it has this type.
    pub fn refusal<T: Error + 'static>(&self) -> Option<&T> {
        match self {
            Self::Refused(cause) => cause.downcast_ref(),
            _ => None,
        }
    }
}
