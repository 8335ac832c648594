//! The only writer. Everything else reads an [`Editor`] and sends it [`Command`]s.

mod analysis;
mod background;
mod character;
mod command;
mod edits;
mod errors;
mod files;
mod selection;
#[cfg(test)]
mod tests;
mod view;

use std::path::PathBuf;
use std::sync::Arc;

pub use analysis::Mute;
pub use background::cache::Cached;
pub use background::job::Workers;
pub use character::Character;
pub use command::{Command, Outbox};
pub use edits::editing::RepairList;
pub use edits::painting::Touch;
pub use edits::preview::{EditPreview, PreviewCommand};
pub use edits::scope::Scope;
pub use edits::tasks::{Edit, TransferSource};
pub use errors::ErrorSource;
pub use files::open_file::{OpenFile, Origin, Unsaved};
pub use files::{Answer, FileCommand, Prompt, Request};
pub use selection::sheet::Sheet;
pub use selection::table::{SortBy, TableQuery, table_columns};
pub use selection::{Combine, Reselect, Search, SelectCommand};
pub use view::cutaway::CutawayCommand;
pub use view::ghost::{Ghost, GhostSource};
pub use view::playback::{Playback, PoseCommand, State};

use crate::animation::{Method, Posed};
use crate::engines::Engine;
use crate::ops::{NamedRow, Rules};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// The other weights of a vertex absorb a change to one.
    pub auto_normalize: bool,
    /// The copies of a vertex at a seam are edited with it.
    pub across_seams: bool,
    /// The most influences that an edit leaves on a vertex.
    pub cap: Option<usize>,
    /// How far a selection fades out, as a share of the character's size.
    pub softness: Option<f32>,
    /// The axis across which painting is mirrored.
    pub symmetry: Option<usize>,
    /// Posing a bone poses the opposite one too.
    pub mirrors_posing: bool,
    /// The viewport hides what the selected bone does not move, so operations leave that alone.
    pub isolates: bool,
    pub method: Method,
    pub engine: Engine,
}

pub struct Editor {
    pub character: Character,
    pub settings: Settings,
    pub workers: Workers,
    /// What happened last, for the status bar.
    pub message: String,
    files: files::Files,
}

impl Editor {
    /// `wake` is called from another thread when background work has finished. Unsaved edits are
    /// kept in `recovery_folder`, if there is one.
    pub fn new(recovery_folder: Option<PathBuf>, wake: impl Fn() + Send + Sync + 'static) -> Self {
        let workers = Workers::new(wake);
        Self {
            character: Character::new(Origin::Sample, crate::formats::empty()),
            settings: Settings {
                auto_normalize: true,
                across_seams: true,
                cap: None,
                softness: None,
                symmetry: None,
                mirrors_posing: false,
                isolates: false,
                method: Method::Lbs,
                engine: Engine::GLTF,
            },
            files: files::Files::new(recovery_folder, &workers),
            workers,
            message: String::new(),
        }
    }

    pub fn apply(&mut self, command: impl Into<Command>) {
        let command = command.into();
        if !matches!(
            command,
            Command::Pose(_) | Command::Configure(_) | Command::Say(_)
        ) {
            self.character.selection.await_search();
        }
        let character = &mut self.character;
        match command {
            Command::File(command) => self.handle_file(command),
            Command::Select(command) => character.selection.apply(command),
            Command::SelectFound(search, combine) => self.select_found(search, combine),
            Command::Reselect(how) => self.reselect(how),
            Command::Pose(command) => self.pose(command),
            Command::Cutaway(command) => self.cut_away(command),
            Command::Edit(edit) => self.edit(edit),
            Command::Preview(edit) => self.preview(edit),
            Command::Amend(operation) => self.amend(operation),
            Command::EditPreview(command) => self.propose(command),
            Command::Paint(touch) => self.paint(&touch),
            Command::EndGesture => self.end_gesture(),
            Command::Cancel => self.cancel(),
            Command::Step(steps) => self.step(steps),
            Command::Undo => self.undo(),
            Command::Redo => self.redo(),
            Command::ShowBefore(is_wanted) => self.show_before(is_wanted),
            Command::CopyWeights => self.copy_weights(),
            Command::Lock(bones) => character.locked = bones,
            Command::ToggleMute(mute) => {
                if !character.analysis.muted.remove(&mute) {
                    character.analysis.muted.insert(mute);
                }
            }
            Command::CompareWith(path) => self.compare_with(path),
            Command::Configure(settings) => self.settings = settings,
            Command::ShowParts(visible) => character.visible = visible.into(),
            Command::DecodeTextures => character.decode_textures(&self.workers),
            Command::Say(message) => self.message = message,
        }
        self.character.refresh(self.settings.engine, &self.workers);
    }

    /// Takes in the results of background work, and starts what the state now calls for.
    pub fn poll(&mut self) {
        self.poll_files();
        self.character.selection.poll_search();
        self.poll_edit();
        self.poll_proposal();
        self.poll_lender();
        self.character.poll_textures();
        self.character.refresh(self.settings.engine, &self.workers);
        self.poll_analysis();
        if let Some(failure) = self.workers.take_failure() {
            self.apply(FileCommand::Report(failure));
        }
    }

    /// The vertices where the viewport shows them.
    pub fn posed(&self) -> Arc<Posed> {
        self.character.posed(self.settings.method)
    }

    pub fn rules(&self) -> Rules {
        Rules {
            normalize: self.settings.auto_normalize,
            cap: self.settings.cap,
            locked: self.character.locked.clone(),
        }
    }

    pub fn copied_weights(&self) -> Option<&NamedRow> {
        self.character.editing.copied.as_ref()
    }
}
