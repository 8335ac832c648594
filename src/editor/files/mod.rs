//! Opening, reloading, recovering, saving and quitting, with the questions that keep edits from
//! being lost.

pub mod open_file;
mod recovery;
mod watch;

use std::path::PathBuf;
use std::sync::Arc;

use super::background::job::{Job, Workers};
use super::{Character, Editor, Origin, PoseCommand, Unsaved};
use crate::formats::{Document, Overwrite, SaveError};
use crate::model::{Revision, Scene};
use crate::text::{count_vertices, counted};
use recovery::{Orphan, RecoveryWriter};
use watch::Watch;

pub enum FileCommand {
    Open(Origin),
    Save,
    /// `None` if the user closed the dialog.
    SaveAs(Option<PathBuf>),
    /// Where the model of the edits being restored now is. `None` if the user closed the dialog.
    Locate(Option<PathBuf>),
    Quit,
    Answer(Answer),
    /// A failure that the user must see.
    Report(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Save,
    SaveElsewhere,
    Restore,
    Locate,
    Discard,
    Cancel,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Prompt {
    UnsavedEdits,
    ChangedOnDisk(PathBuf),
    Failure(String),
    /// A save failed, and the edits can go elsewhere.
    SaveFailed(String),
    /// A title, and what the user should know of something that worked.
    Report(String, Vec<String>),
    /// The open file was written again, and reloading it would lose edits.
    ExportedAgain,
    /// A window ended with unsaved edits to this file.
    Recovery(String),
    /// Why the edits could not be restored to the model where it was last seen.
    ModelNotFound(String),
}

/// What only the window can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Request {
    AskWhereToSave,
    AskWhereModelIs,
    Close,
}

/// What waits for the unsaved edits to be saved or given up.
enum Intent {
    Open(Origin),
    Reload,
    /// With the place of the model, where that is no longer the recorded one.
    Recover(Box<Orphan>, Option<PathBuf>),
    Quit,
}

enum Arrival {
    Opened,
    Reloaded,
    Recovered(Box<Orphan>, Scene),
}

enum OpenFailure {
    Refused(String),
    /// The edits are handed back, so that the user can say where their model is.
    NotRestored(Box<Orphan>, String),
}

impl From<String> for OpenFailure {
    fn from(cause: String) -> Self {
        Self::Refused(cause)
    }
}

fn open(origin: Origin) -> Result<Character, String> {
    let opened = origin.open().map_err(|error| error.to_string())?;
    Ok(Character::new(origin, opened))
}

fn recover(orphan: Orphan, moved_to: Option<PathBuf>) -> Result<(Character, Arrival), OpenFailure> {
    let origin = moved_to.map_or(orphan.origin().clone(), Origin::File);
    let restore = |opened| {
        orphan
            .restore(opened)
            .map_err(|cause| format!("cannot restore the edits to {}: {cause}", origin.name()))
    };
    let restored = origin
        .open()
        .map_err(|error| error.to_string())
        .and_then(restore);
    match restored.or_else(|cause| origin.open_first_sample().map_or(Err(cause), restore)) {
        Ok((opened, scene)) => Ok((
            Character::new(origin, opened),
            Arrival::Recovered(orphan.into(), scene),
        )),
        Err(cause) => Err(OpenFailure::NotRestored(orphan.into(), cause)),
    }
}

struct Saved {
    document: Document,
    state: Revision,
    notes: Vec<String>,
}

#[derive(Default)]
pub(super) struct Files {
    opening: Option<Job<Result<(Character, Arrival), OpenFailure>>>,
    saving: Option<Job<Result<Saved, SaveError>>>,
    waiting: Option<Intent>,
    /// A save that was asked for while an edit was being worked out.
    deferred_save: Option<(PathBuf, Overwrite)>,
    /// Edits whose model the user is asked to find.
    homeless: Option<Orphan>,
    prompt: Option<Prompt>,
    request: Option<Request>,
    watch: Watch,
    recovery: Option<RecoveryWriter>,
    /// The state of the history that the recovery has, and that of the file.
    kept: Option<[Revision; 2]>,
    searching: Option<Job<Vec<Orphan>>>,
    orphans: Vec<Orphan>,
}

impl Files {
    pub fn new(recovery_folder: Option<PathBuf>, workers: &Workers) -> Self {
        let searching = recovery_folder.clone().map(|folder| {
            workers.spawn("Looking for unsaved edits", move |_| {
                Some(Orphan::all(&folder))
            })
        });
        Self {
            searching,
            recovery: recovery_folder.map(|folder| RecoveryWriter::new(folder, workers.waker())),
            ..Self::default()
        }
    }

    pub fn ask(&mut self, prompt: Prompt) {
        self.prompt = Some(prompt);
    }
}

impl Editor {
    pub fn prompt(&self) -> Option<&Prompt> {
        self.files.prompt.as_ref()
    }

    pub fn take_request(&mut self) -> Option<Request> {
        self.files.request.take()
    }

    pub fn is_opening(&self) -> bool {
        self.files.opening.is_some()
    }

    /// As of the last finished gesture, and without a preview that is not applied yet.
    pub fn unsaved(&self) -> Option<Unsaved> {
        let (state, scene) = self.accepted();
        (state != self.character.saved).then(|| Unsaved {
            origin: self.character.origin.clone(),
            file: self.character.file(),
            scene: scene.clone(),
        })
    }

    pub(super) fn handle_file(&mut self, command: FileCommand) {
        self.end_gesture();
        match command {
            FileCommand::Open(origin) => self.leave_for(Intent::Open(origin)),
            FileCommand::Quit => self.leave_for(Intent::Quit),
            FileCommand::Save => match self.character.document.path() {
                Some(path) if !self.character.document.is_converted() => {
                    self.save(path.to_owned(), Overwrite::IfUnchanged)
                }
                _ => self.files.request = Some(Request::AskWhereToSave),
            },
            FileCommand::SaveAs(Some(path)) => self.save(path, Overwrite::IfUnchanged),
            FileCommand::SaveAs(None) => self.files.waiting = None,
            FileCommand::Locate(path) => {
                if let Some((orphan, path)) = self.files.homeless.take().zip(path) {
                    self.leave_for(Intent::Recover(Box::new(orphan), Some(path)));
                }
            }
            FileCommand::Answer(answer) => self.answer(answer),
            FileCommand::Report(failure) => {
                self.message.clone_from(&failure);
                (self.files.prompt, self.files.waiting) = (Some(Prompt::Failure(failure)), None);
            }
        }
    }

    fn leave_for(&mut self, intent: Intent) {
        self.files.waiting = Some(intent);
        if let Some(running) = self.running_edit() {
            self.message = format!("Waiting for {running} to finish. Escape cancels it");
        } else if self.files.saving.is_none() {
            self.leave_if_saved();
        }
    }

    /// Goes on with whatever waited for the edits to be worked out.
    pub(super) fn resume_files(&mut self) {
        if self.is_working_on_edit() {
            return;
        }
        if let Some((path, overwrite)) = self.files.deferred_save.take() {
            self.save(path, overwrite);
        } else if self.files.saving.is_none() && self.files.prompt.is_none() {
            self.leave_if_saved();
        }
    }

    fn leave_if_saved(&mut self) {
        if self.is_working_on_edit() {
            return;
        }
        if self.files.waiting.is_some() && self.character.has_unsaved_edits() {
            self.files.prompt = Some(Prompt::UnsavedEdits);
        } else {
            self.leave();
        }
    }

    fn leave(&mut self) {
        let Some(intent) = self.files.waiting.take() else {
            return;
        };
        let work: Box<dyn FnOnce() -> _ + Send> = match intent {
            Intent::Quit => {
                if let Some(recovery) = self.files.recovery.take() {
                    recovery.keep(None);
                }
                return self.files.request = Some(Request::Close);
            }
            Intent::Open(origin) => Box::new(|| Ok((open(origin)?, Arrival::Opened))),
            Intent::Reload => {
                let origin = self.character.origin.clone();
                Box::new(|| Ok((open(origin)?, Arrival::Reloaded)))
            }
            Intent::Recover(orphan, moved_to) => Box::new(|| recover(*orphan, moved_to)),
        };
        self.files.opening = Some(self.workers.spawn("Opening", move |_| Some(work())));
    }

    fn answer(&mut self, answer: Answer) {
        match (self.files.prompt.take(), answer) {
            (Some(Prompt::Report(..)), _) => self.leave_if_saved(),
            (Some(Prompt::UnsavedEdits), Answer::Save) => self.handle_file(FileCommand::Save),
            (Some(Prompt::UnsavedEdits), Answer::Discard) => self.leave(),
            (Some(Prompt::ChangedOnDisk(path)), Answer::Save) => self.save(path, Overwrite::Always),
            (Some(Prompt::ExportedAgain), Answer::Discard) => {
                self.files.waiting = Some(Intent::Reload);
                self.leave();
            }
            (Some(Prompt::Recovery(_)), answer) => match (self.files.orphans.pop(), answer) {
                (Some(orphan), Answer::Restore) => {
                    // One window holds one file. The others are left for another window, or the
                    // next start.
                    self.files.orphans.clear();
                    self.leave_for(Intent::Recover(Box::new(orphan), None));
                }
                (Some(orphan), Answer::Discard) => orphan.discard(),
                _ => {}
            },
            (Some(Prompt::ModelNotFound(_)), Answer::Locate) => {
                self.files.request = Some(Request::AskWhereModelIs)
            }
            (Some(Prompt::ModelNotFound(_)), answer) => {
                if let Some(orphan) = self
                    .files
                    .homeless
                    .take()
                    .filter(|_| answer == Answer::Discard)
                {
                    orphan.discard();
                }
            }
            (_, Answer::SaveElsewhere) => self.files.request = Some(Request::AskWhereToSave),
            _ => self.files.waiting = None,
        }
    }

    fn arrive(&mut self, mut character: Character, arrival: Arrival) {
        character.prepare(&self.workers);
        self.files.watch = Watch::new(&character.document, self.workers.waker());
        let rig = character.scene.rig.clone();
        let (bones, clips) = (
            counted(rig.bones().count(), "bone", "bones"),
            counted(rig.clips.len(), "clip", "clips"),
        );
        let summary = format!(
            "{}: {}, {bones}, {clips}",
            character.document.file_name(),
            count_vertices(character.vertex_count)
        );
        let old = std::mem::replace(&mut self.character, character);
        self.message = format!("Opened {summary}");
        match arrival {
            Arrival::Opened => {}
            Arrival::Reloaded => {
                let (same_bone, character) = (
                    crate::ops::match_by_name(&old.scene.rig, &rig),
                    &mut self.character,
                );
                (character.session, character.selection.bone) = (
                    old.session,
                    old.selection.bone.and_then(|bone| same_bone[bone.index()]),
                );
                character.locked = old
                    .locked
                    .iter()
                    .filter_map(|bone| same_bone[bone.index()])
                    .collect();
                let played = old.scene.rig.clips.get(old.playback.clip);
                let clip = played.and_then(|played| {
                    rig.clips
                        .iter()
                        .position(|clip| clip.label() == played.label())
                });
                let commands = clip.into_iter().flat_map(|clip| {
                    [
                        PoseCommand::ChooseClip(clip),
                        PoseCommand::Seek(old.playback.time_secs),
                        PoseCommand::Show(old.playback.state()),
                    ]
                });
                commands
                    .chain(old.playback.playing.then_some(PoseCommand::TogglePlay))
                    .for_each(|command| character.playback.apply(&rig, command));
                self.message = format!("Reloaded {summary}");
            }
            Arrival::Recovered(orphan, scene) => {
                if let Some(recovery) = &self.files.recovery {
                    recovery.adopt(*orphan);
                }
                self.extend_gesture("Restore unsaved edits".to_owned(), scene);
                self.end_gesture();
            }
        }
    }

    /// Looks after the recovery file, and brings up what had to wait until nothing else was being
    /// asked.
    fn poll_disk(&mut self) {
        let states = Some([self.accepted().0, self.character.saved]);
        if let Some(recovery) = self
            .files
            .recovery
            .as_ref()
            .filter(|_| std::mem::replace(&mut self.files.kept, states) != states)
        {
            recovery.keep(self.unsaved());
        }
        self.files
            .recovery
            .iter()
            .filter_map(RecoveryWriter::take_failure)
            .for_each(|failure| self.message = failure);
        self.files
            .orphans
            .extend(Job::finish(&mut self.files.searching).into_iter().flatten());
        if self.files.prompt.is_some()
            || self.files.saving.is_some()
            || self.is_opening()
            || self.is_working_on_edit()
            || self.character.history.in_gesture()
        {
            return;
        }
        if let Some(orphan) = self.files.orphans.last() {
            self.files.prompt = Some(Prompt::Recovery(orphan.origin().name()));
        } else if self.files.watch.take_change() {
            if self.character.has_unsaved_edits() {
                self.files.ask(Prompt::ExportedAgain)
            } else {
                self.leave_for(Intent::Reload)
            }
        }
    }

    fn save(&mut self, path: PathBuf, overwrite: Overwrite) {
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
        self.keep_proposal();
        // As a step, so that the window goes on showing what the file holds.
        let normalized = self
            .character
            .document
            .normalized_for_gltf(&self.character.scene);
        let (normalized, note) = normalized.unzip();
        if let Some(scene) = normalized {
            self.extend_gesture("Normalize the weights for glTF".to_owned(), scene);
            self.end_gesture();
        }
        let character = &self.character;
        let (document, scene, state) = (
            character.document.clone(),
            character.scene.clone(),
            character.history.state(),
        );
        let save = move || {
            let mut notes = document.save(&scene, &path, overwrite)?.notes;
            notes.extend(note);
            let document = document
                .after_save(&path)
                .map_err(|error| SaveError::Failed {
                    path: error.path,
                    cause: format!("it does not read back: {}", error.cause),
                })?;
            Ok(Saved {
                document,
                state,
                notes,
            })
        };
        self.files.saving = Some(self.workers.spawn("Saving", move |_| Some(save())));
    }

    pub(super) fn poll_files(&mut self) {
        match Job::finish(&mut self.files.opening) {
            Some(Ok((character, arrival))) => self.arrive(character, arrival),
            Some(Err(OpenFailure::Refused(cause))) => {
                self.apply(FileCommand::Report(format!("Rigscope {cause}")))
            }
            Some(Err(OpenFailure::NotRestored(orphan, cause))) => {
                self.files.homeless = Some(*orphan);
                self.files
                    .ask(Prompt::ModelNotFound(format!("Rigscope {cause}.")));
            }
            None => {}
        }
        match Job::finish(&mut self.files.saving) {
            Some(Ok(Saved {
                document,
                state,
                notes,
            })) => {
                self.message = format!("Saved {}", document.file_name());
                if let Some(path) = document.path() {
                    self.character.origin = Origin::File(path.to_owned());
                }
                self.character.document = Arc::new(document);
                self.character.saved = state;
                self.files.watch = Watch::new(&self.character.document, self.workers.waker());
                if notes.is_empty() {
                    self.leave_if_saved();
                } else {
                    self.files.prompt = Some(Prompt::Report(
                        "Saved. Besides the edits:".to_owned(),
                        notes,
                    ));
                }
            }
            Some(Err(SaveError::ChangedOnDisk(path))) => {
                self.files.prompt = Some(Prompt::ChangedOnDisk(path))
            }
            Some(Err(error)) => {
                self.message = format!("Rigscope {error}");
                self.files.ask(Prompt::SaveFailed(self.message.clone()));
            }
            None => {}
        }
        self.poll_disk();
    }
}
