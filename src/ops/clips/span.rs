//! Keeps a clip as long as it was when channels leave it.

use crate::model::{Channel, Clip, Hierarchy, Interpolation, Local, Property};

/// Gives the clip these channels. If they no longer reach both its ends, one of them holds its
/// value that far.
pub fn set_channels_within(clip: &mut Clip, mut channels: Vec<Channel>, nodes: &Hierarchy) {
    let (start_secs, end_secs) = (clip.start_secs, clip.end_secs);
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
    if let Some(first) = clip
        .channels
        .first()
        .filter(|_| clip.start_secs > start_secs || clip.end_secs < end_secs)
    {
        let mut channels = clip.channels.clone();
        channels[0] = held_over(first, start_secs, end_secs);
        clip.set_channels(channels);
    }
}

/// With a key at each of these times that lies outside its own, which changes nothing that it
/// plays.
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
    let (last, width) = (times.len() - 1, channel.width);
    let is_cubic = channel.interpolation == Interpolation::CubicSpline;
    let still = |key: usize| match is_cubic {
        true => [&vec![0.0; width][..], channel.value(key), &vec![0.0; width]].concat(),
        false => channel.value(key).to_vec(),
    };
    if times[last] < end_secs {
        keys[last][if is_cubic { 2 * width } else { width }..].fill(0.0);
        times.push(end_secs);
        keys.push(still(last));
    }
    if times[0] > start_secs {
        keys[0][..if is_cubic { width } else { 0 }].fill(0.0);
        times.insert(0, start_secs);
        keys.insert(0, still(0));
    }
    channel.with_keys(times, keys.concat())
}
