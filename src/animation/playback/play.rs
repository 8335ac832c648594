//! The value of a channel as an engine plays it, where that is not as glTF defines it.

use glam::{DVec4, Quat, Vec3, Vec4};

use super::sample::Span;
use crate::engines::{Engine, Rotations};
use crate::model::{Channel, Interpolation, Property};

/// Above this dot product, three.js and Bevy blend two keys in a straight line, and normalize.
const CLOSE_WHEN_NORMALIZING: f64 = 0.9995;
/// Above this dot product, Babylon.js blends two keys in a straight line.
const CLOSE_OTHERWISE: f64 = 0.999_999;
/// A time that misses a frame by less than this share of a frame is on that frame.
const FRAME_ROUNDING: f64 = 1e-4;

/// One channel at one time.
pub struct Playhead<'a> {
    channel: &'a Channel,
    rotations: Rotations,
    span: Span,
    /// In an engine that bakes, `span` is at the frame before the time. This is the span at the
    /// frame after it, and the share of the way there.
    next_frame: Option<(Span, f32)>,
}

impl<'a> Playhead<'a> {
    pub fn new(channel: &'a Channel, time_secs: f32, end_secs: f32, engine: &Engine) -> Self {
        let rotations = engine.rotations;
        let Rotations::Baked { frames_per_second } = rotations else {
            return Self {
                channel,
                rotations,
                span: Span::at(channel, time_secs),
                next_frame: None,
            };
        };
        let rate = f64::from(frames_per_second);
        let frame = (f64::from(time_secs) * rate + FRAME_ROUNDING).floor();
        let before = if time_secs >= end_secs {
            time_secs
        } else {
            (frame / rate) as f32
        };
        let after = (((frame + 1.0) / rate) as f32).min(end_secs);
        let is_between =
            channel.interpolation != Interpolation::Step && before < time_secs && before < after;
        let next_frame = is_between.then(|| {
            (
                Span::at(channel, after),
                (time_secs - before) / (after - before),
            )
        });
        Self {
            channel,
            rotations,
            span: Span::at(channel, before),
            next_frame,
        }
    }

    /// One component of the value, for every property but rotation.
    pub fn component(&self, component: usize) -> f32 {
        let value = self.span.component(self.channel, component);
        match self.next_frame {
            Some((next, factor)) => {
                value + (next.component(self.channel, component) - value) * factor
            }
            None => value,
        }
    }

    pub fn vector(&self) -> Vec3 {
        Vec3::from_array(std::array::from_fn(|component| self.component(component)))
    }

    /// The value of a rotation channel, or NaN where the keys give none. Only
    /// [`Rotations::RawSlerp`] gives one that is not of unit length.
    pub fn rotation(&self) -> Quat {
        let channel = self.channel;
        let span = &self.span;
        let key = |key: usize| DVec4::from(Vec4::from_slice(channel.value(key)));
        let factor = if channel.interpolation == Interpolation::Step {
            0.0
        } else {
            f64::from(span.factor)
        };
        let blended = match self.rotations {
            Rotations::Baked { .. } => {
                let baked = span.slerp(channel);
                return self.next_frame.map_or(baked, |(next, factor)| {
                    baked.slerp(next.slerp(channel), factor)
                });
            }
            Rotations::Slerp => return span.rotation(channel),
            _ if channel.interpolation == Interpolation::CubicSpline => {
                return span.rotation(channel);
            }
            Rotations::NormalizedLerp => {
                let from = key(span.before).normalize();
                let to = key(span.after).normalize();
                from.lerp(short_way(from, to), factor).normalize()
            }
            Rotations::RawSlerp {
                normalizes_close_keys,
            } => raw_slerp(
                key(span.before),
                key(span.after),
                factor,
                normalizes_close_keys,
            ),
        };
        Quat::from_vec4(blended.as_vec4())
    }

    pub fn values(&self) -> Vec<f32> {
        match self.channel.property {
            Property::Rotation => self.rotation().to_array().to_vec(),
            _ => (0..self.channel.width)
                .map(|component| self.component(component))
                .collect(),
        }
    }
}

/// `to` or its negation, whichever is nearer to `from`.
fn short_way(from: DVec4, to: DVec4) -> DVec4 {
    if from.dot(to) < 0.0 { -to } else { to }
}

fn raw_slerp(from: DVec4, to: DVec4, factor: f64, normalizes_close_keys: bool) -> DVec4 {
    if from == to || (factor == 0.0 && !normalizes_close_keys) {
        return from;
    }
    let to = short_way(from, to);
    let cosine = from.dot(to);
    if normalizes_close_keys && cosine >= CLOSE_WHEN_NORMALIZING {
        return from.lerp(to, factor).normalize();
    }
    if cosine > CLOSE_OTHERWISE {
        return from.lerp(to, factor);
    }
    let angle = cosine.acos();
    (from * ((1.0 - factor) * angle).sin() + to * (factor * angle).sin()) / angle.sin()
}

#[cfg(test)]
mod tests {
    use std::f32::consts::FRAC_1_SQRT_2;

    use super::*;
    use crate::model::fixtures::channel;

    fn played<'a>(channel: &'a Channel, engine: &str, time_secs: f32) -> Playhead<'a> {
        Playhead::new(channel, time_secs, 1.0, &Engine::parse(engine).unwrap())
    }

    #[test]
    fn a_half_turn_is_played_at_each_engines_own_pace_and_length() {
        let keys = [0.0, 0.0, 0.0, 2.0, 0.0, 0.0, 2.0, 0.0];
        let turn = channel(
            Property::Rotation,
            Interpolation::Linear,
            &[0.0, 1.0],
            &keys,
        );
        let at_quarter = |engine| Vec4::from(played(&turn, engine, 0.25).rotation());
        let (sin, cos) = (std::f32::consts::PI / 8.0).sin_cos();
        assert!(at_quarter("filament").abs_diff_eq(Vec4::new(0.0, 0.0, sin, cos), 1e-6));
        assert!(at_quarter("threejs").abs_diff_eq(Vec4::new(0.0, 0.0, sin, cos) * 2.0, 1e-6));
        assert!(
            at_quarter("playcanvas").abs_diff_eq(Vec4::new(0.0, 0.0, 1.0, 3.0).normalize(), 1e-6)
        );
    }

    #[test]
    fn godot_drops_a_rotations_tangents_and_a_spike_between_its_frames() {
        let keys = [
            [0.0; 4],
            [0.0, 0.0, 0.0, 1.0],
            [9.0; 4],
            [9.0; 4],
            [0.0, 0.0, 1.0, 0.0],
            [0.0; 4],
        ];
        let turn = channel(
            Property::Rotation,
            Interpolation::CubicSpline,
            &[0.0, 1.0],
            keys.as_flattened(),
        );
        let halfway = Quat::from_xyzw(0.0, 0.0, FRAC_1_SQRT_2, FRAC_1_SQRT_2);
        assert!(
            played(&turn, "godot", 0.5)
                .rotation()
                .abs_diff_eq(halfway, 1e-6)
        );
        let values = [0.0, 5.0, 0.0].map(|x| [x, 0.0, 0.0]);
        let spike = channel(
            Property::Translation,
            Interpolation::Linear,
            &[0.0, 0.01, 0.02],
            values.as_flattened(),
        );
        assert_eq!(
            ["gltf", "godot"].map(|engine| played(&spike, engine, 0.01).vector().x),
            [5.0, 0.0]
        );
    }
}
