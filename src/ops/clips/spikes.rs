//! Finds one or two keys that jump out of a smooth curve and back, and replaces them from their
//! neighbours.
//!
//! A fast punch builds up, and a snap stays where it lands. A spike does neither: the curve is calm
//! on both sides, and goes on as if nothing had happened.

use std::ops::Range;

use super::key_space::{Offset, key_from};
use super::sampled_skin::SampledSkin;
use crate::model::{Channel, Clip, Interpolation, Property};

/// The least jump of a rotation, in radians.
const LEAST_TURN: f32 = 0.4;
/// The least jump of a translation, as a share of the character's size.
const LEAST_MOVE: f32 = 0.02;
/// The least jump of a scale, as a share of the scale at rest.
const LEAST_STRETCH: f32 = 0.25;
/// Keys further apart than this were set by hand, as poses.
const LONGEST_GAP_SECS: f32 = 0.07;
/// The jump is this many times the most that a key nearby lies off the line between its own
/// neighbours.
const STANDS_OUT: f32 = 6.0;
/// The way out and back is this many times the way across.
const COMES_BACK: f32 = 2.5;
/// The keys on each side that must be calm.
const CALM_KEYS: usize = 3;
const MOST_KEYS_IN_A_SPIKE: usize = 2;

pub struct Spike {
    /// The place of its channel in the clip.
    pub channel: usize,
    pub keys: Range<usize>,
    pub time_secs: f32,
    /// How far it jumps: in radians, in metres, or as a difference of scale.
    pub height: f32,
}

/// The spikes of a clip, in the order of their times.
pub fn spikes_in(sampled_skin: &SampledSkin, clip: &Clip) -> Vec<Spike> {
    let mut spikes = Vec::new();
    for (at, channel) in clip.channels.iter().enumerate() {
        if channel.interpolation == Interpolation::Step {
            continue;
        }
        let node = &sampled_skin.rig().nodes[channel.node];
        // `least` is in the channel's own units, and `unit` turns those into a spike's height.
        let (least, unit) = match channel.property {
            Property::Rotation => (LEAST_TURN, 1.0),
            Property::Translation => {
                let metres_per_unit = node.parent.map_or(1.0, |parent| {
                    sampled_skin.rest.world(parent).x_axis.length()
                });
                let least = LEAST_MOVE * sampled_skin.size / metres_per_unit;
                (least, metres_per_unit)
            }
            Property::Scale => {
                let rest_scale = node.rest.parts().scale.abs().max_element();
                (LEAST_STRETCH * rest_scale, 1.0)
            }
            _ => continue,
        };
        let mut key = 1;
        while key + 1 < channel.times_secs.len() {
            let Some((count, height)) = spike_at(channel, key, least) else {
                key += 1;
                continue;
            };
            spikes.push(Spike {
                channel: at,
                keys: key..key + count,
                time_secs: channel.times_secs[key],
                height: height * unit,
            });
            key += count + 1;
        }
    }
    spikes.sort_by(|a, b| a.time_secs.total_cmp(&b.time_secs));
    spikes
}

/// The number of keys and the height of the spike that starts at this key, if one does.
fn spike_at(channel: &Channel, key: usize, least: f32) -> Option<(usize, f32)> {
    if !may_jump(channel, key, least) {
        return None;
    }
    (1..=MOST_KEYS_IN_A_SPIKE)
        .find_map(|count| Some((count, height_of(channel, key..key + count, least)?)))
}

/// A quick test of the step to this key, which nearly every key fails.
fn may_jump(channel: &Channel, key: usize, least: f32) -> bool {
    let pairs = channel.value(key - 1).iter().zip(channel.value(key));
    // Two quaternions lie half their angle apart, and the curve's own speed may take up to half the
    // step away.
    pairs.map(|(a, b)| (a - b) * (a - b)).sum::<f32>() > (least / 4.0).powi(2)
}

/// How far a key lies off the line between two others.
fn bulge(channel: &Channel, before: usize, key: usize, after: usize) -> f32 {
    let times = &channel.times_secs;
    let share = (times[key] - times[before]) / (times[after] - times[before]);
    Offset::between(channel, before, key)
        .minus(&Offset::between(channel, before, after).times(share))
        .length()
}

/// How far these keys jump. `None` if they are no spike.
fn height_of(channel: &Channel, keys: Range<usize>, least: f32) -> Option<f32> {
    let times = &channel.times_secs;
    let before = keys.start - 1;
    let after = keys.end;
    let is_brief = *times.get(after)? - times[before] <= LONGEST_GAP_SECS * (keys.len() + 1) as f32;
    if !is_brief {
        return None;
    }
    let height = keys
        .clone()
        .map(|key| bulge(channel, before, key, after))
        .fold(f32::INFINITY, f32::min);
    let is_high = height >= least && height.is_finite();
    if !is_high {
        return None;
    }

    let distance = |from, to| Offset::between(channel, from, to).length();
    let out_and_back = distance(before, keys.start) + distance(after - 1, after);
    let comes_back = out_and_back >= COMES_BACK * distance(before, after);
    if !comes_back {
        return None;
    }
    let around: Vec<usize> = (before.saturating_sub(CALM_KEYS)..=before)
        .chain(after..times.len().min(after + CALM_KEYS + 1))
        .collect();
    let unrest = around
        .windows(3)
        .map(|three| bulge(channel, three[0], three[1], three[2]))
        .reduce(f32::max)?;
    (around.len() > CALM_KEYS + 1 && height >= STANDS_OUT * unrest).then_some(height)
}

/// The clip with these spikes replaced.
pub fn without(clip: &Clip, spikes: &[&Spike]) -> Clip {
    let mut mended = clip.clone();
    for spike in spikes {
        let channel = &mut mended.channels[spike.channel];
        *channel = bridged(channel, spike.keys.clone());
    }
    mended
}

/// Puts these keys on a cubic curve that leaves and meets their neighbours at their own speeds.
fn bridged(channel: &Channel, keys: Range<usize>) -> Channel {
    let times = &channel.times_secs;
    let before = keys.start - 1;
    let after = keys.end;
    let span_secs = times[after] - times[before];
    let across = Offset::between(channel, before, after);
    // The slope of the parabola through a neighbour, the key beyond it and the other neighbour.
    let speed_at = |near: usize, beyond: Option<usize>| {
        let mean = across.times(span_secs.recip());
        let Some(beyond) = beyond.filter(|&beyond| beyond < times.len()) else {
            return mean;
        };
        let outer_secs = (times[near] - times[beyond]).abs();
        let outer = Offset::slope(channel, beyond.min(near), beyond.max(near));
        outer
            .times(span_secs)
            .plus(&mean.times(outer_secs))
            .times((span_secs + outer_secs).recip())
    };
    let leaving = speed_at(before, before.checked_sub(1));
    let arriving = speed_at(after, Some(after + 1));

    let mut values = channel.values.to_vec();
    for key in keys {
        // These are the Hermite basis functions.
        let t = (times[key] - times[before]) / span_secs;
        let slopes = leaving
            .times(t * (1.0 - t) * (1.0 - t))
            .plus(&arriving.times(t * t * (t - 1.0)));
        let offset = across
            .times(t * t * (3.0 - 2.0 * t))
            .plus(&slopes.times(span_secs));
        let speed = leaving.times(1.0 - t).plus(&arriving.times(t));
        let replacement = key_from(channel, before, &offset, &speed);
        values[key * replacement.len()..][..replacement.len()].copy_from_slice(&replacement);
    }
    channel.with_keys(times.clone(), values)
}
