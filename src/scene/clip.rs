use std::sync::Arc;

use super::NodeId;

/// How far the Khronos validator lets the length of a rotation miss 1.
pub const UNIT_TOLERANCE: f32 = 0.00769;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Property {
    Translation,
    Rotation,
    Scale,
    MorphWeights,
    /// The weight of one morph target, which only an animation pointer can name.
    MorphWeight(usize),
    /// Of `KHR_node_visibility`: 0 hides the node and all below it.
    Visibility,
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

/// The keys of one property of one node.
#[derive(Clone, Debug)]
pub struct Channel {
    pub node: NodeId,
    /// The sampler of the clip that holds exactly these keys; `None` if they had to be put in order.
    pub sampler: Option<usize>,
    pub property: Property,
    /// The file names the target through `KHR_animation_pointer`, which some engines do not play.
    pub by_pointer: bool,
    pub interpolation: Interpolation,
    /// Never empty, finite and never decreasing.
    pub times_secs: Arc<[f32]>,
    /// `width` numbers a key; a cubic key has three such groups: in-tangent, value, out-tangent.
    pub values: Arc<[f32]>,
    pub width: usize,
}

impl Channel {
    pub fn value(&self, key: usize) -> &[f32] {
        self.group(if self.interpolation == Interpolation::CubicSpline { key * 3 + 1 } else { key })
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

#[derive(Clone, Debug)]
pub struct Clip {
    /// The index in the file, which differs from the place in the rig once a clip was left out.
    pub file_index: usize,
    pub name: String,
    pub channels: Vec<Channel>,
    pub start_secs: f32,
    pub end_secs: f32,
}

impl Clip {
    pub fn new(file_index: usize, name: String, channels: Vec<Channel>) -> Self {
        let firsts = channels.iter().filter_map(|channel| channel.times_secs.first().copied());
        let lasts = channels.iter().filter_map(|channel| channel.times_secs.last().copied());
        let start_secs = firsts.reduce(f32::min).unwrap_or(0.0);
        let end_secs = lasts.reduce(f32::max).unwrap_or(0.0);
        Self { file_index, name, channels, start_secs, end_secs }
    }

    pub fn label(&self) -> String {
        if self.name.trim().is_empty() { format!("clip {}", self.file_index) } else { self.name.clone() }
    }

    pub fn clamp(&self, time_secs: f32) -> f32 {
        time_secs.clamp(self.start_secs, self.end_secs)
    }

    pub fn channel(&self, node: NodeId, property: Property) -> Option<&Channel> {
        // Of two channels on one target the last is applied last, so it is the one seen.
        self.channels.iter().rfind(|channel| channel.node == node && channel.property == property)
    }

    /// The time of the nearest key of any channel after, or before, `time_secs`.
    pub fn neighbouring_key(&self, time_secs: f32, forward: bool) -> Option<f32> {
        // Channels baked at one rate still differ in the last bits; those are one key to the user.
        const SAME_KEY_SECS: f32 = 1e-5;
        let nearest = self.channels.iter().filter_map(|channel| {
            let times = &channel.times_secs;
            if forward {
                times.get(times.partition_point(|&time| time <= time_secs + SAME_KEY_SECS)).copied()
            } else {
                times[..times.partition_point(|&time| time < time_secs - SAME_KEY_SECS)].last().copied()
            }
        });
        nearest.reduce(if forward { f32::min } else { f32::max })
    }
}
