//! Cuts a channel at a time, without changing the curve on the side that is kept.

use crate::pose::Span;
use crate::scene::{Channel, Interpolation};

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
    let slope: Vec<f32> = (0..channel.width).map(|component| span.slope(channel, component)).collect();
    [&slope[..], &value, &slope].concat()
}

/// Its keys after this time, behind one that stands at it.
pub fn starting_at(channel: &Channel, time_secs: f32) -> Channel {
    let first = channel.times_secs.partition_point(|&time| time <= time_secs);
    let key_size = channel.whole_key(0).len();
    let times = [&[time_secs], &channel.times_secs[first..]].concat();
    channel.with_keys(times, [&key_at(channel, time_secs)[..], &channel.values[first * key_size..]].concat())
}
