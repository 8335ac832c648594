//! Reads a character in the background, and puts it in the place of the open one.

use std::path::PathBuf;

use super::Prompt;
use super::recovery::{Orphan, RestoreError};
use crate::editor::background::job::Job;
use crate::editor::{Character, Editor, Origin};
use crate::formats::{OpenError, Opened};
use crate::model::Scene;
use crate::text::{count_vertices, counted};

/// What is to take the place of the open character.
pub(super) enum ToOpen {
    Other(Origin),
    /// The open file, as it now is on disk.
    Same,
    /// Edits that a window left behind, on their model.
    Orphan {
        orphan: Box<Orphan>,
        /// The place of the model, where that is no longer the recorded one.
        moved_to: Option<PathBuf>,
    },
}

/// A character that has been read.
pub(super) struct Arrival {
    character: Character,
    kind: ArrivalKind,
}

enum ArrivalKind {
    Opened,
    Reloaded,
    Recovered { orphan: Box<Orphan>, edited: Scene },
}

pub(super) enum OpenFailure {
    Unreadable(OpenError),
    /// The edits are handed back, so that the user can say where their model is.
    NotRestored {
        orphan: Box<Orphan>,
        cause: RecoverError,
    },
}

#[derive(Debug, thiserror::Error)]
pub(super) enum RecoverError {
    #[error(transparent)]
    Unreadable(#[from] OpenError),
    #[error("cannot restore the edits to {}: {cause}", model.name())]
    Refused { model: Origin, cause: RestoreError },
}

fn open(origin: Origin, kind: ArrivalKind) -> Result<Arrival, OpenFailure> {
    let opened = origin.open().map_err(OpenFailure::Unreadable)?;
    Ok(Arrival {
        character: Character::new(origin, opened),
        kind,
    })
}

fn recover(orphan: Box<Orphan>, moved_to: Option<PathBuf>) -> Result<Arrival, OpenFailure> {
    let origin = moved_to.map_or(orphan.origin().clone(), Origin::File);
    match restore(&orphan, &origin) {
        Ok((opened, edited)) => Ok(Arrival {
            character: Character::new(origin, opened),
            kind: ArrivalKind::Recovered { orphan, edited },
        }),
        Err(cause) => Err(OpenFailure::NotRestored { orphan, cause }),
    }
}

/// Gives the file that the work began with, and the scene with the edits.
fn restore(orphan: &Orphan, model: &Origin) -> Result<(Opened, Scene), RecoverError> {
    let restore_onto = |opened| {
        orphan
            .restore(opened)
            .map_err(|cause| RecoverError::Refused {
                model: model.clone(),
                cause,
            })
    };
    let restored = model
        .open()
        .map_err(RecoverError::from)
        .and_then(restore_onto);
    // Edits that do not fit the sample may have been made to that of the first release.
    if restored.is_err()
        && let Some(first_sample) = model.open_first_sample()
    {
        return restore_onto(first_sample);
    }
    restored
}

impl Editor {
    pub(super) fn start_opening(&mut self, what: ToOpen) {
        let open_now = self.character.file.origin.clone();
        let read = move || match what {
            ToOpen::Other(origin) => open(origin, ArrivalKind::Opened),
            ToOpen::Same => open(open_now, ArrivalKind::Reloaded),
            ToOpen::Orphan { orphan, moved_to } => recover(orphan, moved_to),
        };
        self.files.opening = Some(self.workers.spawn("Opening", move |_| Some(read())));
    }

    pub(super) fn poll_opening(&mut self) {
        match Job::finish(&mut self.files.opening) {
            Some(Ok(arrival)) => self.arrive(arrival),
            Some(Err(OpenFailure::Unreadable(error))) => self.report_error(error),
            Some(Err(OpenFailure::NotRestored { orphan, cause })) => {
                self.files.unlocated = Some(*orphan);
                self.files
                    .ask(Prompt::ModelNotFound(format!("Rigscope {cause}.")));
            }
            None => {}
        }
    }

    fn arrive(&mut self, Arrival { character, kind }: Arrival) {
        let old = std::mem::replace(&mut self.character, character);
        self.character.prepare(&self.workers);
        self.watch_document();
        let summary = summary(&self.character);
        self.message = format!("Opened {summary}");
        match kind {
            ArrivalKind::Opened => {}
            ArrivalKind::Reloaded => {
                self.character.carry_on_from(&old);
                self.message = format!("Reloaded {summary}");
            }
            ArrivalKind::Recovered { orphan, edited } => {
                if let Some(recovery) = &self.files.recovery {
                    recovery.adopt(*orphan);
                }
                self.extend_gesture("Restore unsaved edits".to_owned(), edited);
                self.end_gesture();
            }
        }
    }
}

/// The name of the file, and how much it holds.
fn summary(character: &Character) -> String {
    let rig = &character.scene.rig;
    let name = character.file.document.file_name();
    let vertices = count_vertices(character.derived.vertex_count);
    let bones = counted(rig.bones().count(), "bone", "bones");
    let clips = counted(rig.clips.len(), "clip", "clips");
    format!("{name}: {vertices}, {bones}, {clips}")
}
