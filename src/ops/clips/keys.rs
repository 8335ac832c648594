//! Edits single keys, in the units in which they are plotted. The keys that an edit does not name
//! keep their bits.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec4;

use super::ClipError;
use super::cut::with_key_at;
use super::key_space::{Offset, key_from};
use crate::inspect::{Curve, PlotSpace};
use crate::model::Rig;
use crate::model::{Channel, ClipId, Interpolation, NodeId, Property, Scene};
use crate::ops::{Context, Declaration, Edit, EditError, Edited, Subject};
use crate::text::counted;

/// Keys nearer in time than this are at one time.
const SAME_SECS: f32 = 1e-4;

/// One key of one plotted curve.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct KeyAddress {
    pub node: NodeId,
    pub property: Property,
    /// The curve's index among those of its channel.
    pub component: usize,
    pub time_secs: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum KeyChange {
    /// All components of a key share its time, so they move along it together. Only keys of
    /// `property` change in value.
    Move {
        secs: f32,
        property: Property,
        by: f32,
    },
    SetValue(f32),
    /// Adds a key on the curve at each address.
    Add,
    Delete,
    /// Moves each key halfway to the line between its neighbours.
    Smooth,
    /// The keys of each curve take their mean, and level tangents.
    Flatten,
    /// Sets the interpolation of the whole channel, since glTF has one for all its keys.
    Interpolate(Interpolation),
    /// Sets the slopes, per second. `None` leaves a side as it is.
    Slopes {
        arriving: Option<f32>,
        leaving: Option<f32>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct KeyEdit {
    pub clip: ClipId,
    pub keys: Vec<KeyAddress>,
    /// The values are those that the file stores, and not degrees and metres from the rest pose.
    pub is_raw: bool,
    pub change: KeyChange,
}

/// For each key by its number, the components that are chosen.
type Chosen = BTreeMap<usize, BTreeSet<usize>>;

impl Edit for KeyEdit {
    const DECLARATION: Declaration = Declaration::new(
        Subject::Other,
        "Edit Keys",
        "Change the keys that are selected in the plot",
    );

    fn label(&self, _: &Rig) -> String {
        let keys = counted(self.keys.len(), "key", "keys");
        match self.change {
            KeyChange::Move { .. } => format!("Move {keys}"),
            KeyChange::SetValue(value) => format!("Set {keys} to {value}"),
            KeyChange::Add => format!("Add {keys}"),
            KeyChange::Delete => format!("Delete {keys}"),
            KeyChange::Smooth => format!("Smooth {keys}"),
            KeyChange::Flatten => format!("Flatten {keys}"),
            KeyChange::Interpolate(kind) => format!("Set the interpolation to {}", kind.name()),
            KeyChange::Slopes { .. } => "Turn a tangent".to_owned(),
        }
    }

    fn run(&self, scene: &Scene, _: &Context) -> Result<Edited, EditError> {
        Ok(self.apply(scene)?.into())
    }
}

impl KeyEdit {
    pub fn apply(&self, scene: &Scene) -> Result<Scene, ClipError> {
        let rig = &scene.rig;
        let at = rig.clip_place(self.clip).ok_or(ClipError::NoClips)?;
        let clip = &rig.clips[at];
        let edited = |channel: &Channel| {
            let own: Vec<&KeyAddress> = self
                .keys
                .iter()
                .filter(|key| (key.node, key.property) == (channel.node, channel.property))
                .collect();
            if own.is_empty() {
                return Some(channel.clone());
            }
            let space = if self.is_raw {
                PlotSpace::AsStored
            } else {
                PlotSpace::from_rest(rig, at, channel)
            };
            self.edit_channel(channel, space, &own)
        };
        let channels: Vec<Channel> = clip.channels.iter().filter_map(edited).collect();
        if channels.is_empty() {
            return Err(ClipError::LastKeys(clip.label()));
        }
        Ok(if channels == clip.channels {
            scene.clone()
        } else {
            scene.with_rig(|rig| rig.clips[at].set_channels(channels))
        })
    }

    /// `None` if no key is left.
    fn edit_channel(
        &self,
        channel: &Channel,
        space: PlotSpace,
        addresses: &[&KeyAddress],
    ) -> Option<Channel> {
        let mut chosen = Chosen::new();
        for address in addresses {
            if let Some(key) = key_near(channel, address.time_secs) {
                chosen.entry(key).or_default().insert(address.component);
            }
        }
        let plot = || Plotted {
            channel,
            space,
            curves: space.curves(channel),
        };
        Some(match self.change {
            KeyChange::Add => {
                let missing = addresses
                    .iter()
                    .filter(|address| key_near(channel, address.time_secs).is_none());
                missing.fold(channel.clone(), |channel, address| {
                    with_key_at(&channel, address.time_secs.max(0.0))
                })
            }
            KeyChange::Delete => {
                let left: Vec<usize> = (0..channel.times_secs.len())
                    .filter(|key| !chosen.contains_key(key))
                    .collect();
                if left.is_empty() {
                    return None;
                }
                channel.with_only(&left)
            }
            KeyChange::Interpolate(kind) => interpolated(channel, kind),
            KeyChange::Move { secs, property, by } => {
                let lifted = if property == channel.property && by != 0.0 {
                    plot().with_values(&chosen, |curve, key| value_of(curve, key) + by)
                } else {
                    channel.clone()
                };
                moved_in_time(&lifted, &chosen, secs)
            }
            KeyChange::SetValue(value) => plot().with_values(&chosen, |_, _| value),
            KeyChange::Smooth => plot().with_values(&chosen, smoothed),
            KeyChange::Flatten => plot().flattened(&chosen),
            KeyChange::Slopes { arriving, leaving } => {
                plot().with_slopes(&chosen, [arriving, leaving])
            }
        })
    }
}

/// The key that lies at this time, within rounding.
pub(super) fn key_near(channel: &Channel, time_secs: f32) -> Option<usize> {
    let times = &channel.times_secs;
    let after = times.partition_point(|&time| time < time_secs);
    let distance = |key: &usize| (times[*key] - time_secs).abs();
    (after.saturating_sub(1)..times.len().min(after + 1))
        .filter(|key| distance(key) <= SAME_SECS)
        .min_by_key(|key| distance(key).to_bits())
}

fn value_of(curve: &Curve, key: usize) -> f32 {
    curve.keys[key][1] as f32
}

fn smoothed(curve: &Curve, key: usize) -> f32 {
    let Some([from, low]) = curve.keys.get(key.wrapping_sub(1)) else {
        return value_of(curve, key);
    };
    let Some([to, high]) = curve.keys.get(key + 1) else {
        return value_of(curve, key);
    };
    let [time, value] = curve.keys[key];
    value.midpoint(low + (high - low) * (time - from) / (to - from)) as f32
}

/// A channel with its curves.
struct Plotted<'c> {
    channel: &'c Channel,
    space: PlotSpace,
    curves: Vec<Curve>,
}

/// One key in the units of the plot.
#[derive(Clone, PartialEq)]
struct PlottedKey {
    /// One value for each curve.
    values: Vec<f32>,
    /// The arriving and the leaving slopes of each curve. Both are empty unless the key is cubic.
    slopes: [Vec<f32>; 2],
}

impl Plotted<'_> {
    /// Whether every key is plotted. One that is not finite is left out, which shifts the indices
    /// of those after it.
    fn is_whole(&self) -> bool {
        self.curves
            .iter()
            .all(|curve| curve.keys.len() == self.channel.times_secs.len())
    }

    fn with_values(&self, chosen: &Chosen, new_value: impl Fn(&Curve, usize) -> f32) -> Channel {
        self.rewritten(chosen, |curve, key| (new_value(curve, key), [None; 2]))
    }

    fn with_slopes(&self, chosen: &Chosen, slopes: [Option<f32>; 2]) -> Channel {
        self.rewritten(chosen, |curve, key| (value_of(curve, key), slopes))
    }

    fn flattened(&self, chosen: &Chosen) -> Channel {
        let means: Vec<f64> = (0..self.curves.len())
            .map(|component| self.mean_of(chosen, component))
            .collect();
        self.rewritten(chosen, |curve, _| {
            let component = self.curves.element_offset(curve).unwrap_or(0);
            (means[component] as f32, [Some(0.0); 2])
        })
    }

    /// The mean value of the chosen keys of one curve.
    fn mean_of(&self, chosen: &Chosen, component: usize) -> f64 {
        let keys: Vec<usize> = chosen
            .iter()
            .filter(|(_, components)| components.contains(&component))
            .map(|(&key, _)| key)
            .collect();
        let points = keys
            .iter()
            .filter_map(|&key| self.curves[component].keys.get(key));
        points.map(|point| point[1]).sum::<f64>() / keys.len() as f64
    }

    /// `change` gives a chosen component its plotted value, and any new slopes.
    fn rewritten(
        &self,
        chosen: &Chosen,
        change: impl Fn(&Curve, usize) -> (f32, [Option<f32>; 2]),
    ) -> Channel {
        let channel = self.channel;
        if !self.is_whole() {
            return channel.clone();
        }
        let width = channel.width;
        let size = channel.whole_key(0).len();
        let mut values = channel.values.to_vec();
        for (&key, components) in chosen {
            let before = self.plotted_key(key);
            let mut after = before.clone();
            for &component in components.range(..self.curves.len()) {
                let (value, new_slopes) = change(&self.curves[component], key);
                after.values[component] = value;
                for (side, slope) in after.slopes.iter_mut().zip(new_slopes) {
                    if !side.is_empty()
                        && let Some(slope) = slope
                    {
                        side[component] = slope;
                    }
                }
            }
            let mut numbers = self.space.stored(&after.values);
            if size > width {
                let [arriving, leaving] = after
                    .slopes
                    .each_ref()
                    .map(|side| self.space.stored_tangent(&after.values, side));
                numbers = [arriving, numbers, leaving].concat();
            }
            if channel.property == Property::Rotation {
                // It stays near the key before it. The first key stays near its own old value.
                let neighbour_start = key.saturating_sub(1) * size + (size - width) / 2;
                numbers = unit_beside(numbers, &values[neighbour_start..][..width]);
            }
            if after != before && numbers.iter().all(|number| number.is_finite()) {
                values[key * size..][..size].copy_from_slice(&numbers);
            }
        }
        Channel {
            values: values.into(),
            ..channel.clone()
        }
    }

    fn plotted_key(&self, key: usize) -> PlottedKey {
        let slopes_on = |side: usize| {
            self.curves
                .iter()
                .filter_map(|curve| Some(curve.slopes.get(key)?[side] as f32))
                .collect()
        };
        PlottedKey {
            values: self
                .curves
                .iter()
                .map(|curve| value_of(curve, key))
                .collect(),
            slopes: [slopes_on(0), slopes_on(1)],
        }
    }
}

/// All the numbers of a rotation key, scaled so that its value has length 1 and is the short way
/// round from `neighbour`.
pub(super) fn unit_beside(numbers: Vec<f32>, neighbour: &[f32]) -> Vec<f32> {
    let value = Vec4::from_slice(&numbers[(numbers.len() - 4) / 2..]);
    let sign = if value.dot(Vec4::from_slice(neighbour)) < 0.0 {
        -1.0
    } else {
        1.0
    };
    let factor = sign / value.length();
    numbers.into_iter().map(|number| number * factor).collect()
}

/// Shifts the chosen keys in time. A key that lands on another replaces it.
fn moved_in_time(channel: &Channel, chosen: &Chosen, secs: f32) -> Channel {
    if secs == 0.0 {
        return channel.clone();
    }
    let Some(&first) = chosen.keys().next() else {
        return channel.clone();
    };
    let secs = secs.max(-channel.times_secs[first]);
    let time_of =
        |key: usize| channel.times_secs[key] + if chosen.contains_key(&key) { secs } else { 0.0 };
    let mut order: Vec<usize> = (0..channel.times_secs.len()).collect();
    order.sort_by(|&a, &b| time_of(a).total_cmp(&time_of(b)));
    order.dedup_by(|later, earlier| {
        let gap = time_of(*later) - time_of(*earlier);
        let collides = gap == 0.0
            || (gap <= SAME_SECS && chosen.contains_key(later) != chosen.contains_key(earlier));
        if collides && chosen.contains_key(later) {
            *earlier = *later;
        }
        collides
    });
    let reordered = channel.with_only(&order);
    reordered.with_keys(
        Vec::from_iter(order.into_iter().map(time_of)),
        reordered.values.clone(),
    )
}

/// Changes the interpolation. A cubic curve gets tangents that run smoothly through the keys.
fn interpolated(channel: &Channel, kind: Interpolation) -> Channel {
    let last = channel.times_secs.len() - 1;
    if kind == channel.interpolation
        || channel.property == Property::Visibility
        || (kind == Interpolation::CubicSpline && last == 0)
    {
        return channel.clone();
    }
    let plain: Vec<f32> = (0..=last)
        .flat_map(|key| channel.value(key))
        .copied()
        .collect();
    let plain = Channel {
        interpolation: Interpolation::Linear,
        ..channel.with_keys(channel.times_secs.clone(), plain)
    };
    if kind != Interpolation::CubicSpline {
        return Channel {
            interpolation: kind,
            ..plain
        };
    }
    let padded: Vec<f32> = (0..=last)
        .flat_map(|key| plain.value(key).repeat(3))
        .collect();
    let cubic = Channel {
        interpolation: kind,
        ..plain.with_keys(plain.times_secs.clone(), padded)
    };
    let mut keys: Vec<Vec<f32>> = Vec::new();
    for key in 0..=last {
        let speed = Offset::slope(&plain, key.saturating_sub(1), (key + 1).min(last));
        let mut numbers = key_from(&cubic, key, &speed.times(0.0), &speed);
        // A cubic curve does not take the short way by itself.
        if channel.property == Property::Rotation
            && let Some(previous) = keys.last()
        {
            numbers = unit_beside(numbers, &previous[4..]);
        }
        keys.push(numbers);
    }
    cubic.with_keys(cubic.times_secs.clone(), keys.concat())
}
