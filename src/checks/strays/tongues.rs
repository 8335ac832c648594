//! Tongues of weight that run far from their bone, and stay high or end in cliffs. A true falloff
//! that reaches so far fades.

use std::cell::OnceCell;

use rustc_hash::FxHashSet;

use super::NOTICEABLE;
use super::field::{Field, RELATED_STEPS, Scratch, median, sample};
use crate::model::{JointSlot, Point, sorted_set};

/// A cliff is an edge along which a noticeable weight falls to under this share of itself.
const CLIFF: f32 = 0.25;
/// Far is this many times as far from the bone as from the bone at the foot of the cliff, and as
/// the bone's own skin.
const FAR: f32 = 2.5;
/// A tongue is followed back toward its bone until it is only this far.
const WITHIN_REACH: f32 = 1.5;
/// As a share of the distance from the bone. A longer edge is a low-poly mesh's own falloff.
const LONGEST_EDGE: f32 = 0.3;
/// No falloff keeps this share on the skin of a far and unrelated bone.
const HIGH: f32 = 0.2;
/// A tongue stays high if it has this many times the weight of a linear falloff by distance.
const EXCESS: f32 = 1.5;

struct Reach<'a> {
    field: &'a Field<'a>,
    shares: &'a [f32],
    thickness: OnceCell<f32>,
}

pub fn stray_points(field: &Field, scratch: &Scratch) -> Vec<Point> {
    let reach = Reach {
        field,
        shares: &scratch.shares,
        thickness: OnceCell::new(),
    };
    [reach.ending_in_cliffs(), reach.staying_high()].concat()
}

impl Reach<'_> {
    /// How far the bone's own skin usually lies from it.
    fn thickness(&self) -> f32 {
        let field = self.field;
        *self.thickness.get_or_init(|| {
            let own = sample(field.support, 256)
                .0
                .filter(|&&(_, share)| share >= 0.5);
            median(
                own.map(|&(point, _)| field.distance(field.joint, point))
                    .collect(),
            )
            .unwrap_or(0.0)
        })
    }

    fn farness(&self, point: Point, hosts: &[JointSlot]) -> f32 {
        let nearest = hosts
            .iter()
            .map(|&host| self.field.distance(host, point))
            .fold(f32::INFINITY, f32::min);
        self.field.distance(self.field.joint, point) / nearest.max(self.thickness())
    }

    fn is_bare(&self, point: Point) -> bool {
        self.field.share(point) < CLIFF * NOTICEABLE
    }

    /// From the seeds back toward the bone, until it is within reach.
    fn outlying(&self, seeds: &[Point], hosts: Vec<JointSlot>) -> Vec<Point> {
        let hosts = sorted_set(hosts);
        self.field.weld.flood(seeds, |point| {
            !self.is_bare(point) && self.farness(point, &hosts) > WITHIN_REACH
        })
    }

    fn staying_high(&self) -> Vec<Point> {
        let field = self.field;
        let on_foreign_skin = |&(point, share): &(Point, f32)| {
            let host = field.leading[point.index()]
                .into_iter()
                .find(|each| each.joint != field.joint)?;
            let is_far = || self.farness(point, &[host.joint]) > FAR.max(EXCESS / share - 1.0);
            let is_stray = share >= HIGH
                && host.weight >= HIGH
                && !field
                    .skeleton
                    .is_within(field.joint, host.joint, RELATED_STEPS)
                && is_far()
                && !field.is_kin(host.joint);
            is_stray.then_some((point, host.joint))
        };
        let (seeds, hosts): (Vec<Point>, Vec<JointSlot>) =
            field.support.iter().filter_map(on_foreign_skin).unzip();
        self.outlying(&seeds, hosts)
    }

    fn ending_in_cliffs(&self) -> Vec<Point> {
        let (field, weld) = (self.field, self.field.weld);
        let far_cliff = |(inside, outside): (Point, Point)| {
            let host = Some(field.leading[outside.index()][0])
                .filter(|host| host.weight > 0.0)?
                .joint;
            let is_far = !field.skeleton.is_within(field.joint, host, 1)
                && self.farness(inside, &[host]) > FAR;
            let is_short = || {
                field.position(inside).distance(field.position(outside))
                    < LONGEST_EDGE * field.distance(field.joint, inside)
            };
            (is_far && is_short() && field.share(outside) < CLIFF * self.shares[inside.index()])
                .then_some((inside, host))
        };
        let noticeable = field
            .support
            .iter()
            .filter(|&&(_, share)| share >= NOTICEABLE);
        let edges = noticeable.flat_map(|&(inside, _)| {
            weld.neighbours(inside)
                .iter()
                .map(move |&outside| (inside, outside))
        });
        let (brinks, hosts): (Vec<Point>, Vec<JointSlot>) = edges
            .filter(|(_, outside)| self.shares[outside.index()] == 0.0)
            .filter_map(far_cliff)
            .unzip();

        let outlying = self.outlying(&brinks, hosts);
        let brinks: FxHashSet<Point> = brinks.into_iter().collect();
        let is_mostly_sheer = |patch: &Vec<Point>| {
            let rim = patch.iter().filter(|&&point| {
                weld.neighbours(point)
                    .iter()
                    .any(|&next| self.is_bare(next))
            });
            2 * rim.clone().filter(|point| brinks.contains(point)).count() >= rim.count()
        };
        weld.patches(&outlying)
            .into_iter()
            .filter(is_mostly_sheer)
            .flatten()
            .collect()
    }
}
