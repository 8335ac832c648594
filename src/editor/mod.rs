//! The only writer. Everything else reads an [`Editor`] and sends it [`Command`]s.

mod cache;
mod character;
mod command;
mod files;
mod history;
mod job;
mod playback;
mod selection;
mod table;
#[cfg(test)]
mod tests;
mod weights;

use std::sync::Arc;

pub use cache::Cached;
pub use character::Character;
pub use command::{Command, Outbox};
pub use files::{Answer, FileCommand, Origin, Prompt, Request};
pub use job::Workers;
pub use playback::{PoseCommand, State};
pub use selection::{Combine, SelectCommand};
pub use table::{SortBy, TableQuery};
pub use weights::{Edit, Scope};

use crate::pose::{Method, Posed};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// The other weights of a vertex absorb a change to one.
    pub auto_normalize: bool,
    /// The copies of a vertex at a seam are edited with it.
    pub across_seams: bool,
    pub method: Method,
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
    /// `wake` is called from another thread when background work has finished.
    pub fn new(wake: impl Fn() + Send + Sync + 'static) -> Self {
        Self {
            character: Character::new(crate::document::empty()),
            settings: Settings { auto_normalize: true, across_seams: true, method: Method::Lbs },
            workers: Workers::new(wake),
            message: String::new(),
            files: files::Files::default(),
        }
    }

    pub fn apply(&mut self, command: impl Into<Command>) {
        let character = &mut self.character;
        match command.into() {
            Command::File(command) => self.handle_file(command),
            Command::Select(command) => character.selection.apply(command),
            Command::Pose(command) => character.playback.apply(&character.scene.rig, command),
            Command::Edit(edit) => {
                self.end_gesture();
                self.preview(&edit);
                self.end_gesture();
            }
            Command::Preview(edit) => self.preview(&edit),
            Command::EndGesture => self.end_gesture(),
            Command::CancelGesture => {
                character.history.cancel_gesture(&mut character.scene);
                self.message = "Cancelled".to_owned();
            }
            Command::Undo => self.undo(),
            Command::Redo => self.redo(),
            Command::Configure(settings) => self.settings = settings,
            Command::ShowParts(visible) => character.visible = visible.into(),
            Command::DecodeTextures => character.decode_textures(&self.workers),
            Command::Say(message) => self.message = message,
        }
    }

    /// Takes in the results of background work.
    pub fn poll(&mut self) {
        self.poll_files();
        self.character.poll_textures();
        if let Some(failure) = self.workers.take_failure() {
            self.apply(FileCommand::Report(failure));
        }
    }

    /// The vertices where the viewport shows them.
    pub fn posed(&self) -> Arc<Posed> {
        self.character.posed(self.settings.method)
    }
}
