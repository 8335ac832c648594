//! Clips and their keys in the recovery format.

use serde::{Deserialize, Serialize};

use super::convert_all;
use super::packed::Packed;
use crate::model;
use crate::model::{ChannelId, ClipId, NodeId};

#[derive(Serialize, Deserialize)]
pub(super) struct Clip {
    id: u32,
    copy_of: Option<u32>,
    name: String,
    #[serde(default)]
    is_borrowed: bool,
    channels: Vec<Channel>,
    other_channels: Vec<OtherChannel>,
    spare_flaw: Option<KeyFlaw>,
    start_secs: f32,
    end_secs: f32,
}

impl From<model::Clip> for Clip {
    fn from(clip: model::Clip) -> Self {
        let model::Clip {
            id,
            copy_of,
            name,
            is_borrowed,
            channels,
            other_channels,
            spare_flaw,
            start_secs,
            end_secs,
        } = clip;
        Self {
            id: id.0,
            copy_of: copy_of.map(|id| id.0),
            name,
            is_borrowed,
            channels: convert_all(channels),
            other_channels: convert_all(other_channels),
            spare_flaw: spare_flaw.map(Into::into),
            start_secs,
            end_secs,
        }
    }
}

impl From<Clip> for model::Clip {
    fn from(clip: Clip) -> Self {
        let Clip {
            id,
            copy_of,
            name,
            is_borrowed,
            channels,
            other_channels,
            spare_flaw,
            start_secs,
            end_secs,
        } = clip;
        Self {
            id: ClipId(id),
            copy_of: copy_of.map(ClipId),
            name,
            is_borrowed,
            channels: convert_all(channels),
            other_channels: convert_all(other_channels),
            spare_flaw: spare_flaw.map(Into::into),
            start_secs,
            end_secs,
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Channel {
    id: Option<u32>,
    node: u32,
    property: Property,
    by_pointer: bool,
    interpolation: Interpolation,
    times_secs: Packed<f32>,
    values: Packed<f32>,
    width: usize,
    flaw: Option<KeyFlaw>,
    was_unordered: bool,
}

impl From<model::Channel> for Channel {
    fn from(channel: model::Channel) -> Self {
        let model::Channel {
            id,
            node,
            property,
            by_pointer,
            interpolation,
            times_secs,
            values,
            width,
            flaw,
            was_unordered,
        } = channel;
        Self {
            id: id.map(|id| id.0),
            node: node.0,
            property: property.into(),
            by_pointer,
            interpolation: interpolation.into(),
            times_secs: Packed(times_secs.to_vec()),
            values: Packed(values.to_vec()),
            width,
            flaw: flaw.map(Into::into),
            was_unordered,
        }
    }
}

impl From<Channel> for model::Channel {
    fn from(channel: Channel) -> Self {
        let Channel {
            id,
            node,
            property,
            by_pointer,
            interpolation,
            times_secs,
            values,
            width,
            flaw,
            was_unordered,
        } = channel;
        Self {
            id: id.map(ChannelId),
            node: NodeId(node),
            property: property.into(),
            by_pointer,
            interpolation: interpolation.into(),
            times_secs: times_secs.0.into(),
            values: values.0.into(),
            width,
            flaw: flaw.map(Into::into),
            was_unordered,
        }
    }
}

#[derive(Serialize, Deserialize)]
struct OtherChannel {
    id: u32,
    #[serde(default)]
    keys: Option<Channel>,
    #[serde(rename = "idleness")]
    unplayed_reason: Option<Unplayed>,
    flaw: Option<KeyFlaw>,
}

impl From<model::OtherChannel> for OtherChannel {
    fn from(other_channel: model::OtherChannel) -> Self {
        let model::OtherChannel {
            id,
            keys,
            unplayed_reason,
            flaw,
        } = other_channel;
        Self {
            id: id.0,
            keys: keys.map(Into::into),
            unplayed_reason: unplayed_reason.map(Into::into),
            flaw: flaw.map(Into::into),
        }
    }
}

impl From<OtherChannel> for model::OtherChannel {
    fn from(other_channel: OtherChannel) -> Self {
        let OtherChannel {
            id,
            keys,
            unplayed_reason,
            flaw,
        } = other_channel;
        Self {
            id: ChannelId(id),
            keys: keys.map(Into::into),
            unplayed_reason: unplayed_reason.map(Into::into),
            flaw: flaw.map(Into::into),
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Property {
    Translation,
    Rotation,
    Scale,
    MorphWeights,
    MorphWeight(usize),
    Visibility,
    Other(usize),
}

impl From<model::Property> for Property {
    fn from(property: model::Property) -> Self {
        match property {
            model::Property::Translation => Self::Translation,
            model::Property::Rotation => Self::Rotation,
            model::Property::Scale => Self::Scale,
            model::Property::MorphWeights => Self::MorphWeights,
            model::Property::MorphWeight(target) => Self::MorphWeight(target),
            model::Property::Visibility => Self::Visibility,
            model::Property::Other(width) => Self::Other(width),
        }
    }
}

impl From<Property> for model::Property {
    fn from(property: Property) -> Self {
        match property {
            Property::Translation => Self::Translation,
            Property::Rotation => Self::Rotation,
            Property::Scale => Self::Scale,
            Property::MorphWeights => Self::MorphWeights,
            Property::MorphWeight(target) => Self::MorphWeight(target),
            Property::Visibility => Self::Visibility,
            Property::Other(width) => Self::Other(width),
        }
    }
}

wire_enum! {
    Interpolation for Interpolation {
        Step = Step,
        Linear = Linear,
        CubicSpline = CubicSpline,
    }
}

wire_enum! {
    KeyFlaw for KeyFlaw {
        ValueType = ValueType,
        TimeType = TimeType,
        NoTimeBounds = NoTimeBounds,
        Strided = Strided,
        NoKeys = NoKeys,
    }
}

wire_enum! {
    Unplayed for UnplayedReason {
        NoTarget = NoTarget,
        NoSuchNode = NoSuchNode,
        NoSuchMorph = NoSuchMorph,
        NoSampler = NoSampler,
    }
}
