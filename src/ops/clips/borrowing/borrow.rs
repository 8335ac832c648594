//! Adds the chosen clips of another file to the character.

use std::sync::Arc;

use rayon::prelude::*;

use super::pairs::{Pairs, pair_bones};
use super::retarget::Retargeting;
use crate::model::{Clip, NodeId, Rig, Scene};
use crate::ops::clips::ClipError;
use crate::ops::clips::pose_keys::make_keyable;
use crate::ops::{Context, Declaration, Edit, EditError, Edited, Subject};
use crate::progress::Progress;
use crate::text::{counted, listed};

#[derive(Clone)]
pub struct Borrowing {
    /// The other file's name.
    pub name: String,
    pub source: Arc<Rig>,
    pub pairs: Pairs,
    /// For each clip of the other file, whether to add it.
    pub is_chosen: Vec<bool>,
    /// A save writes the clips. Otherwise they are only there to test the skin with.
    pub is_kept: bool,
}

impl PartialEq for Borrowing {
    fn eq(&self, other: &Self) -> bool {
        self.source.revision == other.source.revision
            && self.pairs == other.pairs
            && self.is_chosen == other.is_chosen
            && self.is_kept == other.is_kept
    }
}

impl std::fmt::Debug for Borrowing {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "Borrowing from {}", self.name)
    }
}

impl Edit for Borrowing {
    const DECLARATION: Declaration = Declaration {
        keeps_poses: true,
        ..Declaration::new(
            Subject::Other,
            "Add Clips",
            "Add the clips of another file, retargeted where the rigs differ",
        )
    };

    fn label(&self, _: &Rig) -> String {
        format!("Add Clips from {}", self.name)
    }

    fn run(&self, scene: &Scene, context: &Context) -> Result<Edited, EditError> {
        Ok(self.add_clips(scene, context.progress)?)
    }
}

impl Borrowing {
    pub fn new(name: String, source: Arc<Rig>, target: &Rig, is_kept: bool) -> Self {
        Self {
            name,
            pairs: pair_bones(&source, target),
            is_chosen: vec![true; source.clips.len()],
            source,
            is_kept,
        }
    }

    /// Has `other` drive `own`, and nothing else. `None` leaves `own` unpaired.
    pub fn pair(&mut self, own: NodeId, other: Option<NodeId>) {
        self.pairs
            .retain(|&bone, &mut driver| bone != own && Some(driver) != other);
        if let Some(other) = other {
            self.pairs.insert(own, other);
        }
    }

    fn add_clips(&self, scene: &Scene, progress: &Progress) -> Result<Edited, ClipError> {
        let source = &*self.source;
        if source.clips.is_empty() {
            return Err(ClipError::NothingToBorrow(self.name.clone()));
        }
        let chosen: Vec<usize> = (0..source.clips.len())
            .filter(|&clip| self.is_chosen[clip])
            .collect();
        if chosen.is_empty() {
            return Ok(Edited::nothing(scene, "No clip is chosen."));
        }
        let retargeting = Retargeting::new(source, &scene.rig, &self.pairs);
        let channels = chosen
            .par_iter()
            .map(|&clip| progress.is_wanted().map(|()| retargeting.channels(clip)));
        let channels: Vec<_> = channels
            .collect::<Option<_>>()
            .ok_or(ClipError::Cancelled)?;
        if channels.iter().all(Vec::is_empty) {
            return Err(ClipError::NoBoneInCommon(self.name.clone()));
        }
        let mut added = Vec::new();
        let mut empty = Vec::new();
        let scene = scene.with_rig(|rig| {
            for (&at, channels) in chosen.iter().zip(channels) {
                let original = &source.clips[at];
                if channels.is_empty() {
                    empty.push(original.label());
                    continue;
                }
                let transforms = channels.iter().filter(|each| each.property.is_transform());
                make_keyable(rig, transforms.map(|each| each.node));
                added.push(rig.add_clip(Clip {
                    is_borrowed: !self.is_kept,
                    ..Clip::new(0, original.name.clone(), channels)
                }));
            }
        });
        let how = if retargeting.is_same_rig() {
            "with their keys as they are"
        } else {
            "retargeted through the bind poses"
        };
        let mut lines = vec![format!(
            "Added {} from {}, {how}.",
            listed(added.iter().map(String::as_str)),
            self.name
        )];
        if !empty.is_empty() {
            lines.push(format!(
                "Left out {}, in which no paired bone has keys.",
                listed(empty.iter().map(String::as_str))
            ));
        }
        lines.push(self.pairs_sentence(&scene.rig));
        Ok(Edited::new(scene, lines))
    }

    fn pairs_sentence(&self, rig: &Rig) -> String {
        let unpaired: Vec<NodeId> = rig
            .bones()
            .filter(|bone| !self.pairs.contains_key(bone))
            .collect();
        if unpaired.is_empty() {
            return "Every bone is paired.".to_owned();
        }
        let paired = counted(rig.bones().count() - unpaired.len(), "bone is", "bones are");
        format!(
            "{paired} paired. These only follow their parents: {}.",
            rig.listed(&unpaired)
        )
    }
}
