//! Patches a document with edited weights and puts it on disk.
//!
//! A [`Draft`] of the JSON and buffers takes the edits, `files` decides what goes where, and `commit`
//! writes it so that the model on disk is whole at every moment.

mod buffers;
mod commit;
mod convert;
mod draft;
mod files;
mod motion;
mod plain;
mod unpack;
mod weights;

use std::path::{Path, PathBuf};

use draft::Draft;

use super::{Document, Reading};
use crate::scene::{Feature, Scene};

/// What to do when the file being replaced is the one that was opened, and has changed since.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overwrite {
    IfUnchanged,
    Always,
}

#[derive(Debug)]
pub struct SaveReport {
    /// Whatever was rewritten or written beyond the edited weights themselves.
    pub notes: Vec<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum SaveError {
    #[error("{} changed on disk after it was opened", .0.display())]
    ChangedOnDisk(PathBuf),
    #[error("cannot save {}: {cause}", path.display())]
    Failed { path: PathBuf, cause: String },
}

/// Called before each step that touches the disk, so that tests can look or fail there.
pub type Checkpoint<'a> = &'a mut dyn FnMut() -> std::io::Result<()>;

pub fn save(
    document: &Document,
    scene: &Scene,
    destination: &Path,
    overwrite: Overwrite,
    checkpoint: Checkpoint,
) -> Result<SaveReport, SaveError> {
    let source = &document.source;
    if overwrite == Overwrite::IfUnchanged
        && files::is_source(source, destination)
        && source.changed_on_disk()
    {
        return Err(SaveError::ChangedOnDisk(destination.to_owned()));
    }
    write(document, scene, destination, checkpoint)
        .map_err(|cause| SaveError::Failed { path: destination.to_owned(), cause })
}

fn write(
    document: &Document,
    scene: &Scene,
    destination: &Path,
    checkpoint: Checkpoint,
) -> Reading<SaveReport> {
    super::destination::check_model_name(&document.source, destination)?;
    let unwanted: Vec<Feature> =
        document.storage.features.difference(&scene.rig.storage.features).copied().collect();
    let mut draft = Draft::new(&document.source);
    weights::patch(&mut draft, &document.stored, scene, unwanted.contains(&Feature::Draco))?;
    motion::patch(&mut draft, &document.stored.rig, &scene.rig)?;
    draft.finish()?;
    for feature in unwanted {
        draft = draft.then(|stage| unpack::remove(stage, feature))?;
    }
    for feature in scene.rig.storage.features.difference(&document.stored.rig.storage.features) {
        draft.notes.push(format!(
            "an earlier save took out the {}, and undoing does not bring that back",
            feature.describe()
        ));
    }
    let as_glb = convert::wants_glb(&document.source, destination);
    if as_glb && !document.source.container.is_glb {
        convert::pack_into_glb(&mut draft)?;
    }
    let plan = files::plan(&mut draft, destination, as_glb)?;
    commit::commit(&plan, &mut draft, checkpoint)?;
    Ok(SaveReport { notes: draft.notes })
}
