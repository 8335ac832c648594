use std::sync::Arc;

use gltf::json::animation;
use gltf::json::validation::Checked;
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::key_flaws;
use crate::formats::Reading;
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
        let mut faults = Vec::new();
        match reader.clip(at, clip, &mut faults) {
            Ok(read) => clips.push(read),
            Err(cause) => {
                warnings.push(format!(
                    "{} is left out, but kept in the file: {cause}",
                    json::describe("clip", at, clip)
                ));
                continue;
            }
        }
        // One line for each kind of fault, however many channels have it.
        faults.sort_by(|a, b| a.1.cmp(&b.1));
        for same in faults.chunk_by(|a, b| a.1 == b.1) {
            let (first, fault) = &same[0];
            let channels = match same.len() {
                1 => format!(" (channel {first})"),
                count => format!(" (channel {first} and {} more)", count - 1),
            };
            warnings.push(format!(
                "{} {fault}{channels}",
                json::describe("clip", at, clip)
            ));
        }
    }
    clips
}

/// The numbers of an accessor, with what need only be checked once however many channels share it.
#[derive(Clone)]
struct Numbers {
    values: Arc<[f32]>,
    width: usize,
    finite: bool,
    increasing: bool,
}

type Keys = (Arc<[f32]>, Arc<[f32]>);

struct Reader<'s> {
    source: &'s Source,
    nodes: &'s Hierarchy,
    decoded: FxHashMap<usize, Reading<Numbers>>,
    sorted: FxHashMap<(usize, usize), Keys>,
}

impl Reader<'_> {
    fn numbers(&mut self, at: usize) -> Reading<Numbers> {
        let decode = || {
            let accessor = Accessor::read(self.source, at)?;
            let values: Arc<[f32]> = accessor.floats().into();
            let (finite, increasing) = (
                values.iter().all(|value| value.is_finite()),
                values.is_sorted_by(|a, b| a < b),
            );
            Ok(Numbers {
                values,
                width: accessor.width,
                finite,
                increasing,
            })
        };
        self.decoded.entry(at).or_insert_with(decode).clone()
    }

    /// `faults` gets the number of a channel, and what is wrong with it.
    fn clip(
        &mut self,
        number: usize,
        clip: &Value,
        faults: &mut Vec<(usize, String)>,
    ) -> Reading<Clip> {
        let mut channels = Vec::new();
        let mut other_channels = Vec::new();
        for (at, channel) in json::list(&clip["channels"]).iter().enumerate() {
            let id = ChannelId(at as u32);
            let read = self.channel(id, clip, channel, |fault| {
                faults.push((at, fault.to_owned()))
            });
            match read.map_err(|cause| format!("channel {at}: {cause}"))? {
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

    fn unplayed_keys(&mut self, clip: &Value, channel: &Value) -> Option<Channel> {
        let declared = key_flaws::sampler_of(clip, channel)?;
        let sampler: animation::Sampler = json::typed(declared).ok()?;
        let (interpolation, groups) = interpolation_of(&sampler)?;
        let times = self
            .numbers(sampler.input.value())
            .ok()
            .filter(|times| times.width == 1 && times.finite && times.increasing)?;
        let values = self.numbers(sampler.output.value()).ok()?;
        let width = values
            .values
            .len()
            .checked_div(times.values.len() * groups)?;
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
            && width * groups * times.values.len() == values.values.len();
        is_whole.then(|| Channel {
            interpolation,
            width,
            ..Channel::new(NodeId(0), property, times.values, values.values)
        })
    }

    /// The numbers in one key. `None` if the node lacks the morph targets.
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

    fn channel(
        &mut self,
        id: ChannelId,
        clip: &Value,
        channel: &Value,
        mut warn: impl FnMut(&str),
    ) -> Reading<Option<Channel>> {
        let target = pointer::target_of(channel)
            .filter(|target| target.node < self.source.list("nodes").len());
        let Some((
            Target {
                node,
                property,
                by_pointer,
            },
            width,
        )) = target.and_then(|target| Some((target, self.width_of(target)?)))
        else {
            warn(
                "animates something other than a node's transform, morph targets or visibility, \
                 which is not played",
            );
            return Ok(None);
        };
        let node = NodeId(node as u32);
        let declared = key_flaws::sampler_of(clip, channel).ok_or("its sampler does not exist")?;
        let sampler: animation::Sampler = json::typed(declared)?;
        let (interpolation, groups) =
            interpolation_of(&sampler).ok_or("its interpolation is unknown")?;
        let (input, output) = (sampler.input.value(), sampler.output.value());
        let (times, values) = (self.numbers(input)?, self.numbers(output)?);
        if times.width != 1 || times.values.is_empty() || !times.finite {
            return Err(format!(
                "accessors[{input}] is not a list of finite key times"
            ));
        }
        let (keys, found) = (times.values.len(), values.values.len());
        if Some(found) != keys.checked_mul(groups * width) {
            return Err(format!(
                "accessors[{output}] has {found} numbers for {keys} keys of {}",
                groups * width
            ));
        }
        if !values.finite {
            warn("has NaN or infinite key values, where the rest pose is shown instead");
        }
        let (times_secs, values) = if times.increasing {
            (times.values, values.values)
        } else {
            warn("has key times that do not increase; they are played in order of time");
            self.sorted
                .entry((input, output))
                .or_insert_with(|| in_time_order(&times.values, &values.values))
                .clone()
        };
        Ok(Some(Channel {
            id: Some(id),
            node,
            property,
            by_pointer,
            interpolation,
            times_secs,
            values,
            width,
            flaw: key_flaws::of_played(self.source, declared, property, by_pointer),
            was_unordered: !times.increasing,
        }))
    }
}

/// With the groups of numbers in one key.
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
    keys.sort_by(|a, b| a.0.total_cmp(&b.0));
    (
        keys.iter().map(|key| key.0).collect(),
        keys.iter().flat_map(|key| key.1).copied().collect(),
    )
}
