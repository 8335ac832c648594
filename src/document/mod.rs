//! The only code that knows glTF. It keeps the source JSON and bytes, imports a scene from them and
//! patches them on save.

mod accessor;
mod container;
mod destination;
mod draco;
mod import;
mod json;
mod json_splice;
mod limits;
mod meshopt;
mod pointer;
mod save;
mod source;
#[cfg(test)]
pub mod tests;
mod texture;
mod uri;

use std::path::{Path, PathBuf};

pub use save::{Overwrite, SaveError, SaveReport};
use source::Source;
pub use texture::decode_textures;

use crate::scene::{Feature, Revision, Scene, Storage};

pub const EXTENSIONS: [&str; 3] = ["glb", "gltf", "vrm"];

/// Why something could not be read, with its place in the file, worded for the user.
type Reading<T> = Result<T, String>;

#[derive(Debug, thiserror::Error)]
#[error("cannot open {}: {cause}", path.display())]
pub struct OpenError {
    pub path: PathBuf,
    pub cause: String,
}

/// A file as it lies on disk.
pub struct Document {
    source: Source,
    /// What the file holds. A save writes only what differs from this.
    stored: Scene,
    storage: Storage,
    revision: Revision,
}

pub struct Opened {
    pub document: Document,
    pub scene: Scene,
    /// What was wrong or left out, though the file opened.
    pub warnings: Vec<String>,
}

pub fn open(path: &Path) -> Result<Opened, OpenError> {
    Source::read(path).and_then(import).map_err(|cause| OpenError { path: path.to_owned(), cause })
}

/// Opens a self-contained file that is not on disk.
pub fn open_bytes(name: &str, bytes: Vec<u8>) -> Result<Opened, OpenError> {
    Source::in_memory(name, bytes).and_then(import).map_err(|cause| OpenError { path: name.into(), cause })
}

/// What the window holds until its first file has opened.
pub fn empty() -> Opened {
    open_bytes("Untitled", br#"{"asset":{"version":"2.0"}}"#.to_vec()).expect("the smallest valid glTF")
}

fn import(source: Source) -> Reading<Opened> {
    let (scene, warnings) = import::scene(&source)?;
    let document = Document {
        source,
        stored: scene.clone(),
        storage: scene.rig.storage.clone(),
        revision: Revision::next(),
    };
    Ok(Opened { document, scene, warnings })
}

impl Document {
    /// `None` for a file that was opened from memory.
    pub fn path(&self) -> Option<&Path> {
        self.source.on_disk.then_some(&self.source.path)
    }

    /// Each save makes a document with a new one.
    pub fn revision(&self) -> Revision {
        self.revision
    }

    pub fn file_name(&self) -> String {
        self.source.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// The weights, bind matrices and keys that the file holds.
    pub fn stored(&self) -> &Scene {
        &self.stored
    }

    /// `scene` without the compression that a save has since taken out of the file.
    pub fn without_lost_storage(&self, scene: &Scene) -> Scene {
        let lost: Vec<Feature> =
            scene.rig.storage.features.difference(&self.storage.features).copied().collect();
        if lost.is_empty() { scene.clone() } else { scene.with_motion(|rig| rig.store_plainly(&lost)) }
    }

    /// The model and the buffers beside it.
    pub fn files(&self) -> Vec<PathBuf> {
        let buffers = self.source.buffers.iter().filter_map(|buffer| {
            if let source::Origin::File(relative) = &buffer.origin {
                Some(self.source.folder().join(relative))
            } else {
                None
            }
        });
        self.path().map(Path::to_owned).into_iter().chain(buffers).collect()
    }

    /// The bytes of those files, as they were read.
    pub fn contents(&self) -> impl Iterator<Item = &[u8]> {
        let beside =
            self.source.buffers.iter().filter(|buffer| matches!(buffer.origin, source::Origin::File(_)));
        [&self.source.file].into_iter().chain(beside.map(|buffer| &buffer.bytes)).map(|bytes| &bytes[..])
    }

    pub fn changed_on_disk(&self) -> bool {
        self.source.changed_on_disk()
    }

    pub fn generator(&self) -> Option<&str> {
        self.source.json["asset"]["generator"].as_str()
    }

    pub fn extensions(&self) -> impl Iterator<Item = &str> {
        json::list(&self.source.json["extensionsUsed"]).iter().filter_map(|name| name.as_str())
    }

    /// Writes this document with the edits of `scene`, which must have been imported from it.
    pub fn save(
        &self,
        scene: &Scene,
        destination: &Path,
        overwrite: Overwrite,
    ) -> Result<SaveReport, SaveError> {
        save::save(self, scene, destination, overwrite, &mut || Ok(()))
    }

    /// The document for a file that `save` has just written from `scene`.
    pub fn saved_as(path: &Path, scene: &Scene) -> Result<Self, OpenError> {
        let source = Source::read(path).map_err(|cause| OpenError { path: path.to_owned(), cause })?;
        Ok(Self {
            storage: import::storage::audit(&source),
            source,
            stored: scene.clone(),
            revision: Revision::next(),
        })
    }
}
