//! How far limiting influences takes vertices from their true motion.

use rayon::prelude::*;

use super::limit_poses::poses;
use crate::pose::{Base, Deformer, Engine, EngineView, Method, Pose};
use crate::scene::{Row, Scene, VertexId, length_text};

/// Of more vertices than this, an even sample is measured.
pub(super) const MOST_VERTICES: usize = 10_000;

/// How far the vertices that were over the limit lie from their true motion, at moments that were not fitted.
#[derive(Clone, Copy, Debug, Default, serde::Serialize)]
pub struct LimitErrors {
    pub rms_mm: f32,
    pub worst_mm: f32,
}

impl LimitErrors {
    pub fn of<const N: usize>(
        before: &Scene,
        vertices: &[VertexId],
        count: usize,
        results: [&Scene; N],
    ) -> [Self; N] {
        let over: Vec<_> = vertices
            .iter()
            .copied()
            .filter(|vertex| before.influences(vertex.part()).used_count(vertex.index()) > count)
            .collect();
        let (sample, poses) = (over.iter().step_by(over.len() / MOST_VERTICES + 1), poses(&before.rig, true));
        let truth = EngineView::new(Engine::AS_AUTHORED, before).scene;
        results.map(|result| {
            let at = |(pose, _): &(Pose, f64)| {
                let distances = sample
                    .clone()
                    .map(|&vertex| pose.place(&truth, vertex).distance(pose.place(result, vertex)) * 1000.0)
                    .filter(|distance| distance.is_finite());
                distances.fold((0.0, 0.0f32), |(squares, worst), distance| {
                    (squares + f64::from(distance).powi(2), worst.max(distance))
                })
            };
            let each: Vec<(f64, f32)> = poses.par_iter().map(at).collect();
            let mean_square =
                each.iter().map(|pose| pose.0).sum::<f64>() / (poses.len() * sample.len()).max(1) as f64;
            Self {
                rms_mm: mean_square.sqrt() as f32,
                worst_mm: each.iter().map(|pose| pose.1).fold(0.0, f32::max),
            }
        })
    }
}

impl std::fmt::Display for LimitErrors {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(
            formatter,
            "{} RMS, {} at worst",
            length_text(self.rms_mm / 1000.0),
            length_text(self.worst_mm / 1000.0)
        )
    }
}

/// Least squares may give up one vertex's worst moment for its many others. This holds every vertex within
/// the worst distance that keeping the largest weights would leave, at the fitted times and between them.
pub(super) struct WorstCase<'a> {
    scene: &'a Scene,
    /// Each set of poses with its bound.
    trials: [(Vec<Pose>, f32); 2],
}

impl<'a> WorstCase<'a> {
    /// `top` has the largest weights kept on the vertices `over` the limit.
    pub fn new(scene: &'a Scene, top: &Scene, over: &[VertexId]) -> Self {
        let trial = |held_out| {
            let mut poses: Vec<Pose> =
                poses(&scene.rig, held_out).into_iter().map(|(pose, _)| pose).collect();
            if !scene.rig.clips.is_empty() {
                poses.retain(|pose| matches!(pose.spec.base, Base::Clip { .. }));
            }
            let sample = over.par_iter().step_by(over.len() / MOST_VERTICES + 1);
            let worst = sample.map(|&vertex| worst_distance(scene, &poses, vertex, &top.row(vertex)));
            let bound = worst.reduce(|| 0.0, f32::max);
            (poses, bound)
        };
        Self { scene, trials: [false, true].map(trial) }
    }

    /// A row between the fitted one and that of the largest weights. `None` if the fitted one can stay.
    pub fn corrected(&self, vertex: VertexId, fitted: &Row, top: &Row) -> Option<Row> {
        let is_within = |row: &Row| {
            self.trials.iter().all(|(poses, bound)| worst_distance(self.scene, poses, vertex, row) <= *bound)
        };
        if is_within(fitted) {
            return None;
        }
        let mixes = [0.25, 0.5, 0.75].map(|share| Row::mix([(fitted, 1.0 - share), (top, share)]));
        let fitting = mixes.into_iter().find(|mix| mix.slots().len() <= top.slots().len() && is_within(mix));
        Some(fitting.unwrap_or_else(|| top.clone()))
    }
}

fn worst_distance(scene: &Scene, poses: &[Pose], vertex: VertexId, row: &Row) -> f32 {
    // Blending is linear, so the difference of the weights gives the difference of the places.
    let mut difference = scene.unit_row(vertex).unwrap_or_default();
    row.used().for_each(|each| difference.add(each.joint, -each.weight));
    let distance = |pose| {
        Deformer::new(scene, pose, vertex.part(), Method::Lbs)
            .position_with(vertex.index(), difference.used())
            .length()
    };
    poses.iter().map(distance).filter(|distance| distance.is_finite()).fold(0.0, f32::max)
}
