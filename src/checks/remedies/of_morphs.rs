//! The remedy for a morph that blows the mesh up, which is most often in another unit.

use crate::animation::{BindPose, character_size};
use crate::inspect::MorphFacts;
use crate::model::Scene;
use crate::ops::morphs::edits::ScaleMorph;
use crate::ops::{AnyEdit, Context, EditError, Edited};
use crate::symptoms::Symptom;

/// The factors between common units.
const FACTORS: [f32; 2] = [0.01, 0.001];
/// A shape that moves by less than the first share of the character's size shows nothing, and one
/// that moves by more than the second is still wrong.
const LIKELY_REACH: std::ops::Range<f32> = 1e-3..0.15;

#[derive(Debug, thiserror::Error)]
#[error("finds no unit in which the morph would be of a likely size")]
struct NoUnit;

pub fn rescaled_morph(
    scene: &Scene,
    context: &Context,
    symptom: &Symptom,
) -> Result<Edited, EditError> {
    let rig = &*scene.rig;
    let name = symptom.moment.morph_name(rig);
    let size = character_size(rig, &BindPose::new(rig));
    let facts = MorphFacts::all(rig)
        .into_iter()
        .find(|facts| Some(&facts.control.name) == name.as_ref());
    let facts = facts.ok_or(EditError::refused(NoUnit))?;
    let is_likely = |factor: &f32| LIKELY_REACH.contains(&(facts.furthest_metres * factor / size));
    let factor = FACTORS
        .into_iter()
        .find(is_likely)
        .ok_or(EditError::refused(NoUnit))?;
    let edited = AnyEdit::from(ScaleMorph {
        morphs: vec![facts.control.name],
        factor,
    })
    .make(scene, context)?;
    Ok(Edited {
        label: Some(format!("Scale the morph by {factor}")),
        ..edited
    })
}
