//! The only writer. Everything else reads an [`Editor`] and sends it [`Command`]s.

mod analysis;
mod background;
mod character;
mod command;
mod edits;
mod error_distances;
mod files;
mod mute;
mod selection;
#[cfg(test)]
mod tests;
mod view;

use std::fmt::Display;
use std::path::PathBuf;
use std::sync::Arc;

pub use background::cache::Cached;
pub use background::job::Workers;
pub use character::Character;
pub use command::{Command, Outbox};
pub use edits::editing::RepairList;
pub use edits::painting::Touch;
pub use edits::preview::{EditPreview, PreviewCommand};
pub use edits::scope::Scope;
pub use edits::tasks::EditCommand;
pub use error_distances::ErrorSource;
pub use files::open_file::{OpenFile, Origin, Unsaved};
pub use files::{Answer, Contents, FileCommand, Prompt, Request};
pub use mute::Mute;
pub use selection::reselect::Reselect;
pub use selection::sheet::Sheet;
pub use selection::table::{SortBy, TableQuery, table_columns};
pub use selection::{Combine, Search, SelectCommand};
pub use view::cutaway::CutawayCommand;
pub use view::ghost::{Ghost, GhostSource};
pub use view::playback::{Playback, PoseCommand, State};

pub use crate::formats::{ExportError, SaveError, write_png, write_whole};

use crate::animation::{Method, Posed};
use crate::engines::Engine;
use crate::ops::{NamedRow, Rules};

/// The user's choices that decide how edits are made and shown.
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

/// The open character, and all that changes it.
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
        let ignores_selection = matches!(
            command,
            Command::Pose(_) | Command::Configure(_) | Command::Say(_)
        );
        if !ignores_selection {
            self.character.view.selection.await_search();
        }
        let character = &mut self.character;
        match command {
            Command::File(command) => self.handle_file(command),
            Command::Select(command) => character.view.selection.apply(command),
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
            Command::ToggleMute(mute) => character.derived.analysis.toggle_mute(mute),
            Command::CompareWith(path) => self.compare_with(path),
            Command::Configure(settings) => self.settings = settings,
            Command::ShowParts(visible) => character.view.visible = visible.into(),
            Command::DecodeTextures => character.decode_textures(&self.workers),
            Command::Say(message) => self.message = message,
        }
        self.character.refresh(self.settings.engine, &self.workers);
    }

    /// Takes in the results of background work, and starts what the state now calls for.
    pub fn poll(&mut self) {
        self.poll_files();
        self.character.view.selection.poll_search();
        self.poll_edit();
        self.poll_preview();
        self.poll_other_file();
        self.character.poll_textures();
        self.character.refresh(self.settings.engine, &self.workers);
        self.poll_analysis();
        if let Some(failure) = self.workers.take_failure() {
            self.apply(FileCommand::Report(failure.to_string()));
        }
    }

    /// Shows the user a failure. The error's words end a sentence that begins with "Rigscope".
    fn report_error(&mut self, error: impl Display) {
        self.apply(FileCommand::Report(format!("Rigscope {error}")));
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

/// What becomes of dropped files is either work on files or an edit, so it stands above both.
impl Editor {
    fn add_dropped_clips(&mut self, paths: Vec<PathBuf>) {
        self.apply(PreviewCommand::BorrowFrom(paths));
    }

    fn use_dropped(&mut self, path: PathBuf, answer: Answer) {
        match answer {
            Answer::Open => self.apply(FileCommand::Open(Origin::File(path))),
            Answer::AddClips => self.add_dropped_clips(vec![path]),
            Answer::AddMeshes => self.apply(PreviewCommand::AddMeshesFrom(path)),
            Answer::AddProp => self.apply(PreviewCommand::AddPropFrom(path, None)),
            _ => {}
        }
    }
}
