//! Channels as lines to plot, with their true interpolation.

use glam::{EulerRot, Quat, Vec3, Vec4};

use crate::animation::{Deformer, EngineView, Method, PoseSource, Span};
use crate::model::{Channel, Interpolation, Property, VertexId};

/// Each coarser line keeps the lowest and the highest of this many points of the one before it.
const POINTS_PER_BUCKET: usize = 8;
const COARSEST_POINTS: usize = 1024;
/// An outline has at most this many points for each column, unless it is the coarsest line.
const POINTS_PER_COLUMN: usize = 4;
/// A curved channel gets about this many points, within the two limits below.
const POINTS_PER_CHANNEL: usize = 4096;
const FEWEST_CUBIC_STEPS: usize = 4;
const MOST_STEPS: usize = 48;
/// The time over which the slope of an angle is taken.
pub const SLOPE_SECS: f32 = 1e-3;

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
    /// The in- and out-slope at each key, per second; empty unless the channel is cubic.
    pub slopes: Vec<[f64; 2]>,
    /// Ever coarser versions of `line`, so that drawing a long clip costs no more than drawing a
    /// short one.
    coarser: Vec<Vec<Point>>,
}

impl Curve {
    /// One curve for each component of the channel.
    pub fn of_channel(channel: &Channel, form: CurveForm) -> Vec<Self> {
        let as_euler = channel.property == Property::Rotation && form == CurveForm::Euler;
        let times = &channel.times_secs;
        let steps = steps_between_keys(channel);
        let mut plotter = Plotter {
            curves: vec![Self::default(); if as_euler { 3 } else { channel.width }],
            as_euler,
            last_degrees: None,
        };
        for (key, &time_secs) in times.iter().enumerate() {
            plotter.add(time_secs, channel.value(key), true);
            let Some(&next_secs) = times.get(key + 1) else {
                break;
            };
            let at = |factor: f32| {
                Span {
                    before: key,
                    after: key + 1,
                    factor,
                }
                .values(channel)
            };
            for factor in (1..steps).map(|step| step as f32 / steps as f32) {
                let between_secs = time_secs + (next_secs - time_secs) * factor;
                plotter.add(between_secs, &at(factor), false);
            }
            if jumps_at_next_key(channel, key) {
                plotter.add(next_secs, &at(1.0), false);
            }
        }
        let mut curves = plotter.curves;
        if curves.iter().all(|curve| curve.keys.len() == times.len()) {
            add_slopes(&mut curves, channel, as_euler);
        }
        for curve in &mut curves {
            curve.add_coarser_lines();
        }
        curves
    }

    fn coarsest(&self) -> &[Point] {
        self.coarser.last().unwrap_or(&self.line)
    }

    fn add_coarser_lines(&mut self) {
        while self.coarsest().len() > COARSEST_POINTS {
            let buckets = self.coarsest().chunks(POINTS_PER_BUCKET);
            let coarser = buckets.flat_map(extremes).collect();
            self.coarser.push(coarser);
        }
    }

    /// The lowest and the highest value; `None` without a point.
    pub fn extent(&self) -> Option<[f64; 2]> {
        let values = self.coarsest().iter().map(|point| [point[1]; 2]);
        values.reduce(|[low, high], [value, _]| [low.min(value), high.max(value)])
    }

    /// The line between two times, in a few points for each of `columns` columns. No spike is lost.
    pub fn outline(&self, from_secs: f64, to_secs: f64, columns: usize) -> &[Point] {
        let mut shown = between(&self.line, from_secs, to_secs);
        for coarser in &self.coarser {
            if shown.len() <= columns * POINTS_PER_COLUMN {
                break;
            }
            shown = between(coarser, from_secs, to_secs);
        }
        shown
    }

    /// The world x, y and z of a vertex over a clip.
    pub fn of_vertex(
        view: &EngineView,
        clip: usize,
        vertex: VertexId,
        method: Method,
    ) -> Vec<Self> {
        const STEPS: usize = 240;
        let scene = &view.scene;
        let played = &scene.rig.clips[clip];
        let mut curves = vec![Self::default(); 3];
        for step in 0..=STEPS {
            let time_secs = played.start_secs
                + (played.end_secs - played.start_secs) * step as f32 / STEPS as f32;
            let pose = view.pose(PoseSource::Clip { clip, time_secs });
            let position =
                Deformer::new(scene, &pose, vertex.part(), method).position(vertex.in_surface());
            if !position.is_finite() {
                continue;
            }
            for (curve, value) in curves.iter_mut().zip(position.to_array()) {
                curve.line.push([f64::from(time_secs), f64::from(value)]);
            }
        }
        curves
    }

    /// The value of the line at a time. The first and the last value are held beyond the ends.
    pub fn value_at(&self, time_secs: f64) -> Option<f64> {
        let after = self.line.partition_point(|point| point[0] <= time_secs);
        let before = after.checked_sub(1).map(|before| self.line[before]);
        match (before, self.line.get(after)) {
            (Some([t0, v0]), Some([t1, v1])) => Some(v0 + (v1 - v0) * (time_secs - t0) / (t1 - t0)),
            (before, after) => before.or(after.copied()).map(|point| point[1]),
        }
    }
}

/// Adds the values of a channel to its curves, in the order of their times.
struct Plotter {
    curves: Vec<Curve>,
    as_euler: bool,
    /// The angles that were added last, which the next ones stay near to.
    last_degrees: Option<Vec3>,
}

impl Plotter {
    /// Leaves out a value that is not finite, and a quaternion that gives no angles.
    fn add(&mut self, time_secs: f32, values: &[f32], is_key: bool) {
        if !values.iter().all(|value| value.is_finite()) {
            return;
        }
        if !self.as_euler {
            self.push(time_secs, values, is_key);
        } else if let Some(unit) = Vec4::from_slice(values).try_normalize() {
            let degrees = nearest_euler(Quat::from_vec4(unit), self.last_degrees);
            self.last_degrees = Some(degrees);
            self.push(time_secs, &degrees.to_array(), is_key);
        }
    }

    fn push(&mut self, time_secs: f32, values: &[f32], is_key: bool) {
        for (curve, &value) in self.curves.iter_mut().zip(values) {
            let point = [f64::from(time_secs), f64::from(value)];
            curve.line.push(point);
            if is_key {
                curve.keys.push(point);
            }
        }
    }
}

/// How many straight pieces are drawn from one key to the next.
fn steps_between_keys(channel: &Channel) -> usize {
    let steps = |fewest| (POINTS_PER_CHANNEL / channel.times_secs.len()).clamp(fewest, MOST_STEPS);
    match channel.interpolation {
        Interpolation::Linear if channel.property == Property::Rotation => steps(1),
        Interpolation::Step | Interpolation::Linear => 1,
        Interpolation::CubicSpline => steps(FEWEST_CUBIC_STEPS),
    }
}

/// Whether the line arrives at the next key with another value than that key's. A step holds its
/// value until then, and slerp may arrive at the key's negation.
fn jumps_at_next_key(channel: &Channel, key: usize) -> bool {
    let quaternion = |key| Vec4::from_slice(channel.value(key));
    match channel.interpolation {
        Interpolation::Step => true,
        Interpolation::Linear => {
            channel.property == Property::Rotation && quaternion(key).dot(quaternion(key + 1)) < 0.0
        }
        Interpolation::CubicSpline => false,
    }
}

/// Gives the curves of a cubic channel their slopes. Each curve must have all of its keys.
fn add_slopes(curves: &mut [Curve], channel: &Channel, as_euler: bool) {
    for key in 0..channel.times_secs.len() {
        let Some((arriving, leaving)) = channel.tangents(key) else {
            return;
        };
        let slopes = [arriving, leaving].map(|tangent| {
            if !as_euler {
                return tangent.to_vec();
            }
            let degrees = Vec3::from([0, 1, 2].map(|axis| curves[axis].keys[key][1] as f32));
            let ahead =
                Vec4::from_slice(channel.value(key)) + Vec4::from_slice(tangent) * SLOPE_SECS;
            ((nearest_euler(Quat::from_vec4(ahead).normalize(), Some(degrees)) - degrees)
                / SLOPE_SECS)
                .to_array()
                .to_vec()
        });
        for (component, curve) in curves.iter_mut().enumerate() {
            curve
                .slopes
                .push([slopes[0][component], slopes[1][component]].map(f64::from));
        }
    }
}

/// Of all the angle triples that give this rotation, the one nearest to `previous`.
fn nearest_euler(rotation: Quat, previous: Option<Vec3>) -> Vec3 {
    /// Beyond this angle about y, the rotation counts as being in gimbal lock.
    const POLE_DEGREES: f32 = 89.9;
    let plain = Vec3::from(rotation.to_euler(EulerRot::XYZEx)).map(f32::to_degrees);
    let Some(previous) = previous else {
        return plain;
    };
    let flipped = Vec3::new(plain.x + 180.0, 180.0 - plain.y, plain.z + 180.0);
    // At the pole only the sum or difference of x and z is fixed, so x can stay where it was.
    let at_pole = (plain.y.abs() > POLE_DEGREES).then(|| {
        Vec3::new(
            previous.x,
            plain.y,
            plain.z + (previous.x - plain.x) * plain.y.signum(),
        )
    });
    let unwrapped = [plain, flipped]
        .into_iter()
        .chain(at_pole)
        .map(|angles| angles + ((previous - angles) / 360.0).round() * 360.0);
    unwrapped
        .min_by(|a, b| {
            a.distance_squared(previous)
                .total_cmp(&b.distance_squared(previous))
        })
        .unwrap_or(plain)
}

/// The points between two times, and one more beyond each end so that the line is drawn to the
/// edge.
fn between(points: &[Point], from_secs: f64, to_secs: f64) -> &[Point] {
    let first = points
        .partition_point(|point| point[0] < from_secs)
        .saturating_sub(1);
    let last = (points.partition_point(|point| point[0] <= to_secs) + 1).clamp(first, points.len());
    &points[first..last]
}

/// The lowest and the highest point, in the order of their times.
fn extremes(bucket: &[Point]) -> [Point; 2] {
    let mut lowest = bucket[0];
    let mut highest = bucket[0];
    for &point in bucket {
        if point[1] < lowest[1] {
            lowest = point;
        } else if point[1] >= highest[1] {
            highest = point;
        }
    }
    if lowest[0] <= highest[0] {
        [lowest, highest]
    } else {
        [highest, lowest]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::fixtures::channel;

    #[test]
    fn a_step_is_drawn_as_a_stair_and_a_cubic_as_its_curve() {
        let step = channel(
            Property::Scale,
            Interpolation::Step,
            &[0.0, 1.0],
            &[1.0, 1.0, 1.0, 3.0, 1.0, 1.0],
        );
        assert_eq!(
            Curve::of_channel(&step, CurveForm::AsStored)[0].line,
            [[0.0, 1.0], [1.0, 1.0], [1.0, 3.0]]
        );
        let values = [0.0, 0.0, 4.0, -2.0, 1.0, 0.0].map(|x| [x, 0.0, 0.0]);
        let cubic = channel(
            Property::Translation,
            Interpolation::CubicSpline,
            &[0.0, 2.0],
            values.as_flattened(),
        );
        let curve = &Curve::of_channel(&cubic, CurveForm::AsStored)[0];
        assert_eq!(
            (curve.value_at(1.0), &curve.slopes[..]),
            (Some(2.0), &[[0.0, 4.0], [-2.0, 0.0]][..])
        );
    }

    #[test]
    fn euler_angles_count_on_through_two_turns_about_any_axis() {
        for axis in 0..3 {
            let times: Vec<f32> = (0..=8).map(|key| key as f32).collect();
            let keys = times.iter().flat_map(|key| {
                Quat::from_axis_angle(Vec3::AXES[axis], (key * 90.0).to_radians()).to_array()
            });
            let spin = channel(
                Property::Rotation,
                Interpolation::Linear,
                &times,
                &keys.collect::<Vec<_>>(),
            );
            for (component, curve) in Curve::of_channel(&spin, CurveForm::Euler)
                .iter()
                .enumerate()
            {
                let rate = if component == axis { 90.0 } else { 0.0 };
                assert!(
                    curve
                        .line
                        .iter()
                        .all(|[time, degrees]| (degrees - time * rate).abs() < 0.1),
                    "{axis} {component}"
                );
            }
        }
    }

    #[test]
    fn ten_minutes_at_120_hz_take_as_few_points_as_a_short_clip_at_any_zoom_and_keep_both_spikes() {
        let times: Vec<f32> = (0..72_000).map(|key| key as f32 / 120.0).collect();
        let mut values = vec![0.0; times.len() * 3];
        values[41_234 * 3] = 7.0;
        values[41_235 * 3] = -3.0;
        let keys = channel(
            Property::Translation,
            Interpolation::Linear,
            &times,
            &values,
        );
        let curve = &Curve::of_channel(&keys, CurveForm::AsStored)[0];
        assert_eq!(curve.extent(), Some([-3.0, 7.0]));
        for reach in [0.1, 1.0, 10.0, 50.0, 400.0] {
            let outline = curve.outline(343.6 - reach, 343.6 + reach, 500);
            assert!(outline.len() <= 2000, "{reach}");
            assert!(
                [7.0, -3.0]
                    .iter()
                    .all(|&spike| outline.iter().any(|point| point[1] == spike)),
                "{reach}"
            );
        }
    }
}
