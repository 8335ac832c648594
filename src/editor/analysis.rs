//! What is worked out about the character in the background: findings, strain, engines and a
//! comparison.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use super::background::cache::{Cached, Derived};
use super::background::job::Job;
use super::errors::Errors;
use super::selection::soft_selection::SoftSelection;
use super::{Editor, FileCommand};
use crate::animation::{BindPose, EngineView, Pose, PoseSource, PoseSpec};
use crate::checks;
use crate::checks::{Comparison, Differences, EngineError, Finding, WeightAnalysis};
use crate::engines::Engine;
use crate::formats;
use crate::formats::OpenError;
use crate::inspect;
use crate::inspect::Hues;
use crate::inspect::{Activity, Strain, Trail};
use crate::model::{ClipId, NodeId, Revision, Scene};
use crate::ops::Symmetry;
use crate::progress::Progress;

/// Names findings in a way that outlasts a new diagnosis.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Mute {
    code: &'static str,
    /// `None` for every finding of the code.
    place: Option<Place>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Place {
    joints: Vec<NodeId>,
    surface: Option<usize>,
    skin: Option<usize>,
    clip: Option<ClipId>,
    node: Option<NodeId>,
}

impl Mute {
    pub fn one(finding: &Finding) -> Self {
        let Finding {
            joints,
            site,
            skin,
            clip,
            node,
            ..
        } = finding;
        let place = Place {
            joints: joints.clone(),
            surface: site.as_ref().map(|site| site.surface),
            skin: *skin,
            clip: *clip,
            node: *node,
        };
        Self {
            code: finding.check.code,
            place: Some(place),
        }
    }

    pub fn all_like(finding: &Finding) -> Self {
        Self {
            code: finding.check.code,
            place: None,
        }
    }

    pub fn covers(muted: &BTreeSet<Self>, finding: &Finding) -> bool {
        !muted.is_empty()
            && (muted.contains(&Self::all_like(finding)) || muted.contains(&Self::one(finding)))
    }
}

pub struct Compared {
    pub name: String,
    pub comparison: Comparison,
    pub(super) bind: Arc<BindPose>,
    pub(super) hues: Arc<Hues>,
    pub(super) revision: Revision,
}

#[derive(PartialEq)]
struct TrailKey {
    keys: Revision,
    engine: Engine,
    clip: usize,
    bone: NodeId,
    frames: RangeInclusive<u64>,
}

#[derive(Default)]
pub struct Analysis {
    pub muted: BTreeSet<Mute>,
    pub compared: Option<Arc<Compared>>,
    comparing: Option<Job<Result<Compared, OpenError>>>,
    /// By the state of the history, that of the file, and the engine.
    findings: Derived<(Revision, Revision, Engine), Vec<Finding>>,
    /// What the last diagnosis found out about the weights.
    weights: Arc<Mutex<WeightAnalysis>>,
    strain: Derived<(Revision, Engine, usize), (usize, Vec<Strain>)>,
    activity: Derived<(Revision, usize), Activity>,
    trail: Cached<TrailKey, Trail>,
    pub(super) ghost_pose: Cached<(PoseSpec, Revision), Pose>,
    engines: Derived<Revision, Vec<EngineError>>,
    differences: Derived<(Revision, Revision), Differences>,
    /// By the revisions of the binding and of the nodes, whose names pair the bones, and by the
    /// axis.
    symmetry: Derived<(Revision, Revision, usize), Symmetry>,
    pub(super) soft: Derived<(Revision, f32), SoftSelection>,
    pub(super) errors: Errors,
}

impl Analysis {
    /// For a scene with other nodes, parts or clips than the results so far name.
    pub(super) fn start_over(&mut self, scene: &Scene) {
        let compared = self.compared.take().map(|old| {
            let comparison = Comparison::new(scene, &old.comparison.other);
            Arc::new(Compared {
                name: old.name.clone(),
                comparison,
                bind: old.bind.clone(),
                hues: old.hues.clone(),
                revision: Revision::next(),
            })
        });
        *self = Self {
            muted: std::mem::take(&mut self.muted),
            weights: self.weights.clone(),
            compared,
            ..Self::default()
        };
    }
}

impl Editor {
    /// The latest, and whether they are for the weights as they now are.
    pub fn findings(&self) -> (Option<Arc<Vec<Finding>>>, bool) {
        let findings = &self.character.analysis.findings;
        (findings.latest(), !findings.is_stale())
    }

    pub fn is_muted(&self, finding: &Finding) -> bool {
        Mute::covers(&self.character.analysis.muted, finding)
    }

    pub(super) fn poll_analysis(&mut self) {
        match Job::finish(&mut self.character.analysis.comparing) {
            Some(Ok(compared)) => {
                (self.message, self.character.analysis.compared) = (
                    format!("Comparing with {}", compared.name),
                    Some(compared.into()),
                )
            }
            Some(Err(error)) => self.apply(FileCommand::Report(format!("Rigscope {error}"))),
            None => {}
        }
        let (character, engine) = (&self.character, self.settings.engine);
        character.analysis.findings.get(
            character.later(&self.workers),
            "Diagnosing",
            (
                character.history.state(),
                character.document.revision(),
                engine,
            ),
            || {
                let scene = character.diagnosed_scene();
                let kept = character.analysis.weights.clone();
                move |progress: &Progress| {
                    let kept = || kept.lock().unwrap_or_else(PoisonError::into_inner);
                    let mut weights = kept().clone();
                    let findings = checks::diagnose_again(&scene, engine, &mut weights, progress)?;
                    *kept() = weights;
                    Some(findings)
                }
            },
        );
        self.symmetry();
    }

    /// Over the chosen clip; `None` until it is first worked out.
    pub fn strain(&self) -> Option<Arc<(usize, Vec<Strain>)>> {
        let (character, engine) = (&self.character, self.settings.engine);
        let clip =
            Some(character.playback.clip).filter(|&clip| clip < character.scene.rig.clips.len())?;
        character.analysis.strain.get(
            character.later(&self.workers),
            "Measuring strain",
            (character.history.state(), engine, clip),
            || {
                let scene = character.scene.clone();
                move |progress: &Progress| {
                    Some((
                        clip,
                        inspect::strain_over_clip(
                            &EngineView::new(engine, &scene),
                            clip,
                            progress,
                        )?,
                    ))
                }
            },
        );
        character
            .analysis
            .strain
            .latest()
            .filter(|strain| strain.0 == clip)
    }

    /// Of the chosen clip; `None` until it is worked out.
    pub fn activity(&self) -> Option<Arc<Activity>> {
        let character = &self.character;
        let (rig, size) = (&character.scene.rig, character.size);
        let clip = Some(character.playback.clip).filter(|&clip| clip < rig.clips.len())?;
        let workers = Some((&self.workers, std::time::Duration::ZERO));
        character
            .analysis
            .activity
            .get(workers, "Reading the clip", (rig.revision, clip), || {
                let rig = rig.clone();
                move |progress: &Progress| Activity::of(&rig, clip, size, progress)
            })
    }

    /// Of the selected bone, while a clip is shown as the file has it.
    pub fn trail(&self) -> Option<Arc<Trail>> {
        let character = &self.character;
        let (view, spec, bone) = (
            &character.view,
            &character.playback.spec,
            character.selection.bone?,
        );
        let PoseSource::Clip { clip, time_secs } = spec.base else {
            return None;
        };
        if !spec.offsets.is_empty() || spec.motion.is_some() || spec.away_metres != 0.0 {
            return None;
        }
        let frames = Trail::frames(
            &view.scene.rig.clips[clip],
            character.frames().rate,
            time_secs,
        );
        let key = TrailKey {
            keys: view.scene.rig.revision,
            engine: view.engine,
            clip,
            bone,
            frames: frames.clone(),
        };
        Some(
            character
                .analysis
                .trail
                .get(key, || Trail::of(view, clip, bone, frames)),
        )
    }

    pub fn engine_errors(&self) -> Option<Arc<Vec<EngineError>>> {
        let character = &self.character;
        character.analysis.engines.get(
            character.later(&self.workers),
            "Trying each engine",
            character.history.state(),
            || {
                let scene = character.scene.clone();
                move |progress: &Progress| checks::engine_errors(&scene, progress)
            },
        )
    }

    pub(super) fn compare_with(&mut self, path: Option<PathBuf>) {
        let scene = self.character.scene.clone();
        let compare = move |path: PathBuf| {
            let other = formats::open(&path)?;
            Ok(Compared {
                name: other.document.file_name(),
                comparison: Comparison::new(&scene, &other.scene),
                bind: BindPose::new(&other.scene.rig).into(),
                hues: Hues::assign(&other.scene.rig).into(),
                revision: Revision::next(),
            })
        };
        if let Some(compared) = self.character.analysis.compared.take() {
            self.message = format!("Stopped comparing with {}", compared.name);
        }
        self.character.analysis.comparing = path.map(|path| {
            self.workers
                .spawn("Matching the files", move |_| Some(compare(path)))
        });
    }

    pub fn differences(&self) -> Option<Arc<Differences>> {
        let (character, compared) = (&self.character, self.character.analysis.compared.clone()?);
        character.analysis.differences.get(
            character.later(&self.workers),
            "Comparing",
            (character.history.state(), compared.revision),
            || {
                let scene = character.scene.clone();
                move |progress: &Progress| compared.comparison.differences(&scene, progress)
            },
        )
    }

    /// `None` while painting is not mirrored, or the sides are still being paired.
    pub fn symmetry(&self) -> Option<Arc<Symmetry>> {
        let (character, axis) = (&self.character, self.settings.symmetry?);
        character.analysis.symmetry.get(
            character
                .later(&self.workers)
                .filter(|_| !character.is_small()),
            "Pairing the sides",
            (
                character.scene.rig.binding,
                character.scene.rig.nodes.revision(),
                axis,
            ),
            || {
                let rig = character.scene.rig.clone();
                move |_: &Progress| Some(Symmetry::new(&rig, axis))
            },
        )
    }
}
