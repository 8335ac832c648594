//! Hills of weight that the bone cannot have meant: a dab, a bleed or an island, whether its edge
//! is soft or hard.
//!
//! Heat that spreads from a bone, as in binding, has no summit but on the skin round that bone. So
//! a hill is stray if it takes up little of the bone's view, and is higher than a falloff between
//! the bone and the hill's hosts could be.

use std::cell::LazyCell;

use rustc_hash::FxHashSet;

use super::NOTICEABLE;
use super::field::{Field, Scratch, median, sample};
use crate::model::{Point, Row};

/// A hill's top is what lies above this share of its height. One whose top meets a higher one is
/// only a bump on that.
pub const TOP: f32 = 0.8;
/// With more than this share of all that the bone sees of its own weight, a hill is its home.
const HOME: f32 = 0.3;
/// In steradians. A bone that sees less has no home.
const LEAST_VIEW: f32 = 1.0;
/// A host has this share of the other bones' weight on and round the top.
const HOST: f32 = 0.15;
/// A hill lies among related bones if they have this share.
const RELATED: f32 = 0.4;
const SAMPLES: usize = 400;

/// What makes a hill stray.
struct Limits {
    /// How many times as remote the bone is as its hosts.
    remoteness: f32,
    /// Its height, over that of a linear falloff by remoteness.
    excess: f32,
}

/// A bone that is about as near as the hosts has as good a claim to the skin.
const AMONG_STRANGERS: Limits = Limits {
    remoteness: 1.02,
    excess: 0.7,
};
const AMONG_KIN: Limits = Limits {
    remoteness: 2.5,
    excess: 1.6,
};

struct Hill {
    height: f32,
    top: Vec<Point>,
}

pub fn stray_points(field: &Field, scratch: &mut Scratch) -> Vec<Point> {
    let hills = hills(field, scratch);
    let whole_view = LazyCell::new(|| {
        view(
            field,
            &Vec::from_iter(field.support.iter().map(|&(point, _)| point)),
        )
        .max(LEAST_VIEW)
    });
    let if_stray = |hill: &Hill| {
        let is_among_kin = trespass(field, hill)?;
        (view(field, &hill.top) <= HOME * *whole_view).then_some(())?;
        let slopes = with_slopes(field, hill);
        let is_whole_piece = slopes
            .iter()
            .flat_map(|&point| field.weld.neighbours(point))
            .all(|next| slopes.contains(next));
        let is_meant = is_whole_piece && (is_among_kin || hill.height > 0.95);
        let points = Vec::from_iter(slopes);
        (!is_meant && view(field, &crate::model::sorted_set(points.clone())) <= HOME * *whole_view)
            .then_some(points)
    };
    hills.iter().filter_map(if_stray).flatten().collect()
}

fn hills(
    field: &Field,
    Scratch {
        shares,
        hills: numbers,
    }: &mut Scratch,
) -> Vec<Hill> {
    let share = |point: Point| shares[point.index()];
    let is_summit = |&point: &Point| {
        share(point) >= NOTICEABLE
            && field
                .weld
                .neighbours(point)
                .iter()
                .all(|&next| share(next) <= share(point))
    };
    let mut summits: Vec<Point> = field
        .support
        .iter()
        .map(|&(point, _)| point)
        .filter(is_summit)
        .collect();
    summits.sort_by(|&a, &b| share(b).total_cmp(&share(a)));

    let mut hills = Vec::new();
    for (number, summit) in (1..).zip(summits) {
        if numbers[summit.index()] != 0 {
            continue;
        }
        numbers[summit.index()] = number;
        let mut hill = Hill {
            height: share(summit),
            top: vec![summit],
        };
        let (mut done, mut stands_alone) = (0, true);
        while let Some(&point) = hill.top.get(done) {
            done += 1;
            for &next in field
                .weld
                .neighbours(point)
                .iter()
                .filter(|&&next| share(next) >= TOP * hill.height)
            {
                if numbers[next.index()] == 0 {
                    numbers[next.index()] = number;
                    hill.top.push(next);
                }
                stands_alone &= numbers[next.index()] == number;
            }
        }
        hills.extend(stands_alone.then_some(hill));
    }
    hills
}

/// `None` if the bone can reach the hill. Otherwise, whether its hosts are related to the bone.
fn trespass(field: &Field, hill: &Hill) -> Option<bool> {
    let mut others = Row::default();
    // The last points of a top lie on its rim, which has the hosts where the bone has all the
    // weight.
    let rim = hill.top.iter().rev().take(SAMPLES);
    for &point in sample(&hill.top, SAMPLES)
        .0
        .chain(rim)
        .flat_map(|&point| field.weld.neighbours(point))
    {
        for each in field.leading[point.index()]
            .into_iter()
            .filter(|each| each.joint != field.joint)
        {
            others.add(each.joint, each.weight);
        }
    }
    others.sort();
    let others = others.normalized(Default::default())?;
    // Riggers share skin between a bone and the next one at will.
    (!field
        .skeleton
        .is_within(field.joint, others.slots()[0].joint, 1))
    .then_some(())?;
    let hosts = || {
        others
            .used()
            .enumerate()
            .filter(|(rank, each)| *rank == 0 || each.weight >= HOST)
            .map(|(_, each)| each.joint)
    };
    let ratio = |&point: &Point| {
        field.remoteness(field.joint, point)
            / hosts()
                .map(|host| field.remoteness(host, point))
                .fold(f32::INFINITY, f32::min)
    };
    let remoteness = median(sample(&hill.top, SAMPLES / 8).0.map(ratio).collect())?;

    let exceeds = |limits: Limits| {
        remoteness > limits.remoteness && hill.height * (1.0 + remoteness) > limits.excess
    };
    exceeds(AMONG_STRANGERS).then_some(())?;
    let is_among_kin = others
        .used()
        .filter(|each| field.is_kin(each.joint))
        .map(|each| each.weight)
        .sum::<f32>()
        >= RELATED;
    (!is_among_kin || exceeds(AMONG_KIN)).then_some(is_among_kin)
}

/// The top, and all that lies downhill of it.
fn with_slopes(field: &Field, hill: &Hill) -> FxHashSet<Point> {
    const ROUNDING: f32 = 1e-6;
    let mut reached: FxHashSet<Point> = hill.top.iter().copied().collect();
    let mut open = hill.top.clone();
    while let Some(point) = open.pop() {
        let downhill = f32::MIN_POSITIVE..=field.share(point) + ROUNDING;
        open.extend(field.weld.neighbours(point).iter().filter(|&&next| {
            !reached.contains(&next)
                && downhill.contains(&field.share(next))
                && reached.insert(next)
        }));
    }
    reached
}

/// About the solid angle that the bone's weight on these points takes up, as seen from the bone.
fn view(field: &Field, points: &[Point]) -> f32 {
    let angle = |&point: &Point| {
        let edges = field
            .weld
            .neighbours(point)
            .iter()
            .map(|&next| field.position(next).distance(field.position(point)));
        let area = median(edges.collect()).unwrap_or(0.0).powi(2);
        field.share(point) * area / field.remoteness(field.joint, point).powi(2)
    };
    let (some, each_stands_for) = sample(points, SAMPLES);
    some.map(angle).sum::<f32>() * each_stands_for
}
