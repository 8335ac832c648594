//! Plays the clips, and keeps the worst reading of each kind in each.

use rayon::prelude::*;

use super::examiner::Examiner;
use super::symptom::Symptom;
use crate::animation::{EngineView, PoseSource, PoseSpec, clip_times, sweeps};
use crate::model::Rig;
use crate::progress::Progress;
use crate::text::counted;

const MOMENTS_PER_CLIP: usize = 24;
/// A file of many clips shares this many moments among them.
const MOST_MOMENTS: usize = 600;
const FEWEST_MOMENTS_PER_CLIP: usize = 3;
/// A file without clips is turned into at most this many poses.
const MOST_SWEEPS: usize = 240;

pub struct Examination {
    /// The worst of each kind at rest and in each clip, whether or not it is bad enough to see.
    pub(super) readings: Vec<Symptom>,
}

impl Examination {
    /// `None` if cancelled.
    pub fn of(view: &EngineView, progress: &Progress) -> Option<Self> {
        Self::of_runs(view, &runs(&view.scene.rig), progress)
    }

    /// Looks at just these poses. Each run of them is the rest pose, or moments of one clip.
    pub fn of_runs(view: &EngineView, runs: &[Vec<PoseSpec>], progress: &Progress) -> Option<Self> {
        let mut readings = match Examiner::new(view) {
            Some(examiner) => {
                let by_run = runs.par_iter().map(|run| examiner.read(run, progress));
                by_run.collect::<Option<Vec<_>>>()?.concat()
            }
            None => Vec::new(),
        };
        // The morphs are tried on the rest pose.
        if runs
            .iter()
            .flatten()
            .any(|moment| *moment == PoseSource::Rest.into())
        {
            readings.extend(super::morphs::readings(&view.scene));
        }
        Some(Self { readings })
    }

    /// How bad all the readings are together, to rank two results by.
    pub fn total_severity(&self) -> f32 {
        self.readings.iter().map(Symptom::severity).sum()
    }

    /// What a person would see. The worst kind comes first, and within a kind the greatest amount.
    /// What shows only in a generated pose comes last.
    pub fn symptoms(&self) -> Vec<&Symptom> {
        let mut visible: Vec<&Symptom> = self
            .readings
            .iter()
            .filter(|each| each.is_visible())
            .collect();
        let rank = |symptom: &Symptom| (symptom.is_in_generated_pose(), symptom.kind);
        visible.sort_by(|a, b| rank(a).cmp(&rank(b)).then(b.amount.total_cmp(&a.amount)));
        visible
    }
}

/// Says what an examination of this rig looks at, such as "3 clips played at 72 moments". It is
/// `None` where there is no skin to look at.
pub fn what_is_played(rig: &Rig) -> Option<String> {
    rig.parts.first().zip(rig.bones().next())?;
    let moments = runs(rig).iter().skip(1).map(Vec::len).sum();
    Some(if rig.clips.is_empty() {
        format!(
            "The bones were turned into {}",
            counted(moments, "pose", "poses")
        )
    } else {
        let clips = counted(rig.clips.len(), "clip", "clips");
        format!(
            "{clips} played at {}",
            counted(moments, "moment", "moments")
        )
    })
}

/// The poses to look at: first the rest pose, and then those of each clip or, without any, poses
/// that turn each bone.
pub fn runs(rig: &Rig) -> Vec<Vec<PoseSpec>> {
    let mut runs = vec![vec![PoseSource::Rest.into()]];
    if rig.clips.is_empty() {
        runs.push(sweeps(rig, MOST_SWEEPS));
    }
    let per_clip =
        (MOST_MOMENTS / rig.clips.len().max(1)).clamp(FEWEST_MOMENTS_PER_CLIP, MOMENTS_PER_CLIP);
    for (clip, played) in rig.clips.iter().enumerate() {
        let times = clip_times(played, per_clip).into_iter();
        runs.push(
            times
                .map(|time_secs| PoseSource::Clip { clip, time_secs }.into())
                .collect(),
        );
    }
    runs
}
