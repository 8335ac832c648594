//! Adds the chosen clips of other files to the character, and says how each came out.

use std::sync::Arc;

use rayon::prelude::*;

use super::adaptation::Adaptation;
use super::figure::Figure;
use super::lender::Lender;
use super::pair_map::PairMap;
use crate::animation::{EngineView, PoseSource, PoseSpec, clip_times};
use crate::engines::Engine;
use crate::model::{Channel, Clip, Rig, Scene};
use crate::ops::clips::ClipError;
use crate::ops::clips::pose_keys::make_keyable;
use crate::ops::{Context, Declaration, Edit, EditError, Edited, Subject};
use crate::progress::Progress;
use crate::symptoms::{Examination, Footing, Verdict};
use crate::text::{counted, listed};

/// The added clips share this many moments at which the skin is looked at, within these limits
/// each.
const MOMENTS: usize = 600;
const MOMENTS_PER_CLIP: [usize; 2] = [3, 16];
/// Of more clips or files than this, only those that need a look get a sentence of their own.
const MOST_DESCRIBED: usize = 8;

#[derive(Clone)]
pub struct Borrowing {
    pub lenders: Vec<Lender>,
    /// These pairs win over those that are found.
    pub given: PairMap,
    /// A rig whose bind pose stands for that of the lenders.
    pub reference: Option<Arc<Rig>>,
    /// A save writes the clips. Otherwise they are only there to test the skin with.
    pub is_kept: bool,
}

impl PartialEq for Borrowing {
    fn eq(&self, other: &Self) -> bool {
        let choices = |borrowing: &Self| {
            let lenders = borrowing.lenders.iter();
            lenders
                .map(|each| (each.rig().revision, each.is_chosen.clone()))
                .collect::<Vec<_>>()
        };
        let reference = |borrowing: &Self| borrowing.reference.as_ref().map(|rig| rig.revision);
        choices(self) == choices(other)
            && reference(self) == reference(other)
            && self.given == other.given
            && self.is_kept == other.is_kept
    }
}

impl std::fmt::Debug for Borrowing {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "Borrowing from {}", self.files())
    }
}

impl Edit for Borrowing {
    const DECLARATION: Declaration = Declaration {
        keeps_poses: true,
        ..Declaration::new(
            Subject::Other,
            "Add Clips",
            "Add the clips of other files, retargeted where the rigs differ",
        )
    };

    fn label(&self, _: &Rig) -> String {
        format!("Add Clips from {}", self.files())
    }

    fn run(&self, scene: &Scene, context: &Context) -> Result<Edited, EditError> {
        Ok(self.add_clips(scene, context.progress)?)
    }
}

/// A clip of a lender, with the channels that it gives the character.
struct Retargeted {
    lender: usize,
    clip: usize,
    channels: Vec<Channel>,
}

impl Borrowing {
    /// Each file comes with its name.
    pub fn new(files: Vec<(String, Scene)>, target: &Scene) -> Self {
        let target = Figure::new(target);
        let lender = |(name, scene): (String, Scene)| Lender::new(name, &scene, &target);
        Self {
            lenders: files.into_par_iter().map(lender).collect(),
            given: PairMap::default(),
            reference: None,
            is_kept: true,
        }
    }

    /// Every pair of the first file, to be saved.
    pub fn whole_map(&self, target: &Rig) -> PairMap {
        let Some(lender) = self.lenders.first() else {
            return self.given.clone();
        };
        let pairs = lender.pairs(target, &self.given);
        let entry = |bone| {
            let driver = pairs
                .get(&bone)
                .map(|&driver| lender.rig().nodes.label(driver).to_owned());
            (target.nodes.label(bone).to_owned(), driver)
        };
        PairMap(target.bones().map(entry).collect())
    }

    fn files(&self) -> String {
        match &self.lenders[..] {
            [only] => only.name.clone(),
            all => counted(all.len(), "file", "files"),
        }
    }

    fn add_clips(&self, scene: &Scene, progress: &Progress) -> Result<Edited, ClipError> {
        if self
            .lenders
            .iter()
            .all(|lender| lender.is_chosen.is_empty())
        {
            return Err(ClipError::NothingToBorrow(self.files()));
        }
        let chosen = self.lenders.iter().enumerate().flat_map(|(lender, each)| {
            (0..each.is_chosen.len())
                .filter(|&clip| each.is_chosen[clip])
                .map(move |clip| (lender, clip))
        });
        let chosen: Vec<(usize, usize)> = chosen.collect();
        if chosen.is_empty() {
            return Ok(Edited::nothing(scene, "No clip is chosen."));
        }
        let target = Figure::new(scene);
        let footing = target.anatomy.as_ref().map(|anatomy| {
            Footing::of_skin(scene, anatomy)
                .unwrap_or_else(|| Footing::of_bones(anatomy, &anatomy.stance))
        });
        let adaptations: Vec<Adaptation> = self
            .lenders
            .par_iter()
            .map(|lender| {
                Adaptation::new(
                    (&self.given, self.reference.as_deref()),
                    lender,
                    &target,
                    footing.as_ref(),
                )
            })
            .collect();
        let retarget = |&(lender, clip): &(usize, usize)| {
            progress.is_wanted()?;
            Some(Retargeted {
                lender,
                clip,
                channels: adaptations[lender].channels(clip),
            })
        };
        let all: Option<Vec<Retargeted>> = chosen.par_iter().map(retarget).collect();
        let (empty, added): (Vec<_>, Vec<_>) = all
            .ok_or(ClipError::Cancelled)?
            .into_iter()
            .partition(|each| each.channels.is_empty());
        if added.is_empty() {
            return Err(adaptations[empty[0].lender].refusal());
        }
        let result = scene.with_rig(|rig| self.append(rig, &added));
        let first = scene.rig.clips.len();
        let verdicts =
            verdicts(&result, first, &added, &adaptations, progress).ok_or(ClipError::Cancelled)?;
        let lines = self.lines(&result.rig, &adaptations, &verdicts, &empty);
        Ok(Edited {
            verdicts,
            ..Edited::new(result, lines)
        })
    }

    fn append(&self, rig: &mut Rig, added: &[Retargeted]) {
        let transforms = added
            .iter()
            .flat_map(|each| &each.channels)
            .filter(|each| each.property.is_transform());
        make_keyable(rig, transforms.map(|each| each.node));
        for Retargeted {
            lender,
            clip,
            channels,
        } in added
        {
            let name = self.lenders[*lender].clip_name(*clip);
            rig.add_clip(Clip {
                is_borrowed: !self.is_kept,
                ..Clip::new(0, name, channels.clone())
            });
        }
    }

    fn lines(
        &self,
        rig: &Rig,
        adaptations: &[Adaptation],
        verdicts: &[Verdict],
        empty: &[Retargeted],
    ) -> Vec<String> {
        let names: Vec<String> = rig.clips[rig.clips.len() - verdicts.len()..]
            .iter()
            .map(Clip::label)
            .collect();
        let names = listed(names.iter().map(String::as_str));
        let mut lines = match adaptations {
            [only] => vec![
                format!("Added {names} from {}, {}.", self.files(), only.method()),
                only.pairs_sentence(),
            ],
            _ => vec![format!("Added {names} from {}.", self.files())],
        };
        if !empty.is_empty() {
            let names: Vec<String> = empty
                .iter()
                .map(|each| self.lenders[each.lender].clip_name(each.clip))
                .collect();
            lines.push(format!(
                "Left out {}, in which no paired bone has keys.",
                listed(names.iter().map(String::as_str))
            ));
        }
        let is_long = verdicts.len() > MOST_DESCRIBED;
        if is_long {
            let good = verdicts.iter().filter(|verdict| verdict.good).count();
            lines.push(format!("{good} of {} clips came out well.", verdicts.len()));
        }
        let described = verdicts.iter().filter(|verdict| !(is_long && verdict.good));
        lines.extend(described.map(|verdict| verdict.sentence(rig)));
        lines
    }
}

/// The added clips lie in the result from the place `first` on. `None` if cancelled.
fn verdicts(
    result: &Scene,
    first: usize,
    added: &[Retargeted],
    adaptations: &[Adaptation],
    progress: &Progress,
) -> Option<Vec<Verdict>> {
    let rig = &*result.rig;
    let count = (MOMENTS / added.len()).clamp(MOMENTS_PER_CLIP[0], MOMENTS_PER_CLIP[1]);
    let run = |clip: usize| -> Vec<PoseSpec> {
        let times = clip_times(&rig.clips[clip], count).into_iter();
        times
            .map(|time_secs| PoseSource::Clip { clip, time_secs }.into())
            .collect()
    };
    let runs: Vec<_> = (first..rig.clips.len()).map(run).collect();
    let examination =
        Examination::of_runs(&EngineView::new(Engine::GLTF, result), &runs, progress)?;
    let symptoms = examination.symptoms();
    let verdict = |(at, each): (usize, &Retargeted)| {
        let worst = symptoms
            .iter()
            .find(|symptom| symptom.moment.played_clip() == Some(first + at));
        let strain = worst.map(|symptom| symptom.sentence(rig));
        adaptations[each.lender].verdict((each.lender, each.clip), rig, first + at, strain)
    };
    Some(added.par_iter().enumerate().map(verdict).collect())
}
