//! Patches a document with a change set and puts it on disk.
//!
//! A [`Draft`] of the JSON and buffers takes the edits, `files` decides what goes where, and
//! `commit` writes it so that the model on disk is whole at every moment.

mod aliasing;
mod buffers;
mod clips;
mod commit;
mod convert;
mod draft;
mod error;
mod files;
mod geometry;
mod mesh_copies;
mod morph_lists;
mod morphs;
mod name;
mod nodes;
mod numbers;
mod packs;
mod plain;
mod pool;
mod removal;
mod skins;
mod split_vertices;
mod unpack;
mod vrm;
mod weights;

use std::path::Path;

use draft::Draft;
pub use error::SaveError;
use error::WriteResult;

use super::json;
use crate::formats::Document;
use crate::formats::changes::ChangeSet;
use crate::model::Scene;
use crate::text::counted;
use name::check_model_name;

/// What to do when the file being replaced is the one that was opened, and has changed since.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overwrite {
    IfUnchanged,
    Always,
}

#[derive(Debug)]
pub struct SaveReport {
    /// Whatever was rewritten or written beyond the edits themselves.
    pub notes: Vec<String>,
}

/// A save calls this before each step that touches the disk, so that tests can look or fail there.
pub type Checkpoint<'a> = &'a mut dyn FnMut() -> std::io::Result<()>;

pub fn save(
    document: &Document,
    scene: &Scene,
    destination: &Path,
    overwrite: Overwrite,
    checkpoint: Checkpoint,
) -> Result<SaveReport, SaveError> {
    let source = &document.on_disk;
    if overwrite == Overwrite::IfUnchanged
        && files::is_source(source, destination)
        && source.changed_on_disk()
    {
        return Err(SaveError::ChangedOnDisk(destination.to_owned()));
    }
    let path = destination.to_owned();
    let normalized = document.normalized_for_gltf(scene);
    let scene = normalized
        .as_ref()
        .map_or(scene, |(normalized, _)| normalized);
    let changes = match ChangeSet::between(&document.stored, &scene.without_borrowed_clips()) {
        Ok(changes) => changes,
        Err(cause) => return Err(SaveError::Unwritable { path, cause }),
    };
    let mut report = write(document, &changes, destination, checkpoint)
        .map_err(|cause| SaveError::Failed { path, cause })?;
    if let Some((_, note)) = &normalized {
        report.notes.push(note.clone());
    }
    report.notes.extend(note_on_borrowed_clips(scene));
    Ok(report)
}

fn note_on_borrowed_clips(scene: &Scene) -> Option<String> {
    let count = scene
        .rig
        .clips
        .iter()
        .filter(|clip| clip.is_borrowed)
        .count();
    if count == 0 {
        return None;
    }
    let clips = counted(count, "borrowed clip was", "borrowed clips were");
    Some(format!(
        "{clips} left out. Clip > Keep Borrowed Clips has the next save write them"
    ))
}

/// The size of the buffers and of the JSON without its spaces. `None` if the scene cannot be saved.
pub fn size_in_bytes(document: &Document, scene: &Scene) -> Option<usize> {
    let changes = ChangeSet::between(&document.stored, &scene.without_borrowed_clips()).ok()?;
    let mut draft = patched(Draft::new(&document.original), &document.stored, &changes).ok()?;
    json::for_each_at(&mut draft.json, "buffers/*", &mut |buffer| {
        json::remove(buffer, "uri");
    });
    let buffers = draft
        .buffers
        .iter()
        .filter(|buffer| buffer.has_data())
        .map(|buffer| buffer.length);
    Some(draft.json.to_string().len() + buffers.sum::<usize>())
}

fn write(
    document: &Document,
    changes: &ChangeSet,
    destination: &Path,
    checkpoint: Checkpoint,
) -> WriteResult<SaveReport> {
    let source = &document.original;
    check_model_name(&document.on_disk, destination)?;
    let mut draft = patched(Draft::new(source), &document.stored, changes)?;
    let as_glb = convert::wants_glb(source, destination);
    if as_glb && !source.container.is_glb {
        convert::pack_into_glb(&mut draft)?;
    }
    let plan = files::plan(&mut draft, destination, as_glb)?;
    commit::commit(&plan, &mut draft, checkpoint)?;
    Ok(SaveReport { notes: draft.notes })
}

/// Makes the changes to a draft. Each later stage reads the result of the one before, so that it
/// finds a Draco mesh already stored plainly.
fn patched<'s>(
    mut draft: Draft<'s>,
    stored: &Scene,
    changes: &ChangeSet,
) -> WriteResult<Draft<'s>> {
    for list in &changes.rig.dropped_lists {
        json::remove(&mut draft.json, list.key());
    }
    nodes::make_room(&mut draft.json, &stored.rig, &changes.rig);
    weights::patch(&mut draft, stored, changes)?;
    let mut numbers = numbers::Replacements::default();
    skins::patch(&mut draft, &mut numbers, &stored.rig, &changes.rig);
    clips::patch(&mut draft, &mut numbers, &stored.rig, &changes.rig);
    numbers.write(&mut draft)?;
    nodes::patch(&mut draft.json, &stored.rig, &changes.rig);
    if let Some(humanoid) = &changes.rig.humanoid {
        vrm::write_humanoid(&mut draft.json, humanoid);
    }
    draft.finish()?;
    if geometry::is_changed(changes) {
        draft = draft.then(|stage| geometry::patch(stage, stored, changes))?;
    }
    if mesh_copies::from_pack(&changes.rig, None).next().is_some() {
        draft = draft.then(|stage| mesh_copies::complete(stage, &changes.rig))?;
    }
    for place in 0..changes.rig.packs.len() {
        draft = draft.then(|stage| packs::add(stage, &changes.rig, place))?;
    }
    geometry::rename(&mut draft.json, &changes.rig);
    morph_lists::patch(
        &mut draft.json,
        &draft.source.json,
        &stored.rig,
        &changes.rig,
    );
    for &feature in &changes.rig.stored_plainly {
        draft = draft.then(|stage| unpack::remove(stage, feature))?;
    }
    for name in &changes.rig.made_optional {
        json::unlist_extension(&mut draft.json, "extensionsRequired", name);
    }
    removal::remove_nodes_and_skins(&mut draft.json, &changes.rig);
    let may_renumber = changes.rig.can_free_data() && stored.rig.pins.unknown_extension.is_none();
    if may_renumber && (draft.has_vacancies() || !draft.thinned_views.is_empty()) {
        let thinned = Vec::from_iter(draft.thinned_views.iter().copied());
        draft = draft.then(|stage| removal::free_unread_data(stage, &thinned))?;
    }
    Ok(draft)
}
