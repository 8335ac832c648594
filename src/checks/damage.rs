//! How far faults move vertices, and what may be said of one that moves none.
//!
//! Damage is measured at the keys of the clips, and between keys more than 0.05 s apart: at up to
//! 1,500 moments, or 400,000 divided by the number of nodes and bones. Where no clip moves any
//! bone, or the clips show the fault by under 0.1 mm, each bone is turned 60° both ways about each
//! axis.

use rayon::prelude::*;

use super::repair::repair;
use super::{CheckContext, Finding, Severity};
use crate::animation::{Pose, PoseSpec, worst_of};
use crate::engines::Engine;
use crate::model::{Scene, VertexId};
use crate::ops::{Context, Edited, Rules};

/// A fault that the clips show by less than this is tried in sweeps too: another clip may be played
/// on the rig.
pub(super) const UNSEEN_METRES: f32 = 1e-4;
/// The sweeps replace the clips as the measure of a fault if they show it by at least this.
const LEAST_SWEPT_METRES: f32 = 10.0 * UNSEEN_METRES;

/// The greatest distance that a search found, and the pose in which it did.
pub(super) struct WorstDistance {
    pub metres: f32,
    pub pose: PoseSpec,
}

impl WorstDistance {
    /// The greater of the two, or `self` if they are equal.
    pub fn max(self, other: Self) -> Self {
        if other.metres > self.metres {
            other
        } else {
            self
        }
    }

    pub fn record_in(self, finding: &mut Finding) {
        finding.damage = Some(self.metres);
        finding.worst = Some(self.pose);
    }
}

/// The greatest distance between the vertices in two scenes, each in its own poses.
pub(super) fn worst_distance(
    scenes: [(&Scene, &[Pose]); 2],
    vertices: &[VertexId],
) -> WorstDistance {
    let [(one, poses), (other, other_poses)] = scenes;
    let (metres, moment) = worst_of(poses.len(), vertices.len(), |moment, at| {
        poses[moment]
            .place(one, vertices[at])
            .distance(other_poses[moment].place(other, vertices[at]))
    });
    let pose = poses.get(moment).map(|pose| pose.spec.clone());
    WorstDistance {
        metres,
        pose: pose.unwrap_or_default(),
    }
}

/// Gives a finding its damage: how far its vertices, as the engine reads them, lie from where the
/// `correct` scene puts them.
pub(super) fn measure_against(context: &CheckContext, finding: &mut Finding, correct: &Scene) {
    let seen = &context.view().scene;
    let vertices: Vec<VertexId> = finding.vertices().collect();
    let worst_in = |poses: &[Pose]| {
        if correct.rig.skins.is_same(&seen.rig.skins) {
            return worst_distance([(seen, poses), (correct, poses)], &vertices);
        }
        // A repair that takes a bone out of the skin renumbers the slots.
        let correct_poses: Vec<Pose> = poses
            .par_iter()
            .map(|pose| Pose::in_engine(&correct.rig, pose.spec.clone(), pose.engine))
            .collect();
        worst_distance([(seen, poses), (correct, &correct_poses)], &vertices)
    };
    let mut worst = worst_in(context.poses());
    if worst.metres < UNSEEN_METRES {
        let swept = worst_in(context.sweeps());
        if swept.metres >= LEAST_SWEPT_METRES {
            worst = swept;
        }
    }
    worst.record_in(finding);
}

/// Gives the findings of one check their damage, where it has not done so itself, and words that
/// fit it.
pub(super) fn measure(context: &CheckContext, findings: &mut [Finding]) {
    measure_by_repair(context, findings);
    for finding in findings {
        if context.engine.is_real && finding.check.is_about_weights() {
            let seen = &context.view().scene;
            let is_lost = |vertex: VertexId| {
                let slots = seen.influences(vertex.part()).slots(vertex.in_surface());
                context.engine.loses(slots)
            };
            let vanishes = finding.vertices().any(is_lost);
            finding.vanishes = vanishes;
        }
        if finding.vanishes {
            finding.damage = finding.damage.filter(|&damage| damage >= UNSEEN_METRES);
        } else if finding.moves_nothing() {
            soften(finding, context.engine);
        } else if let Some(share) = finding.visible_from {
            let visible = share * context.sampled_skin().size;
            if finding.damage.is_some_and(|damage| damage < visible) {
                finding.severity = Severity::Info;
            }
        }
    }
}

/// Whether a finding still lacks a damage that its repair can show.
fn is_unmeasured(finding: &Finding) -> bool {
    finding.tier.is_some()
        && finding.misplaces
        && finding.worst.is_none()
        && finding.limit.is_none()
        && (finding.vertices().next().is_some() || finding.cause.is_some())
}

/// Measures each finding against the scene in which all of them are repaired.
fn measure_by_repair(context: &CheckContext, findings: &mut [Finding]) {
    let unmeasured: Vec<&Finding> = findings
        .iter()
        .filter(|finding| is_unmeasured(finding))
        .collect();
    if unmeasured.is_empty() {
        return;
    }
    let rig = context.rig;
    let rules = Rules::default();
    // A repair that fails has nothing to measure against. Its cause is shown when it is asked for.
    let Ok(Edited {
        scene: repaired, ..
    }) = repair(
        context.scene,
        &Context::new(&rules, context.progress),
        &unmeasured,
    )
    else {
        return;
    };
    let repaired_view = context.view().followed(&repaired);
    let poses = context.poses();
    let posed_again: Vec<Pose>;
    let repaired_poses = if repaired.rig.revision == rig.revision {
        poses
    } else {
        let pose_again = |pose: &Pose| repaired_view.pose(pose.spec.clone());
        posed_again = poses.par_iter().map(pose_again).collect();
        &posed_again
    };
    for finding in findings.iter_mut().filter(|finding| is_unmeasured(finding)) {
        finding.repaired = Some(repaired.clone());
        if finding.site.is_some() {
            measure_against(context, finding, &repaired_view.scene);
            continue;
        }
        let vertices_of_skin: Vec<VertexId> = rig
            .skinned_parts()
            .filter(|&part| rig.parts[part].skin == finding.skin)
            .flat_map(|part| rig.vertices_of(part))
            .collect();
        let scenes = [
            (&context.view().scene, poses),
            (&repaired_view.scene, repaired_poses),
        ];
        worst_distance(scenes, &vertices_of_skin).record_in(finding);
    }
}

/// A fault that moves nothing is an error only if it breaks a rule, and its check's usual reason is
/// not true of it.
fn soften(finding: &mut Finding, engine: Engine) {
    if !finding.breaks_rule {
        finding.severity = Severity::Info;
    }
    if finding.why != finding.check.why {
        return;
    }
    let place = if engine.is_real {
        format!(" in {}", engine.title())
    } else {
        String::new()
    };
    finding.why = match finding.severity {
        Severity::Error => format!(
            "It moves nothing{place}, but glTF forbids it, so the Khronos validator rejects the \
             file."
        ),
        _ => format!("It moves nothing{place}, in the file's clips or when each bone is turned."),
    };
}
