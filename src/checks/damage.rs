//! How far faults move vertices, and what may be said of one that moves none.
//!
//! Damage is measured at the keys of the clips, and between keys more than 0.05 s apart: at up to
//! 1,500 moments, or 400,000 divided by the number of nodes and bones. Where no clip moves any
//! bone, or the clips show the fault by under 0.1 mm, each bone is turned 60° both ways about each
//! axis.

use rayon::prelude::*;

use super::{CheckContext, Finding, Severity, repair};
use crate::animation::{Pose, PoseSpec, worst_of};
use crate::engines::Engine;
use crate::model::{Scene, VertexId};
use crate::ops::Rules;

/// A fault that the clips show by less than this is tried in sweeps too: another clip may be played
/// on the rig.
pub(super) const UNSEEN_METRES: f32 = 1e-4;

/// The greatest distance between the vertices in two scenes, each in its own poses, and the moment
/// of it.
pub(super) fn worst_distance(
    scenes: [(&Scene, &[Pose]); 2],
    vertices: &[VertexId],
) -> (f32, PoseSpec) {
    let [(one, poses), (other, other_poses)] = scenes;
    let (distance, moment) = worst_of(poses.len(), vertices.len(), |moment, at| {
        poses[moment]
            .place(one, vertices[at])
            .distance(other_poses[moment].place(other, vertices[at]))
    });
    (
        distance,
        poses
            .get(moment)
            .map(|pose| pose.spec.clone())
            .unwrap_or_default(),
    )
}

/// Gives a finding the distance of its vertices, as the engine reads them, from where other weights
/// put them.
pub(super) fn measure_against(context: &CheckContext, finding: &mut Finding, right: &Scene) {
    let seen = &context.view().scene;
    let vertices: Vec<VertexId> = finding.vertices().collect();
    let worst_in = |poses: &[Pose]| {
        // A repair that takes a bone out of the skin renumbers the slots.
        let is_rebound = !right.rig.skins.is_same(&seen.rig.skins);
        let rebound = poses
            .par_iter()
            .filter(|_| is_rebound)
            .map(|pose| Pose::in_engine(&right.rig, pose.spec.clone(), pose.engine));
        let rebound: Vec<Pose> = rebound.collect();
        worst_distance(
            [
                (seen, poses),
                (right, if is_rebound { &rebound } else { poses }),
            ],
            &vertices,
        )
    };
    let mut worst = worst_in(context.poses());
    if worst.0 < UNSEEN_METRES {
        let swept = worst_in(context.sweeps());
        if swept.0 >= 10.0 * UNSEEN_METRES {
            worst = swept;
        }
    }
    (finding.damage, finding.worst) = Some(worst).unzip();
}

/// Gives the findings of one check their damage, where it has not done so itself, and words that
/// fit it.
pub(super) fn measure(context: &CheckContext, findings: &mut [Finding]) {
    measure_by_repair(context, findings);
    for finding in findings {
        if context.engine.is_real && finding.check.is_about_weights() {
            let seen = &context.view().scene;
            let is_lost = |vertex: VertexId| {
                context
                    .engine
                    .loses(seen.influences(vertex.part()).slots(vertex.index()))
            };
            let vanishes = finding.vertices().any(is_lost);
            finding.vanishes = vanishes;
        }
        if finding.vanishes {
            finding.damage = finding.damage.filter(|&damage| damage >= UNSEEN_METRES);
        } else if finding.moves_nothing() {
            soften(finding, context.engine);
        }
    }
}

fn measure_by_repair(context: &CheckContext, findings: &mut [Finding]) {
    let is_open = |finding: &Finding| {
        finding.tier.is_some()
            && finding.misplaces
            && finding.worst.is_none()
            && finding.limit.is_none()
            && (finding.vertices().next().is_some() || finding.cause.is_some())
    };
    let open: Vec<&Finding> = findings.iter().filter(|finding| is_open(finding)).collect();
    if open.is_empty() {
        return;
    }
    let repaired = repair(context.scene, &Rules::default(), &open, context.progress);
    let view = context.view().followed(&repaired);
    let poses = context.poses();
    let is_rebound = repaired.rig.revision != context.rig.revision;
    let rebound: Vec<Pose> = poses
        .par_iter()
        .filter(|_| is_rebound)
        .map(|pose| view.pose(pose.spec.clone()))
        .collect();
    for finding in findings.iter_mut().filter(|finding| is_open(finding)) {
        finding.repaired = Some(repaired.clone());
        if finding.site.is_some() {
            measure_against(context, finding, &view.scene);
            continue;
        }
        let of_skin = context
            .rig
            .skinned_parts()
            .filter(|&part| context.rig.parts[part].skin == finding.skin);
        let vertices: Vec<_> = of_skin
            .flat_map(|part| context.rig.vertices_of(part))
            .collect();
        let scenes = [
            (&context.view().scene, poses),
            (&view.scene, if is_rebound { &rebound } else { poses }),
        ];
        (finding.damage, finding.worst) = Some(worst_distance(scenes, &vertices)).unzip();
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
