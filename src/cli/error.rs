//! Why a command could not do its work. Every failure exits with status 2.

use std::error::Error;
use std::io;
use std::path::{Path, PathBuf};

/// The result of a command, or of a step of one. The error is shown to the user as it is.
pub type Outcome<T = ()> = Result<T, Cause>;

/// An error of any layer.
pub type Cause = Box<dyn Error + Send + Sync>;

#[derive(Debug, thiserror::Error)]
pub enum CommandError {
    #[error("{}: {cause}", file.display())]
    InFile { file: PathBuf, cause: Cause },
    #[error("cannot open {}: {cause}", file.display())]
    Open { file: PathBuf, cause: Cause },
    #[error("cannot fix {}: {cause}", file.display())]
    Fix { file: PathBuf, cause: Cause },
    #[error("cannot write {}: {cause}", file.display())]
    Write { file: PathBuf, cause: Cause },
    #[error("cannot make the folder {}: {cause}", folder.display())]
    MakeFolder { folder: PathBuf, cause: io::Error },
    #[error("cannot transfer from {} to {}: {cause}", from.display(), to.display())]
    Transfer {
        from: PathBuf,
        to: PathBuf,
        cause: Cause,
    },
    #[error("cannot write to standard output: {0}")]
    StandardOutput(io::Error),
    #[error("-o names one file. For several files or a folder, use --out-dir DIR")]
    OneOutputForMany,
    #[error("{bone} is named by both --keep and --remove")]
    KeptAndRemoved { bone: String },
    #[error("the file has no skinned mesh. Give it weights first, with `rigscope bind`")]
    NoSkinnedMesh,
    #[error(
        "{edit} would spoil the whole character. Say where, with --mesh, --joint or --vertices"
    )]
    NeedsScope { edit: &'static str },
    #[error("it was cancelled")]
    Cancelled,
    #[cfg(not(feature = "gui"))]
    #[error("this build has no window. Give a command: see `rigscope --help`")]
    NoWindow,
}

impl CommandError {
    pub fn in_file(file: &Path, cause: impl Into<Cause>) -> Self {
        Self::InFile {
            file: file.to_owned(),
            cause: cause.into(),
        }
    }

    pub fn fixing(file: &Path, cause: impl Into<Cause>) -> Self {
        Self::Fix {
            file: file.to_owned(),
            cause: cause.into(),
        }
    }

    pub fn writing(file: &Path, cause: impl Into<Cause>) -> Self {
        Self::Write {
            file: file.to_owned(),
            cause: cause.into(),
        }
    }
}
