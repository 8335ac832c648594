//! Finds translation keys that are in another unit than the skeleton, and rescales them.
//!
//! Blender's Apply Scale converts the rest pose and leaves the keys, which it stores as offsets
//! from that pose. So the offsets are too large, and a bone goes where no motion would take it.
//! Keys that were copied from a rig in another unit are wrong as a whole instead, and every bone's
//! length shows the factor.

use glam::{Mat4, Vec3};

use super::sampled_skin::SampledSkin;
use crate::model::{Channel, Clip, NodeId, Property, Rig, sorted_set};

/// Centimetres, millimetres, decimetres and inches against metres.
const UNITS: [f32; 4] = [100.0, 1000.0, 10.0, 39.370_08];
/// The factors that are tried on offsets from the rest pose.
const OFFSET_UNITS: [f32; 2] = [100.0, 1000.0];
/// A ratio within this share of a unit's factor is that factor.
const SAME_FACTOR: f32 = 0.1;
/// A bone that is shorter than this share of the size says nothing about the unit.
const SHORTEST_BONE: f32 = 0.01;
/// This many bones prove any factor.
const ENOUGH_BONES: usize = 3;
/// One bone proves a factor whose natural logarithm is beyond this, as that of 100 is.
const OBVIOUS_LOG_FACTOR: f32 = 4.0;
/// A bone that stays this many times its own height below its place is under the floor.
const SUNKEN: f32 = 2.0;
/// A bone counts as resting at least this share of the size above the floor.
const LEAST_HEIGHT: f32 = 0.25;
/// No bone accelerates by this many sizes per second squared for most of a clip. Gravity is about 4
/// for a person.
const VIOLENT: f32 = 25.0;
/// Fewer keys than this say too little about acceleration.
const FEWEST_KEYS: usize = 5;
/// A bone must swing to and fro by this share of the size before its speed counts.
const WIDE_SWING: f32 = 0.5;
/// An offset from the rest pose of at most this share of the size is no motion.
const ROUNDING: f32 = 1e-4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct UnitError {
    /// The keys are this many times too large.
    pub factor: f32,
    /// Only their offsets from the rest pose are too large.
    pub is_in_offsets: bool,
}

fn translations(clip: &Clip) -> impl Iterator<Item = &Channel> {
    clip.channels
        .iter()
        .filter(|channel| channel.property == Property::Translation)
}

/// The error of each clip, if it has one, with the bones that show it.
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

/// The bones that the clip takes away from where they rest.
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

/// The length of a bone at its first key, over its length at rest. `None` if it is too short to
/// tell, or no bone.
fn length_ratio(sampled_skin: &SampledSkin, channel: &Channel) -> Option<f32> {
    let rig = sampled_skin.rig();
    let node = &rig.nodes[channel.node];
    let parent_origin = node
        .parent
        .map_or(Vec3::ZERO, |parent| sampled_skin.rest.origin(parent));
    let metres = sampled_skin
        .rest
        .origin(channel.node)
        .distance(parent_origin);
    if rig.is_bone(channel.node) && metres > SHORTEST_BONE * sampled_skin.size {
        let rest = node.rest.parts().translation;
        Some(Vec3::from_slice(channel.value(0)).length() / rest.length())
    } else {
        None
    }
}

/// Finds keys that are wrong as a whole. `known` is a factor that another clip has proved.
fn as_a_whole(
    sampled_skin: &SampledSkin,
    clip: &Clip,
    known: Option<f32>,
) -> Option<(UnitError, Vec<NodeId>)> {
    let ratios: Vec<(NodeId, f32)> = translations(clip)
        .filter_map(|channel| Some((channel.node, length_ratio(sampled_skin, channel)?)))
        .collect();
    for factor in UNITS.into_iter().flat_map(|unit| [unit, unit.recip()]) {
        let fitting = ratios
            .iter()
            .filter(|(_, ratio)| (ratio / factor - 1.0).abs() < SAME_FACTOR);
        let bones = sorted_set(fitting.map(|&(bone, _)| bone).collect());
        let is_majority = 2 * bones.len() > ratios.len();
        // One bone alone could stand that far off on purpose, unless the factor is a hundred.
        let is_proved = bones.len() >= ENOUGH_BONES
            || factor.ln().abs() > OBVIOUS_LOG_FACTOR
            || known == Some(factor);
        if is_majority && is_proved {
            let error = UnitError {
                factor,
                is_in_offsets: false,
            };
            return Some((error, bones));
        }
    }
    None
}

/// Each key's offset from the rest pose, in the world.
fn offsets(sampled_skin: &SampledSkin, channel: &Channel) -> Vec<Vec3> {
    let node = &sampled_skin.rig().nodes[channel.node];
    let rest = node.rest.parts().translation;
    let world_from_parent = node
        .parent
        .map_or(Mat4::IDENTITY, |parent| sampled_skin.rest.world(parent));
    (0..channel.times_secs.len())
        .map(|key| world_from_parent.transform_vector3(Vec3::from_slice(channel.value(key)) - rest))
        .collect()
}

/// Finds keys whose offsets from the rest pose are too large.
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
    let bones = impossible(1.0);
    if bones.is_empty() {
        return None;
    }
    let factor = OFFSET_UNITS
        .into_iter()
        .find(|&factor| impossible(factor).is_empty())?;
    let error = UnitError {
        factor,
        is_in_offsets: true,
    };
    Some((error, bones))
}

/// Whether the bone, with its offsets divided by `factor`, stays under the floor or moves more
/// violently than a body can.
fn is_impossible(sampled_skin: &SampledSkin, channel: &Channel, factor: f32) -> bool {
    let offsets: Vec<Vec3> = offsets(sampled_skin, channel)
        .into_iter()
        .map(|offset| offset / factor)
        .collect();
    let height = (sampled_skin.rest.origin(channel.node).y - sampled_skin.floor)
        .max(LEAST_HEIGHT * sampled_skin.size);
    if offsets.iter().all(|offset| offset.y < -SUNKEN * height) {
        return true;
    }
    let times = &channel.times_secs;
    let last = offsets.len() - 1;
    let off_course = |key: usize| {
        let share = (times[key] - times[0]) / (times[last] - times[0]);
        offsets[key].distance(offsets[0].lerp(offsets[last], share))
    };
    if offsets.len() < FEWEST_KEYS
        || (0..last).all(|key| off_course(key) < WIDE_SWING * sampled_skin.size)
    {
        return false;
    }
    let speed = |key: usize| (offsets[key + 1] - offsets[key]) / (times[key + 1] - times[key]);
    let acceleration =
        |key: usize| 2.0 * speed(key).distance(speed(key - 1)) / (times[key + 1] - times[key - 1]);
    let violent_keys = (1..last).filter(|&key| acceleration(key) > VIOLENT * sampled_skin.size);
    2 * violent_keys.count() > last
}

/// The clip with the translation keys of its bones brought to the skeleton's unit.
pub fn rescaled(rig: &Rig, clip: &Clip, error: UnitError) -> Clip {
    let rescale = |channel: &Channel| {
        if channel.property != Property::Translation || !rig.is_bone(channel.node) {
            return channel.clone();
        }
        let rest = rig.nodes[channel.node].rest.parts().translation;
        channel.with_numbers(|numbers, is_tangent| {
            let origin = if error.is_in_offsets && !is_tangent {
                rest
            } else {
                Vec3::ZERO
            };
            (origin + (Vec3::from_slice(numbers) - origin) / error.factor).write_to_slice(numbers);
        })
    };
    Clip {
        channels: clip.channels.iter().map(rescale).collect(),
        ..clip.clone()
    }
}
