//! Turns any motion of a node into keys that follow it closely.

use glam::{Quat, Vec3, Vec4};

use crate::animation::Span;
use crate::model::{Channel, Clip, Interpolation, NodeId, Property, Transform, as_short};

/// The gap between two keys is halved at most this many times.
const MOST_HALVINGS: usize = 6;
/// The angle by which rounding a rotation to 16 bits may be off.
pub(super) const SHORT_ROUNDING_RADIANS: f32 = 6e-5;
/// Rotations are rounded to 16 bits only where this many times that error is allowed.
const SHORT_ROUNDING_MARGIN: f32 = 8.0;
const PROPERTIES: [Property; 3] = [Property::Translation, Property::Rotation, Property::Scale];

/// The channels of one clip on a node's transform.
#[derive(Clone, Copy)]
pub struct Track<'a> {
    pub rest: Transform,
    /// The channels are in the order of [`PROPERTIES`].
    channels: [Option<&'a Channel>; 3],
}

impl<'a> Track<'a> {
    pub fn new(clip: &'a Clip, node: NodeId, rest: Transform) -> Self {
        Self {
            rest,
            channels: PROPERTIES.map(|property| clip.channel(node, property)),
        }
    }

    pub fn channels(&self) -> impl Iterator<Item = &'a Channel> + use<'a> {
        self.channels.into_iter().flatten()
    }

    /// The transform at this time. What has no channel, or is not finite, stays at rest.
    pub fn at(&self, time_secs: f32) -> Transform {
        let [translation, rotation, scale] = self
            .channels
            .map(|channel| channel.map(|each| (each, Span::at(each, time_secs))));
        let vector = |(channel, span): (&Channel, Span)| {
            Vec3::from([0, 1, 2].map(|axis| span.component(channel, axis)))
        };
        let rotation = rotation.map(|(channel, span)| span.rotation(channel));
        Transform {
            translation: translation
                .map(vector)
                .filter(|value| value.is_finite())
                .unwrap_or(self.rest.translation),
            rotation: rotation
                .filter(|value| value.is_finite())
                .unwrap_or(self.rest.rotation),
            scale: scale
                .map(vector)
                .filter(|value| value.is_finite())
                .unwrap_or(self.rest.scale),
        }
    }
}

/// The times that baked keys start from.
pub struct KeyTimes {
    times_secs: Vec<f32>,
    /// Every channel that moves does so in steps.
    are_steps: bool,
    /// The motion is known at these times alone, so no key is added between them.
    is_complete: bool,
}

impl KeyTimes {
    /// The key times of the channels that move, and the ends of the clip. A step among smooth
    /// curves gets a key just before it too.
    pub fn of<'a>(clip: &Clip, channels: impl Iterator<Item = &'a Channel>) -> Self {
        let moving: Vec<&Channel> = channels.filter(|channel| channel.moves()).collect();
        let is_step = |channel: &&Channel| channel.interpolation == Interpolation::Step;
        let are_steps = !moving.is_empty() && moving.iter().all(is_step);
        let mut times_secs = vec![clip.start_secs, clip.end_secs];
        for channel in moving {
            times_secs.extend(channel.times_secs.iter());
            if is_step(&channel) && !are_steps {
                times_secs.extend(channel.times_secs[1..].iter().map(|time| time.next_down()));
            }
        }
        times_secs.sort_by(f32::total_cmp);
        times_secs.dedup();
        Self {
            times_secs,
            are_steps,
            is_complete: false,
        }
    }

    /// The key times of the whole clip, and enough between them for lines to follow any curve.
    pub fn dense(clip: &Clip) -> Self {
        const MOST_STEPS: f32 = 1000.0;
        const SAME_SECS: f32 = 1e-4;
        const LONGEST_CUBIC_GAP_SECS: f32 = 1.0 / 60.0;
        const LONGEST_LINEAR_GAP_SECS: f32 = 1.0 / 20.0;

        let keyed = Self::of(
            clip,
            clip.channels
                .iter()
                .filter(|channel| channel.property.is_transform()),
        );
        let has = |kind| {
            clip.channels
                .iter()
                .any(|channel| channel.interpolation == kind && channel.moves())
        };
        let longest_secs = if has(Interpolation::CubicSpline) {
            LONGEST_CUBIC_GAP_SECS
        } else {
            LONGEST_LINEAR_GAP_SECS
        };
        let has_steps = has(Interpolation::Step);
        let mut times_secs = keyed.times_secs[..1].to_vec();
        for &time_secs in &keyed.times_secs[1..] {
            let from = times_secs[times_secs.len() - 1];
            // Channels that were baked at one rate still differ in the last bits of their times.
            if time_secs - from < SAME_SECS && time_secs < clip.end_secs && !has_steps {
                continue;
            }
            let steps = if keyed.are_steps {
                1.0
            } else {
                ((time_secs - from) / longest_secs).ceil().min(MOST_STEPS)
            };
            times_secs.extend(
                (1..steps as usize).map(|step| from + (time_secs - from) * step as f32 / steps),
            );
            times_secs.push(time_secs);
        }
        times_secs.dedup();
        Self {
            times_secs,
            is_complete: true,
            ..keyed
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = f32> {
        self.times_secs.iter().copied()
    }

    /// The index of a time that is one of these.
    pub fn place_of(&self, time_secs: f32) -> usize {
        self.times_secs.partition_point(|&time| time < time_secs)
    }
}

/// How far baked keys may stray from the motion.
#[derive(Clone, Copy)]
pub struct Tolerance {
    /// The limit for translation, in the units of the node's parent.
    pub length: f32,
    /// The limit for rotation. It is also the limit for scale, as a share.
    pub radians: f32,
}

impl Tolerance {
    /// Whether rounding a rotation to 16 bits is small beside it.
    fn allows_shorts(self) -> bool {
        self.radians > SHORT_ROUNDING_MARGIN * SHORT_ROUNDING_RADIANS
    }

    /// Whether two transforms are the same within this tolerance.
    pub fn covers(self, one: &Transform, other: &Transform) -> bool {
        PROPERTIES.into_iter().all(|property| {
            self.is_near(
                property,
                numbers_of(property, one),
                numbers_of(property, other),
            )
        })
    }

    fn is_near(self, property: Property, one: Vec4, other: Vec4) -> bool {
        match property {
            Property::Rotation => {
                2.0 * one.distance(other).min(one.distance(-other)) <= self.radians
            }
            Property::Scale => one.distance(other) <= self.radians * one.length(),
            _ => one.distance(other) <= self.length,
        }
    }
}

/// New channels for the node of `old`. A property that stays at `rest` gets one only if it had one.
pub fn bake(
    node: NodeId,
    old: &Track,
    rest: Transform,
    times: &KeyTimes,
    tolerance: Tolerance,
    motion: impl Fn(f32) -> Transform,
) -> Vec<Channel> {
    let mut channels = Vec::new();
    for (property, old) in PROPERTIES.into_iter().zip(old.channels) {
        let curve = Curve {
            property,
            tolerance,
            motion: &motion,
        };
        let mut keys = curve.keys(times);
        if keys
            .iter()
            .all(|key| curve.is_near(key.value, keys[0].value))
        {
            if old.is_none() && curve.is_near(keys[0].value, numbers_of(property, &rest)) {
                continue;
            }
            keys.truncate(1);
        }
        let width = if property == Property::Rotation { 4 } else { 3 };
        let mut values: Vec<f32> = keys
            .iter()
            .flat_map(|key| key.value.to_array().into_iter().take(width))
            .collect();
        if property == Property::Rotation && tolerance.allows_shorts() {
            values = values.into_iter().map(as_short).collect();
        }
        channels.push(Channel {
            id: old.and_then(|old| old.id),
            by_pointer: old.is_some_and(|old| old.by_pointer),
            interpolation: if times.are_steps {
                Interpolation::Step
            } else {
                Interpolation::Linear
            },
            ..Channel::new(
                node,
                property,
                Vec::from_iter(keys.iter().map(|key| key.time_secs)),
                values,
            )
        });
    }
    channels
}

fn numbers_of(property: Property, transform: &Transform) -> Vec4 {
    match property {
        Property::Rotation => transform.rotation.normalize().into(),
        Property::Scale => transform.scale.extend(0.0),
        _ => transform.translation.extend(0.0),
    }
}

#[derive(Clone, Copy)]
struct Key {
    time_secs: f32,
    value: Vec4,
}

/// One property of a motion.
struct Curve<'a, Motion> {
    property: Property,
    tolerance: Tolerance,
    motion: &'a Motion,
}

impl<Motion: Fn(f32) -> Transform> Curve<'_, Motion> {
    fn keys(&self, times: &KeyTimes) -> Vec<Key> {
        let may_add_keys = !times.are_steps && !times.is_complete;
        let mut keys: Vec<Key> = Vec::new();
        for &time_secs in &times.times_secs {
            let key = self.key_at(time_secs);
            if may_add_keys && let Some(&last) = keys.last() {
                self.add_between(last, key, MOST_HALVINGS, &mut keys);
            }
            keys.push(key);
        }
        if self.property == Property::Rotation {
            // Each quaternion takes the sign that is the short way round from the one before.
            for at in 1..keys.len() {
                if keys[at].value.dot(keys[at - 1].value) < 0.0 {
                    keys[at].value = -keys[at].value;
                }
            }
        }
        keys
    }

    fn key_at(&self, time_secs: f32) -> Key {
        Key {
            time_secs,
            value: numbers_of(self.property, &(self.motion)(time_secs)),
        }
    }

    /// Halves the gap between two keys until straight lines follow the motion.
    fn add_between(&self, from: Key, to: Key, halvings_left: usize, keys: &mut Vec<Key>) {
        let time_at = |share: f32| from.time_secs + (to.time_secs - from.time_secs) * share;
        // An eased curve crosses the straight line in the middle, so the quarters are tried too.
        let fits = |share: &f32| {
            self.is_near(
                self.key_at(time_at(*share)).value,
                self.blend(from.value, to.value, *share),
            )
        };
        let has_room = from.time_secs < time_at(0.5) && time_at(0.5) < to.time_secs;
        if halvings_left == 0 || !has_room || [0.5, 0.25, 0.75].iter().all(fits) {
            return;
        }
        let middle = self.key_at(time_at(0.5));
        self.add_between(from, middle, halvings_left - 1, keys);
        keys.push(middle);
        self.add_between(middle, to, halvings_left - 1, keys);
    }

    fn blend(&self, from: Vec4, to: Vec4, share: f32) -> Vec4 {
        if self.property != Property::Rotation {
            return from.lerp(to, share);
        }
        let [from, to] = [from, to].map(|each| Quat::from_vec4(each).as_dquat().normalize());
        from.slerp(to, f64::from(share)).as_quat().into()
    }

    fn is_near(&self, one: Vec4, other: Vec4) -> bool {
        self.tolerance.is_near(self.property, one, other)
    }
}

/// The channel as it would be with `outer`, whose scale must be even, folded into its node. It is
/// exact, tangents too.
pub fn behind(outer: &Transform, channel: &Channel) -> Channel {
    let is_unchanged = match channel.property {
        Property::Translation => *outer == Transform::IDENTITY,
        Property::Rotation => outer.rotation == Quat::IDENTITY,
        Property::Scale => outer.scale == Vec3::ONE,
        _ => true,
    };
    if is_unchanged {
        return channel.clone();
    }
    channel.with_numbers(|numbers, is_tangent| match channel.property {
        Property::Rotation => (outer.rotation * Quat::from_slice(numbers)).write_to_slice(numbers),
        Property::Scale => (outer.scale * Vec3::from_slice(numbers)).write_to_slice(numbers),
        _ => {
            let shift = if is_tangent {
                Vec3::ZERO
            } else {
                outer.translation
            };
            (outer.rotation * (outer.scale * Vec3::from_slice(numbers)) + shift)
                .write_to_slice(numbers)
        }
    })
}
