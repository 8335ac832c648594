//! A second motion that is shown over the first: another clip, or the same clip of the compared
//! file.

use std::sync::Arc;

use crate::animation::{BindPose, Pose, PoseSource, PoseSpec};
use crate::editor::{Character, Editor};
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
    /// The ghost's clip that stands for the chosen one, if the compared file has such a clip.
    pub clip: Option<usize>,
    /// Added to a time of the chosen clip, it gives the ghost's.
    pub lead_secs: f32,
}

impl Editor {
    pub fn ghost(&self) -> Option<Ghost> {
        let Character {
            scene,
            view,
            derived,
            ..
        } = &self.character;
        let clips = &scene.rig.clips;
        let chosen = view.playback.clip;
        match view.playback.ghost? {
            GhostSource::Clip(clip) => Some(Ghost {
                name: clips.get(clip)?.label(),
                scene: derived.engine_view.scene.clone(),
                bind: derived.bind.clone(),
                hues: derived.hues.clone(),
                visible: view.visible.clone(),
                clip: Some(clip),
                lead_secs: clips[clip].start_secs - clips[chosen].start_secs,
            }),
            GhostSource::ComparedFile => {
                let compared = derived.analysis.compared.as_ref()?;
                Some(Ghost {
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
        let analysis = &self.character.derived.analysis;
        match self.character.view.playback.ghost? {
            GhostSource::Clip(_) => Some(bone),
            GhostSource::ComparedFile => analysis.compared.as_ref()?.comparison.bone(bone),
        }
    }

    /// The ghost's pose at the moment that is shown, if it has such a moment.
    pub fn ghost_pose(&self, ghost: &Ghost) -> Option<Arc<Pose>> {
        let analysis = &self.character.derived.analysis;
        let playback = &self.character.view.playback;
        let own = &playback.spec;
        let spec = match (playback.ghost?, own.base) {
            (GhostSource::Clip(clip), PoseSource::Clip { time_secs, .. }) => PoseSpec {
                base: PoseSource::Clip {
                    clip,
                    time_secs: time_secs + ghost.lead_secs,
                },
                ..own.clone()
            },
            (GhostSource::Clip(_), _) => return None,
            (GhostSource::ComparedFile, _) => {
                analysis.compared.as_ref()?.comparison.counterpart(own)?
            }
        };
        let rig = &ghost.scene.rig;
        let key = (spec.clone(), rig.revision);
        Some(analysis.ghost_pose.get(key, || Pose::new(rig, spec)))
    }
}
