//! Sums and differences of keys. Those of rotations are turns, as vectors in radians in the
//! parent's space.

use glam::{Quat, Vec3};
use smallvec::SmallVec;

use crate::model::{Channel, Interpolation, Property};

/// A difference between two keys, or a speed.
#[derive(Clone)]
pub struct Offset(SmallVec<[f32; 4]>);

impl Offset {
    /// The offset from one key's value to another's, the short way round.
    pub fn between(channel: &Channel, from: usize, to: usize) -> Self {
        let from = channel.value(from);
        let to = channel.value(to);
        if channel.property != Property::Rotation {
            return Self(from.iter().zip(to).map(|(from, to)| to - from).collect());
        }
        let turn = (Quat::from_slice(to) * Quat::from_slice(from).conjugate()).normalize();
        let turn = if turn.w < 0.0 { -turn } else { turn };
        let sine = turn.xyz().length();
        Self::of(if sine > 0.0 {
            turn.xyz() * (2.0 * sine.atan2(turn.w) / sine)
        } else {
            Vec3::ZERO
        })
    }

    /// The speed just before or after a key: its tangent, or else the slope to its neighbour.
    pub fn speed_at(channel: &Channel, key: usize, is_leaving: bool) -> Self {
        let Some((arriving, leaving)) = channel.tangents(key) else {
            return if is_leaving {
                Self::slope(channel, key, key + 1)
            } else {
                Self::slope(channel, key - 1, key)
            };
        };
        let tangent = if is_leaving { leaving } else { arriving };
        match channel.property {
            Property::Rotation => {
                let value = Quat::from_slice(channel.value(key));
                Self::of((Quat::from_slice(tangent) * value.conjugate()).xyz() * 2.0)
            }
            _ => Self(tangent.into()),
        }
    }

    pub fn slope(channel: &Channel, from: usize, to: usize) -> Self {
        Self::between(channel, from, to)
            .times((channel.times_secs[to] - channel.times_secs[from]).recip())
    }

    fn of(vector: Vec3) -> Self {
        Self(vector.to_array()[..].into())
    }

    /// The offset of a translation, a rotation or a scale.
    pub fn vector(&self) -> Vec3 {
        Vec3::from_slice(&self.0)
    }

    pub fn times(&self, factor: f32) -> Self {
        Self(self.0.iter().map(|each| each * factor).collect())
    }

    pub fn plus(&self, other: &Self) -> Self {
        Self(
            self.0
                .iter()
                .zip(&other.0)
                .map(|(own, other)| own + other)
                .collect(),
        )
    }

    pub fn minus(&self, other: &Self) -> Self {
        self.plus(&other.times(-1.0))
    }

    pub fn length(&self) -> f32 {
        self.0.iter().map(|each| each * each).sum::<f32>().sqrt()
    }

    /// Moves all the numbers of one key by this offset, and a cubic key's tangents by `speed` too.
    pub fn add_to(&self, speed: &Self, channel: &Channel, key: &mut [f32]) {
        let is_cubic = channel.interpolation == Interpolation::CubicSpline;
        let value_start = if is_cubic { channel.width } else { 0 };
        if channel.property != Property::Rotation {
            for (at, number) in key.iter_mut().enumerate() {
                let is_value = (value_start..value_start + channel.width).contains(&at);
                let change = if is_value { self } else { speed };
                *number += change.0[at % channel.width];
            }
            return;
        }
        let turn = Quat::from_scaled_axis(Vec3::from_slice(&self.0));
        let value = (turn * Quat::from_slice(&key[value_start..])).normalize();
        let spin = Quat::from_vec4((Vec3::from_slice(&speed.0) / 2.0).extend(0.0)) * value;
        for (group, numbers) in key.chunks_mut(4).enumerate() {
            let is_tangent = is_cubic && group != 1;
            let moved = if is_tangent {
                turn * Quat::from_slice(numbers) + spin
            } else {
                value
            };
            moved.write_to_slice(numbers);
        }
    }
}

/// All the numbers of a key that lies `offset` from key `base`, and moves at `speed` if it is
/// cubic.
pub fn key_from(channel: &Channel, base: usize, offset: &Offset, speed: &Offset) -> Vec<f32> {
    let still = vec![0.0; channel.width];
    let mut key = match channel.interpolation {
        Interpolation::CubicSpline => [&still[..], channel.value(base), &still].concat(),
        _ => channel.value(base).to_vec(),
    };
    offset.add_to(speed, channel, &mut key);
    key
}
