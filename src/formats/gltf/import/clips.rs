//! Reads the animations as clips. Channels that share an accessor share its decoded numbers.

use std::sync::Arc;

use gltf::json::animation;
use gltf::json::validation::Checked;
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::key_flaws;
use crate::formats::ReadResult;
use crate::formats::error::ClipError;
use crate::formats::gltf::accessor::{Accessor, Component};
use crate::formats::gltf::json;
use crate::formats::gltf::pointer;
use crate::formats::gltf::pointer::Target;
use crate::formats::gltf::source::Source;
use crate::model::{
    Channel, ChannelId, Clip, Hierarchy, Interpolation, NodeId, OtherChannel, Property,
};

pub fn all(source: &Source, nodes: &Hierarchy, warnings: &mut Vec<String>) -> Vec<Clip> {
    let mut reader = Reader {
        source,
        nodes,
        decoded: FxHashMap::default(),
        sorted: FxHashMap::default(),
    };
    let mut clips = Vec::new();
    for (at, clip) in source.list("animations").iter().enumerate() {
        let label = || json::describe("clip", at, clip);
        let mut faults = Vec::new();
        match reader.clip(at, clip, &mut faults) {
            Ok(read) => {
                clips.push(read);
                warnings.extend(summarize(&mut faults).map(|line| format!("{} {line}", label())));
            }
            Err(cause) => {
                warnings.push(format!(
                    "{} is left out, but kept in the file: {cause}",
                    label()
                ));
            }
        }
    }
    clips
}

/// What is wrong with a channel of a clip that still opens. Warnings come in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum ChannelFault {
    NotPlayed,
    NonFiniteValues,
    UnorderedTimes,
}

impl ChannelFault {
    fn text(self) -> &'static str {
        match self {
            Self::NotPlayed => {
                "animates something other than a node's transform, morph targets or visibility, \
                 which is not played"
            }
            Self::NonFiniteValues => {
                "has NaN or infinite key values, where the rest pose is shown instead"
            }
            Self::UnorderedTimes => {
                "has key times that do not increase; they are played in order of time"
            }
        }
    }
}

/// One line for each kind of fault, however many channels have it.
fn summarize(faults: &mut [(ChannelFault, usize)]) -> impl Iterator<Item = String> {
    faults.sort();
    faults.chunk_by(|(a, _), (b, _)| a == b).map(|same| {
        let (fault, first) = same[0];
        match same.len() - 1 {
            0 => format!("{} (channel {first})", fault.text()),
            more => format!("{} (channel {first} and {more} more)", fault.text()),
        }
    })
}

/// The numbers of an accessor, with what need only be checked once however many channels share it.
#[derive(Clone)]
struct Numbers {
    values: Arc<[f32]>,
    width: usize,
    finite: bool,
    increasing: bool,
}

#[derive(Clone)]
struct Keys {
    times_secs: Arc<[f32]>,
    values: Arc<[f32]>,
}

struct Reader<'s> {
    source: &'s Source,
    nodes: &'s Hierarchy,
    /// The accessors decoded so far, by their index.
    decoded: FxHashMap<usize, ReadResult<Numbers>>,
    /// The keys that had to be put in order, by the accessors of their times and values.
    sorted: FxHashMap<(usize, usize), Keys>,
}

impl Reader<'_> {
    fn numbers(&mut self, at: usize) -> ReadResult<Numbers> {
        let decode = || {
            let accessor = Accessor::read(self.source, at)?;
            let values: Arc<[f32]> = accessor.floats().into();
            Ok(Numbers {
                width: accessor.width,
                finite: values.iter().all(|value| value.is_finite()),
                increasing: values.is_sorted_by(|a, b| a < b),
                values,
            })
        };
        self.decoded.entry(at).or_insert_with(decode).clone()
    }

    /// `faults` gets each fault, with the number of the channel that has it.
    fn clip(
        &mut self,
        number: usize,
        clip: &Value,
        faults: &mut Vec<(ChannelFault, usize)>,
    ) -> ReadResult<Clip> {
        let mut channels = Vec::new();
        let mut other_channels = Vec::new();
        for (at, channel) in json::list(&clip["channels"]).iter().enumerate() {
            let id = ChannelId(at as u32);
            let read = self.channel(id, clip, channel, |fault| faults.push((fault, at)));
            let read = read.map_err(|cause| ClipError::InChannel {
                at,
                cause: Box::new(cause),
            })?;
            match read {
                Some(played) => channels.push(played),
                None => other_channels.push(OtherChannel {
                    keys: self.unplayed_keys(clip, channel),
                    ..key_flaws::other_channel(self.source, id, clip, channel)
                }),
            }
        }
        let spare_flaw = key_flaws::of_spare_samplers(self.source, clip);
        Ok(Clip {
            other_channels,
            spare_flaw,
            ..Clip::new(number, json::name(clip), channels)
        })
    }

    /// The keys of a channel that is not played, if they are sound. Their node means nothing.
    fn unplayed_keys(&mut self, clip: &Value, channel: &Value) -> Option<Channel> {
        let declared = key_flaws::sampler_of(clip, channel)?;
        let sampler: animation::Sampler = json::typed(declared).ok()?;
        let (interpolation, values_per_key) = interpolation_of(&sampler)?;
        let times = self
            .numbers(sampler.input.value())
            .ok()
            .filter(|times| times.width == 1 && times.finite && times.increasing)?;
        let values = self.numbers(sampler.output.value()).ok()?;
        let width = values
            .values
            .len()
            .checked_div(times.values.len() * values_per_key)?;
        let accessor = &self.source.json["accessors"][sampler.output.value()];
        let is_switch = values.width == 1
            && json::index(&accessor["componentType"]) == Some(Component::U8 as usize)
            && accessor["normalized"] != true;
        let property = if is_switch {
            Property::Visibility
        } else {
            Property::Other(values.width)
        };
        let is_whole = width > 0
            && width.is_multiple_of(values.width)
            && width * values_per_key * times.values.len() == values.values.len();
        is_whole.then(|| Channel {
            interpolation,
            width,
            ..Channel::new(NodeId(0), property, times.values, values.values)
        })
    }

    /// How many numbers make one value. `None` if the node lacks the morph targets.
    fn width_of(&self, target: Target) -> Option<usize> {
        let morph_count = self.nodes[NodeId(target.node as u32)].morph_weights.len();
        match target.property {
            Property::Translation | Property::Scale => Some(3),
            Property::Rotation => Some(4),
            Property::MorphWeights => (morph_count > 0).then_some(morph_count),
            Property::MorphWeight(morph) => (morph < morph_count).then_some(1),
            Property::Visibility => Some(1),
            Property::Other(_) => None,
        }
    }

    /// `None` for a channel that is not played.
    fn channel(
        &mut self,
        id: ChannelId,
        clip: &Value,
        channel: &Value,
        mut warn: impl FnMut(ChannelFault),
    ) -> ReadResult<Option<Channel>> {
        let target = pointer::target_of(channel)
            .filter(|target| target.node < self.source.list("nodes").len());
        let width = target.and_then(|target| self.width_of(target));
        let Some((target, width)) = target.zip(width) else {
            warn(ChannelFault::NotPlayed);
            return Ok(None);
        };
        let declared = key_flaws::sampler_of(clip, channel).ok_or(ClipError::NoSampler)?;
        let sampler: animation::Sampler = json::typed(declared)?;
        let (interpolation, values_per_key) =
            interpolation_of(&sampler).ok_or(ClipError::UnknownInterpolation)?;
        let input = sampler.input.value();
        let output = sampler.output.value();
        let times = self.numbers(input)?;
        let values = self.numbers(output)?;
        if times.width != 1 || times.values.is_empty() || !times.finite {
            return Err(ClipError::KeyTimes { accessor: input }.into());
        }
        let key_count = times.values.len();
        let key_width = values_per_key * width;
        let found = values.values.len();
        if Some(found) != key_count.checked_mul(key_width) {
            let error = ClipError::KeyValues {
                accessor: output,
                found,
                key_count,
                key_width,
            };
            return Err(error.into());
        }
        if !values.finite {
            warn(ChannelFault::NonFiniteValues);
        }
        let keys = if times.increasing {
            Keys {
                times_secs: times.values,
                values: values.values,
            }
        } else {
            warn(ChannelFault::UnorderedTimes);
            self.sorted
                .entry((input, output))
                .or_insert_with(|| in_time_order(&times.values, &values.values))
                .clone()
        };
        Ok(Some(Channel {
            id: Some(id),
            node: NodeId(target.node as u32),
            property: target.property,
            by_pointer: target.by_pointer,
            interpolation,
            times_secs: keys.times_secs,
            values: keys.values,
            width,
            flaw: key_flaws::of_played(self.source, declared, target.property, target.by_pointer),
            was_unordered: !times.increasing,
        }))
    }
}

/// Also gives how many values one key holds. A cubic key has two tangents besides its value.
fn interpolation_of(sampler: &animation::Sampler) -> Option<(Interpolation, usize)> {
    match sampler.interpolation {
        Checked::Valid(animation::Interpolation::Step) => Some((Interpolation::Step, 1)),
        Checked::Valid(animation::Interpolation::Linear) => Some((Interpolation::Linear, 1)),
        Checked::Valid(animation::Interpolation::CubicSpline) => {
            Some((Interpolation::CubicSpline, 3))
        }
        Checked::Invalid => None,
    }
}

fn in_time_order(times: &[f32], values: &[f32]) -> Keys {
    let mut keys: Vec<(f32, &[f32])> = times
        .iter()
        .copied()
        .zip(values.chunks(values.len() / times.len()))
        .collect();
    keys.sort_by(|(a, _), (b, _)| a.total_cmp(b));
    Keys {
        times_secs: keys.iter().map(|&(time, _)| time).collect(),
        values: keys
            .iter()
            .flat_map(|&(_, values)| values)
            .copied()
            .collect(),
    }
}
