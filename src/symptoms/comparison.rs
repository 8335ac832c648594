//! What an edit does to the symptoms.

use super::examination::Examination;
use super::symptom::Symptom;
use crate::animation::EngineView;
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
}

impl SymptomChange {
    /// `None` if cancelled.
    pub fn between(before: &Scene, after: &Scene, progress: &Progress) -> Option<Self> {
        if before.rig.revision == after.rig.revision
            && before.weights_revision() == after.weights_revision()
        {
            return Some(Self::default());
        }
        let examine = |scene| Examination::of(&EngineView::new(Engine::GLTF, scene), progress);
        let old = (&examine(before)?, &*before.rig);
        let new = (&examine(after)?, &*after.rig);
        Some(Self {
            eased: worse_in(old, new),
            caused: worse_in(new, old),
        })
    }

    /// A sentence on the worst that the edit causes. `rig` is the new one.
    pub fn warning(&self, rig: &Rig) -> Option<String> {
        let worst = self.caused.first()?;
        Some(format!("This edit harms the skin. {}", worst.sentence(rig)))
    }

    /// A sentence on the worst that the edit eases. `rig` is the old one.
    pub fn relief(&self, rig: &Rig) -> Option<String> {
        let worst = self.eased.first()?;
        Some(format!(
            "This is gone, or much milder: {}",
            worst.sentence(rig)
        ))
    }
}

/// The symptoms of one scene that are much worse than in the other. A clip that only one has is
/// held against the worst that the other does anywhere. Generated poses do not count, since they
/// differ once the bones do.
fn worse_in(
    (own, own_rig): (&Examination, &Rig),
    (other, other_rig): (&Examination, &Rig),
) -> Vec<Symptom> {
    let is_worse = |symptom: &&Symptom| {
        let shared_clip = symptom
            .clip(own_rig)
            .filter(|&id| other_rig.clip_place(id).is_some());
        let is_counterpart = |each: &&Symptom| {
            each.kind == symptom.kind
                && (shared_clip.is_none() || each.clip(other_rig) == shared_clip)
        };
        let counterparts = other.readings.iter().filter(is_counterpart);
        !symptom.is_in_generated_pose()
            && symptom.amount
                > CHANGE_FACTOR * counterparts.map(|each| each.amount).fold(0.0, f32::max)
    };
    own.symptoms()
        .into_iter()
        .filter(is_worse)
        .cloned()
        .collect()
}
