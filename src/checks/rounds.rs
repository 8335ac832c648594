//! Makes the repairs of some checks in turn, again and again, until none changes anything.

use super::trial::repair_if_sound;
use super::{Check, CheckContext, Finding};
use crate::engines::Engine;
use crate::model::Scene;
use crate::ops::{Context, Delta, EditError};

/// A repair can uncover another fault, such as a stray that had only a hole round it.
const MOST_ROUNDS: usize = 8;
/// The progress bar counts on one round that repairs, and one that finds nothing left.
const USUAL_ROUNDS: usize = 2;

/// A scene, and the repairs that were made to it so far.
pub struct Repairs {
    pub scene: Scene,
    /// Each finding has just the vertices that its repair changed.
    pub repaired: Vec<Finding>,
    pub refusals: Vec<Refusal>,
    /// The codes of the checks that found nothing at all in the scene as it is now.
    pub passed: Vec<&'static str>,
}

/// A repair that was tried and could not be made.
#[derive(Debug, thiserror::Error)]
#[error("{code} was not repaired. Rigscope {cause}.")]
pub struct Refusal {
    pub code: &'static str,
    pub cause: EditError,
}

impl Repairs {
    pub fn new(scene: &Scene) -> Self {
        Self {
            scene: scene.clone(),
            repaired: Vec::new(),
            refusals: Vec::new(),
            passed: Vec::new(),
        }
    }

    /// Repairs the findings that `is_wanted` picks. It returns `None` if cancelled.
    pub fn until_settled(
        &mut self,
        checks: &[&Check],
        engine: Engine,
        is_wanted: impl Fn(&Finding) -> bool,
        context: &Context,
    ) -> Option<()> {
        self.passed.clear();
        let mut unchanged_steps = 0;
        let usual_steps = USUAL_ROUNDS * checks.len();
        let steps = checks.iter().cycle().take(checks.len() * MOST_ROUNDS);
        for (step, check) in steps.enumerate() {
            context
                .progress
                .reached(step.min(usual_steps), usual_steps)?;
            let mut findings = check.run(&CheckContext::new(&self.scene, engine, context.progress));
            if findings.is_empty() {
                self.passed.push(check.code);
            }
            findings.retain(&is_wanted);
            let after = self.try_repair(check, &findings, context)?;
            if Delta::between(&self.scene, &after).is_empty() {
                unchanged_steps += 1;
            } else {
                unchanged_steps = 0;
                self.passed.clear();
                for finding in findings {
                    self.repaired
                        .extend(as_changed(finding, &self.scene, &after));
                }
                self.follow_clips(&after);
                self.scene = after;
            }
            if unchanged_steps == checks.len() {
                break;
            }
        }
        context.progress.is_wanted()
    }

    /// Returns the repaired scene, or `None` if cancelled. Only the last try of a check counts as
    /// refused, since another repair may clear its way.
    fn try_repair(
        &mut self,
        check: &Check,
        findings: &[Finding],
        context: &Context,
    ) -> Option<Scene> {
        let (scene, causes) = match repair_if_sound(&self.scene, context, &Vec::from_iter(findings))
        {
            Ok(edited) => (edited.scene, edited.refusals),
            Err(EditError::Cancelled) => return None,
            Err(cause) => (self.scene.clone(), vec![cause]),
        };
        let code = check.code;
        self.refusals.retain(|refusal| refusal.code != code);
        self.refusals
            .extend(causes.into_iter().map(|cause| Refusal { code, cause }));
        Some(scene)
    }

    /// A moment names its clip by place, which changes when a repair deletes a clip.
    fn follow_clips(&mut self, after: &Scene) {
        for finding in &mut self.repaired {
            finding.worst = finding
                .worst
                .take()
                .and_then(|worst| worst.carried(&self.scene.rig, &after.rig));
        }
    }
}

/// The finding with just the vertices that its repair changed, or `None` if it changed none.
fn as_changed(mut finding: Finding, before: &Scene, after: &Scene) -> Option<Finding> {
    let Some(site) = &mut finding.site else {
        return Some(finding);
    };
    if finding.misplaces && finding.edit.is_none() {
        let old = &before.weights[site.surface];
        let new = &after.weights[site.surface];
        site.indices
            .retain(|&vertex| old.row(vertex) != new.row(vertex));
    }
    if site.indices.is_empty() {
        None
    } else {
        Some(finding)
    }
}
