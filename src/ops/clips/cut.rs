//! Cuts a channel at a time, without changing the curve on the side that is kept.

use super::span::held_over;
use crate::animation::Span;
use crate::model::{Channel, Interpolation, Property};

/// The numbers of a key that would lie on the curve at this time.
pub fn key_at(channel: &Channel, time_secs: f32) -> Vec<f32> {
    let span = Span::at(channel, time_secs);
    if channel.times_secs[span.before] == time_secs {
        return channel.whole_key(span.before).to_vec();
    }
    let value = span.values(channel);
    if channel.interpolation != Interpolation::CubicSpline {
        return value;
    }
    // A rotation's value was normalized, so its slope is scaled alike.
    let raw = (0..channel.width).map(|component| span.component(channel, component).powi(2));
    let length = if channel.property == Property::Rotation {
        raw.sum::<f32>().sqrt()
    } else {
        1.0
    };
    let slope: Vec<f32> = (0..channel.width)
        .map(|component| span.slope(channel, component) / length)
        .collect();
    [&slope[..], &value, &slope].concat()
}

/// Keeps the keys after this time, and starts with a new key at it.
pub fn starting_at(channel: &Channel, time_secs: f32) -> Channel {
    let first = channel
        .times_secs
        .partition_point(|&time| time <= time_secs);
    let key_size = channel.whole_key(0).len();
    let times = [&[time_secs], &channel.times_secs[first..]].concat();
    let first_key = key_at(channel, time_secs);
    let values = [&first_key[..], &channel.values[first * key_size..]].concat();
    channel.with_keys(times, values)
}

/// Keeps the keys between two times, with a key at each of the two.
pub fn between(channel: &Channel, from_secs: f32, to_secs: f32) -> Channel {
    let held = held_over(channel, from_secs, to_secs);
    let cut = with_key_at(&with_key_at(&held, from_secs), to_secs);
    let inside = (0..cut.times_secs.len())
        .filter(|&key| (from_secs..=to_secs).contains(&cut.times_secs[key]));
    cut.with_only(&Vec::from_iter(inside))
}

/// The same curve with a key at this time.
pub fn with_key_at(channel: &Channel, time_secs: f32) -> Channel {
    let held = held_over(channel, time_secs, time_secs);
    let place = held.times_secs.partition_point(|&time| time < time_secs);
    if held.times_secs[place] == time_secs {
        return held;
    }
    let (before, after) = held.values.split_at(place * held.whole_key(0).len());
    let times = [
        &held.times_secs[..place],
        &[time_secs],
        &held.times_secs[place..],
    ]
    .concat();
    held.with_keys(times, [before, &key_at(&held, time_secs), after].concat())
}
