//! How far limiting influences takes vertices from their true motion.

use rayon::prelude::*;

use crate::animation::{Deformer, EngineView, Method, Pose};
use crate::engines::Engine;
use crate::model::{Row, Scene, VertexId};
use crate::ops::weights::PoseSamples;
use crate::text::length_text;

/// Of more vertices than this, an even sample is measured.
pub(in crate::ops::weights) const MOST_VERTICES: usize = 10_000;

/// How far the vertices that were over the limit lie from their true motion, at moments that were
/// not fitted.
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
        let sample: Vec<VertexId> = over
            .iter()
            .copied()
            .step_by(over.len() / MOST_VERTICES + 1)
            .collect();
        let trials = PoseSamples::held_out(&before.rig);
        let truth = EngineView::new(Engine::AS_AUTHORED, before).scene;
        let mut each = vec![[Tally::default(); N]; sample.len()];
        for poses in trials.batches() {
            each.par_iter_mut()
                .zip(&sample)
                .for_each(|(tallies, &vertex)| {
                    for (pose, _) in &poses {
                        let right = pose.place(&truth, vertex);
                        for (tally, result) in tallies.iter_mut().zip(results) {
                            tally.count(right.distance(pose.place(result, vertex)) * 1000.0);
                        }
                    }
                });
        }
        let measurements = (trials.count() * sample.len()).max(1) as f64;
        std::array::from_fn(|result| Self {
            rms_mm: (each
                .iter()
                .map(|vertex| vertex[result].squares)
                .sum::<f64>()
                / measurements)
                .sqrt() as f32,
            worst_mm: each
                .iter()
                .map(|vertex| vertex[result].worst)
                .fold(0.0, f32::max),
        })
    }
}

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
            length_text(self.rms_mm / 1000.0),
            length_text(self.worst_mm / 1000.0)
        )
    }
}

/// Least squares may give up one vertex's worst moment for its many others. This holds every vertex
/// within the worst distance that keeping the largest weights would leave, at the fitted times and
/// between them.
pub(in crate::ops::weights) struct WorstCase<'a> {
    scene: &'a Scene,
    /// Each set of poses with its bound.
    trials: [(PoseSamples<'a>, f32); 2],
}

/// The two results for one vertex.
pub(in crate::ops::weights) struct Choice {
    pub vertex: VertexId,
    pub fitted: Row,
    /// With the largest weights kept.
    pub top: Row,
}

impl<'a> WorstCase<'a> {
    /// `top` has the largest weights kept on the vertices `over` the limit.
    pub fn new(scene: &'a Scene, top: &Scene, over: &[VertexId]) -> Self {
        let sample = over.iter().step_by(over.len() / MOST_VERTICES + 1);
        let gaps: Vec<Gap> = sample
            .map(|&vertex| Gap::new(scene, vertex, &top.row(vertex)))
            .collect();
        let bounded = |trials: PoseSamples<'a>| {
            let bound = worst_distances(scene, &trials, &gaps)
                .into_iter()
                .fold(0.0, f32::max);
            (trials, bound)
        };
        let trials = [
            PoseSamples::to_fit(&scene.rig),
            PoseSamples::held_out(&scene.rig),
        ];
        Self {
            scene,
            trials: trials.map(PoseSamples::of_clips).map(bounded),
        }
    }

    /// For each choice whose fitted row cannot stay, its place and a row nearer to that of the
    /// largest weights.
    pub fn corrections(&self, choices: &[Choice]) -> Vec<(usize, Row)> {
        const SHARES_OF_TOP: [f32; 3] = [0.25, 0.5, 0.75];
        let may_stay =
            self.are_within(choices.iter().map(|choice| (choice.vertex, &choice.fitted)));
        let beyond: Vec<usize> = (0..choices.len()).filter(|&at| !may_stay[at]).collect();
        let mixes_of = |&at: &usize| {
            let Choice {
                vertex,
                fitted,
                top,
            } = &choices[at];
            SHARES_OF_TOP.map(|share| (*vertex, Row::mix([(fitted, 1.0 - share), (top, share)])))
        };
        let mixes: Vec<(VertexId, Row)> = beyond.iter().flat_map(mixes_of).collect();
        let within = self.are_within(mixes.iter().map(|(vertex, row)| (*vertex, row)));
        let corrected = |(turn, &at): (usize, &usize)| {
            let top = &choices[at].top;
            let mut own = turn * SHARES_OF_TOP.len()..(turn + 1) * SHARES_OF_TOP.len();
            let fitting =
                own.find(|&mix| within[mix] && mixes[mix].1.slots().len() <= top.slots().len());
            (at, fitting.map_or(top, |mix| &mixes[mix].1).clone())
        };
        beyond.iter().enumerate().map(corrected).collect()
    }

    fn are_within<'r>(&self, rows: impl Iterator<Item = (VertexId, &'r Row)>) -> Vec<bool> {
        let gaps: Vec<Gap> = rows
            .map(|(vertex, row)| Gap::new(self.scene, vertex, row))
            .collect();
        let mut within = vec![true; gaps.len()];
        for (trials, bound) in self.trials.iter().filter(|_| !gaps.is_empty()) {
            for (within, distance) in within
                .iter_mut()
                .zip(worst_distances(self.scene, trials, &gaps))
            {
                *within &= distance <= *bound;
            }
        }
        within
    }
}

/// Blending is linear, so the difference of two rows of weights gives the difference of their
/// places.
struct Gap {
    vertex: VertexId,
    difference: Row,
}

impl Gap {
    /// From the vertex's own weights.
    fn new(scene: &Scene, vertex: VertexId, row: &Row) -> Self {
        let mut difference = scene.unit_row(vertex).unwrap_or_default();
        row.used()
            .for_each(|each| difference.add(each.joint, -each.weight));
        Self { vertex, difference }
    }
}

fn worst_distances(scene: &Scene, trials: &PoseSamples, gaps: &[Gap]) -> Vec<f32> {
    let mut worst = vec![0.0f32; gaps.len()];
    for poses in trials.batches() {
        worst
            .par_iter_mut()
            .zip(gaps)
            .for_each(|(worst, Gap { vertex, difference })| {
                let distance = |(pose, _): &(Pose, f64)| {
                    let deformer = Deformer::new(scene, pose, vertex.part(), Method::Lbs);
                    deformer
                        .position_with(vertex.index(), difference.used())
                        .length()
                };
                *worst = poses
                    .iter()
                    .map(distance)
                    .filter(|distance| distance.is_finite())
                    .fold(*worst, f32::max);
            });
    }
    worst
}
