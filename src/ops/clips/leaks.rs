//! Finds what one clip moves and another leaves without keys, so that it stays as the first left
//! it.

use std::collections::{BTreeMap, BTreeSet};

use glam::{Quat, Vec3};

use crate::model::{Channel, Clip, NodeId, Property, Rig};

/// A turn in radians, a share of a bone's offset or scale, or a morph's weight that is not seen.
const UNSEEN: f32 = 0.02;

/// For each property that some clip takes away from rest, the place of the first such clip.
fn moved(rig: &Rig) -> BTreeMap<(NodeId, Property), usize> {
    let mut moved = BTreeMap::new();
    for (place, clip) in rig.clips.iter().enumerate() {
        for channel in clip
            .channels
            .iter()
            .filter(|channel| channel.property.has_plain_channel())
        {
            let target = (channel.node, channel.property);
            if !moved.contains_key(&target) && leaves_rest(rig, channel) {
                moved.insert(target, place);
            }
        }
    }
    moved
}

fn leaves_rest(rig: &Rig, channel: &Channel) -> bool {
    let rest = rest_value(rig, channel.node, channel.property);
    let is_away = |key: usize| {
        let value = channel.value(key);
        match channel.property {
            Property::Rotation => {
                Quat::from_slice(value)
                    .normalize()
                    .angle_between(Quat::from_slice(&rest))
                    > UNSEEN
            }
            Property::MorphWeights => value
                .iter()
                .zip(&rest)
                .any(|(own, rest)| (own - rest).abs() > UNSEEN),
            _ => {
                Vec3::from_slice(value).distance(Vec3::from_slice(&rest))
                    > UNSEEN * Vec3::from_slice(&rest).length() + f32::EPSILON
            }
        }
    };
    (0..channel.times_secs.len()).any(is_away)
}

fn rest_value(rig: &Rig, node: NodeId, property: Property) -> Vec<f32> {
    match property {
        Property::MorphWeights => rig.nodes[node].morph_weights.clone(),
        _ => rig.nodes[node].rest.parts().numbers(property),
    }
}

pub struct Leak {
    pub node: NodeId,
    pub property: Property,
    /// The place of a clip that moves it.
    pub from: usize,
}

/// For each clip, what it leaves without keys though another clip moves it.
pub fn leaks(rig: &Rig) -> Vec<Vec<Leak>> {
    let moved = moved(rig);
    let of_clip = |clip: &Clip| {
        let keyed: BTreeSet<_> = clip
            .channels
            .iter()
            .map(|each| (each.node, each.property))
            .collect();
        let is_left = |(target, _): &(&(NodeId, Property), &usize)| {
            !keyed.contains(target) && !clip.channels.is_empty()
        };
        moved
            .iter()
            .filter(is_left)
            .map(|(&(node, property), &from)| Leak {
                node,
                property,
                from,
            })
            .collect()
    };
    rig.clips.iter().map(of_clip).collect()
}

impl Leak {
    /// A channel that holds the rest pose.
    pub(super) fn at_rest(&self, rig: &Rig, clip: &Clip) -> Channel {
        let value = rest_value(rig, self.node, self.property);
        Channel {
            width: value.len(),
            ..Channel::new(self.node, self.property, [clip.start_secs], value)
        }
    }
}
