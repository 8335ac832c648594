//! The only code that knows glTF. It keeps the source JSON and bytes, imports a scene from them and
//! patches them on save.

mod bvh;
mod changes;
mod destination;
mod error;
mod export;
mod fbx;
mod gltf;
mod library;
mod limits;
mod parse;
mod read;
mod replay;
pub mod search;
#[cfg(test)]
pub mod tests;
mod texture;
mod uri;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use changes::{ChangeSet, RigChanges, WeightChange};
pub use destination::ExportError;
pub use error::{ReadError, ReadResult};
pub use export::{write_png, write_whole};
pub use gltf::save::{Overwrite, SaveError, SaveReport};
use gltf::source::{self, Source};
pub use gltf::source::{SideFile, SourceCopy};
use gltf::{asset_pack, import, json, save};
pub use library::{LibraryError, open_all};
pub use read::read_file;
pub use texture::decode_textures;

use crate::model::{AssetPack, ChannelId, ClipId, Feature, Revision, Scene, Storage};

/// The file extensions of the formats that are read and written.
pub const EXTENSIONS: [&str; 4] = ["glb", "gltf", "vrm", "vrma"];
/// The file extensions of the formats that are only read.
pub const CONVERTED_EXTENSIONS: [&str; 2] = ["fbx", "bvh"];

#[derive(Debug, thiserror::Error)]
#[error("cannot open {}: {cause}", path.display())]
pub struct OpenError {
    pub path: PathBuf,
    pub cause: ReadError,
}

/// An open file. Every save writes the file as it was opened plus all the changes since, so ids
/// never shift and undoing past a save brings back the very bytes.
pub struct Document {
    original: Arc<Source>,
    /// What `original` holds.
    stored: Scene,
    /// The file as it was last read or saved.
    on_disk: Arc<Source>,
    /// How `on_disk` stores its data.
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
    Source::read(path)
        .and_then(import)
        .map_err(|cause| OpenError {
            path: path.to_owned(),
            cause,
        })
}

/// Opens a self-contained file that is not on disk.
pub fn open_bytes(name: &str, bytes: Vec<u8>) -> Result<Opened, OpenError> {
    Source::in_memory(name, bytes)
        .and_then(import)
        .map_err(|cause| OpenError {
            path: name.into(),
            cause,
        })
}

/// What the window holds until its first file has opened.
pub fn empty() -> Opened {
    open_bytes("Untitled", br#"{"asset":{"version":"2.0"}}"#.to_vec())
        .expect("the smallest valid glTF")
}

fn import(source: Source) -> ReadResult<Opened> {
    let (scene, warnings) = import::scene(&source)?;
    let original = Arc::new(source);
    let document = Document {
        on_disk: original.clone(),
        original,
        stored: scene.clone(),
        storage: Storage::clone(&scene.rig.storage),
        revision: Revision::next(),
    };
    Ok(Opened {
        document,
        scene,
        warnings,
    })
}

impl Document {
    /// `None` for a file that was opened from memory.
    pub fn path(&self) -> Option<&Path> {
        self.on_disk.on_disk.then_some(&self.on_disk.path)
    }

    /// The name of the format on disk, if that is not glTF.
    pub fn converted_from(&self) -> Option<&'static str> {
        self.on_disk
            .converted
            .as_ref()
            .map(|converted| converted.format)
    }

    /// Whether the file on disk is an FBX or a BVH, which no save may replace.
    pub fn is_converted(&self) -> bool {
        self.on_disk.converted.is_some()
    }

    /// Each save makes a document with a new revision.
    pub fn revision(&self) -> Revision {
        self.revision
    }

    pub fn file_name(&self) -> String {
        self.on_disk
            .path
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned()
    }

    /// The scene as the file was opened.
    pub fn stored(&self) -> &Scene {
        &self.stored
    }

    /// `scene` without the compression that a save has since taken out of the file.
    pub fn without_lost_storage(&self, scene: &Scene) -> Scene {
        let lost: Vec<Feature> = scene
            .rig
            .storage
            .features
            .difference(&self.storage.features)
            .copied()
            .collect();
        if lost.is_empty() {
            scene.clone()
        } else {
            scene.with_rig(|rig| rig.store_plainly(&lost))
        }
    }

    /// The model and the buffers beside it.
    pub fn files(&self) -> Vec<PathBuf> {
        let buffers = self.on_disk.buffers.iter().filter_map(|buffer| {
            if let source::Origin::File(relative) = &buffer.origin {
                Some(self.on_disk.folder().join(relative))
            } else {
                None
            }
        });
        self.path()
            .map(Path::to_owned)
            .into_iter()
            .chain(buffers)
            .collect()
    }

    /// The bytes of those files, as they were read.
    pub fn contents(&self) -> impl Iterator<Item = &[u8]> {
        let beside = self
            .on_disk
            .buffers
            .iter()
            .filter(|buffer| matches!(buffer.origin, source::Origin::File(_)));
        [self.on_disk.as_read()]
            .into_iter()
            .chain(beside.map(|buffer| &buffer.bytes))
            .map(|bytes| &bytes[..])
    }

    pub fn changed_on_disk(&self) -> bool {
        self.on_disk.changed_on_disk()
    }

    /// The channels that read a sampler. Recovery files of version 1 name keys by their sampler.
    pub fn channels_of_sampler(&self, clip: ClipId, sampler: usize) -> Vec<ChannelId> {
        let channels = (0..).map(ChannelId).zip(json::list(
            &self.original.json["animations"][clip.number()]["channels"],
        ));
        channels
            .filter(|(_, channel)| json::index(&channel["sampler"]) == Some(sampler))
            .map(|(id, _)| id)
            .collect()
    }

    /// What another file must take in together with its meshes.
    pub fn asset_pack(&self) -> AssetPack {
        asset_pack::of(&self.original)
    }

    pub fn generator(&self) -> Option<&str> {
        self.on_disk.json["asset"]["generator"].as_str()
    }

    pub fn extensions(&self) -> impl Iterator<Item = &str> {
        json::list(&self.on_disk.json["extensionsUsed"])
            .iter()
            .filter_map(|name| name.as_str())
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

    /// About how many bytes a save would write. `None` if the scene cannot be saved.
    pub fn saved_size(&self, scene: &Scene) -> Option<usize> {
        save::size_in_bytes(self, scene)
    }

    /// For a file that came from FBX, whose weights need not total 1: the scene with weights that
    /// glTF allows, and a note that says so. `None` if they are valid as they are.
    pub fn normalized_for_gltf(&self, scene: &Scene) -> Option<(Scene, String)> {
        self.original.converted.as_ref()?;
        fbx::normalized(scene)
    }

    /// A sentence on how the size of the saved file differs between two scenes.
    pub fn size_change(&self, before: &Scene, after: &Scene) -> Option<String> {
        let kibibytes = |scene| Some(self.saved_size(scene)? as f64 / 1024.0);
        let before = kibibytes(before)?;
        let after = kibibytes(after)?;
        let percent = (after - before).abs() / before * 100.0;
        let direction = if after <= before { "smaller" } else { "larger" };
        Some(format!(
            "The file goes from about {before:.0} to {after:.0} KiB, {percent:.0}% {direction}."
        ))
    }

    /// The document to go on with once `save` has written this path.
    pub fn after_save(&self, path: &Path) -> Result<Self, OpenError> {
        let saved = Source::read(path).map_err(|cause| OpenError {
            path: path.to_owned(),
            cause,
        })?;
        Ok(Self {
            original: self.original.clone(),
            stored: self.stored.clone(),
            storage: import::storage::audit(&saved),
            on_disk: Arc::new(saved),
            revision: Revision::next(),
        })
    }

    pub fn has_other_file_than_opened(&self) -> bool {
        !Arc::ptr_eq(&self.original, &self.on_disk)
    }

    /// The glTF that was opened, where a save or a conversion has left that in memory alone.
    pub fn original_in_memory(&self) -> Option<SourceCopy> {
        (self.is_converted() || self.has_other_file_than_opened()).then(|| self.original.copy())
    }

    /// Opens `original` again, as a document whose last save is the file that this one has open.
    pub fn resume(&self, original: SourceCopy) -> Result<Opened, OpenError> {
        let path = original.path.clone();
        let mut opened = Source::parse(original)
            .and_then(import)
            .map_err(|cause| OpenError { path, cause })?;
        opened.document.on_disk = self.on_disk.clone();
        opened.document.storage = self.storage.clone();
        Ok(opened)
    }
}
