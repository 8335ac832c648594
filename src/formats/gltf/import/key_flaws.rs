//! Where a clip stores its keys against glTF's rules.

use rustc_hash::FxHashSet;
use serde_json::Value;

use crate::formats::gltf::accessor::Component;
use crate::formats::gltf::source::Source;
use crate::formats::gltf::{json, pointer};
use crate::model::{ChannelId, KeyFlaw, OtherChannel, Property, UnplayedReason};

pub fn sampler_of<'a>(clip: &'a Value, channel: &Value) -> Option<&'a Value> {
    json::list(&clip["samplers"]).get(json::index(&channel["sampler"])?)
}

fn is_float(accessor: &Value) -> bool {
    json::index(&accessor["componentType"]) == Some(Component::F32 as usize)
}

fn of_sampler(source: &Source, sampler: &Value) -> Option<KeyFlaw> {
    let times = source.referred("accessors", &sampler["input"]);
    let values = source.referred("accessors", &sampler["output"]);
    let Some((times, values)) = times.zip(values) else {
        return Some(KeyFlaw::NoKeys);
    };
    if times["type"] != "SCALAR" || !is_float(times) {
        Some(KeyFlaw::TimeType)
    } else if times["min"].is_null() || times["max"].is_null() {
        Some(KeyFlaw::NoTimeBounds)
    } else if source.has_stride(times) || source.has_stride(values) {
        Some(KeyFlaw::Strided)
    } else {
        None
    }
}

/// The flaw of a channel that is played, if it has one.
pub fn of_played(
    source: &Source,
    sampler: &Value,
    property: Property,
    by_pointer: bool,
) -> Option<KeyFlaw> {
    let values = source.referred("accessors", &sampler["output"])?;
    let fits = match property {
        Property::Translation | Property::Scale => {
            values["type"] == "VEC3" && (is_float(values) || by_pointer)
        }
        Property::Rotation => {
            values["type"] == "VEC4" && (is_float(values) || values["normalized"] == true)
        }
        _ => true,
    };
    if fits {
        of_sampler(source, sampler)
    } else {
        Some(KeyFlaw::ValueType)
    }
}

/// The first flaw among the samplers that no channel uses.
pub fn of_spare_samplers(source: &Source, clip: &Value) -> Option<KeyFlaw> {
    let used: FxHashSet<usize> = json::list(&clip["channels"])
        .iter()
        .filter_map(|each| json::index(&each["sampler"]))
        .collect();
    let samplers = json::list(&clip["samplers"]).iter().enumerate();
    samplers
        .filter(|(at, _)| !used.contains(at))
        .find_map(|(_, sampler)| of_sampler(source, sampler))
}

/// Describes a channel that is not played, without its keys.
pub fn other_channel(
    source: &Source,
    id: ChannelId,
    clip: &Value,
    channel: &Value,
) -> OtherChannel {
    let sampler = sampler_of(clip, channel);
    let flaw = sampler.and_then(|sampler| of_sampler(source, sampler));
    let named = &channel["target"]["node"];
    let reason = match pointer::target_of(channel) {
        _ if sampler.is_none() || flaw == Some(KeyFlaw::NoKeys) => Some(UnplayedReason::NoSampler),
        _ if !channel["target"]["path"].is_string() => Some(UnplayedReason::NoTarget),
        _ if !named.is_null() && source.referred("nodes", named).is_none() => {
            Some(UnplayedReason::NoSuchNode)
        }
        Some(target) if target.node >= source.list("nodes").len() => {
            Some(UnplayedReason::NoSuchNode)
        }
        // Any other target on a node that exists would be played.
        Some(_) => Some(UnplayedReason::NoSuchMorph),
        None => None,
    };
    OtherChannel {
        id,
        keys: None,
        unplayed_reason: reason,
        flaw,
    }
}
