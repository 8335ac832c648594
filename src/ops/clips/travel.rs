//! The steady, level travel of a clip, and taking it out or putting it back.

use glam::{Mat4, Vec3};

use super::bake::Track;
use super::span::held_over;
use crate::animation::Span;
use crate::model::{Channel, Clip, Interpolation, NodeId, Property, Rig};

/// A clip that ends nearer to its start than this share of the size only sways.
const LEAST_TRAVEL: f32 = 0.02;
/// A node carries the character if at least one in this many bones hangs from it.
const CARRIES_ONE_BONE_IN: usize = 3;

pub struct Travel {
    /// The way from the first pose to the last, in the world.
    pub metres: Vec3,
    /// The nodes whose keys make it: the root or the hips, and any feet that do not hang from them.
    pub carriers: Vec<NodeId>,
}

fn world_from_parent(rig: &Rig, clip: &Clip, node: NodeId, time_secs: f32) -> Mat4 {
    let local = |node: NodeId| {
        let track = Track::new(clip, node, rig.nodes[node].rest.parts());
        if track.channels().next().is_some() {
            track.at(time_secs).matrix()
        } else {
            rig.nodes[node].rest.parent_from_node()
        }
    };
    rig.nodes
        .lineage(node)
        .skip(1)
        .fold(Mat4::IDENTITY, |below, above| local(above) * below)
}

/// How far a translation channel takes its node along the ground, from the clip's start to its end.
/// `None` if it only sways.
fn level_shift(rig: &Rig, clip: &Clip, channel: &Channel, size: f32) -> Option<Vec3> {
    let at = |time_secs| Vec3::from_slice(&Span::at(channel, time_secs).values(channel));
    let shift = at(clip.end_secs) - at(clip.start_secs);
    if shift == Vec3::ZERO {
        return None;
    }
    let metres = world_from_parent(rig, clip, channel.node, clip.start_secs)
        .transform_vector3(shift)
        .with_y(0.0);
    (metres.length() > LEAST_TRAVEL * size).then_some(metres)
}

/// By node: the number of bones at or below it.
fn bones_below(rig: &Rig) -> Vec<usize> {
    let mut counts = vec![0; rig.nodes.len()];
    for &node in rig.nodes.parents_first().iter().rev() {
        counts[node.index()] += usize::from(rig.is_bone(node));
        if let Some(parent) = rig.nodes[node].parent {
            counts[parent.index()] += counts[node.index()];
        }
    }
    counts
}

/// `None` if the character ends the clip about where it began.
pub fn travel_of(rig: &Rig, clip: &Clip, size: f32) -> Option<Travel> {
    let mut shifted: Vec<(NodeId, Vec3)> = clip
        .channels
        .iter()
        .filter(|channel| channel.property == Property::Translation)
        .filter_map(|channel| Some((channel.node, level_shift(rig, clip, channel, size)?)))
        .collect();
    if shifted.is_empty() {
        return None;
    }
    shifted.sort_by_key(|&(node, _)| rig.nodes.depth(node));

    let bones_below = bones_below(rig);
    let &(main, metres) = shifted
        .iter()
        .rev()
        .max_by_key(|(node, _)| bones_below[node.index()])?;
    // A prop or a foot that ends elsewhere is no travel of the character.
    let top = rig
        .nodes
        .lineage(main)
        .filter(|&above| rig.is_bone(above))
        .last()
        .unwrap_or(main);
    if CARRIES_ONE_BONE_IN * bones_below[main.index()] < bones_below[top.index()].max(1) {
        return None;
    }
    let mut carriers = vec![main];
    for (node, own) in shifted {
        let is_apart = |carrier: &NodeId| {
            rig.nodes
                .common_ancestor([node, *carrier])
                .is_none_or(|common| common != node && common != *carrier)
        };
        let keeps_up = own.dot(metres) > metres.length_squared() / 2.0;
        if keeps_up && carriers.iter().all(is_apart) {
            carriers.push(node);
        }
    }
    Some(Travel { metres, carriers })
}

impl Travel {
    pub(super) fn taken_from(&self, rig: &Rig, clip: &Clip) -> Clip {
        self.added_times(-1.0, rig, clip)
    }

    pub(super) fn added_to(&self, rig: &Rig, clip: &Clip) -> Clip {
        self.added_times(1.0, rig, clip)
    }

    fn added_times(&self, factor: f32, rig: &Rig, clip: &Clip) -> Clip {
        let velocity = self.metres * factor / clip.length_secs();
        let moved = |channel: &Channel| {
            if channel.property == Property::Translation && self.carriers.contains(&channel.node) {
                with_velocity(rig, clip, channel, velocity)
            } else {
                channel.clone()
            }
        };
        Clip {
            channels: clip.channels.iter().map(moved).collect(),
            ..clip.clone()
        }
    }
}

/// Adds a steady motion, in metres per second in the world, to a translation channel of the clip.
fn with_velocity(rig: &Rig, clip: &Clip, channel: &Channel, velocity: Vec3) -> Channel {
    let channel = held_over(channel, clip.start_secs, clip.end_secs);
    let mut values = channel.values.to_vec();
    let keys = values.chunks_mut(channel.whole_key(0).len());
    for (key, &time_secs) in keys.zip(channel.times_secs.iter()) {
        let parent_from_world = world_from_parent(rig, clip, channel.node, time_secs).inverse();
        let local = parent_from_world.transform_vector3(velocity);
        let local = if local.is_finite() { local } else { Vec3::ZERO };
        for (group, numbers) in key.chunks_mut(3).enumerate() {
            let is_tangent = channel.interpolation == Interpolation::CubicSpline && group != 1;
            let change = if is_tangent {
                local
            } else {
                local * (time_secs - clip.start_secs)
            };
            (Vec3::from_slice(numbers) + change).write_to_slice(numbers);
        }
    }
    channel.with_keys(channel.times_secs.clone(), values)
}
