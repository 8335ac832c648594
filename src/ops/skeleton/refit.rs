//! Gives each vertex that lost a bone the weights, on the bones that are left, that best reproduce
//! its motion.

use glam::DVec4;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::choice::Overlaps;
use super::motion_sums::{BoneMotions, Products};
use super::slots::BoneRemap;
use crate::model::{NodeId, Point, Scene, VertexId};
use crate::ops::weights::{SlotMap, best_subset, named_row, unify_stitches};
use crate::ops::{NamedRow, Rules};
use crate::progress::Progress;
use crate::spatial::stitches;

const MOST_CANDIDATES: usize = 8;
/// A vertex may always have this many influences, which every engine reads.
const INFLUENCES: usize = 4;
/// Holds the weights near the inherited ones where bones move alike, so that neighbours do not
/// choose apart and speckle.
const RIDGE: f64 = 0.003;
/// The least ridge, as a share of a vertex's squared distance from the origin. It keeps the fit
/// solvable where no bone moves.
const LEAST_RIDGE: f64 = 1e-12;
/// The two sides of a seam are shut if their weights differ by less than this.
const SAME_WEIGHT: f32 = 0.01;
/// This many vertices share one cache of products.
const CHUNK: usize = 8192;

type Bones = SmallVec<[NodeId; MOST_CANDIDATES]>;

pub struct Refit<'a> {
    pub before: &'a Scene,
    pub remap: &'a BoneRemap,
    pub motions: &'a BoneMotions,
    pub overlaps: &'a Overlaps,
    pub rules: &'a Rules,
}

impl Refit<'_> {
    /// `inherited` is `before` with each lost bone's weight on its new owner. `None` if cancelled.
    pub fn of(&self, inherited: &Scene, progress: &Progress) -> Option<Scene> {
        let rig = &inherited.rig;
        let slots = SlotMap::new(rig);
        let mut surfaces = FxHashSet::default();
        let parts = rig
            .skinned_parts()
            .filter(|&part| surfaces.insert(rig.parts[part].surface));
        let vertices: Vec<VertexId> = parts.flat_map(|part| rig.vertices_of(part)).collect();
        let fit_chunk = |chunk: &[VertexId]| {
            progress.is_wanted()?;
            let mut products = self.motions.products();
            let mut known = FxHashMap::default();
            let fit = |&vertex: &VertexId| {
                let truth = named_row(self.before, vertex);
                let bones: Bones = truth.iter().map(|&(bone, _)| bone).collect();
                let candidates = known.entry((vertex.part(), bones)).or_insert_with(|| {
                    self.candidates(&truth, |bone| slots.has(rig, vertex, bone))
                });
                let best = self.best(vertex, &truth, candidates.as_ref()?, &mut products)?;
                self.rules
                    .settle(inherited, vertex, slots.row(rig, vertex, &best), None)
            };
            Some(chunk.iter().map(fit).collect::<Vec<_>>())
        };
        let rows: Vec<Vec<_>> = vertices
            .par_chunks(CHUNK)
            .map(fit_chunk)
            .collect::<Option<_>>()?;
        let fitted = inherited.with_rows(&vertices, |at, _| rows[at / CHUNK][at % CHUNK].clone());
        Some(if rig.skins.len() > 1 {
            self.with_stitches_shut(&fitted)
        } else {
            fitted
        })
    }

    fn owner(&self, bone: NodeId) -> NodeId {
        self.remap.get(&bone).copied().flatten().unwrap_or(bone)
    }

    /// The best weights for one vertex.
    fn best(
        &self,
        vertex: VertexId,
        truth: &NamedRow,
        candidates: &[NodeId],
        products: &mut Products,
    ) -> Option<NamedRow> {
        let point = self.motions.place(&self.before.rig, vertex);
        let mut gram = errors_against(truth, candidates, point, products);
        self.add_ridge(&mut gram, truth, candidates, point);

        let most_influences = truth.len().clamp(INFLUENCES, MOST_CANDIDATES);
        let (weights, _) = best_subset(&gram, candidates.len(), most_influences, 0)?;
        let named = weights
            .into_iter()
            .map(|(at, weight)| (candidates[at], weight as f32));
        Some(named.collect())
    }

    /// The kept bones that may move a vertex: the owners of its own bones first, then those of the
    /// neighbours of the bones that it lost, and then those of their neighbours. `None` if it lost
    /// no bone.
    fn candidates(&self, truth: &NamedRow, is_in_skin: impl Fn(NodeId) -> bool) -> Option<Bones> {
        let own = truth.iter().map(|&(bone, _)| bone);
        let lost = own.clone().filter(|bone| self.remap.contains_key(bone));
        lost.clone().next()?;
        let near = lost.flat_map(|bone| self.overlaps.neighbours(bone));
        let further = near
            .clone()
            .flat_map(|bone| self.overlaps.neighbours(self.owner(bone)));
        let mut candidates = Bones::new();
        for bone in own.chain(near).chain(further).map(|bone| self.owner(bone)) {
            if candidates.len() < MOST_CANDIDATES && !candidates.contains(&bone) && is_in_skin(bone)
            {
                candidates.push(bone);
            }
        }
        Some(candidates)
    }

    /// Adds to the Gram matrix a price for straying from the inherited weights.
    fn add_ridge(&self, gram: &mut [f64], truth: &NamedRow, candidates: &[NodeId], point: DVec4) {
        let size = candidates.len();
        let owned: NamedRow = truth
            .iter()
            .map(|&(own, weight)| (self.owner(own), weight))
            .collect();
        let inherited_weight = |bone| {
            owned
                .iter()
                .filter(|&&(owner, _)| owner == bone)
                .map(|&(_, weight)| f64::from(weight))
                .sum()
        };
        let inherited: SmallVec<[f64; MOST_CANDIDATES]> =
            candidates.iter().copied().map(inherited_weight).collect();
        let length_squared: f64 = inherited.iter().map(|weight| weight * weight).sum();
        let trace: f64 = (0..size).map(|at| gram[at * size + at].abs()).sum();
        let price = RIDGE * trace / size as f64 + LEAST_RIDGE * point.length_squared();
        for (at, entry) in gram.iter_mut().enumerate() {
            let row = at / size;
            let column = at % size;
            let identity = f64::from(row == column);
            *entry += price * (identity - inherited[row] - inherited[column] + length_squared);
        }
    }

    /// Shuts the seams between skins that the fit opened, since each side was fitted alone and
    /// rounded in its own format.
    fn with_stitches_shut(&self, fitted: &Scene) -> Scene {
        let weld = fitted.rig.weld();
        let is_shut = |scene: &Scene, stitch: &[Point; 2]| {
            let [one, other] = stitch.map(|point| named_row(scene, weld.vertex(point)));
            one.iter().all(|&(bone, weight)| {
                other
                    .iter()
                    .any(|&(same, near)| same == bone && (weight - near).abs() < SAME_WEIGHT)
            })
        };
        let mut opened = stitches(&fitted.rig);
        opened.retain(|stitch| is_shut(self.before, stitch) && !is_shut(fitted, stitch));
        unify_stitches(fitted, self.rules, &opened)
    }
}

/// For each two candidates, the mean dot product of how far each alone would carry the point from
/// where it truly goes.
fn errors_against(
    truth: &NamedRow,
    candidates: &[NodeId],
    point: DVec4,
    products: &mut Products,
) -> Vec<f64> {
    let mut dot = |one, other| point.dot(products.of(one, other) * point);
    // The weights must total 1 to the last bit, or the distance from the origin leaks in.
    let total: f64 = truth.iter().map(|&(_, weight)| f64::from(weight)).sum();
    let mut with_truth = |bone| {
        truth
            .iter()
            .map(|&(own, weight)| dot(bone, own) * f64::from(weight) / total)
            .sum::<f64>()
    };
    let means: SmallVec<[f64; MOST_CANDIDATES]> =
        candidates.iter().map(|&bone| with_truth(bone)).collect();
    let mean: f64 = truth
        .iter()
        .map(|&(own, weight)| with_truth(own) * f64::from(weight) / total)
        .sum();

    let size = candidates.len();
    let mut gram = vec![0.0; size * size];
    for row in 0..size {
        for column in 0..=row {
            gram[row * size + column] =
                dot(candidates[row], candidates[column]) - means[row] - means[column] + mean;
            gram[column * size + row] = gram[row * size + column];
        }
    }
    gram
}
