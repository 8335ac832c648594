//! Opens a library of clips: many files, or folders of them.

use std::path::PathBuf;

use rayon::prelude::*;

use super::{OpenError, Opened, open, search};

/// Opens the files, and those in the folders, to take their clips. Each comes with its name.
pub fn open_all(paths: &[PathBuf]) -> Result<Vec<(String, Opened)>, LibraryError> {
    let opened = |input: search::Input| match input.failure {
        Some(cause) => Err(LibraryError::Folder {
            path: input.path,
            cause,
        }),
        None => Ok(open(&input.path).map(|opened| (opened.document.file_name(), opened))?),
    };
    // The results are gathered first, so that the error is that of the first bad file by name.
    let results: Vec<_> = search::models(paths, None)
        .into_par_iter()
        .map(opened)
        .collect();
    results.into_iter().collect()
}

#[derive(Debug, thiserror::Error)]
pub enum LibraryError {
    #[error(transparent)]
    Open(#[from] OpenError),
    #[error("cannot open {}: {cause}", path.display())]
    Folder {
        path: PathBuf,
        cause: search::FolderError,
    },
}
