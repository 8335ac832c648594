//! Finds noise in captured rotations, and smooths it away.
//!
//! Fast motion bends its curves as sharply as noise does, but keeps bending one way for several
//! keys. Noise changes sign from key to key, so its second differences disagree with their
//! neighbours.

use glam::{Quat, Vec3, Vec4};

use super::key_space::Offset;
use crate::geometry::median;
use crate::model::{Channel, Clip, Interpolation, Property};

const FEWEST_KEYS: usize = 12;
/// Keys further apart than this were set by hand.
const LONGEST_GAP_SECS: f32 = 0.07;
/// Neighbouring second differences of pure noise correlate by -2/3, and those of motion by nearly
/// 1.
const NOISY_CORRELATION: f32 = -0.25;
/// Less noise than this is not seen.
const LEAST_NOISE_DEGREES: f32 = 0.2;
/// A fourth difference of pure noise is this many times as large as the noise.
const FOURTH_DIFFERENCE_GAIN: f32 = 8.367;
/// Smoothing stops once it has taken this share of the noise out, or after this many rounds.
const REMOVED_SHARE: f32 = 0.9;
const MOST_ROUNDS: usize = 400;

pub struct NoisyChannel {
    /// Its place in the clip.
    pub channel: usize,
    /// How far a key usually lies off the smooth curve, in radians.
    pub noise: f32,
}

/// Whether it is a rotation with a key on every frame.
pub fn is_captured(channel: &Channel) -> bool {
    let times = &channel.times_secs;
    channel.property == Property::Rotation
        && channel.interpolation == Interpolation::Linear
        && times.len() >= FEWEST_KEYS
        && times
            .windows(2)
            .all(|pair| pair[1] - pair[0] <= LONGEST_GAP_SECS)
        && channel.moves()
}

pub fn noisy_channels(clip: &Clip) -> Vec<NoisyChannel> {
    let noisy = |(at, channel): (usize, &Channel)| {
        if !is_captured(channel) {
            return None;
        }
        let steps: Vec<Vec3> = (1..channel.times_secs.len())
            .map(|key| Offset::between(channel, key - 1, key).vector())
            .collect();
        let second = differences(&steps);
        let agreement: f32 = second.windows(2).map(|pair| pair[0].dot(pair[1])).sum();
        let energy: f32 = second.iter().map(|each| each.length_squared()).sum();
        // The median leaves out a single snap, which has large differences too.
        let fourth = differences(&differences(&second));
        let noise =
            median(fourth.iter().map(|each| each.length()).collect())? / FOURTH_DIFFERENCE_GAIN;
        let is_noisy =
            agreement < NOISY_CORRELATION * energy && noise.to_degrees() > LEAST_NOISE_DEGREES;
        is_noisy.then_some(NoisyChannel { channel: at, noise })
    };
    clip.channels.iter().enumerate().filter_map(noisy).collect()
}

fn differences(values: &[Vec3]) -> Vec<Vec3> {
    values.windows(2).map(|pair| pair[1] - pair[0]).collect()
}

/// Wears down the third differences, which leaves any parabola as it is, and so keeps the peaks of
/// real motion. The first and the last key stay equal if they were.
pub(super) fn smoothed(channel: &Channel, noise: f32) -> Channel {
    /// The third difference, and the largest step by which it can be worn down without
    /// overshooting.
    const STENCIL: [f32; 4] = [-1.0, 3.0, -3.0, 1.0];
    const STEP: f32 = 1.0 / 64.0;
    let mut original: Vec<Vec4> = channel
        .values
        .chunks(4)
        .map(|key| Vec4::from_slice(key).normalize())
        .collect();
    for at in 1..original.len() {
        if original[at].dot(original[at - 1]) < 0.0 {
            original[at] = -original[at];
        }
    }
    let last = original.len() - 1;
    let mut keys = original.clone();
    for _ in 0..MOST_ROUNDS {
        let third: Vec<Vec4> = keys
            .windows(4)
            .map(|four| {
                four.iter()
                    .zip(STENCIL)
                    .map(|(key, factor)| *key * factor)
                    .sum()
            })
            .collect();
        for (first, third) in third.into_iter().enumerate() {
            for (key, factor) in keys[first..].iter_mut().zip(STENCIL) {
                *key -= third * factor * STEP;
            }
        }
        // Two quaternions lie half their angle apart.
        let squares: f32 = keys
            .iter()
            .zip(&original)
            .map(|(key, old)| 4.0 * key.distance_squared(*old))
            .sum();
        if (squares / keys.len() as f32).sqrt() >= REMOVED_SHARE * noise {
            break;
        }
    }
    if channel.value(0) == channel.value(last) {
        keys[0] = keys[0].midpoint(keys[last]);
        keys[last] = keys[0];
    }
    let values: Vec<f32> = keys
        .into_iter()
        .flat_map(|key| Quat::from_vec4(key).normalize().to_array())
        .collect();
    channel.with_keys(channel.times_secs.clone(), values)
}
