//! The steady, level travel of a clip, and taking it out or putting it back.

use glam::{Mat4, Vec3};

use super::bake::Track;
use super::span::held_over;
use crate::animation::Span;
use crate::model::{Channel, Clip, Interpolation, NodeId, Property, Rig};

/// As a share of the size. A clip that ends nearer than this to its start only sways.
const LEAST_TRAVEL: f32 = 0.02;

pub struct Travel {
    /// From the first pose to the last, in the world.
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

pub fn travel_of(rig: &Rig, clip: &Clip, size: f32) -> Option<Travel> {
    let level_shift = |channel: &Channel| {
        let at = |time_secs| Vec3::from_slice(&Span::at(channel, time_secs).values(channel));
        let shift =
            Some(at(clip.end_secs) - at(clip.start_secs)).filter(|&shift| shift != Vec3::ZERO)?;
        let metres = world_from_parent(rig, clip, channel.node, clip.start_secs)
            .transform_vector3(shift)
            .with_y(0.0);
        (metres.length() > LEAST_TRAVEL * size).then_some((channel.node, metres))
    };
    let translations = clip
        .channels
        .iter()
        .filter(|channel| channel.property == Property::Translation);
    let mut shifted: Vec<(NodeId, Vec3)> = translations.filter_map(level_shift).collect();
    shifted.sort_by_key(|&(node, _)| rig.nodes.depth(node));
    shifted.first()?;

    let mut bones_below = vec![0; rig.nodes.len()];
    for &node in rig.nodes.parents_first().iter().rev() {
        bones_below[node.index()] += usize::from(rig.is_bone(node));
        if let Some(parent) = rig.nodes[node].parent {
            bones_below[parent.index()] += bones_below[node.index()];
        }
    }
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
    if 3 * bones_below[main.index()] < bones_below[top.index()].max(1) {
        return None;
    }
    let mut carriers = vec![main];
    for (node, own) in shifted {
        let is_apart = |carrier: &NodeId| {
            rig.nodes
                .common_ancestor([node, *carrier])
                .is_none_or(|common| common != node && common != *carrier)
        };
        if own.dot(metres) > metres.length_squared() / 2.0 && carriers.iter().all(is_apart) {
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
            if channel.property != Property::Translation || !self.carriers.contains(&channel.node) {
                return channel.clone();
            }
            let channel = held_over(channel, clip.start_secs, clip.end_secs);
            let mut values = channel.values.to_vec();
            let keys = values
                .chunks_mut(channel.whole_key(0).len())
                .zip(channel.times_secs.iter());
            for (key, &time_secs) in keys {
                let local = world_from_parent(rig, clip, channel.node, time_secs)
                    .inverse()
                    .transform_vector3(velocity);
                let local = Some(local)
                    .filter(|local| local.is_finite())
                    .unwrap_or(Vec3::ZERO);
                for (group, numbers) in key.chunks_mut(3).enumerate() {
                    let is_tangent =
                        channel.interpolation == Interpolation::CubicSpline && group != 1;
                    let change = if is_tangent {
                        local
                    } else {
                        local * (time_secs - clip.start_secs)
                    };
                    (Vec3::from_slice(numbers) + change).write_to_slice(numbers);
                }
            }
            channel.with_keys(channel.times_secs.clone(), values)
        };
        Clip {
            channels: clip.channels.iter().map(moved).collect(),
            ..clip.clone()
        }
    }
}
