//! Why the window could not open, or had to close.

use std::fmt;
use std::path::PathBuf;

use egui_wgpu::WgpuError;

use crate::render::NO_GPU_ADVICE;

const NO_DISPLAY_ADVICE: &str = "Run Rigscope in a desktop session, or with `ssh -X` or \
    `xvfb-run`. The commands in `rigscope --help` need no display";

#[derive(Debug, thiserror::Error)]
pub enum WindowError {
    #[error("there is no display to open a window on. {NO_DISPLAY_ADVICE}")]
    NoDisplay,
    /// The argument may well be a mistyped command.
    #[error(
        "`{}` is neither a command nor a file, and there is no display to open a window on. \
         {NO_DISPLAY_ADVICE}",
        path.display()
    )]
    NoFileAndNoDisplay { path: PathBuf },
    /// `choose_adapter` found none. eframe hands its error back only as text.
    #[error("{reason}")]
    NoAdapter { reason: String },
    #[error("no GPU driver could draw the window ({0}). {NO_GPU_ADVICE}")]
    Driver(Box<WgpuError>),
    #[error("the window has no wgpu device")]
    NoDevice,
    #[error("the window could not be opened ({0}). {NO_DISPLAY_ADVICE}")]
    Open(Box<eframe::Error>),
    #[error("the window had to close: {cause}. {edits}")]
    Closed { cause: String, edits: RescuedEdits },
}

impl From<eframe::Error> for WindowError {
    fn from(error: eframe::Error) -> Self {
        match error {
            eframe::Error::Wgpu(WgpuError::CustomNativeAdapterSelectionError(reason)) => {
                Self::NoAdapter { reason }
            }
            eframe::Error::Wgpu(error) => Self::Driver(Box::new(error)),
            error => Self::Open(Box::new(error)),
        }
    }
}

/// What became of the unsaved edits when the window had to close.
#[derive(Debug)]
pub enum RescuedEdits {
    NoneUnsaved,
    SavedIn(PathBuf),
    LeftForRecovery,
}

impl fmt::Display for RescuedEdits {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NoneUnsaved => write!(formatter, "No edits were lost"),
            Self::SavedIn(path) => write!(formatter, "Your edits are saved in {}", path.display()),
            Self::LeftForRecovery => {
                write!(formatter, "The next start offers your unsaved edits back")
            }
        }
    }
}
