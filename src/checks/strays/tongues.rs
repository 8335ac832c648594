//! Tongues of weight that run far from their bone, and stay high or end in cliffs. A true falloff
//! that reaches so far fades.

use std::cell::OnceCell;

use rustc_hash::FxHashSet;

use super::NOTICEABLE_SHARE;
use super::field::{RELATED_STEPS, Scratch, WeightField, sample};
use crate::geometry::median;
use crate::model::{JointSlot, Point, sorted_set};

/// A cliff is an edge along which a noticeable weight falls to under this share of itself.
const CLIFF_SHARE: f32 = 0.25;
/// A point is far if it lies this many times as far from the bone as from the bone that hosts it,
/// and as the bone's own skin does.
const FAR_RATIO: f32 = 2.5;
/// A tongue is followed back toward its bone until it is only this far.
const WITHIN_REACH_RATIO: f32 = 1.5;
/// An edge of over this share of its distance from the bone is no cliff, but a low-poly mesh's own
/// falloff.
const LONGEST_EDGE: f32 = 0.3;
/// No falloff keeps this share on the skin of a far and unrelated bone.
const HIGH_SHARE: f32 = 0.2;
/// A tongue stays high if it has this many times the weight of a linear falloff by distance.
const FALLOFF_EXCESS: f32 = 1.5;
/// A bone's own skin is where it has at least this share of the weight.
const OWN_SKIN_WEIGHT: f32 = 0.5;
const THICKNESS_SAMPLES: usize = 256;

/// Looks for the tongues of one bone.
struct TongueSearch<'a> {
    field: &'a WeightField<'a>,
    shares: &'a [f32],
    thickness: OnceCell<f32>,
}

pub fn stray_points(field: &WeightField, scratch: &Scratch) -> Vec<Point> {
    let search = TongueSearch {
        field,
        shares: &scratch.shares,
        thickness: OnceCell::new(),
    };
    [search.ending_in_cliffs(), search.staying_high()].concat()
}

impl TongueSearch<'_> {
    /// How far the bone's own skin usually lies from it.
    fn thickness(&self) -> f32 {
        let field = self.field;
        *self.thickness.get_or_init(|| {
            let distances = sample(field.support, THICKNESS_SAMPLES)
                .filter(|&&(_, share)| share >= OWN_SKIN_WEIGHT)
                .map(|&(point, _)| field.distance(field.joint, point));
            median(distances.collect()).unwrap_or(0.0)
        })
    }

    /// A point's distance from the bone, over that from the nearest host or over the bone's
    /// thickness, whichever is greater.
    fn distance_ratio(&self, point: Point, hosts: &[JointSlot]) -> f32 {
        let nearest = hosts
            .iter()
            .map(|&host| self.field.distance(host, point))
            .fold(f32::INFINITY, f32::min);
        self.field.distance(self.field.joint, point) / nearest.max(self.thickness())
    }

    /// No other point is far, whichever bone hosts it.
    fn is_beyond_own_skin(&self, point: Point) -> bool {
        self.field.distance(self.field.joint, point) / self.thickness() > FAR_RATIO
    }

    fn is_bare(&self, point: Point) -> bool {
        self.field.share(point) < CLIFF_SHARE * NOTICEABLE_SHARE
    }

    /// Floods from the seeds back toward the bone, and stops where the points are within its reach.
    fn outlying(&self, seeds: &[Point], hosts: Vec<JointSlot>) -> Vec<Point> {
        let hosts = sorted_set(hosts);
        self.field.weld.flood(seeds, |point| {
            !self.is_bare(point) && self.distance_ratio(point, &hosts) > WITHIN_REACH_RATIO
        })
    }

    /// The far and unrelated bone on whose skin the weight stays high at this point, if there is
    /// one.
    fn unrelated_host(&self, point: Point, share: f32) -> Option<JointSlot> {
        let field = self.field;
        let host = field.heaviest_two[point.index()]
            .into_iter()
            .find(|each| each.joint != field.joint)?;
        let is_far = || {
            let least_ratio = FAR_RATIO.max(FALLOFF_EXCESS / share - 1.0);
            self.distance_ratio(point, &[host.joint]) > least_ratio
        };
        // The tests are in the order of their cost.
        let is_stray = share >= HIGH_SHARE
            && host.weight >= HIGH_SHARE
            && !field
                .skeleton
                .is_within(field.joint, host.joint, RELATED_STEPS)
            && is_far()
            && !field.is_related(host.joint);
        is_stray.then_some(host.joint)
    }

    fn staying_high(&self) -> Vec<Point> {
        let (seeds, hosts): (Vec<Point>, Vec<JointSlot>) = self
            .field
            .support
            .iter()
            .filter_map(|&(point, share)| Some((point, self.unrelated_host(point, share)?)))
            .unzip();
        self.outlying(&seeds, hosts)
    }

    /// The bone at the foot of an edge, if that edge is a cliff far from this bone.
    fn host_below_cliff(&self, brink: Point, foot: Point) -> Option<JointSlot> {
        let field = self.field;
        let [host, _] = field.heaviest_two[foot.index()];
        let is_short = || {
            let length = field.position(brink).distance(field.position(foot));
            length < LONGEST_EDGE * field.distance(field.joint, brink)
        };
        let is_far_cliff = host.weight > 0.0
            && !field.is_adjacent(host.joint)
            && self.distance_ratio(brink, &[host.joint]) > FAR_RATIO
            && is_short()
            && field.share(foot) < CLIFF_SHARE * self.shares[brink.index()];
        is_far_cliff.then_some(host.joint)
    }

    fn ending_in_cliffs(&self) -> Vec<Point> {
        let weld = self.field.weld;
        let mut brinks = Vec::new();
        let mut hosts = Vec::new();
        let noticeable = self
            .field
            .support
            .iter()
            .filter(|&&(_, share)| share >= NOTICEABLE_SHARE);
        let is_outside = |point: &&Point| self.shares[point.index()] == 0.0;
        for &(brink, _) in noticeable {
            let mut feet = weld.neighbours(brink).iter().filter(is_outside).peekable();
            if feet.peek().is_none() || !self.is_beyond_own_skin(brink) {
                continue;
            }
            for host in feet.filter_map(|&foot| self.host_below_cliff(brink, foot)) {
                brinks.push(brink);
                hosts.push(host);
            }
        }

        let outlying = self.outlying(&brinks, hosts);
        let brinks: FxHashSet<Point> = brinks.into_iter().collect();
        let is_on_rim = |&&point: &&Point| {
            weld.neighbours(point)
                .iter()
                .any(|&next| self.is_bare(next))
        };
        let is_half_cliffs = |patch: &Vec<Point>| {
            let rim = patch.iter().filter(is_on_rim);
            2 * rim.clone().filter(|point| brinks.contains(point)).count() >= rim.count()
        };
        weld.patches(&outlying)
            .into_iter()
            .filter(is_half_cliffs)
            .flatten()
            .collect()
    }
}
