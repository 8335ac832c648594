//! Decodes the character's images in the background, once the viewport asks for them.

use super::Character;
use crate::editor::background::job::{Job, Workers};
use crate::formats;
use crate::model::{Revision, Textures};

#[derive(Default)]
pub(super) struct TextureDecoding {
    /// The revision of the images that were last asked for.
    requested: Option<Revision>,
    /// Gives the textures, and warnings about those that could not be decoded.
    job: Option<Job<(Textures, Vec<String>)>>,
}

impl Character {
    pub fn needs_textures(&self) -> bool {
        let images = &self.scene.rig.images;
        self.derived.caches.decoding.requested != Some(images.revision()) && !images.is_empty()
    }

    pub(in crate::editor) fn decode_textures(&mut self, workers: &Workers) {
        let images = Some(self.scene.rig.images.revision());
        let decoding = &mut self.derived.caches.decoding;
        if decoding.requested == images {
            return;
        }
        let rig = self.scene.rig.clone();
        decoding.requested = images;
        decoding.job = Some(workers.spawn("Decoding textures", move |_| {
            Some(formats::decode_textures(&rig))
        }));
    }

    pub(in crate::editor) fn poll_textures(&mut self) {
        if let Some((textures, warnings)) = Job::finish(&mut self.derived.caches.decoding.job) {
            self.derived.textures = textures;
            self.file.warnings.extend(warnings);
        }
    }
}
