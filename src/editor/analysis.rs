//! What is worked out about the character in the background: findings, strain, engines and a
//! comparison.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use super::background::cache::{BackgroundCache, Cached, Schedule};
use super::background::job::Job;
use super::error_distances::ErrorDistances;
use super::selection::soft_selection::SoftSelection;
use super::{Editor, Mute};
use crate::animation::{BindPose, EngineView, Pose, PoseSource, PoseSpec};
use crate::checks;
use crate::checks::{Comparison, Differences, EngineError, Finding, WeightAnalysis};
use crate::engines::Engine;
use crate::formats;
use crate::formats::OpenError;
use crate::inspect;
use crate::inspect::{Activity, Hues, Strain, Trail};
use crate::model::{NodeId, Revision, Scene};
use crate::ops::Symmetry;
use crate::progress::Progress;
use crate::symptoms::{Steps, SymptomChange};

/// Another file that the character is compared with.
pub struct Compared {
    pub name: String,
    pub comparison: Comparison,
    pub(super) bind: Arc<BindPose>,
    pub(super) hues: Arc<Hues>,
    pub(super) revision: Revision,
}

impl Compared {
    fn open(path: &Path, scene: &Scene) -> Result<Self, OpenError> {
        let other = formats::open(path)?;
        Ok(Self {
            name: other.document.file_name(),
            comparison: Comparison::new(scene, &other.scene),
            bind: BindPose::new(&other.scene.rig).into(),
            hues: Hues::assign(&other.scene.rig).into(),
            revision: Revision::next(),
        })
    }

    /// The same file, matched with a scene that has other nodes, parts or clips.
    fn matched_with(&self, scene: &Scene) -> Self {
        Self {
            name: self.name.clone(),
            comparison: Comparison::new(scene, &self.comparison.other),
            bind: self.bind.clone(),
            hues: self.hues.clone(),
            revision: Revision::next(),
        }
    }
}

#[derive(PartialEq)]
struct FindingsKey {
    history: Revision,
    document: Revision,
    engine: Engine,
}

#[derive(PartialEq)]
struct StrainKey {
    history: Revision,
    engine: Engine,
    clip: usize,
}

#[derive(PartialEq)]
struct TrailKey {
    rig: Revision,
    engine: Engine,
    clip: usize,
    bone: NodeId,
    frames: RangeInclusive<u64>,
}

#[derive(PartialEq)]
struct SymmetryKey {
    binding: Revision,
    /// The names of the nodes pair the bones.
    nodes: Revision,
    axis: usize,
}

/// The results of the analyses, and what the user chose to mute and to compare with.
#[derive(Default)]
pub struct Analysis {
    pub muted: BTreeSet<Mute>,
    pub compared: Option<Arc<Compared>>,
    comparing: Option<Job<Result<Compared, OpenError>>>,
    findings: BackgroundCache<FindingsKey, Vec<Finding>>,
    /// The key is the state of the history.
    last_step: BackgroundCache<Revision, SymptomChange>,
    /// What the last diagnosis found out about the weights.
    weights: Arc<Mutex<WeightAnalysis>>,
    strain: BackgroundCache<StrainKey, (usize, Vec<Strain>)>,
    /// The key is the revision of the rig and the place of the clip.
    activity: BackgroundCache<(Revision, usize), Activity>,
    /// The key is the state of the history and the place of the clip.
    steps: BackgroundCache<(Revision, usize), Option<Steps>>,
    trail: Cached<TrailKey, Trail>,
    pub(super) ghost_pose: Cached<(PoseSpec, Revision), Pose>,
    engine_errors: BackgroundCache<Revision, Vec<EngineError>>,
    /// The key is the state of the history and the revision of the compared file.
    differences: BackgroundCache<(Revision, Revision), Differences>,
    symmetry: BackgroundCache<SymmetryKey, Symmetry>,
    /// The key is the revision of the selection and the radius of its edge.
    pub(super) soft_selection: BackgroundCache<(Revision, f32), SoftSelection>,
    pub(super) error_distances: ErrorDistances,
}

impl Analysis {
    /// Drops the results so far, since `scene` has other nodes, parts or clips than they name.
    pub(super) fn start_over(&mut self, scene: &Scene) {
        let compared = self.compared.take();
        *self = Self {
            muted: std::mem::take(&mut self.muted),
            weights: self.weights.clone(),
            compared: compared.map(|old| Arc::new(old.matched_with(scene))),
            ..Self::default()
        };
    }

    pub(super) fn toggle_mute(&mut self, mute: Mute) {
        if !self.muted.remove(&mute) {
            self.muted.insert(mute);
        }
    }
}

impl Editor {
    /// The latest findings, and whether they are for the weights as they now are.
    pub fn findings(&self) -> (Option<Arc<Vec<Finding>>>, bool) {
        let findings = &self.character.derived.analysis.findings;
        (findings.latest(), !findings.is_stale())
    }

    pub fn is_muted(&self, finding: &Finding) -> bool {
        Mute::covers(&self.character.derived.analysis.muted, finding)
    }

    pub(super) fn poll_analysis(&mut self) {
        self.poll_comparison();
        self.poll_findings();
        // Asking starts the pairing, so that it is there by the first stroke.
        self.symmetry();
    }

    fn poll_comparison(&mut self) {
        let analysis = &mut self.character.derived.analysis;
        match Job::finish(&mut analysis.comparing) {
            Some(Ok(compared)) => {
                self.message = format!("Comparing with {}", compared.name);
                analysis.compared = Some(compared.into());
            }
            Some(Err(error)) => self.report_error(error),
            None => {}
        }
    }

    fn poll_findings(&self) {
        let character = &self.character;
        let analysis = &character.derived.analysis;
        let engine = self.settings.engine;
        let key = FindingsKey {
            history: character.history.state(),
            document: character.file.document.revision(),
            engine,
        };
        let schedule = character.later(&self.workers);
        analysis.findings.get(schedule, "Diagnosing", key, || {
            let scene = character.diagnosed_scene();
            let earlier = analysis.weights.clone();
            move |progress: &Progress| {
                let lock = || earlier.lock().unwrap_or_else(PoisonError::into_inner);
                let mut weights = lock().clone();
                let findings = checks::diagnose_again(&scene, engine, &mut weights, progress)?;
                *lock() = weights;
                Some(findings)
            }
        });
    }

    /// A sentence on the harm that the last step does to the skin, once that has been looked at.
    /// Every step of the history passes through here, whichever tool made it.
    pub fn harm_of_last_step(&self) -> Option<String> {
        let character = &self.character;
        let history = &character.history;
        let label = history.undo_label()?;
        if history.in_gesture() || self.edit_preview().is_some() {
            return None;
        }
        let schedule = character.later(&self.workers);
        let cache = &character.derived.analysis.last_step;
        let change = cache.get(schedule, "Playing the result", history.state(), || {
            let after = character.scene.clone();
            let before = history.before_last_step(&after);
            move |progress: &Progress| SymptomChange::between(&before, &after, progress)
        })?;
        let harm = change.caused.first()?.sentence(&character.scene.rig);
        Some(format!(
            "{label} harms the skin. {harm} Undo takes it back."
        ))
    }

    /// The place of the chosen clip and the strain over it, once that has been worked out.
    pub fn strain(&self) -> Option<Arc<(usize, Vec<Strain>)>> {
        let character = &self.character;
        let engine = self.settings.engine;
        let clip = character.chosen_clip()?;
        let key = StrainKey {
            history: character.history.state(),
            engine,
            clip,
        };
        let schedule = character.later(&self.workers);
        let cache = &character.derived.analysis.strain;
        cache.get(schedule, "Measuring strain", key, || {
            let scene = character.scene.clone();
            move |progress: &Progress| {
                let engine_view = EngineView::new(engine, &scene);
                let strains = inspect::strain_over_clip(&engine_view, clip, progress)?;
                Some((clip, strains))
            }
        });
        cache.latest().filter(|latest| latest.0 == clip)
    }

    /// How much each bone moves in the chosen clip, once that has been worked out.
    pub fn activity(&self) -> Option<Arc<Activity>> {
        let character = &self.character;
        let rig = &character.scene.rig;
        let size = character.derived.size;
        let clip = character.chosen_clip()?;
        let schedule = Schedule::without_delay(&self.workers);
        let cache = &character.derived.analysis.activity;
        cache.get(schedule, "Reading the clip", (rig.revision, clip), || {
            let rig = rig.clone();
            move |progress: &Progress| Activity::of(&rig, clip, size, progress)
        })
    }

    /// When each foot is planted in the chosen clip, once that has been worked out.
    pub fn steps(&self) -> Option<Arc<Option<Steps>>> {
        let character = &self.character;
        let clip = character.chosen_clip()?;
        let cache = &character.derived.analysis.steps;
        cache.get(
            character.later(&self.workers),
            "Finding the steps",
            (character.history.state(), clip),
            || {
                let scene = character.scene.clone();
                move |_: &Progress| Some(Steps::of_clip(&scene, clip))
            },
        )
    }

    /// The path of the selected bone, while a clip is shown as the file has it.
    pub fn trail(&self) -> Option<Arc<Trail>> {
        let character = &self.character;
        let engine_view = &character.derived.engine_view;
        let spec = &character.view.playback.spec;
        let bone = character.view.selection.bone?;
        let PoseSource::Clip { clip, time_secs } = spec.base else {
            return None;
        };
        if !spec.offsets.is_empty() || spec.motion.is_some() || spec.away_metres != 0.0 {
            return None;
        }
        let rig = &engine_view.scene.rig;
        let frames = Trail::frames(&rig.clips[clip], character.frames().rate, time_secs);
        let key = TrailKey {
            rig: rig.revision,
            engine: engine_view.engine,
            clip,
            bone,
            frames: frames.clone(),
        };
        let cache = &character.derived.analysis.trail;
        Some(cache.get(key, || Trail::of(engine_view, clip, bone, frames)))
    }

    pub fn engine_errors(&self) -> Option<Arc<Vec<EngineError>>> {
        let character = &self.character;
        let key = character.history.state();
        let schedule = character.later(&self.workers);
        let cache = &character.derived.analysis.engine_errors;
        cache.get(schedule, "Trying each engine", key, || {
            let scene = character.scene.clone();
            move |progress: &Progress| checks::engine_errors(&scene, progress)
        })
    }

    /// Stops any comparison, and starts one with the file at `path` if there is one.
    pub(super) fn compare_with(&mut self, path: Option<PathBuf>) {
        let analysis = &mut self.character.derived.analysis;
        if let Some(compared) = analysis.compared.take() {
            self.message = format!("Stopped comparing with {}", compared.name);
        }
        analysis.comparing = None;
        if let Some(path) = path {
            let scene = self.character.scene.clone();
            let open = move |_: &Progress| Some(Compared::open(&path, &scene));
            analysis.comparing = Some(self.workers.spawn("Matching the files", open));
        }
    }

    pub fn differences(&self) -> Option<Arc<Differences>> {
        let character = &self.character;
        let analysis = &character.derived.analysis;
        let compared = analysis.compared.clone()?;
        let key = (character.history.state(), compared.revision);
        let schedule = character.later(&self.workers);
        analysis.differences.get(schedule, "Comparing", key, || {
            let scene = character.scene.clone();
            move |progress: &Progress| compared.comparison.differences(&scene, progress)
        })
    }

    /// Gives `None` while painting is not mirrored, or the sides are still being paired.
    pub fn symmetry(&self) -> Option<Arc<Symmetry>> {
        let axis = self.settings.symmetry?;
        let character = &self.character;
        let rig = &character.scene.rig;
        let key = SymmetryKey {
            binding: rig.binding,
            nodes: rig.nodes.revision(),
            axis,
        };
        let schedule = character.later_if_large(&self.workers);
        let cache = &character.derived.analysis.symmetry;
        cache.get(schedule, "Pairing the sides", key, || {
            let rig = rig.clone();
            move |_: &Progress| Some(Symmetry::new(&rig, axis))
        })
    }
}
