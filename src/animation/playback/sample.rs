//! The value of a channel at a time, as glTF defines it.

use glam::{DQuat, DVec4, Quat, Vec4};

use crate::model::{Channel, Interpolation, Property};

/// The keys on either side of a time, and how far it is from the one to the other.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    pub before: usize,
    pub after: usize,
    pub factor: f32,
}

impl Span {
    /// The span that holds a time. Outside the keys, both ends are the nearest key.
    pub fn at(channel: &Channel, time_secs: f32) -> Self {
        let times = &channel.times_secs;
        let after = times.partition_point(|&key| key <= time_secs);
        if after == 0 || after == times.len() {
            let key = after.saturating_sub(1);
            return Self {
                before: key,
                after: key,
                factor: 0.0,
            };
        }
        Self {
            before: after - 1,
            after,
            factor: (time_secs - times[after - 1]) / (times[after] - times[after - 1]),
        }
    }

    /// The first key's out-tangent and the second key's in-tangent, if the channel is cubic.
    #[inline]
    pub fn tangents<'a>(&self, channel: &'a Channel) -> Option<[&'a [f32]; 2]> {
        let (_, leaving) = channel.tangents(self.before)?;
        let (arriving, _) = channel.tangents(self.after)?;
        Some([leaving, arriving])
    }

    /// One component of the value, for every property but rotation.
    pub fn component(&self, channel: &Channel, component: usize) -> f32 {
        let from = channel.value(self.before)[component];
        let to = channel.value(self.after)[component];
        let t = self.factor;
        if t == 0.0 || channel.interpolation == Interpolation::Step {
            return from;
        }
        let Some([leaving, arriving]) = self.tangents(channel) else {
            return from + (to - from) * t;
        };
        let duration_secs = channel.times_secs[self.after] - channel.times_secs[self.before];
        let t2 = t * t;
        let t3 = t * t * t;
        let slopes = (t3 - 2.0 * t2 + t) * leaving[component] + (t3 - t2) * arriving[component];
        from + (3.0 * t2 - 2.0 * t3) * (to - from) + duration_secs * slopes
    }

    /// The slope of one component of a cubic channel, per second.
    pub fn slope(&self, channel: &Channel, component: usize) -> f32 {
        let duration_secs = channel.times_secs[self.after] - channel.times_secs[self.before];
        let Some([leaving, arriving]) = self.tangents(channel) else {
            return 0.0;
        };
        // Key times are finite, so the duration is never NaN.
        if duration_secs <= 0.0 {
            return 0.0;
        }
        let rise = channel.value(self.after)[component] - channel.value(self.before)[component];
        let t = self.factor;
        6.0 * t * (1.0 - t) * rise / duration_secs
            + (3.0 * t * t - 4.0 * t + 1.0) * leaving[component]
            + (3.0 * t * t - 2.0 * t) * arriving[component]
    }

    /// A unit quaternion, or NaN where the keys give none.
    pub fn rotation(&self, channel: &Channel) -> Quat {
        if channel.interpolation != Interpolation::Linear || self.factor == 0.0 {
            return Quat::from_array(std::array::from_fn(|component| {
                self.component(channel, component)
            }))
            .normalize();
        }
        self.slerp(channel)
    }

    /// Blends the two normalized keys along the short arc, and leaves out any tangents.
    pub fn slerp(&self, channel: &Channel) -> Quat {
        // This works in doubles, because glam's f32 slerp approximates the sine.
        let key =
            |key| DQuat::from_vec4(DVec4::from(Vec4::from_slice(channel.value(key))).normalize());
        let factor = if channel.interpolation == Interpolation::Step {
            0.0
        } else {
            f64::from(self.factor)
        };
        key(self.before)
            .slerp(key(self.after), factor)
            .normalize()
            .as_quat()
    }

    pub fn values(&self, channel: &Channel) -> Vec<f32> {
        match channel.property {
            Property::Rotation => self.rotation(channel).to_array().to_vec(),
            _ => (0..channel.width)
                .map(|component| self.component(channel, component))
                .collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::f32::consts::{FRAC_1_SQRT_2, FRAC_PI_8};

    use glam::Vec3;

    use super::*;
    use crate::model::fixtures::{assert_near, channel};

    fn x_at(channel: &Channel, time_secs: f32) -> f32 {
        Span::at(channel, time_secs).component(channel, 0)
    }

    #[test]
    fn step_and_linear_clamp_at_both_ends() {
        let keys = |kind| {
            channel(
                Property::Translation,
                kind,
                &[1.0, 3.0],
                &[2.0, 0.0, 0.0, 6.0, 0.0, 0.0],
            )
        };
        let times = [0.0, 1.0, 1.5, 3.0, 9.0];
        assert_eq!(
            times.map(|time| x_at(&keys(Interpolation::Step), time)),
            [2.0, 2.0, 2.0, 6.0, 6.0]
        );
        assert_eq!(
            times.map(|time| x_at(&keys(Interpolation::Linear), time)),
            [2.0, 2.0, 3.0, 6.0, 6.0]
        );
    }

    #[test]
    fn cubic_tangents_are_scaled_by_the_time_between_keys() {
        let values = [9.0, 0.0, 4.0, -2.0, 1.0, 9.0].map(|x| [x, 0.0, 0.0]);
        let keys = channel(
            Property::Translation,
            Interpolation::CubicSpline,
            &[0.0, 2.0],
            values.as_flattened(),
        );
        // 0.5 * 1 + 2 * (0.125 * 4 - 0.125 * -2)
        assert_eq!(
            [-1.0, 1.0, 5.0].map(|time| x_at(&keys, time)),
            [0.0, 2.0, 1.0]
        );
    }

    #[test]
    fn slerp_takes_the_short_way_at_an_even_pace() {
        let quarter_turn_negated = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, -FRAC_1_SQRT_2, -FRAC_1_SQRT_2];
        let keys = channel(
            Property::Rotation,
            Interpolation::Linear,
            &[0.0, 1.0],
            &quarter_turn_negated,
        );
        assert_near(
            Span::at(&keys, 0.25).rotation(&keys) * Vec3::X,
            [FRAC_PI_8.cos(), FRAC_PI_8.sin(), 0.0],
        );
    }
}
