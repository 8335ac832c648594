//! Decides what to do with dropped files by what they hold, and asks where that leaves a choice.
//!
//! Where they land says nothing, since no system reports the pointer during a drag.

use std::path::PathBuf;

use super::{Answer, Prompt};
use crate::editor::background::job::Job;
use crate::editor::{Editor, Origin};
use crate::formats;
use crate::model::Rig;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contents {
    /// Clips, and no mesh.
    Motion,
    /// A skinned mesh with clips, which may be wanted for either.
    AnimatedCharacter,
    /// Meshes without a skin: a prop, clothes, or a body that is still to be bound.
    LooseMeshes,
    /// Anything else, a file that cannot be read included, is opened.
    Other,
}

impl Contents {
    fn of(rig: &Rig) -> Self {
        match (
            rig.parts.is_empty(),
            rig.skins.is_empty(),
            rig.clips.is_empty(),
        ) {
            (true, _, false) => Self::Motion,
            (false, false, false) => Self::AnimatedCharacter,
            (false, true, _) => Self::LooseMeshes,
            _ => Self::Other,
        }
    }
}

impl Editor {
    pub(super) fn take_dropped(&mut self, paths: Vec<PathBuf>) {
        let [path] = &paths[..] else {
            return self.add_dropped_clips(paths);
        };
        let path = path.clone();
        self.files.dropped = Some(self.workers.spawn("Reading", move |_| {
            let contents = match formats::open(&path) {
                Ok(opened) => Contents::of(&opened.scene.rig),
                Err(_) if path.is_dir() => Contents::Motion,
                Err(_) => Contents::Other,
            };
            Some((path, contents))
        }));
    }

    pub(super) fn poll_dropped(&mut self) {
        let Some((path, contents)) = Job::finish(&mut self.files.dropped) else {
            return;
        };
        let character = &self.character;
        let has_bones = !character.scene.rig.skins.is_empty();
        let is_users_own = matches!(character.file.origin, Origin::File(_));
        let is_reopened = character.file.document.path() == Some(&path);
        match contents {
            Contents::Motion if has_bones => self.add_dropped_clips(vec![path]),
            Contents::AnimatedCharacter | Contents::LooseMeshes
                if has_bones && is_users_own && !is_reopened =>
            {
                self.files.ask(Prompt::Dropped(path, contents));
            }
            _ => self.use_dropped(path, Answer::Open),
        }
    }
}
