//! What an edit does to the symptoms.

use std::cmp::Ordering;

use super::examination::{Examination, runs};
use super::overstretch::Overstretch;
use super::symptom::Symptom;
use crate::animation::{EngineView, PoseSpec};
use crate::engines::Engine;
use crate::model::{Rig, Scene};
use crate::progress::Progress;

/// A symptom has changed if its amount has by this factor. Less may come from sampling other
/// moments or other edges.
const CHANGE_FACTOR: f32 = 1.5;

/// Both lists have the worst first.
#[derive(Default)]
pub struct SymptomChange {
    /// The symptoms of the old scene that are gone or much milder.
    pub eased: Vec<Symptom>,
    /// The symptoms of the new scene that are new or much worse.
    pub caused: Vec<Symptom>,
    pub overstretch: Overstretch,
}

impl SymptomChange {
    /// `None` if cancelled.
    pub fn between(before: &Scene, after: &Scene, progress: &Progress) -> Option<Self> {
        if before.rig.revision == after.rig.revision
            && before.weights_revision() == after.weights_revision()
        {
            return Some(Self::default());
        }
        let examine = |scene: &Scene, other: &Scene| {
            let mut runs = runs(&scene.rig);
            if differ_only_in_keys(scene, other) {
                runs.retain(|run| plays_changed_clip(run, &scene.rig, &other.rig));
            }
            Examination::of_runs(&EngineView::new(Engine::GLTF, scene), &runs, progress)
        };
        let old = (&examine(before, after)?, &*before.rig);
        let new = (&examine(after, before)?, &*after.rig);
        Some(Self {
            eased: worse_in(old, new),
            caused: worse_in(new, old),
            overstretch: Overstretch::between(before, after),
        })
    }

    /// A sentence on the worst that the edit causes. `rig` is the new one.
    pub fn warning(&self, rig: &Rig) -> Option<String> {
        let worst = self.caused.first()?;
        Some(format!("This edit harms the skin. {}", worst.sentence(rig)))
    }

    /// Sentences on the worst that the edit eases, and on the place where it acts. `rig` is the
    /// old one.
    pub fn remarks(&self, rig: &Rig) -> Vec<String> {
        let relief =
            |worst: &Symptom| format!("This is gone, or much milder: {}", worst.sentence(rig));
        let relief = self.eased.first().map(relief);
        relief
            .into_iter()
            .chain(self.overstretch.sentence())
            .collect()
    }
}

/// Whether both have the same clips by id, and nothing differs that another clip would show.
fn differ_only_in_keys(one: &Scene, other: &Scene) -> bool {
    one.weights_revision() == other.weights_revision()
        && one.rig.nodes.is_same(&other.rig.nodes)
        && one.rig.has_layout_of(&other.rig)
}

fn plays_changed_clip(run: &[PoseSpec], rig: &Rig, other: &Rig) -> bool {
    let clip = run.first().and_then(PoseSpec::played_clip);
    clip.is_some_and(|clip| rig.clips[clip].channels != other.clips[clip].channels)
}

/// The symptoms of one scene that are much worse than in the other, or of a worse kind. A clip that
/// only one has is held against the worst that the other does anywhere. Generated poses do not
/// count, since they differ once the bones do.
fn worse_in(
    (own, own_rig): (&Examination, &Rig),
    (other, other_rig): (&Examination, &Rig),
) -> Vec<Symptom> {
    let is_worse = |symptom: &&Symptom| {
        let shared_clip = symptom
            .clip(own_rig)
            .filter(|&id| other_rig.clip_place(id).is_some());
        let in_same_clip =
            |each: &&Symptom| shared_clip.is_none() || each.clip(other_rig) == shared_clip;
        let is_as_bad = |each: &Symptom| match each.kind.cmp(&symptom.kind) {
            Ordering::Less => each.is_visible() && !each.is_in_generated_pose(),
            Ordering::Equal => CHANGE_FACTOR * each.amount >= symptom.amount,
            Ordering::Greater => false,
        };
        !symptom.is_in_generated_pose()
            && !other.readings.iter().filter(in_same_clip).any(is_as_bad)
    };
    own.symptoms()
        .into_iter()
        .filter(is_worse)
        .cloned()
        .collect()
}
