//! Finds translation keys that are in another unit than the skeleton, and rescales them.
//!
//! Blender's Apply Scale converts the rest pose and leaves the keys, which it stores as offsets
//! from that pose. So the offsets are too large, and a bone goes where no motion would take it.
//! Keys that were copied from a rig in another unit are wrong as a whole instead, and every bone's
//! length shows the factor.

use glam::Vec3;

use super::sampled_skin::SampledSkin;
use crate::model::{Channel, Clip, NodeId, Property, Rig, sorted_set};

/// Centimetres, millimetres, decimetres and inches against metres.
const UNITS: [f32; 4] = [100.0, 1000.0, 10.0, 39.370_08];
const SAME_FACTOR: f32 = 0.1;
/// A bone that stays this many times its own height below its place is under the floor.
const SUNKEN: f32 = 2.0;
/// In sizes per second squared, for most of a clip. Gravity is about 4 for a person.
const VIOLENT: f32 = 25.0;
/// As a share of the size: how far a bone must swing to and fro before its speed counts.
const WIDE_SWING: f32 = 0.5;
/// As a share of the size: an offset from the rest pose that is no motion.
const ROUNDING: f32 = 1e-4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct UnitError {
    /// The keys are this many times too large.
    pub factor: f32,
    /// Only their offsets from the rest pose are.
    pub is_in_offsets: bool,
}

fn translations(clip: &Clip) -> impl Iterator<Item = &Channel> {
    clip.channels
        .iter()
        .filter(|channel| channel.property == Property::Translation)
}

/// For each clip, with the bones that show it.
///
/// The unit is the file's. A nod that is a hundred times too large could pass for a lunge, so one
/// clip that cannot be right convicts the others.
pub fn unit_errors(sampled_skin: &SampledSkin) -> Vec<Option<(UnitError, Vec<NodeId>)>> {
    let rig = sampled_skin.rig();
    let mut errors: Vec<_> = rig
        .clips
        .iter()
        .map(|clip| as_a_whole(sampled_skin, clip, None).or_else(|| in_offsets(sampled_skin, clip)))
        .collect();
    let proven = || errors.iter().flatten().map(|(error, _)| *error);
    // A small motion may look possible after too small a division, so the largest factor is the
    // true one.
    let of_offsets = proven()
        .filter(|error| error.is_in_offsets)
        .max_by(|a, b| a.factor.total_cmp(&b.factor));
    let of_wholes = proven()
        .find(|error| !error.is_in_offsets)
        .map(|error| error.factor);

    for (clip, error) in rig.clips.iter().zip(&mut errors) {
        if error.is_none() && of_wholes.is_some() {
            *error = as_a_whole(sampled_skin, clip, of_wholes);
        }
        // A clip that was added from another file has been brought to the skeleton's unit.
        let is_of_file = clip.copy_of.unwrap_or(clip.id).number() < rig.clips_in_file;
        match (error, of_offsets) {
            (Some((own, _)), Some(known)) if own.is_in_offsets => *own = known,
            (error @ None, Some(known)) if is_of_file => {
                let bones = moved_bones(sampled_skin, clip);
                *error = (!bones.is_empty()).then_some((known, bones));
            }
            _ => {}
        }
    }
    errors
}

/// Those that the clip takes away from where they rest.
fn moved_bones(sampled_skin: &SampledSkin, clip: &Clip) -> Vec<NodeId> {
    let moves = |channel: &&Channel| {
        sampled_skin.rig().is_bone(channel.node)
            && offsets(sampled_skin, channel)
                .iter()
                .any(|offset| offset.length() > ROUNDING * sampled_skin.size)
    };
    translations(clip)
        .filter(moves)
        .map(|channel| channel.node)
        .collect()
}

/// `known` is a factor that another clip has proved.
fn as_a_whole(
    sampled_skin: &SampledSkin,
    clip: &Clip,
    known: Option<f32>,
) -> Option<(UnitError, Vec<NodeId>)> {
    let rig = sampled_skin.rig();
    let ratio = |channel: &Channel| {
        let rest = rig.nodes[channel.node].rest.parts().translation;
        let parent = rig.nodes[channel.node]
            .parent
            .map_or(Vec3::ZERO, |parent| sampled_skin.rest.origin(parent));
        let has_length = rig.is_bone(channel.node)
            && sampled_skin.rest.origin(channel.node).distance(parent) > 0.01 * sampled_skin.size;
        has_length.then(|| {
            (
                channel.node,
                Vec3::from_slice(channel.value(0)).length() / rest.length(),
            )
        })
    };
    let ratios: Vec<(NodeId, f32)> = translations(clip).filter_map(ratio).collect();
    UNITS
        .into_iter()
        .flat_map(|unit| [unit, unit.recip()])
        .find_map(|factor| {
            let fitting = ratios
                .iter()
                .filter(|(_, ratio)| (ratio / factor - 1.0).abs() < SAME_FACTOR);
            let bones = sorted_set(fitting.map(|&(bone, _)| bone).collect());
            // One bone alone could stand that far off on purpose, unless the factor is a hundred.
            let is_enough = 2 * bones.len() > ratios.len()
                && (bones.len() >= 3 || factor.ln().abs() > 4.0 || known == Some(factor));
            is_enough.then_some((
                UnitError {
                    factor,
                    is_in_offsets: false,
                },
                bones,
            ))
        })
}

/// From the rest pose, in the world.
fn offsets(sampled_skin: &SampledSkin, channel: &Channel) -> Vec<Vec3> {
    let node = &sampled_skin.rig().nodes[channel.node];
    let rest = node.rest.parts().translation;
    let world_from_parent = node.parent.map_or(glam::Mat4::IDENTITY, |parent| {
        sampled_skin.rest.world(parent)
    });
    (0..channel.times_secs.len())
        .map(|key| world_from_parent.transform_vector3(Vec3::from_slice(channel.value(key)) - rest))
        .collect()
}

fn in_offsets(sampled_skin: &SampledSkin, clip: &Clip) -> Option<(UnitError, Vec<NodeId>)> {
    let rig = sampled_skin.rig();
    // A last bone may be a prop that is flung about, or put away out of sight.
    let carries_bones = |channel: &&Channel| {
        rig.is_bone(channel.node)
            && rig
                .nodes
                .children(channel.node)
                .iter()
                .any(|&child| rig.is_bone(child))
    };
    let impossible = |factor: f32| {
        let found = translations(clip)
            .filter(carries_bones)
            .filter(|channel| is_impossible(sampled_skin, channel, factor));
        found.map(|channel| channel.node).collect::<Vec<_>>()
    };
    let bones = Some(impossible(1.0)).filter(|bones| !bones.is_empty())?;
    let factor = [100.0, 1000.0]
        .into_iter()
        .find(|&factor| impossible(factor).is_empty())?;
    Some((
        UnitError {
            factor,
            is_in_offsets: true,
        },
        bones,
    ))
}

/// With its offsets divided by `factor`.
fn is_impossible(sampled_skin: &SampledSkin, channel: &Channel, factor: f32) -> bool {
    let offsets: Vec<Vec3> = offsets(sampled_skin, channel)
        .into_iter()
        .map(|offset| offset / factor)
        .collect();
    let height = (sampled_skin.rest.origin(channel.node).y - sampled_skin.floor)
        .max(0.25 * sampled_skin.size);
    if offsets.iter().all(|offset| offset.y < -SUNKEN * height) {
        return true;
    }
    let times = &channel.times_secs;
    let last = offsets.len() - 1;
    let off_course = |key: usize| {
        offsets[key].distance(offsets[0].lerp(
            offsets[last],
            (times[key] - times[0]) / (times[last] - times[0]),
        ))
    };
    if last < 4 || (0..last).all(|key| off_course(key) < WIDE_SWING * sampled_skin.size) {
        return false;
    }
    let speed = |key: usize| (offsets[key + 1] - offsets[key]) / (times[key + 1] - times[key]);
    let acceleration =
        |key: usize| 2.0 * speed(key).distance(speed(key - 1)) / (times[key + 1] - times[key - 1]);
    2 * (1..last)
        .filter(|&key| acceleration(key) > VIOLENT * sampled_skin.size)
        .count()
        > last
}

pub fn rescaled(
    rig: &Rig,
    clip: &Clip,
    UnitError {
        factor,
        is_in_offsets,
    }: UnitError,
) -> Clip {
    let rescale = |channel: &Channel| {
        if channel.property != Property::Translation || !rig.is_bone(channel.node) {
            return channel.clone();
        }
        let rest = rig.nodes[channel.node].rest.parts().translation;
        channel.with_numbers(|numbers, is_tangent| {
            let origin = if is_in_offsets && !is_tangent {
                rest
            } else {
                Vec3::ZERO
            };
            (origin + (Vec3::from_slice(numbers) - origin) / factor).write_to_slice(numbers);
        })
    };
    Clip {
        channels: clip.channels.iter().map(rescale).collect(),
        ..clip.clone()
    }
}
