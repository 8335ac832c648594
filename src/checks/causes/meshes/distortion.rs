//! The worst symptom of the skin, whatever its cause. `diagnose` leaves it out where another
//! finding accounts for it.

use crate::animation::PoseSpec;
use crate::checks::causes::weights::collapse;
use crate::checks::remedies::{best_remedy, rescaled_morph};
use crate::checks::{Check, CheckContext, Finding, Repair, Severity, Tier, View};
use crate::model::{Scene, sorted_set};
use crate::ops::{Context, EditError, Edited};
use crate::symptoms::{Examination, Suspect, Symptom, SymptomKind, is_keyed_stretch};
use crate::text::counted;

pub static CHECK: Check = Check {
    code: "distortion",
    title: "The skin tears, crumples or explodes",
    severity: Severity::Warning,
    why: "No cause that Rigscope knows accounts for it.",
    cure: "Go to that moment, and follow a vertex there in the calculator.",
    view: View::Strain,
    find,
    repair: Repair::judged(Tier::Offered, "Try to cure it", repair),
};

/// A finding accounts for a symptom if it moves the skin by at least this share as far.
const ACCOUNTING_SHARE: f32 = 0.25;

/// A file with more symptoms than this is not one of a few cartoon stretches.
const MOST_TOLD_APART: usize = 24;

fn find(context: &CheckContext) -> Vec<Finding> {
    let rig = context.rig;
    let Some(examination) = Examination::of(context.view(), context.progress) else {
        return Vec::new();
    };
    let symptoms = examination.symptoms();
    let is_fault = |symptom: &&&Symptom| !is_keyed_stretch(symptom, context.view());
    let fault = symptoms
        .iter()
        .take(MOST_TOLD_APART)
        .find(is_fault)
        .or(symptoms.get(MOST_TOLD_APART));
    let Some(&worst) = fault.or(symptoms.first()) else {
        return Vec::new();
    };
    let suspect = Suspect::of(worst, context.view());
    let (reason, cure) = advice(suspect);
    let mut why = match fault {
        Some(_) => format!("{} {reason}", CHECK.why),
        None => {
            "The clip stretches these bones for a while and lets them go again, as a cartoon does."
                .to_owned()
        }
    };
    let clips = sorted_set(symptoms.iter().filter_map(|each| each.clip(rig)).collect());
    if clips.len() > 1 {
        why += &format!(
            " The skin goes wrong in {}.",
            counted(clips.len(), "clip", "clips")
        );
    }
    let ends = rig.weld().with_copies(&sorted_set(worst.edge.to_vec()));
    let severity = match worst.kind {
        _ if worst.is_in_generated_pose() || fault.is_none() => Severity::Info,
        SymptomKind::Explodes => Severity::Error,
        _ => Severity::Warning,
    };
    vec![Finding {
        severity,
        why,
        cure: cure.to_owned(),
        site: context.sites(&ends).into_iter().next(),
        joints: worst.bones.clone(),
        clip: worst.clip(rig),
        worst: Some(worst.moment.clone()),
        misplaces: false,
        symptom: Some((worst.clone(), suspect)),
        ..CHECK.finding(worst.description(rig))
    }]
}

fn repair(scene: &Scene, context: &Context, findings: &[&Finding]) -> Result<Edited, EditError> {
    match findings.iter().find_map(|finding| finding.symptom.as_ref()) {
        Some((symptom, Suspect::Morph)) => rescaled_morph(scene, context, symptom),
        Some((symptom, _)) => best_remedy(scene, context, symptom),
        None => Ok(scene.clone().into()),
    }
}

/// The reason for the suspicion, and what to do about it.
fn advice(suspect: Suspect) -> (&'static str, &'static str) {
    match suspect {
        Suspect::BindPose => (
            "It shows before any clip plays, so suspect the bind pose.",
            "Compare the Bind and Rest poses, and see whether the bones lie inside the mesh.",
        ),
        Suspect::Weights => (
            "It shows when the bones are simply turned, so suspect the weights, or where the \
             joints lie.",
            "Select the skin there, and smooth it or bind it again.",
        ),
        Suspect::Morph => (
            "It shows with no bone turned, so suspect the morph, which may be in another unit or \
             made for another mesh.",
            "Select the morph, and scale it, mask it or delete it.",
        ),
        Suspect::Clip => (
            "It shows neither at rest nor when the bones are simply turned, so suspect the clip.",
            "Plot the curves of these bones at that moment, and look for keys that move or \
             scale them.",
        ),
    }
}

/// Takes out a distortion that a known cause accounts for, so that one fault is one finding. If
/// that was wrong, the distortion comes back once the cause is repaired.
pub fn drop_if_explained(findings: &mut Vec<Finding>) {
    let Some((symptom, _)) = findings.iter().find_map(|each| each.symptom.as_ref()) else {
        return;
    };
    let Symptom { kind, metres, .. } = *symptom;
    let clip = symptom.moment.played_clip();
    let is_of_morph = !symptom.moment.morph_weights.is_empty();
    let accounts_for_it = |cause: &Finding| match cause.damage {
        _ if cause.symptom.is_some() || is_of_morph => false,
        // It is only a note, because linear blending does that to any far turn.
        _ if cause.check.code == collapse::CHECK.code => {
            kind == SymptomKind::Crumples
                && cause.worst.as_ref().and_then(PoseSpec::played_clip) == clip
        }
        _ if cause.severity == Severity::Info => false,
        Some(damage) => damage >= ACCOUNTING_SHARE * metres,
        // Data that is too broken to be measured can do anything.
        None => cause.severity == Severity::Error,
    };
    if findings.iter().any(accounts_for_it) {
        findings.retain(|each| each.symptom.is_none());
    }
}
