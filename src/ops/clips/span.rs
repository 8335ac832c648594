//! Keeps a clip as long as it was when channels leave it.

use crate::model::{Channel, Clip, Hierarchy, Interpolation, Local, Property};

/// Gives the clip these channels. If they no longer reach both its ends, one of them holds its
/// value that far.
pub fn set_channels_within(clip: &mut Clip, mut channels: Vec<Channel>, nodes: &Hierarchy) {
    let start_secs = clip.start_secs;
    let end_secs = clip.end_secs;
    if channels.is_empty() && !clip.channels.is_empty() {
        // A game may ask for the clip by name, and glTF forbids one without a channel.
        channels.extend(nodes.iter().find_map(|(id, node)| match node.rest {
            Local::Parts(rest) if !node.is_removed => Some(Channel::new(
                id,
                Property::Translation,
                [start_secs],
                rest.translation.to_array(),
            )),
            _ => None,
        }));
    }
    clip.set_channels(channels);
    let has_shrunk = clip.start_secs > start_secs || clip.end_secs < end_secs;
    if has_shrunk && let Some(first) = clip.channels.first() {
        let mut channels = clip.channels.clone();
        channels[0] = held_over(first, start_secs, end_secs);
        clip.set_channels(channels);
    }
}

/// Adds a key at each of these times that lies outside the channel's own. It plays as it did.
pub(super) fn held_over(channel: &Channel, start_secs: f32, end_secs: f32) -> Channel {
    if channel.times_secs[0] <= start_secs
        && channel.times_secs[channel.times_secs.len() - 1] >= end_secs
    {
        return channel.clone();
    }
    let mut times = channel.times_secs.to_vec();
    let mut keys: Vec<Vec<f32>> = (0..times.len())
        .map(|key| channel.whole_key(key).to_vec())
        .collect();
    let last = times.len() - 1;
    let width = channel.width;
    let is_cubic = channel.interpolation == Interpolation::CubicSpline;
    let still = |key: usize| {
        if is_cubic {
            [&vec![0.0; width][..], channel.value(key), &vec![0.0; width]].concat()
        } else {
            channel.value(key).to_vec()
        }
    };
    // The outer tangents had no effect before, and must have none now.
    if times[last] < end_secs {
        if is_cubic {
            keys[last][2 * width..].fill(0.0);
        }
        times.push(end_secs);
        keys.push(still(last));
    }
    if times[0] > start_secs {
        if is_cubic {
            keys[0][..width].fill(0.0);
        }
        times.insert(0, start_secs);
        keys.insert(0, still(0));
    }
    channel.with_keys(times, keys.concat())
}
