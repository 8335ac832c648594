//! Where in a clip each bone moves, and how fast.

use std::collections::BTreeMap;

use glam::{Quat, Vec3};

use crate::animation::{Pose, PoseSource};
use crate::model::{Channel, NodeId, Property, Rig};
use crate::progress::Progress;

const MOST_SLICES: usize = 2048;
/// A move is counted as the turn of a limb of this share of the character's size.
const LIMB_SHARE: f32 = 0.25;
/// Keys lie on the borders of slices, give or take their last bits. So the time between two keys is
/// shortened by this share of a slice at each end.
const SLICE_MARGIN: f32 = 0.01;

pub struct BoneActivity {
    pub bone: NodeId,
    /// For each of the clip's equal slices, the fastest turn in degrees a second.
    pub speeds: Vec<f32>,
    /// How far the bone turns over the whole clip, in degrees.
    pub total: f32,
}

pub struct Activity {
    pub clip: usize,
    /// Every bone with keys, the one that moves most first.
    pub bones: Vec<BoneActivity>,
    pub top_speed: f32,
}

impl BoneActivity {
    /// Counts in the steps between the keys of one of the bone's channels.
    fn add(
        &mut self,
        channel: &Channel,
        radians_per_unit: f32,
        start_secs: f32,
        slices_per_sec: f32,
    ) {
        let last_slice = self.speeds.len() - 1;
        let slice_at = |time_secs: f32, margin: f32| {
            (((time_secs - start_secs) * slices_per_sec + margin) as usize).min(last_slice)
        };
        for (key, ends) in channel.times_secs.windows(2).enumerate() {
            let degrees = step_degrees(channel, key, radians_per_unit);
            let speed = degrees / (ends[1] - ends[0]);
            if !speed.is_finite() {
                continue;
            }
            self.total += degrees;
            let from = slice_at(ends[0], SLICE_MARGIN);
            let to = slice_at(ends[1], -SLICE_MARGIN);
            for fastest in &mut self.speeds[from..=to.max(from)] {
                *fastest = fastest.max(speed);
            }
        }
    }
}

impl Activity {
    /// Measures a clip of a character of this size. `None` if cancelled.
    pub fn of(rig: &Rig, clip: usize, size: f32, progress: &Progress) -> Option<Self> {
        let played = &rig.clips[clip];
        let frames = (f64::from(played.length_secs()) * played.frame_rate()).round() as usize;
        let slices = frames.clamp(1, MOST_SLICES);
        let slices_per_sec = slices as f32 / played.length_secs().max(f32::MIN_POSITIVE);
        let rest = Pose::new(rig, PoseSource::Rest);
        let mut by_bone = BTreeMap::new();
        for channel in played
            .channels
            .iter()
            .filter(|each| each.property.is_transform() && rig.is_bone(each.node))
        {
            progress.is_wanted()?;
            let bone = channel.node;
            let activity = by_bone.entry(bone).or_insert_with(|| BoneActivity {
                bone,
                speeds: vec![0.0; slices],
                total: 0.0,
            });
            let metres_per_unit = rig.nodes[bone]
                .parent
                .map_or(1.0, |parent| rest.world(parent).x_axis.length());
            let radians_per_unit = metres_per_unit / (size * LIMB_SHARE);
            activity.add(channel, radians_per_unit, played.start_secs, slices_per_sec);
        }
        let mut bones: Vec<BoneActivity> = by_bone.into_values().collect();
        bones.sort_by(|a, b| b.total.total_cmp(&a.total));
        let top_speed = bones
            .iter()
            .flat_map(|each| &each.speeds)
            .copied()
            .fold(0.0, f32::max);
        Some(Self {
            clip,
            bones,
            top_speed,
        })
    }
}

/// The change from one key to the next.
fn step_degrees(channel: &Channel, key: usize, radians_per_unit: f32) -> f32 {
    let from = channel.value(key);
    let to = channel.value(key + 1);
    let radians = match channel.property {
        Property::Rotation => {
            let turn = Quat::from_slice(from).conjugate() * Quat::from_slice(to);
            2.0 * turn.xyz().length().atan2(turn.w.abs())
        }
        Property::Translation => {
            Vec3::from_slice(from).distance(Vec3::from_slice(to)) * radians_per_unit
        }
        _ => Vec3::from_slice(from).distance(Vec3::from_slice(to)),
    };
    radians.to_degrees()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::fixtures::{channel, tube_with};
    use crate::model::{Clip, Interpolation};

    #[test]
    fn a_pop_of_one_frame_is_fast_in_that_frame_alone() {
        let times: Vec<f32> = (0..=6).map(|frame| frame as f32 / 30.0).collect();
        let keys = [0.0, 0.0, 0.0, 60.0, 60.0, 60.0, 60.0]
            .map(|turn: f32| Quat::from_rotation_x(turn.to_radians()).to_array());
        let pop = channel(
            Property::Rotation,
            Interpolation::Linear,
            &times,
            keys.as_flattened(),
        );
        let scene = tube_with(2, |rig| {
            rig.clips.push(Clip::new(0, String::new(), vec![pop]))
        });
        let activity = Activity::of(&scene.rig, 0, 1.0, &Progress::default()).unwrap();
        let speeds: Vec<f32> = activity.bones[0]
            .speeds
            .iter()
            .map(|speed| speed.round())
            .collect();
        assert_eq!(speeds, [0.0, 0.0, 1800.0, 0.0, 0.0, 0.0]);
    }
}
