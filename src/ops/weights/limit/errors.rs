//! How far limiting influences takes vertices from their true motion.

use rayon::prelude::*;

use crate::animation::{Deformer, EngineView, Method, Pose};
use crate::engines::Engine;
use crate::model::{Row, Scene, VertexId};
use crate::ops::weights::PoseSamples;
use crate::text::length_text;

/// Where more vertices than this are over the limit, only an even sample of them is measured.
pub(super) const MOST_VERTICES: usize = 10_000;

const MM_PER_METRE: f32 = 1000.0;

/// The places of an even sample in a list of this length.
pub(super) fn measured_places(count: usize) -> impl Iterator<Item = usize> {
    (0..count).step_by(count / MOST_VERTICES + 1)
}

/// How far the vertices that were over the limit lie from their true motion, at moments that were
/// not fitted.
#[derive(Clone, Copy, Debug, Default, serde::Serialize)]
pub struct LimitErrors {
    pub rms_mm: f32,
    pub worst_mm: f32,
}

impl LimitErrors {
    /// Measures each of the `results` of limiting `before` to `count` influences.
    pub fn of<const N: usize>(
        before: &Scene,
        vertices: &[VertexId],
        count: usize,
        results: [&Scene; N],
    ) -> [Self; N] {
        let is_over = |vertex: &VertexId| {
            before
                .influences(vertex.part())
                .used_count(vertex.in_surface())
                > count
        };
        let over: Vec<VertexId> = vertices.iter().copied().filter(is_over).collect();
        let measured: Vec<VertexId> = measured_places(over.len()).map(|at| over[at]).collect();
        let samples = PoseSamples::held_out(&before.rig);
        let truth = EngineView::new(Engine::AS_AUTHORED, before).scene;
        let mut by_vertex = vec![[Tally::default(); N]; measured.len()];
        for poses in samples.batches() {
            by_vertex
                .par_iter_mut()
                .zip(&measured)
                .for_each(|(tallies, &vertex)| {
                    for (pose, _) in &poses {
                        let right = pose.place(&truth, vertex);
                        for (tally, result) in tallies.iter_mut().zip(results) {
                            tally.count(right.distance(pose.place(result, vertex)) * MM_PER_METRE);
                        }
                    }
                });
        }
        let measurements = (samples.count() * measured.len()).max(1) as f64;
        std::array::from_fn(|result| {
            let tallies = by_vertex.iter().map(|tallies| tallies[result]);
            let squares: f64 = tallies.clone().map(|tally| tally.squares).sum();
            Self {
                rms_mm: (squares / measurements).sqrt() as f32,
                worst_mm: tallies.map(|tally| tally.worst).fold(0.0, f32::max),
            }
        })
    }
}

/// The sum of the squares of some distances, and the greatest of them.
#[derive(Clone, Copy, Default)]
struct Tally {
    squares: f64,
    worst: f32,
}

impl Tally {
    fn count(&mut self, distance: f32) {
        if distance.is_finite() {
            self.squares += f64::from(distance).powi(2);
            self.worst = self.worst.max(distance);
        }
    }
}

impl std::fmt::Display for LimitErrors {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(
            formatter,
            "{} RMS, {} at worst",
            length_text(self.rms_mm / MM_PER_METRE),
            length_text(self.worst_mm / MM_PER_METRE)
        )
    }
}

/// Least squares may give up one vertex's worst moment for its many others. This holds every vertex
/// within the worst distance that keeping the largest weights would leave, at the fitted times and
/// between them.
pub(super) struct WorstCase<'a> {
    scene: &'a Scene,
    /// The fitted poses and the held-out ones, each with the worst distance that is allowed in
    /// them.
    bounds: [(PoseSamples<'a>, f32); 2],
}

/// The two results for one vertex.
pub(super) struct Choice {
    pub vertex: VertexId,
    pub fitted: Row,
    /// The row that keeping the largest weights gives.
    pub top: Row,
}

impl<'a> WorstCase<'a> {
    /// `top` has the largest weights kept on the vertices `over` the limit.
    pub fn new(scene: &'a Scene, top: &Scene, over: &[VertexId]) -> Self {
        let differences: Vec<RowDifference> = measured_places(over.len())
            .map(|at| RowDifference::new(scene, over[at], &top.row(over[at])))
            .collect();
        let bounded = |samples: PoseSamples<'a>| {
            let distances = worst_distances(scene, &samples, &differences);
            (samples, distances.into_iter().fold(0.0, f32::max))
        };
        let samples = [
            PoseSamples::to_fit(&scene.rig),
            PoseSamples::held_out(&scene.rig),
        ];
        Self {
            scene,
            bounds: samples.map(PoseSamples::of_clips).map(bounded),
        }
    }

    /// For each choice whose fitted row cannot stay, its place and a row nearer to that of the
    /// largest weights.
    pub fn corrections(&self, choices: &[Choice]) -> Vec<(usize, Row)> {
        /// The blends of the two rows that are tried, in order.
        const SHARES_OF_TOP: [f32; 3] = [0.25, 0.5, 0.75];
        let may_stay =
            self.are_within(choices.iter().map(|choice| (choice.vertex, &choice.fitted)));
        let beyond: Vec<usize> = (0..choices.len()).filter(|&at| !may_stay[at]).collect();
        let mut blends: Vec<(VertexId, Row)> = Vec::new();
        for &at in &beyond {
            let Choice {
                vertex,
                fitted,
                top,
            } = &choices[at];
            for share in SHARES_OF_TOP {
                blends.push((*vertex, Row::mix([(fitted, 1.0 - share), (top, share)])));
            }
        }
        let is_within = self.are_within(blends.iter().map(|(vertex, row)| (*vertex, row)));

        let mut corrections = Vec::with_capacity(beyond.len());
        for (turn, at) in beyond.into_iter().enumerate() {
            let top = &choices[at].top;
            let first = turn * SHARES_OF_TOP.len();
            let row = (first..first + SHARES_OF_TOP.len())
                .filter(|&blend| is_within[blend])
                .map(|blend| &blends[blend].1)
                .find(|row| row.slots().len() <= top.slots().len())
                .unwrap_or(top);
            corrections.push((at, row.clone()));
        }
        corrections
    }

    /// For each row, whether it keeps its vertex within the bounds.
    fn are_within<'r>(&self, rows: impl Iterator<Item = (VertexId, &'r Row)>) -> Vec<bool> {
        let differences: Vec<RowDifference> = rows
            .map(|(vertex, row)| RowDifference::new(self.scene, vertex, row))
            .collect();
        if differences.is_empty() {
            return Vec::new();
        }
        let mut within = vec![true; differences.len()];
        for (samples, bound) in &self.bounds {
            let distances = worst_distances(self.scene, samples, &differences);
            for (within, distance) in within.iter_mut().zip(distances) {
                *within &= distance <= *bound;
            }
        }
        within
    }
}

/// A vertex's own weights, less those of another row. Blending is linear, so skinning with the
/// difference of two rows gives the difference of their places.
struct RowDifference {
    vertex: VertexId,
    weights: Row,
}

impl RowDifference {
    fn new(scene: &Scene, vertex: VertexId, row: &Row) -> Self {
        let mut weights = scene.unit_row(vertex).unwrap_or_default();
        for each in row.used() {
            weights.add(each.joint, -each.weight);
        }
        Self { vertex, weights }
    }

    /// How far apart the two rows put the vertex.
    #[inline]
    fn distance(&self, scene: &Scene, pose: &Pose) -> f32 {
        let deformer = Deformer::new(scene, pose, self.vertex.part(), Method::Lbs);
        deformer
            .position_with(self.vertex.in_surface(), self.weights.used())
            .length()
    }
}

/// For each difference, its greatest finite distance in any of the poses.
fn worst_distances(
    scene: &Scene,
    samples: &PoseSamples,
    differences: &[RowDifference],
) -> Vec<f32> {
    let mut worst = vec![0.0f32; differences.len()];
    for poses in samples.batches() {
        worst
            .par_iter_mut()
            .zip(differences)
            .for_each(|(worst, difference)| {
                *worst = poses
                    .iter()
                    .map(|(pose, _)| difference.distance(scene, pose))
                    .filter(|distance| distance.is_finite())
                    .fold(*worst, f32::max);
            });
    }
    worst
}
