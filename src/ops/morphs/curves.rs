//! Keeps the weights of morph targets, at rest and in the clips, in step with their list.

use crate::animation::Span;
use crate::model::{Channel, Interpolation, NodeId, Property, Rig};
use crate::ops::clips::set_channels_within;

/// Where two curves of different kinds share a channel, a cubic one is followed at this many steps
/// between its keys.
const CUBIC_STEPS: usize = 8;

/// `drivers` has, for each new target of the node, the old one whose weights it takes.
pub(super) fn follow_list(rig: &mut Rig, node: NodeId, drivers: &[Option<usize>]) {
    let picked = |old: &[f32]| -> Vec<f32> {
        drivers
            .iter()
            .map(|driver| driver.map_or(0.0, |at| old[at]))
            .collect()
    };
    let at_rest = picked(&rig.nodes[node].morph_weights);
    rig.edit_nodes(|nodes| nodes[node.index()].morph_weights = at_rest);
    let followed = |channel: &Channel| -> Vec<Channel> {
        match channel.property {
            _ if channel.node != node => vec![channel.clone()],
            Property::MorphWeights if drivers.is_empty() => Vec::new(),
            Property::MorphWeights => {
                let values = channel
                    .values
                    .chunks(channel.width)
                    .flat_map(picked)
                    .collect();
                vec![Channel {
                    values,
                    width: drivers.len(),
                    ..channel.clone()
                }]
            }
            Property::MorphWeight(old) => {
                let heirs = (0..drivers.len())
                    .filter(|&new| drivers[new] == Some(old))
                    .enumerate();
                heirs
                    .map(|(nth, new)| Channel {
                        property: Property::MorphWeight(new),
                        id: channel.id.filter(|_| nth == 0),
                        ..channel.clone()
                    })
                    .collect()
            }
            _ => vec![channel.clone()],
        }
    };
    for at in 0..rig.clips.len() {
        let channels: Vec<Channel> = rig.clips[at].channels.iter().flat_map(followed).collect();
        if channels != rig.clips[at].channels {
            let nodes = rig.nodes.clone();
            set_channels_within(&mut rig.clips[at], channels, &nodes);
        }
    }
}

/// The keys of one target in a clip, as a channel of width 1.
pub(super) fn curve_of(rig: &Rig, clip: usize, node: NodeId, target: usize) -> Option<Channel> {
    let clip = &rig.clips[clip];
    let of_all = clip
        .channel(node, Property::MorphWeights)
        .map(|all| Channel {
            values: all
                .values
                .iter()
                .skip(target)
                .step_by(all.width)
                .copied()
                .collect(),
            width: 1,
            ..all.clone()
        });
    clip.channel(node, Property::MorphWeight(target))
        .cloned()
        .or(of_all)
}

/// Has a clip give one target this curve. glTF keys all the targets of a node together, so the
/// others get keys too, and play as they did.
pub(super) fn set_curve(rig: &mut Rig, clip: usize, node: NodeId, target: usize, curve: &Channel) {
    let at_rest = rig.nodes[node].morph_weights.clone();
    let mut channels = rig.clips[clip].channels.clone();
    channels.retain(|channel| {
        channel.node != node || channel.property != Property::MorphWeight(target)
    });
    let place = channels
        .iter()
        .rposition(|channel| channel.node == node && channel.property == Property::MorphWeights);
    let all = match place {
        Some(place) => channels[place].clone(),
        None => still_like(curve, node, &at_rest),
    };
    let all = if all.has_times_of(curve) && all.interpolation == curve.interpolation {
        with_column(&all, target, &curve.values)
    } else {
        let times = common_times([&all, curve]);
        with_column(
            &resampled(&all, &times),
            target,
            &resampled(curve, &times).values,
        )
    };
    match place {
        Some(place) => channels[place] = all,
        // A new channel for all the targets would override the pointers to single ones.
        None if channels.iter().any(|channel| {
            channel.node == node && matches!(channel.property, Property::MorphWeight(_))
        }) =>
        {
            channels.push(Channel {
                id: None,
                node,
                property: Property::MorphWeight(target),
                by_pointer: true,
                ..curve.with_keys(curve.times_secs.clone(), curve.values.clone())
            })
        }
        None => channels.push(all),
    }
    rig.clips[clip].set_channels(channels);
}

/// A channel with the times of `curve`, which holds these weights.
fn still_like(curve: &Channel, node: NodeId, weights: &[f32]) -> Channel {
    let is_tangent =
        |group: usize| curve.interpolation == Interpolation::CubicSpline && group % 3 != 1;
    let group = |group: usize| {
        weights
            .iter()
            .map(move |&weight| if is_tangent(group) { 0.0 } else { weight })
    };
    let values: Vec<f32> = (0..curve.values.len()).flat_map(group).collect();
    Channel {
        width: weights.len(),
        interpolation: curve.interpolation,
        ..Channel::new(
            node,
            Property::MorphWeights,
            curve.times_secs.clone(),
            values,
        )
    }
}

fn with_column(channel: &Channel, target: usize, column: &[f32]) -> Channel {
    let mut values = channel.values.to_vec();
    for (group, &value) in values.chunks_mut(channel.width).zip(column) {
        group[target] = value;
    }
    channel.with_keys(channel.times_secs.clone(), values)
}

/// Times at which straight lines follow both channels.
fn common_times(channels: [&Channel; 2]) -> Vec<f32> {
    let mut times = Vec::new();
    for channel in channels {
        times.extend(channel.times_secs.iter());
        for &[from, to] in channel.times_secs.array_windows() {
            match channel.interpolation {
                Interpolation::Linear => {}
                Interpolation::Step => times.push(to.next_down().max(from)),
                Interpolation::CubicSpline => times.extend(
                    (1..CUBIC_STEPS)
                        .map(|step| from + (to - from) * step as f32 / CUBIC_STEPS as f32),
                ),
            }
        }
    }
    times.sort_by(f32::total_cmp);
    times.dedup();
    times
}

fn resampled(channel: &Channel, times: &[f32]) -> Channel {
    let at = |&time_secs: &f32| {
        let span = Span::at(channel, time_secs);
        (0..channel.width).map(move |column| span.component(channel, column))
    };
    Channel {
        interpolation: Interpolation::Linear,
        ..channel.with_keys(times, Vec::from_iter(times.iter().flat_map(at)))
    }
}
