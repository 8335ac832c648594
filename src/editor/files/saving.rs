//! Saves the edits in the background, and takes the saved file as the open one.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Prompt, Request};
use crate::editor::background::job::Job;
use crate::editor::{Editor, Origin};
use crate::formats::{Document, OpenError, Overwrite, SaveError};
use crate::model::Revision;

/// The result of a save that worked.
pub(super) struct Saved {
    document: Document,
    /// The state of the history that was saved.
    state: Revision,
    /// What the save did besides writing the edits.
    notes: Vec<String>,
}

fn read_back(document: &Document, path: &Path) -> Result<Document, SaveError> {
    document
        .after_save(path)
        .map_err(|OpenError { path, cause }| SaveError::DoesNotReadBack { path, cause })
}

impl Editor {
    /// Saves over the open file, or asks where to save if it is a sample or an FBX.
    pub(super) fn save_in_place(&mut self) {
        let document = &self.character.file.document;
        match document.path() {
            Some(path) if !document.is_converted() => {
                self.save(path.to_owned(), Overwrite::IfUnchanged)
            }
            _ => self.files.request = Some(Request::AskWhereToSave),
        }
    }

    pub(super) fn save(&mut self, path: PathBuf, overwrite: Overwrite) {
        if let Some(running) = self.running_edit() {
            self.message = format!("Saving as soon as {running} has finished");
            self.files.deferred_save = Some((path, overwrite));
            return;
        }
        if self.files.saving.is_some() || self.is_opening() {
            self.message =
                "A file is still being read or written. Save again in a moment".to_owned();
            return;
        }
        self.keep_preview();
        let note = self.normalize_for_gltf();
        let document = self.character.file.document.clone();
        let scene = self.character.scene.clone();
        let state = self.character.history.state();
        let save = move || {
            let mut notes = document.save(&scene, &path, overwrite)?.notes;
            notes.extend(note);
            Ok(Saved {
                document: read_back(&document, &path)?,
                state,
                notes,
            })
        };
        self.files.saving = Some(self.workers.spawn("Saving", move |_| Some(save())));
    }

    /// Normalizes the weights if the save would have to, and gives the note that says so. It is
    /// made as a step, so that the window goes on showing what the file holds.
    fn normalize_for_gltf(&mut self) -> Option<String> {
        let document = &self.character.file.document;
        let (normalized, note) = document.normalized_for_gltf(&self.character.scene)?;
        self.extend_gesture("Normalize the weights for glTF".to_owned(), normalized);
        self.end_gesture();
        Some(note)
    }

    pub(super) fn poll_saving(&mut self) {
        match Job::finish(&mut self.files.saving) {
            Some(Ok(saved)) => self.take_saved(saved),
            Some(Err(SaveError::ChangedOnDisk(path))) => {
                self.files.ask(Prompt::ChangedOnDisk(path))
            }
            Some(Err(error)) => {
                self.message = format!("Rigscope {error}");
                self.files.ask(Prompt::SaveFailed(self.message.clone()));
            }
            None => {}
        }
    }

    fn take_saved(&mut self, saved: Saved) {
        let Saved {
            document,
            state,
            notes,
        } = saved;
        self.message = format!("Saved {}", document.file_name());
        let file = &mut self.character.file;
        if let Some(path) = document.path() {
            file.origin = Origin::File(path.to_owned());
        }
        file.document = Arc::new(document);
        file.saved = state;
        self.watch_document();
        if notes.is_empty() {
            self.leave_if_saved();
        } else {
            let title = "Saved. Besides the edits:".to_owned();
            self.files.ask(Prompt::Report(title, notes));
        }
    }
}
