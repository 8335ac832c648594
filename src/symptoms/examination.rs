//! Plays the clips, and keeps the worst reading of each kind in each.

use rayon::prelude::*;

use super::edges::{Edges, Reading};
use super::symptom::{Symptom, SymptomKind};
use crate::animation::{EngineView, PoseSource, PoseSpec, clip_times, sweeps};
use crate::model::{NodeId, Rig, Scene, VertexId, bone_weight, sorted_set};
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
        let Some(examiner) = Examiner::new(view) else {
            return Some(Self {
                readings: Vec::new(),
            });
        };
        let worst_of_run = |run: Vec<PoseSpec>| {
            let read = |moment| progress.is_wanted().map(|()| examiner.read(moment));
            let moments: Vec<[Symptom; 4]> =
                run.into_par_iter().map(read).collect::<Option<_>>()?;
            let worst_of_kind = |kind: usize| {
                let of_kind = moments.iter().map(|symptoms| &symptoms[kind]);
                of_kind
                    .max_by(|a, b| a.amount.total_cmp(&b.amount))
                    .cloned()
            };
            Some(Vec::from_iter(
                (0..SymptomKind::ALL.len()).filter_map(worst_of_kind),
            ))
        };
        let runs: Option<Vec<_>> = runs(&view.scene.rig)
            .into_par_iter()
            .map(worst_of_run)
            .collect();
        Some(Self {
            readings: runs?.concat(),
        })
    }

    /// What a person would see. The worst kind comes first, and within a kind the greatest amount.
    /// What shows only in a generated pose comes last.
    pub fn symptoms(&self) -> Vec<&Symptom> {
        let mut visible: Vec<&Symptom> = self
            .readings
            .iter()
            .filter(|each| each.is_visible())
            .collect();
        let rank = |symptom: &Symptom| (symptom.is_in_generated_pose(), symptom.kind as u8);
        visible.sort_by(|a, b| rank(a).cmp(&rank(b)).then(b.amount.total_cmp(&a.amount)));
        visible
    }
}

/// Says what an examination of this rig looks at, such as "3 clips played at 72 moments". It is
/// `None` where there is no skin to look at.
pub fn what_is_played(rig: &Rig) -> Option<String> {
    rig.skinned_parts().next()?;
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
fn runs(rig: &Rig) -> Vec<Vec<PoseSpec>> {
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

/// Measures single poses of one character.
pub(super) struct Examiner<'v> {
    view: &'v EngineView,
    edges: Edges,
    at_rest: Reading,
}

impl<'v> Examiner<'v> {
    /// `None` if there is no skin of any size.
    pub fn new(view: &'v EngineView) -> Option<Self> {
        let edges = Edges::new(&view.scene)?;
        let at_rest = edges.read(&view.scene, &view.pose(PoseSource::Rest));
        at_rest.extent.is_normal().then_some(Self {
            view,
            edges,
            at_rest,
        })
    }

    /// A reading of each kind, in the order of [`SymptomKind::ALL`].
    pub fn read(&self, moment: PoseSpec) -> [Symptom; 4] {
        let scene = &self.view.scene;
        let reading = self.edges.read(scene, &self.view.pose(moment.clone()));
        let size = self.at_rest.extent;
        // On a character that swells evenly, a tear has to be larger to be seen.
        let swelling = (reading.scale / self.at_rest.scale)
            .min(reading.extent / size)
            .max(1.0);
        let pieces = reading
            .piece_extents
            .iter()
            .zip(&self.at_rest.piece_extents);
        let piece_growth = pieces
            .map(|(now, at_rest)| now - at_rest * swelling)
            .fold(0.0, f32::max);
        let bones = bones_pulling(scene, reading.worst_edge);
        SymptomKind::ALL.map(|kind| {
            let (amount, metres) = match kind {
                SymptomKind::Explodes => (reading.extent / size, reading.extent - size),
                SymptomKind::ShootsOut => (piece_growth / (size * swelling), piece_growth),
                SymptomKind::Tears => (reading.tear / (size * swelling), reading.tear),
                SymptomKind::Crumples => (reading.strained_share, reading.growth),
            };
            Symptom {
                kind,
                amount,
                metres,
                moment: moment.clone(),
                edge: reading.worst_edge,
                bones: bones.clone(),
            }
        })
    }
}

/// For each end of an edge, the bone whose weight there exceeds its weight at the other end most.
fn bones_pulling(scene: &Scene, [from, to]: [VertexId; 2]) -> Vec<NodeId> {
    let pulling = |own: VertexId, other: VertexId| {
        let skin = scene.rig.skin_of(own.part())?;
        let excess = |bone| bone_weight(scene, bone, own) - bone_weight(scene, bone, other);
        let row = scene.tidy_row(own);
        let bones = row.used().filter_map(|each| skin.node(each.joint));
        bones.max_by(|&a, &b| excess(a).total_cmp(&excess(b)))
    };
    sorted_set(
        pulling(from, to)
            .into_iter()
            .chain(pulling(to, from))
            .collect(),
    )
}
