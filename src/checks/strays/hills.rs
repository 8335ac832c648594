//! Hills of weight that the bone cannot have meant: a dab, a bleed or an island, whether its edge
//! is soft or hard.
//!
//! Heat that spreads from a bone, as in binding, has no summit but on the skin round that bone. So
//! a hill is stray if it takes up little of the bone's view, and is higher than a falloff between
//! the bone and the hill's hosts could be.

use std::cell::LazyCell;

use rustc_hash::FxHashSet;

use super::NOTICEABLE_SHARE;
use super::field::{NO_HILL, Scratch, WeightField, sample, sample_stride};
use crate::geometry::median;
use crate::model::{Point, Row, sorted_set};

/// A hill's top is what lies above this share of its height. One whose top meets a higher one is
/// only a bump on that.
pub const TOP_SHARE: f32 = 0.8;
/// A hill is the bone's own skin if it fills more than this share of the solid angle of all the
/// bone's weight.
const OWN_SKIN_SHARE: f32 = 0.3;
/// The solid angle of all of a bone's weight counts as at least this many steradians, so that a
/// bone with little weight has no skin of its own.
const LEAST_SOLID_ANGLE: f32 = 1.0;
/// A host is a bone that has this share of the other bones' weight on and round the top.
const LEAST_HOST_SHARE: f32 = 0.15;
/// A hill lies among related bones if they have this share of that weight.
const LEAST_RELATED_SHARE: f32 = 0.4;
/// A whole piece on which the bone has more weight than this is meant to follow it.
const RIGID_PIECE_WEIGHT: f32 = 0.95;
/// A slope still runs downhill where the weight rises by up to this.
const WEIGHT_ROUNDING: f32 = 1e-6;
const SAMPLES: usize = 400;
const REMOTENESS_SAMPLES: usize = SAMPLES / 8;

/// A hill is stray if it exceeds both of these.
struct Limits {
    /// How many times as remote the bone is as its hosts.
    remoteness: f32,
    /// The hill's height, divided by that of a linear falloff by remoteness.
    excess: f32,
}

/// A bone that is about as near as the hosts has as good a claim to the skin.
const AMONG_UNRELATED: Limits = Limits {
    remoteness: 1.02,
    excess: 0.7,
};
const AMONG_RELATED: Limits = Limits {
    remoteness: 2.5,
    excess: 1.6,
};

struct Hill {
    height: f32,
    top: Vec<Point>,
}

/// How the bones on whose skin a hill lies stand to the hill's own bone.
#[derive(Clone, Copy, PartialEq)]
enum Hosts {
    Related,
    Unrelated,
}

pub fn stray_points(field: &WeightField, scratch: &mut Scratch) -> Vec<Point> {
    let whole_angle = LazyCell::new(|| {
        let support: Vec<Point> = field.support.iter().map(|&(point, _)| point).collect();
        solid_angle(field, &support).max(LEAST_SOLID_ANGLE)
    });
    let is_minor = |points: &[Point]| solid_angle(field, points) <= OWN_SKIN_SHARE * *whole_angle;
    let mut stray = Vec::new();
    for hill in hills(field, scratch) {
        let Some(hosts) = hosts_if_out_of_reach(field, &hill) else {
            continue;
        };
        if !is_minor(&hill.top) {
            continue;
        }
        let slopes = with_slopes(field, &hill);
        let is_whole_piece = slopes
            .iter()
            .flat_map(|&point| field.weld.neighbours(point))
            .all(|next| slopes.contains(next));
        if is_whole_piece && (hosts == Hosts::Related || hill.height > RIGID_PIECE_WEIGHT) {
            continue;
        }
        let points = sorted_set(Vec::from_iter(slopes));
        if is_minor(&points) {
            stray.extend(points);
        }
    }
    stray
}

/// The hills whose tops meet no higher one.
fn hills(field: &WeightField, scratch: &mut Scratch) -> Vec<Hill> {
    let hill_numbers = &mut scratch.hills;
    let shares = &scratch.shares;
    let share = |point: Point| shares[point.index()];
    let is_summit = |&point: &Point| {
        let is_no_higher = |&next: &Point| share(next) <= share(point);
        share(point) >= NOTICEABLE_SHARE && field.weld.neighbours(point).iter().all(is_no_higher)
    };
    let mut summits: Vec<Point> = field
        .support
        .iter()
        .map(|&(point, _)| point)
        .filter(is_summit)
        .collect();
    summits.sort_by(|&a, &b| share(b).total_cmp(&share(a)));

    let mut hills = Vec::new();
    for (number, summit) in (NO_HILL + 1..).zip(summits) {
        if hill_numbers[summit.index()] != NO_HILL {
            continue;
        }
        hill_numbers[summit.index()] = number;
        let height = share(summit);
        let is_on_top = |&&point: &&Point| share(point) >= TOP_SHARE * height;
        let mut top = vec![summit];
        let mut visited = 0;
        let mut stands_alone = true;
        while let Some(&point) = top.get(visited) {
            visited += 1;
            for &next in field.weld.neighbours(point).iter().filter(is_on_top) {
                if hill_numbers[next.index()] == NO_HILL {
                    hill_numbers[next.index()] = number;
                    top.push(next);
                }
                stands_alone &= hill_numbers[next.index()] == number;
            }
        }
        if stands_alone {
            hills.push(Hill { height, top });
        }
    }
    hills
}

/// The weights of the other bones on and round a hill's top, normalized and with the largest first.
fn other_weights(field: &WeightField, hill: &Hill) -> Option<Row> {
    // The last points of a top lie on its rim, which has the hosts where the bone has all the
    // weight.
    let rim = hill.top.iter().rev().take(SAMPLES);
    let mut others = Row::default();
    for &point in sample(&hill.top, SAMPLES).chain(rim) {
        for &next in field.weld.neighbours(point) {
            for each in field.heaviest_two[next.index()] {
                if each.joint != field.joint {
                    others.add(each.joint, each.weight);
                }
            }
        }
    }
    others.sort();
    others.normalized(Default::default())
}

/// Says among which bones a hill lies, if it is out of its own bone's reach.
fn hosts_if_out_of_reach(field: &WeightField, hill: &Hill) -> Option<Hosts> {
    let others = other_weights(field, hill)?;
    // Riggers share skin between a bone and the next one at will.
    if field.is_adjacent(others.slots()[0].joint) {
        return None;
    }
    let relative_remoteness = |&point: &Point| {
        let of_nearest_host = others
            .used()
            .enumerate()
            .filter(|(rank, each)| *rank == 0 || each.weight >= LEAST_HOST_SHARE)
            .map(|(_, host)| field.remoteness(host.joint, point))
            .fold(f32::INFINITY, f32::min);
        field.remoteness(field.joint, point) / of_nearest_host
    };
    let remoteness = median(
        sample(&hill.top, REMOTENESS_SAMPLES)
            .map(relative_remoteness)
            .collect(),
    )?;

    let exceeds = |limits: Limits| {
        remoteness > limits.remoteness && hill.height * (1.0 + remoteness) > limits.excess
    };
    if !exceeds(AMONG_UNRELATED) {
        return None;
    }
    let related_share: f32 = others
        .used()
        .filter(|each| field.is_related(each.joint))
        .map(|each| each.weight)
        .sum();
    if related_share >= LEAST_RELATED_SHARE {
        exceeds(AMONG_RELATED).then_some(Hosts::Related)
    } else {
        Some(Hosts::Unrelated)
    }
}

/// The top, and all that lies downhill of it.
fn with_slopes(field: &WeightField, hill: &Hill) -> FxHashSet<Point> {
    let mut reached: FxHashSet<Point> = hill.top.iter().copied().collect();
    let mut open = hill.top.clone();
    while let Some(point) = open.pop() {
        let downhill = f32::MIN_POSITIVE..=field.share(point) + WEIGHT_ROUNDING;
        for &next in field.weld.neighbours(point) {
            if !reached.contains(&next) && downhill.contains(&field.share(next)) {
                reached.insert(next);
                open.push(next);
            }
        }
    }
    reached
}

/// About the solid angle that the bone's weight on these points takes up, as seen from the bone.
fn solid_angle(field: &WeightField, points: &[Point]) -> f32 {
    let angle = |&point: &Point| {
        let edges = field
            .weld
            .neighbours(point)
            .iter()
            .map(|&next| field.position(next).distance(field.position(point)));
        let area = median(edges.collect()).unwrap_or(0.0).powi(2);
        field.share(point) * area / field.remoteness(field.joint, point).powi(2)
    };
    sample(points, SAMPLES).map(angle).sum::<f32>() * sample_stride(points.len(), SAMPLES) as f32
}
