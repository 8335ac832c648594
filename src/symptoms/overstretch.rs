//! What an edit of weights does to the edges on which it acts. A strap or a cape is too small a
//! part of the character to show in the symptoms of the whole.

use rayon::prelude::*;

use super::edges::MOST_STRAIN;
use super::examination::runs;
use crate::animation::{BindPose, Pose, PoseSpec, sweeps};
use crate::geometry::median;
use crate::model::{Point, Scene, VertexId};
use crate::text::counted;

const MOST_SEARCHED_POINTS: usize = 100_000;
const MOST_FOLLOWED_POINTS: usize = 1000;
const MOST_MOMENTS: usize = 48;
/// The skin is worse if both the count and the sum grow by this factor, and the count by this many.
const WORSE_FACTOR: f32 = 1.5;
const FEWEST_MORE_EDGES: usize = 8;

/// Each list has the state before the edit, and then the one after.
#[derive(Clone, Copy, Default)]
pub struct Overstretch {
    /// How many of the followed edges double or halve at some moment.
    pub edges: [usize; 2],
    /// By how much they pass that limit together, in metres.
    excess: [f32; 2],
}

impl Overstretch {
    /// It is zero unless both scenes have the same skinned vertices.
    pub(super) fn between(before: &Scene, after: &Scene) -> Self {
        let is_comparable = before.rig.surfaces.is_same(&after.rig.surfaces)
            && before.rig.nodes.len() == after.rig.nodes.len()
            && before.rig.parts.is_same(&after.rig.parts)
            && before.rig.clips.is_same(&after.rig.clips)
            && before.weights_revision() != after.weights_revision();
        if !is_comparable {
            return Self::default();
        }
        let edges = changed_edges(before, after);
        let moments = moments(after);
        let excesses = [before, after].map(|scene| excesses(scene, &edges, &moments));
        Self {
            edges: excesses.each_ref().map(Vec::len),
            excess: excesses.map(|each| each.into_iter().sum()),
        }
    }

    pub fn is_worse(&self) -> bool {
        self.exceeds(1, 0)
    }

    fn exceeds(&self, own: usize, other: usize) -> bool {
        self.edges[own] >= self.edges[other] + FEWEST_MORE_EDGES
            && self.edges[own] as f32 > WORSE_FACTOR * self.edges[other] as f32
            && self.excess[own] > WORSE_FACTOR * self.excess[other]
    }

    /// `None` unless it is much worse or much better.
    pub fn sentence(&self) -> Option<String> {
        let [before, after] = self.edges;
        (self.exceeds(0, 1) || self.exceeds(1, 0)).then(|| {
            let after = counted(after, "edge doubles or halves", "edges double or halve");
            format!("Where the weights changed, {after} in length, and {before} did before.")
        })
    }
}

/// The edges round a sample of the points whose weights differ.
fn changed_edges(before: &Scene, after: &Scene) -> Vec<[VertexId; 2]> {
    let weld = after.rig.weld();
    let differs = |&point: &Point| before.row(weld.vertex(point)) != after.row(weld.vertex(point));
    let stride = weld.len().div_ceil(MOST_SEARCHED_POINTS).max(1);
    let changed: Vec<Point> = weld.par_all().step_by(stride).filter(differs).collect();
    let stride = changed.len().div_ceil(MOST_FOLLOWED_POINTS).max(1);
    let mut edges = Vec::new();
    for &point in changed.iter().step_by(stride) {
        let is_counted_once =
            |next: &&Point| **next > point || changed.binary_search(next).is_err();
        for &next in weld.neighbours(point).iter().filter(is_counted_once) {
            edges.push([weld.vertex(point), weld.vertex(next)]);
        }
    }
    edges
}

fn moments(scene: &Scene) -> Vec<PoseSpec> {
    if scene.rig.clips.is_empty() {
        return sweeps(&scene.rig, 4 * MOST_MOMENTS);
    }
    let all = runs(&scene.rig).concat();
    let stride = all.len().div_ceil(MOST_MOMENTS);
    all.into_iter().step_by(stride).collect()
}

/// For each edge that is overstretched at some moment, the most metres by which it is.
fn excesses(scene: &Scene, edges: &[[VertexId; 2]], moments: &[PoseSpec]) -> Vec<f32> {
    let rig = &scene.rig;
    let bind = BindPose::new(rig);
    let modelled: Vec<f32> = edges
        .iter()
        .map(|&[from, to]| bind.place(rig, from).distance(bind.place(rig, to)))
        .collect();
    let at_moment = |moment: &PoseSpec| -> Vec<f32> {
        let pose = Pose::new(rig, moment.clone());
        let strain = |(&[from, to], length): (&[VertexId; 2], &f32)| {
            pose.place(scene, from).distance(pose.place(scene, to)) / length
        };
        let strains: Vec<f32> = edges.iter().zip(&modelled).map(strain).collect();
        // A clip may scale the whole place.
        let scale = median(strains.clone()).unwrap_or(1.0);
        let excess = |(strain, length): (f32, &f32)| {
            let strain = strain / scale;
            let allowed = strain.clamp(MOST_STRAIN.recip(), MOST_STRAIN);
            if strain.is_finite() {
                (strain - allowed).abs() * length
            } else {
                0.0
            }
        };
        strains.into_iter().zip(&modelled).map(excess).collect()
    };
    let worse_of = |one: Vec<f32>, other: Vec<f32>| {
        one.into_iter().zip(other).map(|(a, b)| a.max(b)).collect()
    };
    let mut worst = moments
        .par_iter()
        .map(at_moment)
        .reduce_with(worse_of)
        .unwrap_or_default();
    worst.retain(|&excess| excess > 0.0);
    worst
}
