//! Opening, saving and quitting, with the questions that keep edits from being lost.

use std::path::PathBuf;
use std::sync::Arc;

use super::job::Job;
use super::{Character, Editor};
use crate::document::{self, Document, OpenError, Overwrite, SaveError};
use crate::scene::{Revision, count_vertices, counted};

const SAMPLE: &[u8] = include_bytes!("../../assets/sample.glb");
const FAULTY_SAMPLE: &[u8] = include_bytes!("../../assets/sample-faulty.glb");

#[derive(Clone, Debug, PartialEq)]
pub enum Origin {
    File(PathBuf),
    Sample,
    FaultySample,
}

pub enum FileCommand {
    Open(Origin),
    Save,
    /// `None` if the user closed the dialog.
    SaveAs(Option<PathBuf>),
    Quit,
    Answer(Answer),
    /// A failure that the user must see.
    Report(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Save,
    SaveElsewhere,
    Discard,
    Cancel,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Prompt {
    UnsavedEdits,
    ChangedOnDisk(PathBuf),
    Failure(String),
    /// A save rewrote more than the edited weights.
    Saved(Vec<String>),
}

/// What only the window can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Request {
    AskWhereToSave,
    Close,
}

/// What waits for the unsaved edits to be saved or given up.
enum Intent {
    Open(Origin),
    Quit,
}

struct Saved {
    document: Document,
    state: Revision,
    notes: Vec<String>,
}

#[derive(Default)]
pub(super) struct Files {
    opening: Option<Job<Result<Character, OpenError>>>,
    saving: Option<Job<Result<Saved, SaveError>>>,
    waiting: Option<Intent>,
    prompt: Option<Prompt>,
    request: Option<Request>,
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

    pub(super) fn handle_file(&mut self, command: FileCommand) {
        self.end_gesture();
        match command {
            FileCommand::Open(origin) => self.leave_for(Intent::Open(origin)),
            FileCommand::Quit => self.leave_for(Intent::Quit),
            FileCommand::Save => match self.character.document.path() {
                Some(path) => self.save(path.to_owned(), Overwrite::IfUnchanged),
                None => self.files.request = Some(Request::AskWhereToSave),
            },
            FileCommand::SaveAs(Some(path)) => self.save(path, Overwrite::IfUnchanged),
            FileCommand::SaveAs(None) => self.files.waiting = None,
            FileCommand::Answer(answer) => self.answer(answer),
            FileCommand::Report(failure) => {
                self.message.clone_from(&failure);
                (self.files.prompt, self.files.waiting) = (Some(Prompt::Failure(failure)), None);
            }
        }
    }

    fn leave_for(&mut self, intent: Intent) {
        self.files.waiting = Some(intent);
        if self.files.saving.is_none() {
            self.leave_if_saved();
        }
    }

    fn leave_if_saved(&mut self) {
        if self.files.waiting.is_some() && self.character.has_unsaved_edits() {
            self.files.prompt = Some(Prompt::UnsavedEdits);
        } else {
            self.leave();
        }
    }

    fn leave(&mut self) {
        match self.files.waiting.take() {
            Some(Intent::Quit) => self.files.request = Some(Request::Close),
            Some(Intent::Open(origin)) => {
                let open = move || match origin {
                    Origin::File(path) => document::open(&path),
                    Origin::Sample => document::open_bytes("sample.glb", SAMPLE.to_vec()),
                    Origin::FaultySample => document::open_bytes("sample-faulty.glb", FAULTY_SAMPLE.to_vec()),
                };
                self.files.opening =
                    Some(self.workers.spawn("Opening", move |_| Some(open().map(Character::new))));
            }
            None => {}
        }
    }

    fn answer(&mut self, answer: Answer) {
        match (self.files.prompt.take(), answer) {
            (Some(Prompt::Saved(_)), _) => self.leave_if_saved(),
            (Some(Prompt::UnsavedEdits), Answer::Save) => self.handle_file(FileCommand::Save),
            (Some(Prompt::UnsavedEdits), Answer::Discard) => self.leave(),
            (Some(Prompt::ChangedOnDisk(path)), Answer::Save) => self.save(path, Overwrite::Always),
            (_, Answer::SaveElsewhere) => self.files.request = Some(Request::AskWhereToSave),
            _ => self.files.waiting = None,
        }
    }

    fn save(&mut self, path: PathBuf, overwrite: Overwrite) {
        if self.files.saving.is_some() || self.is_opening() {
            self.message = "A file is still being read or written. Save again in a moment".to_owned();
            return;
        }
        let character = &self.character;
        let (document, scene, state) =
            (character.document.clone(), character.scene.clone(), character.history.state());
        let save = move || {
            let notes = document.save(&scene, &path, overwrite)?.notes;
            let document = Document::saved_as(&path, &scene).map_err(|error| SaveError::Failed {
                path: error.path,
                cause: format!("it does not read back: {}", error.cause),
            })?;
            Ok(Saved { document, state, notes })
        };
        self.files.saving = Some(self.workers.spawn("Saving", move |_| Some(save())));
    }

    pub(super) fn poll_files(&mut self) {
        match Job::finish(&mut self.files.opening) {
            Some(Ok(character)) => {
                let rig = &character.scene.rig;
                let (bones, clips) = (
                    counted(rig.bones().count(), "bone", "bones"),
                    counted(rig.clips.len(), "clip", "clips"),
                );
                self.message = format!(
                    "Opened {}: {}, {bones}, {clips}",
                    character.document.file_name(),
                    count_vertices(character.vertex_count)
                );
                self.character = character;
            }
            Some(Err(error)) => self.apply(FileCommand::Report(format!("Rigscope {error}"))),
            None => {}
        }
        match Job::finish(&mut self.files.saving) {
            Some(Ok(Saved { document, state, notes })) => {
                self.message = format!("Saved {}", document.file_name());
                (self.character.document, self.character.saved) = (Arc::new(document), state);
                if notes.is_empty() {
                    self.leave_if_saved();
                } else {
                    self.files.prompt = Some(Prompt::Saved(notes));
                }
            }
            Some(Err(SaveError::ChangedOnDisk(path))) => {
                self.files.prompt = Some(Prompt::ChangedOnDisk(path))
            }
            Some(Err(error)) => self.apply(FileCommand::Report(format!(
                "Rigscope {error}\n\nYour edits are still here, and can be saved elsewhere."
            ))),
            None => {}
        }
    }
}
