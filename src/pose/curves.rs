//! Channels as lines to plot, with their true interpolation.

use glam::{EulerRot, Quat, Vec3, Vec4};

use super::sample::Span;
use super::{Base, Deformer, EngineView, Method};
use crate::scene::{Channel, Interpolation, Property, VertexId};

/// Time in seconds, and a value.
pub type Point = [f64; 2];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CurveForm {
    AsStored,
    /// Rotations as degrees about x, then y, then z, without jumps of a full turn.
    Euler,
}

/// One component over time.
#[derive(Clone, Debug, Default)]
pub struct Curve {
    pub line: Vec<Point>,
    pub keys: Vec<Point>,
    /// The in- and out-slope at each key, per second; empty unless the channel is cubic and as stored.
    pub slopes: Vec<[f64; 2]>,
}

impl Curve {
    /// One curve for each component of the channel.
    pub fn of_channel(channel: &Channel, form: CurveForm) -> Vec<Self> {
        let is_rotation = channel.property == Property::Rotation;
        let as_euler = is_rotation && form == CurveForm::Euler;
        let times = &channel.times_secs;
        let steps = match channel.interpolation {
            Interpolation::Step => 1,
            Interpolation::Linear if !is_rotation => 1,
            Interpolation::Linear => (4096 / times.len()).clamp(1, 48),
            Interpolation::CubicSpline => (4096 / times.len()).clamp(4, 48),
        };
        let mut curves = vec![Self::default(); if as_euler { 3 } else { channel.width }];
        let mut angles = None;
        let mut add = |time_secs: f32, values: &[f32], is_key: bool| {
            if !values.iter().all(|value| value.is_finite()) {
                return;
            }
            let degrees;
            let values = if as_euler {
                let Some(unit) = Vec4::from_slice(values).try_normalize() else { return };
                degrees = angles.insert(nearest_euler(Quat::from_vec4(unit), angles)).to_array();
                &degrees[..]
            } else {
                values
            };
            for (curve, &value) in curves.iter_mut().zip(values) {
                let point = [f64::from(time_secs), f64::from(value)];
                curve.line.push(point);
                curve.keys.extend(is_key.then_some(point));
            }
        };
        for (key, &time_secs) in times.iter().enumerate() {
            add(time_secs, channel.value(key), true);
            let Some(&next_secs) = times.get(key + 1) else { break };
            let at = |factor: f32| Span { before: key, after: key + 1, factor }.values(channel);
            for factor in (1..steps).map(|step| step as f32 / steps as f32) {
                add(time_secs + (next_secs - time_secs) * factor, &at(factor), false);
            }
            // A step holds its value to the next key, and slerp may arrive at that key's negation.
            let flips = is_rotation
                && Vec4::from_slice(channel.value(key)).dot(Vec4::from_slice(channel.value(key + 1))) < 0.0;
            if channel.interpolation == Interpolation::Step
                || (flips && channel.interpolation == Interpolation::Linear)
            {
                add(next_secs, &at(1.0), false);
            }
        }
        for (component, curve) in
            curves.iter_mut().enumerate().filter(|(_, curve)| !as_euler && curve.keys.len() == times.len())
        {
            let tangents = (0..times.len()).filter_map(|key| channel.tangents(key));
            curve.slopes = tangents
                .map(|(arriving, leaving)| [arriving[component], leaving[component]].map(f64::from))
                .collect();
        }
        curves
    }

    /// The world x, y and z of a vertex over a clip.
    pub fn of_vertex(view: &EngineView, clip: usize, vertex: VertexId, method: Method) -> Vec<Self> {
        let scene = &view.scene;
        const STEPS: usize = 240;
        let played = &scene.rig.clips[clip];
        let mut curves = vec![Self::default(); 3];
        for step in 0..=STEPS {
            let time_secs =
                played.start_secs + (played.end_secs - played.start_secs) * step as f32 / STEPS as f32;
            let pose = view.pose(Base::Clip { clip, time_secs });
            let position = Deformer::new(scene, &pose, vertex.part(), method).position(vertex.index());
            for (curve, value) in curves.iter_mut().zip(position.to_array()).filter(|_| position.is_finite())
            {
                curve.line.push([f64::from(time_secs), f64::from(value)]);
            }
        }
        curves
    }

    /// Read off the line, and held at both ends.
    pub fn value_at(&self, time_secs: f64) -> Option<f64> {
        let after = self.line.partition_point(|point| point[0] <= time_secs);
        match (after.checked_sub(1).map(|before| self.line[before]), self.line.get(after)) {
            (Some([t0, v0]), Some([t1, v1])) => Some(v0 + (v1 - v0) * (time_secs - t0) / (t1 - t0)),
            (before, after) => before.or(after.copied()).map(|point| point[1]),
        }
    }
}

/// Of all the angle triples that give this rotation, the one nearest to `previous`.
fn nearest_euler(rotation: Quat, previous: Option<Vec3>) -> Vec3 {
    let plain = Vec3::from(rotation.to_euler(EulerRot::XYZEx)).map(f32::to_degrees);
    let Some(previous) = previous else { return plain };
    let flipped = Vec3::new(plain.x + 180.0, 180.0 - plain.y, plain.z + 180.0);
    // At the pole only the sum or difference of x and z is fixed, so x can stay where it was.
    let at_pole = (plain.y.abs() > 89.9)
        .then(|| Vec3::new(previous.x, plain.y, plain.z + (previous.x - plain.x) * plain.y.signum()));
    let unwrapped = [plain, flipped]
        .into_iter()
        .chain(at_pole)
        .map(|angles| angles + ((previous - angles) / 360.0).round() * 360.0);
    unwrapped
        .min_by(|a, b| a.distance_squared(previous).total_cmp(&b.distance_squared(previous)))
        .unwrap_or(plain)
}

/// The points between two times, cut down to the lowest and highest in each of `columns` columns, so
/// that no spike is lost. One point beyond each end is kept, to draw the line to the edge.
pub fn thin(points: &[Point], from_secs: f64, to_secs: f64, columns: usize) -> Vec<Point> {
    let first = points.partition_point(|point| point[0] < from_secs).saturating_sub(1);
    let last = (points.partition_point(|point| point[0] <= to_secs) + 1).clamp(first, points.len());
    let shown = &points[first..last];
    if shown.len() <= columns * 2 {
        return shown.to_vec();
    }
    let column = |point: &Point| ((point[0] - from_secs) / (to_secs - from_secs) * columns as f64).floor();
    let mut thinned = vec![shown[0]];
    for group in shown.chunk_by(|a, b| column(a) == column(b)) {
        let by_value = |a: &Point, b: &Point| a[1].total_cmp(&b[1]);
        let (lowest, highest) =
            (group.iter().copied().min_by(by_value), group.iter().copied().max_by(by_value));
        let Some((lowest, highest)) = lowest.zip(highest) else { continue };
        thinned.extend(if lowest[0] <= highest[0] { [lowest, highest] } else { [highest, lowest] });
    }
    thinned.extend(shown.last());
    thinned
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::fixtures::channel;

    #[test]
    fn a_step_is_drawn_as_a_stair_and_a_cubic_as_its_curve() {
        let step =
            channel(Property::Scale, Interpolation::Step, &[0.0, 1.0], &[1.0, 1.0, 1.0, 3.0, 1.0, 1.0]);
        assert_eq!(
            Curve::of_channel(&step, CurveForm::AsStored)[0].line,
            [[0.0, 1.0], [1.0, 1.0], [1.0, 3.0]]
        );
        let values = [0.0, 0.0, 4.0, -2.0, 1.0, 0.0].map(|x| [x, 0.0, 0.0]);
        let cubic =
            channel(Property::Translation, Interpolation::CubicSpline, &[0.0, 2.0], values.as_flattened());
        let curve = &Curve::of_channel(&cubic, CurveForm::AsStored)[0];
        assert_eq!((curve.value_at(1.0), &curve.slopes[..]), (Some(2.0), &[[0.0, 4.0], [-2.0, 0.0]][..]));
    }

    #[test]
    fn euler_angles_count_on_through_two_turns_about_any_axis() {
        for axis in 0..3 {
            let times: Vec<f32> = (0..=8).map(|key| key as f32).collect();
            let keys = times.iter().flat_map(|key| {
                Quat::from_axis_angle(Vec3::AXES[axis], (key * 90.0).to_radians()).to_array()
            });
            let spin = channel(Property::Rotation, Interpolation::Linear, &times, &keys.collect::<Vec<_>>());
            for (component, curve) in Curve::of_channel(&spin, CurveForm::Euler).iter().enumerate() {
                let rate = if component == axis { 90.0 } else { 0.0 };
                assert!(
                    curve.line.iter().all(|[time, degrees]| (degrees - time * rate).abs() < 0.1),
                    "{axis} {component}"
                );
            }
        }
    }

    #[test]
    fn thinning_100_000_keys_keeps_both_spikes() {
        let mut points: Vec<Point> = (0..100_000).map(|key| [f64::from(key), 0.0]).collect();
        (points[41_234][1], points[41_235][1]) = (7.0, -3.0);
        let thinned = thin(&points, 0.0, 99_999.0, 500);
        assert!(thinned.len() <= 1004);
        assert!(thinned.contains(&[41_234.0, 7.0]) && thinned.contains(&[41_235.0, -3.0]));
    }
}
