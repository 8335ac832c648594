//! Adds keys to wide turns, for engines that blend a quaternion's components in a straight line.
//!
//! Such a blend runs slow near its keys and fast between them. New keys lie on glTF's own arc, so
//! no pose changes.

use glam::Quat;

use crate::animation::Span;
use crate::model::{Channel, Interpolation, Property};

/// A turn up to this wide is off by under 0.3° when it is blended in a straight line.
const WIDEST_EVEN_DEGREES: f32 = 60.0;
/// A wider one is cut into steps of at most this, which are off by under 0.04°.
const STEP_DEGREES: f32 = 30.0;
/// Two keys that are nearer in time than this, or than this share of their time, are a cut.
const CUT_SECS: f32 = 1e-3;
const CUT_SHARE: f32 = 1e-5;

fn degrees_after(channel: &Channel, key: usize) -> f32 {
    let rotation = |key: usize| Quat::from_slice(channel.value(key)).normalize();
    rotation(key).angle_between(rotation(key + 1)).to_degrees()
}

/// The keys from which a rotation turns too far to the next one.
pub fn wide_turns(channel: &Channel) -> impl Iterator<Item = usize> {
    let is_blended =
        channel.property == Property::Rotation && channel.interpolation == Interpolation::Linear;
    let times = &channel.times_secs;
    let span_count = if is_blended {
        times.len().saturating_sub(1)
    } else {
        0
    };
    // A cut has no room for other keys.
    let has_room =
        |&key: &usize| times[key + 1] - times[key] > CUT_SECS.max(times[key] * CUT_SHARE);
    (0..span_count)
        .filter(has_room)
        .filter(|&key| degrees_after(channel, key) > WIDEST_EVEN_DEGREES)
}

/// Adds keys within each wide turn. Every key that the channel had keeps its bits.
pub fn with_even_turns(channel: &Channel) -> Channel {
    let mut wide = wide_turns(channel).peekable();
    if wide.peek().is_none() {
        return channel.clone();
    }
    let mut times = Vec::new();
    let mut values = Vec::new();
    for (key, &time_secs) in channel.times_secs.iter().enumerate() {
        times.push(time_secs);
        values.extend(channel.value(key));
        if wide.next_if_eq(&key).is_some() {
            let steps = (degrees_after(channel, key) / STEP_DEGREES).ceil();
            for step in 1..steps as usize {
                let factor = step as f32 / steps;
                times.push(time_secs + factor * (channel.times_secs[key + 1] - time_secs));
                let span = Span {
                    before: key,
                    after: key + 1,
                    factor,
                };
                values.extend(span.slerp(channel).to_array());
            }
        }
    }
    channel.with_keys(times, values)
}
