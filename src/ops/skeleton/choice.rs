//! Chooses the bones to give up, one or one pair at a time, each by the least squared distance that
//! it adds.
//!
//! A bone's weight may go to the nearest kept bone above it, or to any kept bone that it shares
//! vertices with. The second matters in rigs like Rigify's, where the bones that deform do not hang
//! from one another.

use std::collections::{BTreeMap, BTreeSet};

use glam::{DMat4, DVec4};

use super::motion_sums::{BoneMotions, Products};
use super::range_of_motion::worth_in_other_clips;
use super::slots::{BoneRemap, bones_above};
use crate::model::{NodeId, Rig, Scene, sorted_set};
use crate::ops::weights::named_row;
use crate::progress::Progress;

const SAMPLED_VERTICES: usize = 200_000;
/// A bone that leaves its opposite behind counts as this many times its cost.
const WORTH_OF_SYMMETRY: f64 = 3.0;

/// By node: each bone that shares vertices with it, itself included, and the mean of `w₁ w₂ p pᵀ`
/// over all vertices.
pub struct Overlaps(Vec<BTreeMap<NodeId, DMat4>>);

impl Overlaps {
    pub fn new(scene: &Scene, motions: &BoneMotions) -> Self {
        let rig = &scene.rig;
        let count = rig.skinned_vertices().count();
        let step = count / SAMPLED_VERTICES + 1;
        let share = 1.0 / count.div_ceil(step).max(1) as f64;
        let mut overlaps = vec![BTreeMap::new(); rig.nodes.len()];
        for vertex in rig.skinned_vertices().step_by(step) {
            let point = motions.place(rig, vertex);
            let point = if point.is_finite() {
                point
            } else {
                DVec4::ZERO
            };
            let outer = DMat4::from_cols(
                point * point.x,
                point * point.y,
                point * point.z,
                point * point.w,
            );
            let row = named_row(scene, vertex);
            for &(one, weight) in row.iter() {
                for &(other, other_weight) in row.iter() {
                    let overlap = overlaps[one.index()].entry(other).or_insert(DMat4::ZERO);
                    *overlap += outer * (f64::from(weight * other_weight) * share);
                }
            }
        }
        Self(overlaps)
    }

    pub fn neighbours(&self, bone: NodeId) -> impl Iterator<Item = NodeId> + Clone {
        self.0[bone.index()].keys().copied()
    }
}

/// The best way to give up one bone.
#[derive(Clone)]
struct Offer {
    new_owner: NodeId,
    /// The mean squared distance that it adds, in square metres.
    cost: f64,
    /// The cost if the weight is shared as well as it can be with one other bone, as the refit will
    /// share it.
    refitted_cost: f64,
    /// The bones that were considered. The offer stands until one of them changes.
    rivals: Vec<NodeId>,
}

/// The state of a greedy search for the bones to give up.
pub struct Choice<'a> {
    rig: &'a Rig,
    overlaps: &'a Overlaps,
    products: Products<'a>,
    /// By node: the bone on the other side.
    partners: &'a [Option<NodeId>],
    /// By node: what losing it costs in other clips than the file's.
    worth: Vec<f64>,
    /// These bones take no weight from others.
    locked: &'a BTreeSet<NodeId>,
    /// By node: the kept bone that has its weight.
    owners: Vec<NodeId>,
    /// By node: the bones whose weight it has.
    owned: Vec<Vec<NodeId>>,
    /// The offer of each bone that may still go. It is `None` until it is worked out.
    offers: BTreeMap<NodeId, Option<Offer>>,
    pub kept_count: usize,
    squared_error: f64,
}

impl<'a> Choice<'a> {
    /// Every bone of `free` must have a bone above it that is neither free nor locked.
    pub fn new(
        scene: &'a Scene,
        motions: &'a BoneMotions,
        overlaps: &'a Overlaps,
        partners: &'a [Option<NodeId>],
        free: &BTreeSet<NodeId>,
        locked: &'a BTreeSet<NodeId>,
    ) -> Self {
        let rig = &*scene.rig;
        let owners: Vec<NodeId> = rig.nodes.iter().map(|(id, _)| id).collect();
        Self {
            rig,
            overlaps,
            products: motions.products(),
            partners,
            locked,
            worth: worth_in_other_clips(scene, &motions.bind),
            owned: owners.iter().map(|&own| vec![own]).collect(),
            owners,
            offers: free.iter().map(|&bone| (bone, None)).collect(),
            kept_count: rig.bones().count(),
            squared_error: 0.0,
        }
    }

    /// The error so far, before any weight is refitted.
    pub fn rms_metres(&self) -> f32 {
        self.squared_error.max(0.0).sqrt() as f32
    }

    pub fn remap(&self) -> BoneRemap {
        let moved = self
            .rig
            .bones()
            .filter(|bone| self.owners[bone.index()] != *bone);
        moved
            .map(|bone| (bone, Some(self.owners[bone.index()])))
            .collect()
    }

    /// Gives up bones until `count` are kept, and calls `visit` after each. `None` if cancelled.
    pub fn reduce_to(
        &mut self,
        count: usize,
        progress: &Progress,
        mut visit: impl FnMut(&Self),
    ) -> Option<()> {
        while self.kept_count > count && !self.offers.is_empty() {
            progress.is_wanted()?;
            for bone in self.next(self.kept_count - count) {
                self.give_up(bone);
                visit(self);
            }
        }
        Some(())
    }

    /// The cheapest bone or pair, of at most `room` bones.
    fn next(&mut self, room: usize) -> Vec<NodeId> {
        let free: Vec<NodeId> = self.offers.keys().copied().collect();
        let mut costs = BTreeMap::new();
        for bone in free {
            let cost = self.offer(bone).refitted_cost + self.worth[bone.index()];
            costs.insert(bone, cost);
        }
        let mut priced = Vec::new();
        for (&bone, &cost) in &costs {
            let partner = self.partners[bone.index()].filter(|&partner| partner != bone);
            let Some((partner, other_cost)) =
                partner.and_then(|partner| Some((partner, *costs.get(&partner)?)))
            else {
                priced.push((vec![bone], cost));
                continue;
            };
            if room > 1 {
                priced.push((vec![bone, partner], cost.midpoint(other_cost)));
            }
            let lopsided_cost = cost.abs() * WORTH_OF_SYMMETRY + f64::MIN_POSITIVE;
            priced.push((vec![bone], lopsided_cost));
        }
        priced
            .into_iter()
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .map(|(bones, _)| bones)
            .unwrap_or_default()
    }

    fn give_up(&mut self, bone: NodeId) {
        let Offer {
            new_owner, cost, ..
        } = *self.offer(bone);
        let moved = std::mem::take(&mut self.owned[bone.index()]);
        for each in &moved {
            self.owners[each.index()] = new_owner;
        }
        self.owned[new_owner.index()].extend(moved);
        self.offers.remove(&bone);
        for (&other, offer) in &mut self.offers {
            let is_stale = offer.as_ref().is_some_and(|offer| {
                other == new_owner
                    || offer.rivals.contains(&bone)
                    || offer.rivals.contains(&new_owner)
            });
            if is_stale {
                *offer = None;
            }
        }
        self.kept_count -= 1;
        self.squared_error += cost;
    }

    fn offer(&mut self, bone: NodeId) -> &Offer {
        let known = self.offers.get_mut(&bone).and_then(Option::take);
        let offer = known.unwrap_or_else(|| self.best_offer(bone));
        self.offers.entry(bone).or_default().insert(offer)
    }

    fn best_offer(&mut self, bone: NodeId) -> Offer {
        let can_take =
            |other: &NodeId| self.owners[other.index()] == *other && !self.locked.contains(other);
        let parent = bones_above(self.rig, bone).find(can_take).unwrap_or(bone);
        let neighbours = self.owned[bone.index()]
            .iter()
            .flat_map(|&own| self.overlaps.neighbours(own));
        let mut rivals = sorted_set(
            neighbours
                .map(|other| self.owners[other.index()])
                .chain([parent])
                .collect(),
        );
        rivals.retain(|rival| *rival != bone && !self.locked.contains(rival));

        let now = self.error_with(bone, bone);
        let mut new_owner = parent;
        let mut error = self.error_with(bone, parent);
        for &rival in &rivals {
            let rival_error = self.error_with(bone, rival);
            if rival_error < error && Some(rival) != self.partners[bone.index()] {
                new_owner = rival;
                error = rival_error;
            }
        }
        let others = rivals.iter().filter(|&&rival| rival != new_owner);
        let refitted = others
            .map(|&rival| self.error_between(bone, [new_owner, rival]))
            .fold(error, f64::min);
        Offer {
            new_owner,
            cost: error - now,
            refitted_cost: refitted - now,
            rivals,
        }
    }

    /// The least of `error_with` where two new owners share the weight. It is a parabola in their
    /// shares.
    fn error_between(&mut self, bone: NodeId, [one, other]: [NodeId; 2]) -> f64 {
        let [at_one, at_other] = [one, other].map(|new_owner| self.error_with(bone, new_owner));
        let mut product = |a, b| self.products.of(a, b);
        let apart = product(one, one) - product(one, other) * 2.0 + product(other, other);
        let moments = self.owned[bone.index()]
            .iter()
            .flat_map(|own| &self.overlaps.0[own.index()]);
        let curvature: f64 = moments
            .filter(|(own, _)| self.owners[own.index()] == bone)
            .map(|(_, moment)| inner(moment, &apart))
            .sum();
        let share = ((at_one - at_other + curvature) / (2.0 * curvature)).clamp(0.0, 1.0);
        at_one.min(at_one + share * (at_other - at_one) - curvature * share * (1.0 - share))
    }

    /// The terms of the squared error that involve the weights of `bone`, were `new_owner` to have
    /// them.
    fn error_with(&mut self, bone: NodeId, new_owner: NodeId) -> f64 {
        let mut error = 0.0;
        for &own in &self.owned[bone.index()] {
            for (&other, moment) in &self.overlaps.0[own.index()] {
                let (other_new_owner, times) = match self.owners[other.index()] {
                    owner if owner == bone => (new_owner, 1.0),
                    owner if owner == other => continue,
                    owner => (owner, 2.0),
                };
                let mut product = |a, b| self.products.of(a, b);
                let differences = product(new_owner, other_new_owner)
                    - product(new_owner, other)
                    - product(own, other_new_owner)
                    + product(own, other);
                error += times * inner(moment, &differences);
            }
        }
        error
    }
}

/// The Frobenius inner product of two matrices.
fn inner(one: &DMat4, other: &DMat4) -> f64 {
    (0..4)
        .map(|column| one.col(column).dot(other.col(column)))
        .sum()
}
