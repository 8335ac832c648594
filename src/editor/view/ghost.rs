//! A second motion that is shown over the first: another clip, or the same clip of the compared
//! file.

use std::sync::Arc;

use crate::animation::{BindPose, Pose, PoseSource, PoseSpec};
use crate::editor::Editor;
use crate::inspect::Hues;
use crate::model::{NodeId, Scene};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GhostSource {
    Clip(usize),
    ComparedFile,
}

/// What the ghost is made of.
pub struct Ghost {
    pub name: String,
    pub scene: Scene,
    pub bind: Arc<BindPose>,
    pub hues: Arc<Hues>,
    pub visible: Arc<[bool]>,
    /// Its own clip that stands for the chosen one; `None` if the compared file has none.
    pub clip: Option<usize>,
    /// Added to a time of the chosen clip, it gives the ghost's.
    pub lead_secs: f32,
}

impl Editor {
    pub fn ghost(&self) -> Option<Ghost> {
        let character = &self.character;
        let (clips, chosen) = (&character.scene.rig.clips, character.playback.clip);
        match character.playback.ghost? {
            GhostSource::Clip(clip) => Some(Ghost {
                name: clips.get(clip)?.label(),
                scene: character.view.scene.clone(),
                bind: character.bind.clone(),
                hues: character.hues.clone(),
                visible: character.visible.clone(),
                clip: Some(clip),
                lead_secs: clips[clip].start_secs - clips[chosen].start_secs,
            }),
            GhostSource::ComparedFile => {
                character.analysis.compared.as_ref().map(|compared| Ghost {
                    name: compared.name.clone(),
                    scene: compared.comparison.other.clone(),
                    bind: compared.bind.clone(),
                    hues: compared.hues.clone(),
                    visible: compared.comparison.other.rig.default_visibility().into(),
                    clip: compared.comparison.clip(chosen),
                    lead_secs: 0.0,
                })
            }
        }
    }

    /// The ghost's bone that stands for one of the character's.
    pub fn ghost_bone(&self, bone: NodeId) -> Option<NodeId> {
        match self.character.playback.ghost? {
            GhostSource::Clip(_) => Some(bone),
            GhostSource::ComparedFile => self
                .character
                .analysis
                .compared
                .as_ref()?
                .comparison
                .bone(bone),
        }
    }

    /// The ghost at the moment that is shown; `None` if it has no such moment.
    pub fn ghost_pose(&self, ghost: &Ghost) -> Option<Arc<Pose>> {
        let character = &self.character;
        let own = &character.playback.spec;
        let spec = match (character.playback.ghost?, own.base) {
            (GhostSource::Clip(clip), PoseSource::Clip { time_secs, .. }) => PoseSpec {
                base: PoseSource::Clip {
                    clip,
                    time_secs: time_secs + ghost.lead_secs,
                },
                ..own.clone()
            },
            (GhostSource::Clip(_), _) => return None,
            (GhostSource::ComparedFile, _) => character
                .analysis
                .compared
                .as_ref()?
                .comparison
                .counterpart(own)?,
        };
        let rig = &ghost.scene.rig;
        Some(
            character
                .analysis
                .ghost_pose
                .get((spec.clone(), rig.revision), || Pose::new(rig, spec)),
        )
    }
}
