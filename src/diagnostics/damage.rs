//! How far faults and engines move vertices.

use rayon::prelude::*;

use super::{Finding, Study, repair};
use crate::edit::{Rules, Targets};
use crate::pose::{ENGINES, Engine, EngineView, Pose, PoseSpec, worst_of};
use crate::scene::{Progress, Scene, VertexId};

/// A fault that the clips show by less than this is tried in sweeps too: another clip may be played on the rig.
pub(super) const UNSEEN_METRES: f32 = 1e-4;

/// The greatest distance between the vertices in two scenes, each in its own poses, and the moment of it.
pub(super) fn worst_distance(scenes: [(&Scene, &[Pose]); 2], vertices: &[VertexId]) -> (f32, PoseSpec) {
    let [(one, poses), (other, other_poses)] = scenes;
    let (distance, moment) = worst_of(poses.len(), vertices.len(), |moment, at| {
        poses[moment].place(one, vertices[at]).distance(other_poses[moment].place(other, vertices[at]))
    });
    (distance, poses.get(moment).map(|pose| pose.spec.clone()).unwrap_or_default())
}

/// Gives the findings of one check their damage, where it has not done so itself.
pub(super) fn measure(study: &Study, findings: &mut [Finding]) {
    let is_open = |finding: &Finding| {
        finding.tier.is_some()
            && finding.worst.is_none()
            && (finding.vertices().next().is_some() || finding.skin.is_some())
    };
    let open: Vec<&Finding> = findings.iter().filter(|finding| is_open(finding)).collect();
    if open.is_empty() {
        return;
    }
    let repaired =
        study.view().followed(&repair(study.scene, &Rules::default(), &open, study.progress)).scene;
    let poses = study.poses();
    let rebound: Option<Vec<Pose>> = (repaired.rig.motion_revision != study.rig.motion_revision)
        .then(|| poses.par_iter().map(|pose| Pose::new(&repaired.rig, pose.spec.clone())).collect());
    let scenes = [(&study.view().scene, poses), (&repaired, rebound.as_deref().unwrap_or(poses))];
    findings.par_iter_mut().filter(|finding| is_open(finding)).for_each(|finding| {
        let of_skin = study
            .rig
            .skinned_parts()
            .filter(|&part| finding.site.is_none() && study.rig.parts[part].skin == finding.skin);
        let vertices: Vec<_> =
            finding.vertices().chain(of_skin.flat_map(|part| study.rig.vertices_of(part))).collect();
        (finding.damage, finding.worst) = Some(worst_distance(scenes, &vertices)).unzip();
    });
    let is_unseen = |finding: &&mut Finding| {
        finding.tier.is_some()
            && finding.site.is_some()
            && finding.damage.is_some_and(|damage| damage < UNSEEN_METRES)
    };
    for finding in findings.iter_mut().filter(is_unseen).filter(|_| rebound.is_none()) {
        let (sweeps, vertices) = (study.sweeps(), finding.vertices().collect::<Vec<_>>());
        let swept = worst_distance([(&study.view().scene, sweeps), (&repaired, sweeps)], &vertices);
        if swept.0 >= 10.0 * UNSEEN_METRES {
            (finding.damage, finding.worst) = Some(swept).unzip();
        }
    }
}

/// How far one engine is from the true result.
pub struct EngineError {
    /// Those whose weights it reads otherwise.
    pub vertex_count: usize,
    pub metres: f32,
    pub worst: PoseSpec,
    pub too_many_joints: bool,
}

/// In the order of [`ENGINES`]. `None` if cancelled.
pub fn engine_errors(scene: &Scene, progress: &Progress) -> Option<Vec<EngineError>> {
    let (study, truth) =
        (Study::new(scene, Engine::GLTF, progress), EngineView::new(Engine::AS_AUTHORED, scene).scene);
    let (poses, all) = (study.poses(), Targets::everything(scene).vertices);
    let error = |(done, engine): (usize, Engine)| {
        progress.reached(done, ENGINES.len())?;
        let seen = EngineView::new(engine, scene).scene;
        let vertices: Vec<VertexId> = all
            .par_iter()
            .copied()
            .filter(|&vertex| seen.row(vertex).distance(&truth.row(vertex)) > 1e-5)
            .collect();
        let (metres, worst) = worst_distance([(&seen, poses), (&truth, poses)], &vertices);
        let too_many_joints =
            scene.rig.skins.iter().any(|skin| engine.joints.is_some_and(|most| skin.joints.len() > most));
        Some(EngineError { vertex_count: vertices.len(), metres, worst, too_many_joints })
    };
    ENGINES.into_iter().enumerate().map(error).collect()
}
