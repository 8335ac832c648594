//! The keys that animate one property of one node.

use std::sync::Arc;

use super::{ChannelId, KeyFlaw, NodeId, UnplayedReason};

/// How far the Khronos validator lets the length of a rotation miss 1.
pub const UNIT_TOLERANCE: f32 = 0.00769;

/// The nearest component of a rotation that 16 bits hold. A channel of only such numbers is saved
/// at half the size.
pub fn as_short(component: f32) -> f32 {
    const STEPS: f32 = i16::MAX as f32;
    // Adding zero turns -0, which an integer cannot hold, into 0.
    (component * STEPS).round() / STEPS + 0.0
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Property {
    Translation,
    Rotation,
    Scale,
    MorphWeights,
    /// The weight of one morph target, which only an animation pointer can name.
    MorphWeight(usize),
    /// The flag of `KHR_node_visibility`. A value of 0 hides the node and all below it.
    Visibility,
    /// Something that Rigscope does not play. The number says how many floats make one element in
    /// the file.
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

/// A channel that Rigscope does not play, such as one on a material. A save keeps it.
#[derive(Clone, Debug, PartialEq)]
pub struct OtherChannel {
    pub id: ChannelId,
    /// The keys are held so that they keep in step when the clip's timing changes. Their node means
    /// nothing. `None` if they are unreadable.
    pub keys: Option<Channel>,
    /// Why no player can play the channel, if that is so.
    pub unplayed_reason: Option<UnplayedReason>,
    pub flaw: Option<KeyFlaw>,
}

/// The keys of one property of one node.
#[derive(Clone, Debug)]
pub struct Channel {
    /// `None` for a channel that an edit added.
    pub id: Option<ChannelId>,
    pub node: NodeId,
    pub property: Property,
    /// The file names the target through `KHR_animation_pointer`, which some engines do not play.
    pub by_pointer: bool,
    pub interpolation: Interpolation,
    /// There is at least one time. They are finite and never decrease.
    pub times_secs: Arc<[f32]>,
    /// Each key has `width` numbers. A cubic key has three such groups: in-tangent, value and
    /// out-tangent.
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

/// Compares bits, so that a NaN equals itself.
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
        let encoding = |channel: &Self| {
            (
                channel.interpolation,
                channel.width,
                channel.flaw,
                channel.was_unordered,
            )
        };
        encoding(self) == encoding(other) && self.has_times_of(other) && self.has_values_of(other)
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

    /// glTF wants two keys of a cubic curve, so a cubic channel with one key becomes a linear
    /// channel of the same value.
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

    /// The channel with only these keys, in this order.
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
