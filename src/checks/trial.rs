//! Tries a repair that guesses, and keeps it only if its finding goes and the skin is no worse.

use super::repair::repair;
use super::{Check, CheckContext, Finding, Severity, Tier, View};
use crate::engines::Engine;
use crate::model::{Scene, VertexIndex};
use crate::ops::{Context, Delta, EditError, Edited, Rules};
use crate::progress::Progress;
use crate::symptoms::SymptomChange;

/// Findings whose repairs fail together are tried in halves, this many times over.
const MOST_HALVINGS: usize = 3;
/// A finding is left if it still has this share of its vertices.
const LEFT_SHARE: f32 = 0.5;
/// On a larger character a repair is not tried until it is asked for.
const MOST_VERTICES_TRIED_AHEAD: usize = 200_000;

/// Each message reads on from "Rigscope".
#[derive(Clone, Debug, thiserror::Error)]
pub enum Rejection {
    #[error("tried the repair and took it back, because the fault stays")]
    FaultStays,
    #[error("tried the repair and took it back, because it harms the skin. {0}")]
    Harms(String),
}

/// The repairs that passed, and for each finding why its repair did not.
struct Trial {
    edited: Edited,
    failures: Vec<Option<EditError>>,
}

/// Makes the repairs of findings that are all of one check. The result says why any was left out.
pub fn repair_if_sound(
    scene: &Scene,
    context: &Context,
    findings: &[&Finding],
) -> Result<Edited, EditError> {
    if !findings.iter().any(|finding| needs_trial(finding)) {
        return repair(scene, context, findings);
    }
    let Trial {
        mut edited,
        failures,
    } = trial(scene, context, findings, MOST_HALVINGS)?;
    edited.refusals.extend(failures.into_iter().flatten());
    edited.refusals.dedup_by_key(|cause| cause.to_string());
    Ok(edited)
}

/// Takes the button off each finding whose repair would not pass, and says why in its cure.
/// Returns `None` if cancelled.
pub(super) fn keep_sound_offers(
    scene: &Scene,
    findings: &mut [Finding],
    progress: &Progress,
) -> Option<()> {
    if scene.rig.vertex_count() > MOST_VERTICES_TRIED_AHEAD {
        return Some(());
    }
    let rules = Rules::default();
    let context = Context::new(&rules, progress);
    for of_check in findings.chunk_by_mut(|a, b| a.check.code == b.check.code) {
        let offered: Vec<&Finding> = of_check.iter().filter(|each| needs_trial(each)).collect();
        let is_slow = of_check[0]
            .check
            .repair
            .as_ref()
            .is_some_and(|repair| repair.is_slow);
        if offered.is_empty() || is_slow {
            continue;
        }
        let Trial { edited, failures } = trial(scene, &context, &offered, MOST_HALVINGS).ok()?;
        let offered = of_check.iter_mut().filter(|each| needs_trial(each));
        for (finding, failure) in offered.zip(failures) {
            match failure {
                Some(cause) => withdraw(finding, &cause),
                None if finding.symptom.is_some() => {
                    finding.verb.clone_from(&edited.label);
                    finding.cure = edited.lines.join(" ");
                }
                None => {}
            }
        }
    }
    Some(())
}

fn withdraw(finding: &mut Finding, cause: &EditError) {
    finding.tier = None;
    finding.edit = None;
    finding.cure = if finding.symptom.is_some() {
        format!("Rigscope {cause}. {}", finding.cure)
    } else {
        format!("Rigscope {cause}.")
    };
    // Its damage was the distance from a repair that has turned out to be worse than the fault.
    let is_harmful = matches!(cause.refusal(), Some(Rejection::Harms(_)));
    if is_harmful && finding.repaired.take().is_some() && !finding.breaks_rule {
        finding.severity = Severity::Info;
    }
}

/// An exact repair has only one result, and an engine's limit has to be met whatever it costs.
fn needs_trial(finding: &Finding) -> bool {
    finding.is_judgement() && finding.tier.is_some_and(|tier| tier != Tier::Engine)
}

/// It fails only if cancelled.
fn trial(
    scene: &Scene,
    context: &Context,
    findings: &[&Finding],
    halvings: usize,
) -> Result<Trial, EditError> {
    match attempt(scene, context, findings) {
        Ok(edited) => Ok(Trial {
            edited,
            failures: vec![None; findings.len()],
        }),
        Err(EditError::Cancelled) => Err(EditError::Cancelled),
        Err(cause) if findings.len() == 1 || halvings == 0 => Ok(Trial {
            edited: scene.clone().into(),
            failures: vec![Some(cause); findings.len()],
        }),
        Err(_) => {
            let (first, second) = findings.split_at(findings.len() / 2);
            let first = trial(scene, context, first, halvings - 1)?;
            let second = trial(&first.edited.scene, context, second, halvings - 1)?;
            Ok(Trial {
                edited: second.edited,
                failures: [first.failures, second.failures].concat(),
            })
        }
    }
}

fn attempt(scene: &Scene, context: &Context, findings: &[&Finding]) -> Result<Edited, EditError> {
    let edited = repair(scene, context, findings)?;
    if let Some(cause) = edited.refusals.first() {
        return Err(cause.clone());
    }
    // Locked bones can leave a repair nothing to do, which the caller says in its own words.
    if !context.rules.locked.is_empty() && Delta::between(scene, &edited.scene).is_empty() {
        return Ok(edited);
    }
    let check = findings[0].check;
    let later = check.run(&CheckContext::new(
        &edited.scene,
        Engine::GLTF,
        context.progress,
    ));
    context.progress.is_wanted().ok_or(EditError::Cancelled)?;
    // The rim of a wide patch shows only once its middle is gone, and the next round takes it.
    let goes_on = |later: &Finding| {
        check.view == View::Territory && findings.iter().any(|each| each.joints == later.joints)
    };
    if !later.iter().any(goes_on) {
        require_harmless(check, [scene, &edited.scene], context.progress)?;
    }
    let stays = |finding: &&Finding| later.iter().any(|later| is_still(finding, later));
    if findings.iter().any(stays) {
        return Err(EditError::refused(Rejection::FaultStays));
    }
    Ok(edited)
}

fn require_harmless(
    check: &Check,
    [before, after]: [&Scene; 2],
    progress: &Progress,
) -> Result<(), EditError> {
    let change = SymptomChange::between(before, after, progress).ok_or(EditError::Cancelled)?;
    let harm = match change.caused.first() {
        Some(worst) => Some(worst.sentence(&after.rig)),
        None if change.overstretch.is_worse() && !check.frees_rigid_skin() => {
            change.overstretch.sentence()
        }
        None => None,
    };
    match harm {
        Some(harm) => Err(EditError::refused(Rejection::Harms(
            harm.trim_end_matches('.').to_owned(),
        ))),
        None => Ok(()),
    }
}

/// Whether a finding of the repaired scene is the same fault as this one, and not much less.
fn is_still(finding: &Finding, later: &Finding) -> bool {
    let subject = |each: &Finding| (each.clip, each.node, each.skin);
    let is_same_place = match (&finding.site, &later.site) {
        (Some(site), Some(later)) => {
            // A layer that pokes through beside the old place is the same fault. Other weights
            // there are another.
            let is_left = |vertex: &&VertexIndex| {
                finding.check.view == View::Layers || site.indices.binary_search(vertex).is_ok()
            };
            site.surface == later.surface
                && later.indices.iter().filter(is_left).count() as f32
                    >= LEFT_SHARE * site.indices.len() as f32
        }
        _ => finding.check.view != View::Motion || finding.worst == later.worst,
    };
    let is_same_morph = finding.check.view != View::Morph || finding.worst == later.worst;
    subject(finding) == subject(later)
        && is_same_morph
        && finding.joints == later.joints
        && is_same_place
        && later.severity >= finding.severity
}
