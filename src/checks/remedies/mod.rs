//! Tries the edits that could cure a symptom on a few poses, and chooses the one that does most.

mod of_keys;
mod of_morphs;
mod of_skeleton;
mod of_weights;

use crate::animation::{EngineView, PoseSpec};
use crate::engines::Engine;
use crate::model::{NodeId, Rig, Scene, sorted_set};
use crate::ops::{Context, EditError, Edited};
use crate::symptoms::{Examination, Symptom, SymptomKind, runs};
pub(super) use of_morphs::rescaled_morph;

/// Besides the rest pose and the symptom's own clip, this many other clips are looked at.
const MOST_OTHER_RUNS: usize = 3;
const MOMENTS_PER_RUN: usize = 4;
/// The cause is looked for on this many bones, from the symptom's own upward.
const MOST_SUSPECTED_BONES: usize = 8;
/// A later remedy changes more of the file, so it has to leave under this share of the severity.
const CLEARLY_BETTER: f32 = 0.9;

/// An edit that was made on trial.
struct Remedy {
    /// The label of its button.
    verb: &'static str,
    /// What it does, as a sentence that tells the user to do so.
    advice: String,
    scene: Scene,
}

#[derive(Debug, thiserror::Error)]
#[error("tried the edits that could apply, and none of them takes it away")]
struct NoRemedy;

pub(super) fn best_remedy(
    scene: &Scene,
    context: &Context,
    symptom: &Symptom,
) -> Result<Edited, EditError> {
    let bones = suspected_bones(&scene.rig, symptom);
    let mut remedies = of_keys::remedies(scene, symptom, &bones);
    remedies.extend(of_skeleton::remedies(scene, &bones));
    remedies.extend(of_weights::remedies(scene, context, symptom));
    let sample = sample_of_poses(&scene.rig, symptom);
    let mut best: Option<(f32, Remedy)> = None;
    for remedy in remedies {
        let view = EngineView::new(Engine::GLTF, &remedy.scene);
        let result = Examination::of_runs(&view, &sample, context.progress);
        let result = result.ok_or(EditError::Cancelled)?;
        let stays = |later: &&Symptom| later.moment.played_clip() == symptom.moment.played_clip();
        let severity = result.total_severity();
        let is_best = best
            .as_ref()
            .is_none_or(|(least, _)| severity < CLEARLY_BETTER * least);
        if is_best && !result.symptoms().iter().any(stays) {
            best = Some((severity, remedy));
        }
    }
    let (_, remedy) = best.ok_or_else(|| EditError::refused(NoRemedy))?;
    Ok(Edited {
        label: Some(remedy.verb.to_owned()),
        ..Edited::new(remedy.scene, vec![remedy.advice])
    })
}

/// The nodes whose transforms lie between the symptom's bones, the nearest first. What moves both
/// alike cannot part them, though it can blow them up.
fn suspected_bones(rig: &Rig, symptom: &Symptom) -> Vec<NodeId> {
    let shared = rig.nodes.common_ancestor(symptom.bones.iter().copied());
    let takes_all = symptom.kind <= SymptomKind::ShootsOut || symptom.bones.len() == 1;
    let mut by_steps = Vec::new();
    for &bone in &symptom.bones {
        let lineage = rig.nodes.lineage(bone);
        let below_shared =
            lineage.take_while(|&node| takes_all || node == bone || Some(node) != shared);
        by_steps.extend(below_shared.enumerate());
    }
    let mut bones = Vec::new();
    for (_, bone) in sorted_set(by_steps) {
        if !bones.contains(&bone) && bones.len() < MOST_SUSPECTED_BONES {
            bones.push(bone);
        }
    }
    bones
}

fn sample_of_poses(rig: &Rig, symptom: &Symptom) -> Vec<Vec<PoseSpec>> {
    let is_own = |run: &Vec<PoseSpec>| run.contains(&symptom.moment);
    let (own, others): (Vec<_>, Vec<_>) = runs(rig).into_iter().partition(is_own);
    let thinned = |run: Vec<PoseSpec>| -> Vec<PoseSpec> {
        let stride = run.len().div_ceil(MOMENTS_PER_RUN).max(1);
        run.into_iter().step_by(stride).collect()
    };
    let mut own_run = thinned(own.concat());
    own_run.push(symptom.moment.clone());
    let others = others.into_iter().take(1 + MOST_OTHER_RUNS).map(thinned);
    others.chain([own_run]).collect()
}
