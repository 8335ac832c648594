use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::storage::packed;
use super::{Idleness, KeyFlaw, NodeId};

/// How far the Khronos validator lets the length of a rotation miss 1.
pub const UNIT_TOLERANCE: f32 = 0.00769;

/// The nearest component of a rotation that 16 bits hold. A channel of only such numbers is saved
/// at half the size.
pub fn as_short(component: f32) -> f32 {
    const STEPS: f32 = i16::MAX as f32;
    // Adding zero turns -0, which an integer cannot hold, into 0.
    (component * STEPS).round() / STEPS + 0.0
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Property {
    Translation,
    Rotation,
    Scale,
    MorphWeights,
    /// The weight of one morph target, which only an animation pointer can name.
    MorphWeight(usize),
    /// Of `KHR_node_visibility`: 0 hides the node and all below it.
    Visibility,
    /// Something that Rigscope does not play, with how many of its numbers make one element in the
    /// file.
    Other(usize),
}

impl Property {
    pub fn name(self) -> &'static str {
        match self {
            Self::Translation => "translation",
            Self::Rotation => "rotation",
            Self::Scale => "scale",
            Self::MorphWeights => "morph weights",
            Self::MorphWeight(_) => "morph weight",
            Self::Visibility => "visibility",
            Self::Other(_) => "property",
        }
    }

    pub fn is_transform(self) -> bool {
        matches!(self, Self::Translation | Self::Rotation | Self::Scale)
    }

    /// Whether glTF can animate it without an extension.
    pub fn has_plain_channel(self) -> bool {
        self.is_transform() || self == Self::MorphWeights
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Interpolation {
    Step,
    Linear,
    CubicSpline,
}

impl Interpolation {
    pub fn name(self) -> &'static str {
        match self {
            Self::Step => "STEP",
            Self::Linear => "LINEAR",
            Self::CubicSpline => "CUBICSPLINE",
        }
    }
}

/// Names a clip for as long as its file is open. The clips of the file have their index in it, as
/// it was opened.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ClipId(pub u32);

impl ClipId {
    /// The number that the user knows it by.
    pub fn number(self) -> usize {
        self.0 as usize
    }
}

/// Names one of the channels that a clip has in the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ChannelId(pub u32);

/// A channel that Rigscope does not play, such as one on a material. A save keeps it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OtherChannel {
    pub id: ChannelId,
    /// So that they keep in step when the clip's timing changes. Their node means nothing. `None`
    /// if they are unreadable.
    #[serde(default)]
    pub keys: Option<Channel>,
    pub idleness: Option<Idleness>,
    pub flaw: Option<KeyFlaw>,
}

/// The keys of one property of one node.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Channel {
    /// `None` for one that an edit added.
    pub id: Option<ChannelId>,
    pub node: NodeId,
    pub property: Property,
    /// The file names the target through `KHR_animation_pointer`, which some engines do not play.
    pub by_pointer: bool,
    pub interpolation: Interpolation,
    /// Never empty, finite and never decreasing.
    #[serde(with = "packed")]
    pub times_secs: Arc<[f32]>,
    /// `width` numbers a key; a cubic key has three such groups: in-tangent, value, out-tangent.
    #[serde(with = "packed")]
    pub values: Arc<[f32]>,
    pub width: usize,
    pub flaw: Option<KeyFlaw>,
    /// The file's times do not increase, so the keys here are in another order or share a time.
    pub was_unordered: bool,
}

fn same_bits(own: &Arc<[f32]>, other: &Arc<[f32]>) -> bool {
    Arc::ptr_eq(own, other)
        || bytemuck::cast_slice::<_, u32>(own) == bytemuck::cast_slice::<_, u32>(other)
}

/// To the bit, so that a NaN equals itself.
impl PartialEq for Channel {
    fn eq(&self, other: &Self) -> bool {
        let Self {
            id,
            node,
            property,
            by_pointer,
            interpolation: _,
            times_secs: _,
            values: _,
            width: _,
            flaw: _,
            was_unordered: _,
        } = self;
        (*id, *node, *property, *by_pointer)
            == (other.id, other.node, other.property, other.by_pointer)
            && self.has_keys_of(other)
    }
}

impl Channel {
    /// Whether one sampler could serve both.
    pub fn has_keys_of(&self, other: &Self) -> bool {
        let manner = |channel: &Self| {
            (
                channel.interpolation,
                channel.width,
                channel.flaw,
                channel.was_unordered,
            )
        };
        manner(self) == manner(other) && self.has_times_of(other) && self.has_values_of(other)
    }

    pub fn has_times_of(&self, other: &Self) -> bool {
        same_bits(&self.times_secs, &other.times_secs)
    }

    pub fn has_values_of(&self, other: &Self) -> bool {
        same_bits(&self.values, &other.values)
    }

    /// The same channel with other keys, whose times must increase. They are stored soundly,
    /// however the old ones were.
    pub fn with_keys(
        &self,
        times_secs: impl Into<Arc<[f32]>>,
        values: impl Into<Arc<[f32]>>,
    ) -> Self {
        Self {
            times_secs: times_secs.into(),
            values: values.into(),
            flaw: None,
            was_unordered: false,
            ..self.clone()
        }
    }

    /// glTF wants two keys of a cubic curve. With one, it is a linear channel of the same value.
    pub fn with_valid_interpolation(self) -> Self {
        if !self.is_cubic_with_one_key() {
            return self;
        }
        Self {
            interpolation: Interpolation::Linear,
            ..self.with_keys(self.times_secs.clone(), self.value(0))
        }
    }

    pub fn is_cubic_with_one_key(&self) -> bool {
        self.interpolation == Interpolation::CubicSpline && self.times_secs.len() == 1
    }

    /// The same keys with other numbers. `change` gets each value and each tangent, and whether it
    /// is a tangent.
    pub fn with_numbers(&self, change: impl Fn(&mut [f32], bool)) -> Self {
        let mut values = self.values.to_vec();
        for (at, group) in values.chunks_mut(self.width).enumerate() {
            change(
                group,
                self.interpolation == Interpolation::CubicSpline && at % 3 != 1,
            );
        }
        Self {
            values: values.into(),
            ..self.clone()
        }
    }

    /// A linear channel of a node's transform.
    pub fn new(
        node: NodeId,
        property: Property,
        times_secs: impl Into<Arc<[f32]>>,
        values: impl Into<Arc<[f32]>>,
    ) -> Self {
        Self {
            id: None,
            node,
            property,
            by_pointer: false,
            interpolation: Interpolation::Linear,
            times_secs: times_secs.into(),
            values: values.into(),
            width: if property == Property::Rotation { 4 } else { 3 },
            flaw: None,
            was_unordered: false,
        }
    }

    /// Whether any key differs from the first by more than rounding.
    pub fn moves(&self) -> bool {
        const ROUNDING: f32 = 1e-5;
        let first = self.value(0);
        let limit = ROUNDING * first.iter().fold(0.0f32, |most, each| most.max(each.abs()));
        (1..self.times_secs.len()).any(|key| {
            self.value(key)
                .iter()
                .zip(first)
                .any(|(a, b)| (a - b).abs() > limit)
        })
    }

    /// Just these keys, in this order.
    pub fn with_only(&self, keys: &[usize]) -> Self {
        let times: Vec<f32> = keys.iter().map(|&key| self.times_secs[key]).collect();
        let values: Vec<f32> = keys
            .iter()
            .flat_map(|&key| self.whole_key(key))
            .copied()
            .collect();
        self.with_keys(times, values).with_valid_interpolation()
    }

    /// All the numbers of one key, with its tangents if it has any.
    pub fn whole_key(&self, key: usize) -> &[f32] {
        let size = self.values.len() / self.times_secs.len();
        &self.values[key * size..][..size]
    }

    pub fn value(&self, key: usize) -> &[f32] {
        self.group(if self.interpolation == Interpolation::CubicSpline {
            key * 3 + 1
        } else {
            key
        })
    }

    /// The in- and out-tangent of a cubic key, per second.
    pub fn tangents(&self, key: usize) -> Option<(&[f32], &[f32])> {
        (self.interpolation == Interpolation::CubicSpline)
            .then(|| (self.group(key * 3), self.group(key * 3 + 2)))
    }

    fn group(&self, index: usize) -> &[f32] {
        &self.values[index * self.width..][..self.width]
    }
}

/// The frames that a clip's keys fall on.
#[derive(Clone, Copy, Debug)]
pub struct FrameGrid {
    /// Frames a second.
    pub rate: f64,
    /// The time of frame 0.
    pub zero_secs: f64,
}

impl FrameGrid {
    pub const SECONDS: Self = Self {
        rate: 1.0,
        zero_secs: 0.0,
    };

    pub fn frame_at(self, time_secs: f64) -> f64 {
        (time_secs - self.zero_secs) * self.rate
    }

    pub fn time_of(self, frame: f64) -> f64 {
        frame / self.rate + self.zero_secs
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Clip {
    pub id: ClipId,
    /// For a clip that an edit added: the clip of the file whose channels its channel ids name.
    pub copy_of: Option<ClipId>,
    pub name: String,
    /// It came from another file, and a save leaves it out until the user keeps it.
    #[serde(default)]
    pub is_borrowed: bool,
    pub channels: Vec<Channel>,
    pub other_channels: Vec<OtherChannel>,
    /// Of a sampler that no channel uses.
    pub spare_flaw: Option<KeyFlaw>,
    /// These two follow from the channels: see [`Self::set_channels`].
    pub start_secs: f32,
    pub end_secs: f32,
}

impl Clip {
    pub fn new(number: usize, name: String, channels: Vec<Channel>) -> Self {
        let mut clip = Self {
            id: ClipId(number as u32),
            copy_of: None,
            is_borrowed: false,
            name,
            channels: Vec::new(),
            other_channels: Vec::new(),
            spare_flaw: None,
            start_secs: 0.0,
            end_secs: 0.0,
        };
        clip.set_channels(channels);
        clip
    }

    pub fn set_channels(&mut self, channels: Vec<Channel>) {
        let firsts = channels
            .iter()
            .filter_map(|channel| channel.times_secs.first().copied());
        let lasts = channels
            .iter()
            .filter_map(|channel| channel.times_secs.last().copied());
        self.start_secs = firsts.reduce(f32::min).unwrap_or(0.0);
        self.end_secs = lasts.reduce(f32::max).unwrap_or(0.0);
        self.channels = channels;
    }

    pub fn label(&self) -> String {
        if self.name.trim().is_empty() {
            format!("clip {}", self.id.number())
        } else {
            self.name.clone()
        }
    }

    /// Starts a sentence.
    pub fn title(&self) -> String {
        let number = self.id.number();
        if self.name.is_empty() {
            format!("Clip {number}")
        } else {
            format!("Clip {number} \"{}\"", self.name)
        }
    }

    pub fn is_empty(&self) -> bool {
        self.channels.is_empty() && self.other_channels.is_empty()
    }

    pub fn clamp(&self, time_secs: f32) -> f32 {
        time_secs.clamp(self.start_secs, self.end_secs)
    }

    pub fn channel(&self, node: NodeId, property: Property) -> Option<&Channel> {
        // Of two channels on one target the last is applied last, so it is the one seen.
        self.channels
            .iter()
            .rfind(|channel| channel.node == node && channel.property == property)
    }

    pub fn length_secs(&self) -> f32 {
        self.end_secs - self.start_secs
    }

    /// Its first key is on a whole frame, even where the exporter began it between two.
    pub fn frames(&self) -> FrameGrid {
        let rate = self.frame_rate();
        let start_secs = f64::from(self.start_secs);
        let offset_secs = start_secs - (start_secs * rate).round() / rate;
        FrameGrid {
            rate,
            zero_secs: if offset_secs.abs() * rate < 0.01 {
                0.0
            } else {
                offset_secs
            },
        }
    }

    /// Frames a second: the rate that it was baked at or, for sparse keys, a common one whose
    /// frames they fall on.
    pub fn frame_rate(&self) -> f64 {
        const COMMON: [f64; 7] = [30.0, 24.0, 25.0, 60.0, 50.0, 48.0, 120.0];
        const SLOWEST_BAKE: f64 = 10.0;
        const KEYS_LOOKED_AT: usize = 200;
        let Some(densest) = self
            .channels
            .iter()
            .map(|each| &each.times_secs)
            .max_by_key(|times| times.len())
        else {
            return COMMON[0];
        };
        let since_first = |time: &f32| f64::from(*time) - f64::from(densest[0]);
        let times: Vec<f64> = densest
            .iter()
            .take(KEYS_LOOKED_AT)
            .map(since_first)
            .collect();
        let fits = |rate: &f64| {
            times
                .iter()
                .all(|time| (time * rate - (time * rate).round()).abs() < 0.05)
        };
        let even = (times.len() - 1) as f64 / times[times.len() - 1];
        let baked = (times.len() > 2 && (SLOWEST_BAKE..=10_000.0).contains(&even))
            .then(|| (even * 100.0).round() / 100.0);
        baked
            .into_iter()
            .chain(COMMON)
            .find(fits)
            .unwrap_or(COMMON[0])
    }

    /// The time of the nearest key of any channel after, or before, `time_secs`.
    pub fn neighbouring_key(&self, time_secs: f32, forward: bool) -> Option<f32> {
        // Channels baked at one rate still differ in the last bits; those are one key to the user.
        const SAME_KEY_SECS: f32 = 1e-5;
        let nearest = self.channels.iter().filter_map(|channel| {
            let times = &channel.times_secs;
            if forward {
                times
                    .get(times.partition_point(|&time| time <= time_secs + SAME_KEY_SECS))
                    .copied()
            } else {
                times[..times.partition_point(|&time| time < time_secs - SAME_KEY_SECS)]
                    .last()
                    .copied()
            }
        });
        nearest.reduce(if forward { f32::min } else { f32::max })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::fixtures::channel;

    #[test]
    fn keys_that_start_between_two_frames_still_count_as_whole_ones() {
        let times = [0.0, 1.0, 2.0, 3.0].map(|frame| 1.0 / 30.0 + frame / 24.0);
        let keys = channel(Property::Scale, Interpolation::Linear, &times, &[1.0; 12]);
        let frames = Clip::new(0, String::new(), vec![keys]).frames();
        assert_eq!(
            times.map(|time| (frames.frame_at(f64::from(time)) * 1e3).round()),
            [1e3, 2e3, 3e3, 4e3]
        );
    }

    #[test]
    fn the_frame_rate_is_the_one_that_the_keys_fall_on() {
        let rate_of = |frames: &[u32], rate: f32| {
            let times: Vec<f32> = frames.iter().map(|&frame| frame as f32 / rate).collect();
            let keys = channel(
                Property::Scale,
                Interpolation::Linear,
                &times,
                &vec![1.0; times.len() * 3],
            );
            Clip::new(0, String::new(), vec![keys]).frame_rate()
        };
        let baked: Vec<u32> = (1..72_000).collect();
        assert_eq!(
            [12.0, 24.0, 29.97, 120.0].map(|rate| rate_of(&baked, rate)),
            [12.0, 24.0, 29.97, 120.0]
        );
        assert_eq!(
            [
                rate_of(&[0, 7, 9, 31], 24.0),
                rate_of(&[0, 1, 8], 60.0),
                rate_of(&[5], 24.0)
            ],
            [24.0, 60.0, 30.0]
        );
    }
}
