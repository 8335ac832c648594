//! Records the transforms of posed nodes as keys of a clip.

use super::ClipError;
use super::cut::with_key_at;
use super::keys::{key_near, unit_beside};
use crate::model::{Channel, Clip, ClipId, Local, NodeId, Property, Rig, Scene, Transform};
use crate::ops::contract::Edited;

/// One property of a node, as it is posed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Keyed {
    pub node: NodeId,
    pub property: Property,
    pub transform: Transform,
}

/// Sets keys at one time. A channel that is new holds the rest pose at both ends of the clip.
pub fn set_keys(
    scene: &Scene,
    clip: ClipId,
    time_secs: f32,
    keyed: &[Keyed],
) -> Result<Scene, ClipError> {
    let rig = &scene.rig;
    let at = rig.clip_place(clip).ok_or(ClipError::NoClips)?;
    if let Some(sheared) = keyed
        .iter()
        .find(|each| !rig.nodes[each.node].rest.has_parts())
    {
        return Err(ClipError::Sheared(rig.nodes.label(sheared.node).to_owned()));
    }
    let mut channels = rig.clips[at].channels.clone();
    for key in keyed {
        let is_its_channel =
            |each: &Channel| each.node == key.node && each.property == key.property;
        let place = match channels.iter().rposition(is_its_channel) {
            Some(place) => place,
            None => {
                let rest = rig.nodes[key.node].rest.parts();
                channels.push(at_rest(&rig.clips[at], key.node, key.property, &rest));
                channels.len() - 1
            }
        };
        let value = key.transform.numbers(key.property);
        channels[place] = with_value_at(&channels[place], time_secs, value);
    }
    Ok(scene.with_rig(|rig| {
        make_keyable(rig, keyed.iter().map(|each| each.node));
        rig.clips[at].set_channels(channels);
    }))
}

/// Gives these nodes a translation, a rotation and a scale, because glTF forbids keys on a node
/// that is given by a matrix.
pub(super) fn make_keyable(rig: &mut Rig, keyed: impl Iterator<Item = NodeId>) {
    rig.edit_nodes(|nodes| {
        for node in keyed {
            let node = &mut nodes[node.index()];
            node.rest = Local::Parts(node.rest.parts());
            node.has_idle_matrix = false;
        }
    });
}

/// A channel that holds the rest pose from the clip's start to its end.
fn at_rest(clip: &Clip, node: NodeId, property: Property, rest: &Transform) -> Channel {
    let mut times = vec![clip.start_secs, clip.end_secs];
    times.dedup();
    Channel::new(
        node,
        property,
        &times[..],
        rest.numbers(property).repeat(times.len()),
    )
}

fn with_value_at(channel: &Channel, time_secs: f32, value: Vec<f32>) -> Channel {
    let time_secs = key_near(channel, time_secs).map_or(time_secs, |key| channel.times_secs[key]);
    let channel = with_key_at(channel, time_secs);
    let key = channel.times_secs.partition_point(|&time| time < time_secs);
    let is_rotation = channel.property == Property::Rotation;
    let value = if is_rotation {
        unit_beside(value, channel.value(key.saturating_sub(1)))
    } else {
        value
    };
    let size = channel.whole_key(0).len();
    let mut values = channel.values.to_vec();
    values[key * size + (size - channel.width) / 2..][..channel.width].copy_from_slice(&value);
    Channel {
        values: values.into(),
        ..channel
    }
}

/// Makes every node keyable to which an edit has given a channel.
pub(super) fn with_keyable_nodes(edited: Edited) -> Edited {
    let channels = edited
        .scene
        .rig
        .clips
        .iter()
        .flat_map(|clip| &clip.channels);
    let added = channels.filter(|channel| channel.id.is_none() && channel.property.is_transform());
    let scene = edited
        .scene
        .with_rig(|rig| make_keyable(rig, added.map(|channel| channel.node)));
    Edited { scene, ..edited }
}
