//! Opening, reloading, recovering, saving and quitting, with the questions that keep edits from
//! being lost.

mod dropping;
pub mod open_file;
mod opening;
mod recovery;
mod saving;
mod watch;

use std::path::PathBuf;

use super::background::job::{Job, Workers};
use super::{Editor, Origin, Unsaved};
use crate::formats::{Overwrite, SaveError};
use crate::model::Revision;
pub use dropping::Contents;
use opening::{Arrival, OpenFailure, ToOpen};
use recovery::{Orphan, RecoveryWriter};
use saving::Saved;
use watch::Watch;

pub enum FileCommand {
    Open(Origin),
    /// Files or folders that were dropped on the window.
    Drop(Vec<PathBuf>),
    Save,
    /// There is no path if the user closed the dialog.
    SaveAs(Option<PathBuf>),
    /// Where the model of the edits being restored now is. There is no path if the user closed the
    /// dialog.
    Locate(Option<PathBuf>),
    Quit,
    Answer(Answer),
    /// A failure that the user must see.
    Report(String),
}

/// The button that the user chose in a [`Prompt`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Save,
    SaveElsewhere,
    Restore,
    Locate,
    Open,
    AddClips,
    AddMeshes,
    AddProp,
    Discard,
    Cancel,
}

/// A question or a notice that the window shows until the user answers it.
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
    /// A dropped file could be opened, or added to the open character.
    Dropped(PathBuf, Contents),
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
    Open(ToOpen),
    Quit,
}

/// Two states of the history, which together decide what the recovery file holds.
#[derive(Clone, Copy, PartialEq)]
struct RecordedStates {
    accepted: Revision,
    saved: Revision,
}

/// The work on files that is under way, and what the user is being asked.
#[derive(Default)]
pub(super) struct Files {
    opening: Option<Job<Result<Arrival, OpenFailure>>>,
    saving: Option<Job<Result<Saved, SaveError>>>,
    dropped: Option<Job<(PathBuf, Contents)>>,
    waiting: Option<Intent>,
    /// A save that was asked for while an edit was being worked out.
    deferred_save: Option<(PathBuf, Overwrite)>,
    /// Edits whose model the user is asked to find.
    unlocated: Option<Orphan>,
    prompt: Option<Prompt>,
    request: Option<Request>,
    watch: Watch,
    recovery: Option<RecoveryWriter>,
    /// What the recovery writer was last told of.
    recorded: Option<RecordedStates>,
    orphan_search: Option<Job<Vec<Orphan>>>,
    /// Edits that other windows left behind, and that are still to be offered.
    orphans: Vec<Orphan>,
}

impl Files {
    pub fn new(recovery_folder: Option<PathBuf>, workers: &Workers) -> Self {
        let Some(folder) = recovery_folder else {
            return Self::default();
        };
        let searched = folder.clone();
        let search = workers.spawn("Looking for unsaved edits", move |_| {
            Some(Orphan::all(&searched))
        });
        Self {
            orphan_search: Some(search),
            recovery: Some(RecoveryWriter::new(folder, workers.waker())),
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

    /// The unsaved edits as of the last finished gesture, without a preview that is not applied
    /// yet.
    pub fn unsaved(&self) -> Option<Unsaved> {
        let file = &self.character.file;
        let (state, scene) = self.accepted();
        (state != file.saved).then(|| Unsaved {
            origin: file.origin.clone(),
            file: file.handle(),
            scene: scene.clone(),
        })
    }

    pub(super) fn handle_file(&mut self, command: FileCommand) {
        self.end_gesture();
        match command {
            FileCommand::Open(origin) => self.leave_for(Intent::Open(ToOpen::Other(origin))),
            FileCommand::Drop(paths) => self.take_dropped(paths),
            FileCommand::Quit => self.leave_for(Intent::Quit),
            FileCommand::Save => self.save_in_place(),
            FileCommand::SaveAs(Some(path)) => self.save(path, Overwrite::IfUnchanged),
            FileCommand::SaveAs(None) => self.files.waiting = None,
            FileCommand::Locate(path) => {
                if let Some(orphan) = self.files.unlocated.take()
                    && path.is_some()
                {
                    self.leave_to_restore(orphan, path);
                }
            }
            FileCommand::Answer(answer) => self.answer(answer),
            FileCommand::Report(failure) => {
                self.message.clone_from(&failure);
                self.files.ask(Prompt::Failure(failure));
                self.files.waiting = None;
            }
        }
    }

    /// Sets out to leave the open file, which may first have to be saved.
    fn leave_for(&mut self, intent: Intent) {
        self.files.waiting = Some(intent);
        if let Some(running) = self.running_edit() {
            self.message = format!("Waiting for {running} to finish. Escape cancels it");
        } else if self.files.saving.is_none() {
            self.leave_if_saved();
        }
    }

    fn leave_to_restore(&mut self, orphan: Orphan, moved_to: Option<PathBuf>) {
        let orphan = Box::new(orphan);
        self.leave_for(Intent::Open(ToOpen::Orphan { orphan, moved_to }));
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

    /// Does what was waiting, whether or not there are unsaved edits.
    fn leave(&mut self) {
        match self.files.waiting.take() {
            Some(Intent::Open(what)) => self.start_opening(what),
            Some(Intent::Quit) => {
                if let Some(recovery) = self.files.recovery.take() {
                    recovery.clear();
                }
                self.files.request = Some(Request::Close);
            }
            None => {}
        }
    }

    fn answer(&mut self, answer: Answer) {
        match (self.files.prompt.take(), answer) {
            (Some(Prompt::Report(..)), _) => self.leave_if_saved(),
            (Some(Prompt::UnsavedEdits), Answer::Save) => self.handle_file(FileCommand::Save),
            (Some(Prompt::UnsavedEdits), Answer::Discard) => self.leave(),
            (Some(Prompt::ChangedOnDisk(path)), Answer::Save) => self.save(path, Overwrite::Always),
            (Some(Prompt::ExportedAgain), Answer::Discard) => {
                self.files.waiting = Some(Intent::Open(ToOpen::Same));
                self.leave();
            }
            (Some(Prompt::Dropped(path, _)), _) => self.use_dropped(path, answer),
            (Some(Prompt::Recovery(_)), _) => self.answer_recovery(answer),
            (Some(Prompt::ModelNotFound(_)), Answer::Locate) => {
                self.files.request = Some(Request::AskWhereModelIs);
            }
            (Some(Prompt::ModelNotFound(_)), _) => {
                // After any other answer the edits are dropped, which leaves them for the next
                // start.
                if let Some(orphan) = self.files.unlocated.take()
                    && answer == Answer::Discard
                {
                    orphan.discard();
                }
            }
            (_, Answer::SaveElsewhere) => self.files.request = Some(Request::AskWhereToSave),
            _ => self.files.waiting = None,
        }
    }

    fn answer_recovery(&mut self, answer: Answer) {
        let Some(orphan) = self.files.orphans.pop() else {
            return;
        };
        match answer {
            Answer::Restore => {
                // One window holds one file. The others are left for another window, or the next
                // start.
                self.files.orphans.clear();
                self.leave_to_restore(orphan, None);
            }
            Answer::Discard => orphan.discard(),
            _ => {}
        }
    }

    pub(super) fn poll_files(&mut self) {
        self.poll_dropped();
        self.poll_opening();
        self.poll_saving();
        self.poll_recovery();
        self.bring_up_next_question();
    }

    /// Keeps the recovery file up to date, and takes in the edits that other windows left behind.
    fn poll_recovery(&mut self) {
        let (accepted, _) = self.accepted();
        let states = Some(RecordedStates {
            accepted,
            saved: self.character.file.saved,
        });
        if let Some(recovery) = &self.files.recovery {
            if self.files.recorded != states {
                self.files.recorded = states;
                match self.unsaved() {
                    Some(unsaved) => recovery.keep(unsaved),
                    None => recovery.clear(),
                }
            }
            if let Some(failure) = recovery.take_failure() {
                self.message = failure.to_string();
            }
        }
        if let Some(orphans) = Job::finish(&mut self.files.orphan_search) {
            self.files.orphans.extend(orphans);
        }
    }

    /// Offers edits that were left behind, or deals with a new export, once nothing else is going
    /// on.
    fn bring_up_next_question(&mut self) {
        let is_busy = self.files.prompt.is_some()
            || self.files.saving.is_some()
            || self.is_opening()
            || self.is_working_on_edit()
            || self.character.history.in_gesture();
        if is_busy {
            return;
        }
        if let Some(orphan) = self.files.orphans.last() {
            self.files.prompt = Some(Prompt::Recovery(orphan.origin().name()));
        } else if self.files.watch.take_change() {
            if self.character.has_unsaved_edits() {
                self.files.ask(Prompt::ExportedAgain);
            } else {
                self.leave_for(Intent::Open(ToOpen::Same));
            }
        }
    }

    /// Watches the files of the document that is now open for a new export.
    fn watch_document(&mut self) {
        self.files.watch = Watch::new(&self.character.file.document, self.workers.waker());
    }
}
