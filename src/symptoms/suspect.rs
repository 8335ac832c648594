//! Narrows down where a symptom comes from, by whether it survives other poses.

use super::examiner::Examiner;
use super::symptom::Symptom;
use crate::animation::{EngineView, MotionKind, PoseSource, PoseSpec, sweeps};
use crate::progress::Progress;

/// A symptom survives in another pose if it is still this share as bad as what a person sees.
const SURVIVING_SEVERITY: f32 = 0.75;

/// A long chain of bones is turned into no more poses than this.
const MOST_TRIES: usize = 120;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Suspect {
    /// It shows at rest, before any clip plays.
    BindPose,
    /// It shows when its bones are simply turned.
    Weights,
    /// It shows only with the clip's keys.
    Clip,
    /// It shows when one morph is on.
    Morph,
}

impl Suspect {
    pub fn of(symptom: &Symptom, view: &EngineView) -> Self {
        if !symptom.moment.morph_weights.is_empty() {
            return Self::Morph;
        }
        let Some(examiner) = Examiner::new(view) else {
            return Self::Clip;
        };
        let survives = |moment: PoseSpec| {
            let readings = examiner.read(&[moment], &Progress::default());
            readings
                .iter()
                .flatten()
                .any(|each| each.severity() > SURVIVING_SEVERITY)
        };
        let rig = &view.scene.rig;
        let turns_its_bones = |spec: &PoseSpec| {
            let moves_it = |turned| {
                symptom
                    .bones
                    .iter()
                    .any(|&bone| rig.nodes.lineage(bone).any(|above| above == turned))
            };
            spec.motion.as_ref().is_some_and(
                |motion| matches!(motion.kind, MotionKind::Sweep(turned) if moves_it(turned)),
            )
        };
        if survives(PoseSource::Rest.into()) {
            Self::BindPose
        } else if symptom.clip(rig).is_none()
            || sweeps(rig, usize::MAX)
                .into_iter()
                .filter(turns_its_bones)
                .take(MOST_TRIES)
                .any(survives)
        {
            Self::Weights
        } else {
            Self::Clip
        }
    }
}
