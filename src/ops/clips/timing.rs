//! Changes when a clip's keys fall, and not what they hold. Channels that Rigscope does not play
//! keep in step.

use std::ops::RangeInclusive;

use super::ClipError;
use super::cut::between;
use crate::model::{Channel, Clip};

/// Times that are typed are rounded to about this.
const TYPED_SECS: f32 = 5e-4;
const SPEED_FACTORS: RangeInclusive<f32> = 1e-3..=1e3;

fn retimed(clip: &Clip, change: impl Fn(&Channel) -> Channel) -> Clip {
    let mut changed = clip.clone();
    changed.set_channels(clip.channels.iter().map(&change).collect());
    for other in &mut changed.other_channels {
        other.keys = other.keys.as_ref().map(&change);
    }
    changed
}

fn all_keys(clip: &Clip) -> impl Iterator<Item = &Channel> {
    clip.channels.iter().chain(
        clip.other_channels
            .iter()
            .filter_map(|other| other.keys.as_ref()),
    )
}

/// The time of the earliest key in any channel of the clip.
pub fn first_key_secs(clip: &Clip) -> f32 {
    all_keys(clip)
        .map(|channel| channel.times_secs[0])
        .reduce(f32::min)
        .unwrap_or(0.0)
}

fn last_key_secs(clip: &Clip) -> f32 {
    all_keys(clip)
        .filter_map(|channel| channel.times_secs.last().copied())
        .fold(0.0, f32::max)
}

/// Gives each key a new time. Keys that rounding brings together are held just apart.
fn with_times(channel: &Channel, new_time: impl Fn(f32) -> f32) -> Channel {
    let mut times: Vec<f32> = channel
        .times_secs
        .iter()
        .map(|&time| new_time(time))
        .collect();
    for key in 1..times.len() {
        times[key] = times[key].max(times[key - 1].next_up());
    }
    channel.with_keys(times, channel.values.clone())
}

pub(super) fn starting_at_zero(clip: &Clip) -> Clip {
    let first_secs = first_key_secs(clip);
    if first_secs == 0.0 {
        clip.clone()
    } else {
        retimed(clip, |channel| {
            with_times(channel, |time| time - first_secs)
        })
    }
}

/// Cuts the clip to a span of time. What is left starts at zero. Without `to_secs` it runs to the
/// end.
pub(super) fn trimmed(
    clip: &Clip,
    from_secs: f32,
    to_secs: Option<f32>,
) -> Result<Clip, ClipError> {
    let start_secs = first_key_secs(clip);
    let end_secs = last_key_secs(clip);
    let to_secs = to_secs.unwrap_or(end_secs);
    if from_secs < 0.0 || from_secs >= end_secs || to_secs > end_secs + TYPED_SECS {
        return Err(ClipError::TrimOutside {
            clip: clip.label(),
            from_secs,
            to_secs,
            start_secs,
            end_secs,
        });
    }
    // A typed time that is all but on a key means that key.
    let on_key = |time_secs: f32| {
        let mut times = all_keys(clip).flat_map(|channel| channel.times_secs.iter().copied());
        times
            .find(|time| (time - time_secs).abs() <= TYPED_SECS)
            .unwrap_or(time_secs)
    };
    let from_secs = on_key(from_secs.max(start_secs));
    let to_secs = on_key(to_secs);
    if to_secs <= from_secs {
        return Err(ClipError::EmptyTrim(clip.label()));
    }
    let cut = retimed(clip, |channel| between(channel, from_secs, to_secs));
    Ok(starting_at_zero(&cut))
}

pub(super) fn sped_up(clip: &Clip, factor: f32) -> Result<Clip, ClipError> {
    if !SPEED_FACTORS.contains(&factor) || !(last_key_secs(clip) / factor).is_finite() {
        return Err(ClipError::Speed(clip.label()));
    }
    let steeper = |numbers: &mut [f32], is_tangent: bool| {
        if is_tangent {
            for number in numbers {
                *number *= factor;
            }
        }
    };
    Ok(retimed(clip, |channel| {
        with_times(&channel.with_numbers(steeper), |time| time / factor)
    }))
}
