//! Finds the best joints and weights for one vertex. Its squared error over all poses is a
//! quadratic form in its weights.

use smallvec::{SmallVec, smallvec};

use super::products::Products;
use super::subset::best_subset;
use crate::model::{Influence, JointSlot, Row, Scene, VertexId, WeightFormat};
use crate::ops::weights::Rules;

/// The search chooses the joints for at most this many places. Any further places go to the
/// heaviest joints.
const FREE_PLACES: usize = 8;
/// It chooses them from this many of the next heaviest joints.
const CANDIDATES: usize = 12;
/// Where joints move alike, this holds the weights near the original ones.
const RIDGE: f64 = 1e-5;
/// The rounding of an entry of the form is below this share of the products that it is made of.
const ROUNDING: f64 = 1e-12;

/// What it takes to fit any vertex of a scene to `count` influences.
pub(super) struct Fit<'a> {
    pub scene: &'a Scene,
    pub rules: &'a Rules,
    pub count: usize,
    pub products: Products,
}

/// Draws a vertex toward what its neighbours chose.
pub(super) struct Cohesion {
    /// The mean of the neighbours' weights.
    pub mean: Row,
    /// The cost of each unit of squared difference from the mean.
    pub price: f64,
}

impl Fit<'_> {
    /// The best unlocked weights for a vertex, and their error.
    pub fn best(&self, vertex: VertexId, cohesion: Option<&Cohesion>) -> Option<(Row, f64)> {
        let (truth, places) = self.unlocked(vertex)?;
        let forced = places.saturating_sub(FREE_PLACES);
        let candidates = &truth.slots()[..truth.slots().len().min(forced + CANDIDATES)];
        let mut form = self.error_form(vertex, &truth, candidates)?;
        form.pull_toward(&truth, form.ridge);
        if let Some(Cohesion { mean, price }) = cohesion {
            form.pull_toward(mean, *price);
            // A joint that the neighbours had and have all given up would stay behind here as a
            // speck.
            form.rule_out(|joint| {
                mean.weight_of(joint) == 0.0 && self.moves_a_neighbour(vertex, joint)
            });
        }
        let (weights, error) = best_subset(&form.entries, candidates.len(), places, forced)?;
        let chosen = weights.into_iter().map(|(at, weight)| Influence {
            weight: weight as f32,
            ..candidates[at]
        });
        Some((Row::tidy(chosen, usize::MAX), error))
    }

    /// The weights that may change, scaled to total 1, and how many places the locked ones leave.
    fn unlocked(&self, vertex: VertexId) -> Option<(Row, usize)> {
        let skin = self.scene.rig.skin_of(vertex.part())?;
        let mut row = self.scene.tidy_row(vertex);
        let all = row.slots().len();
        row.retain(|each| !self.rules.is_locked(skin, each.joint));
        let places = self
            .count
            .checked_sub(all - row.slots().len())
            .filter(|&places| places > 0)?;
        Some((row.normalized(WeightFormat::Float)?, places))
    }

    fn moves_a_neighbour(&self, vertex: VertexId, joint: JointSlot) -> bool {
        let weld = self.scene.rig.weld();
        let around = weld
            .point(vertex)
            .map_or(&[][..], |point| weld.neighbours(point));
        around
            .iter()
            .any(|&other| self.scene.row(weld.vertex(other)).weight_of(joint) > 0.0)
    }

    /// The squared error of the vertex, as a function of its weights on the `candidates`, which are
    /// the first slots of `truth`.
    fn error_form<'c>(
        &self,
        vertex: VertexId,
        truth: &Row,
        candidates: &'c [Influence],
    ) -> Option<QuadraticForm<'c>> {
        let slots = truth.slots();
        let size = candidates.len();
        let position = self.scene.rig.position(vertex).as_dvec3().extend(1.0);
        // The weights must total 1 to the last bit, or the distance from the origin leaks in.
        let total: f64 = slots.iter().map(|each| f64::from(each.weight)).sum();
        let shares: SmallVec<[f64; CANDIDATES]> = slots
            .iter()
            .map(|each| f64::from(each.weight) / total)
            .collect();

        let mut form = QuadraticForm {
            candidates,
            entries: smallvec![0.0; size * size],
            ridge: 0.0,
        };
        // For each joint, the mean dot product of where it puts the vertex with the true place.
        let mut with_truth: SmallVec<[f64; CANDIDATES]> = smallvec![0.0; slots.len()];
        // Plain slices spare the inner loop from asking each `SmallVec` where its items are.
        let entries = &mut form.entries[..];
        let with_truth = &mut with_truth[..];
        let shares = &shares[..];
        for a in 0..slots.len() {
            for b in 0..=a {
                let product =
                    self.products
                        .of(vertex.part(), position, slots[a].joint, slots[b].joint)?;
                with_truth[a] += product * shares[b];
                if b < a {
                    with_truth[b] += product * shares[a];
                }
                if a < size {
                    entries[a * size + b] = product;
                    entries[b * size + a] = product;
                }
            }
        }
        let of_truth: f64 = with_truth
            .iter()
            .zip(shares)
            .map(|(product, share)| product * share)
            .sum();
        // From here on, places are measured from the true one.
        for (row, own) in entries.chunks_exact_mut(size).zip(&*with_truth) {
            for (entry, other) in row.iter_mut().zip(&*with_truth) {
                *entry = *entry - own - other + of_truth;
            }
        }
        let trace: f64 = entries
            .iter()
            .step_by(size + 1)
            .map(|entry| entry.abs())
            .sum();
        form.ridge = RIDGE * trace / size as f64 + ROUNDING * of_truth.abs() + f64::MIN_POSITIVE;
        Some(form)
    }
}

/// The `G` for which `wᵀ G w` is the cost of weights `w` on the candidates that total 1.
struct QuadraticForm<'c> {
    candidates: &'c [Influence],
    entries: SmallVec<[f64; 16]>,
    /// A price that is small beside the entries, and large beside their rounding.
    ridge: f64,
}

impl QuadraticForm<'_> {
    /// Adds `price` times the squared distance of the weights from `goal`.
    fn pull_toward(&mut self, goal: &Row, price: f64) {
        let length: f32 = goal.used().map(|each| each.weight * each.weight).sum();
        let wanted: SmallVec<[f32; CANDIDATES]> = self
            .candidates
            .iter()
            .map(|each| goal.weight_of(each.joint))
            .collect();
        let rows = self.entries.chunks_exact_mut(wanted.len());
        for (a, (row, own)) in rows.zip(&wanted).enumerate() {
            for (b, (entry, other)) in row.iter_mut().zip(&wanted).enumerate() {
                *entry += price * f64::from(f32::from(a == b) - own - other + length);
            }
        }
    }

    /// Makes [`best_subset`] pass over these joints, as it does any whose diagonal is not positive.
    fn rule_out(&mut self, is_unwanted: impl Fn(JointSlot) -> bool) {
        let diagonal = self.entries.iter_mut().step_by(self.candidates.len() + 1);
        for (entry, candidate) in diagonal.zip(self.candidates) {
            if is_unwanted(candidate.joint) {
                *entry = f64::NEG_INFINITY;
            }
        }
    }
}
