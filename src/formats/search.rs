//! Finds the models that some files and folders stand for.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{CONVERTED_EXTENSIONS, EXTENSIONS};

#[derive(Clone, Debug, thiserror::Error)]
pub enum FolderError {
    #[error("the folder has no .glb, .gltf, .vrm, .fbx or .bvh file")]
    NoModel,
    #[error(transparent)]
    Unreadable(Arc<io::Error>),
}

pub struct Input {
    pub path: PathBuf,
    /// The path from the folder that was searched. A file that was named itself has just its name.
    pub relative: PathBuf,
    /// Why this folder gave no model.
    pub failure: Option<FolderError>,
}

/// The models in order of name. Hidden names are passed over, and so are links to folders, which
/// may lead round in a circle. So is the folder `skipped`, unless it is one of the paths.
pub fn models(paths: &[PathBuf], skipped: Option<&Path>) -> Vec<Input> {
    let mut search = Search {
        skipped: skipped.and_then(|folder| folder.canonicalize().ok()),
        found: Vec::new(),
    };
    for path in paths {
        let before = search.found.len();
        if path.is_dir() {
            search.folder(path, Path::new(""));
        } else {
            search.add(path, Path::new(path.file_name().unwrap_or_default()), None);
        }
        if search.found.len() == before {
            search.add(path, Path::new(""), Some(FolderError::NoModel));
        }
    }
    search.found
}

pub fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

struct Search {
    skipped: Option<PathBuf>,
    found: Vec<Input>,
}

impl Search {
    fn add(&mut self, path: &Path, relative: &Path, failure: Option<FolderError>) {
        self.found.push(Input {
            path: path.to_owned(),
            relative: relative.to_owned(),
            failure,
        });
    }

    fn folder(&mut self, folder: &Path, relative: &Path) {
        let mut entries: Vec<_> = match folder.read_dir() {
            Ok(entries) => entries.flatten().collect(),
            Err(error) => {
                return self.add(
                    folder,
                    relative,
                    Some(FolderError::Unreadable(error.into())),
                );
            }
        };
        entries.retain(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
        entries.sort_by_key(std::fs::DirEntry::file_name);
        for entry in entries {
            let path = entry.path();
            let relative = relative.join(entry.file_name());
            let is_model = EXTENSIONS
                .into_iter()
                .chain(CONVERTED_EXTENSIONS)
                .any(|known| has_extension(&path, known));
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                if self.skipped.is_none() || path.canonicalize().ok() != self.skipped {
                    self.folder(&path, &relative);
                }
            } else if is_model && !path.is_dir() {
                self.add(&path, &relative, None);
            }
        }
    }
}
