//! The way that the tip of a bone takes through a clip.

use std::ops::RangeInclusive;

use glam::Vec3;

use crate::animation::{EngineView, Pose, PoseSource, bone_segments};
use crate::model::{Clip, NodeId};

/// Of a longer clip, only about this many frames round the playhead are followed.
const MOST_FRAMES: u64 = 240;
/// The followed frames move on in steps of this many, so that playing seldom has to work them out
/// again.
const STEP_FRAMES: u64 = 60;

pub struct Trail {
    pub times_secs: Vec<f32>,
    /// Where the tip is in the world at each of the times.
    pub points: Vec<Vec3>,
}

impl Trail {
    /// The frames to follow while the playhead is at this time, counted from the clip's start.
    pub fn frames(clip: &Clip, rate: f64, time_secs: f32) -> RangeInclusive<u64> {
        let frame_at =
            |time_secs: f32| (f64::from(time_secs - clip.start_secs) * rate).round() as u64;
        let last = frame_at(clip.end_secs);
        let first = (frame_at(time_secs) / STEP_FRAMES * STEP_FRAMES)
            .saturating_sub((MOST_FRAMES - STEP_FRAMES) / 2)
            .min(last.saturating_sub(MOST_FRAMES));
        first..=last.min(first.saturating_add(MOST_FRAMES))
    }

    pub fn of(view: &EngineView, clip: usize, bone: NodeId, frames: RangeInclusive<u64>) -> Self {
        let rig = &view.scene.rig;
        let played = &rig.clips[clip];
        let rate = played.frame_rate();
        let rest = Pose::new(rig, PoseSource::Rest);
        let segments = bone_segments(rig, &rest.world_from_node);
        let tails: Vec<Vec3> = segments
            .iter()
            .filter(|&&(owner, _, _)| owner == bone)
            .map(|&(_, _, tail)| tail)
            .collect();
        let tip = tails.iter().sum::<Vec3>() / tails.len() as f32;
        let tip_in_bone = rest.world(bone).inverse().transform_point3(tip);
        let times_secs: Vec<f32> = frames
            .map(|frame| played.clamp(played.start_secs + (frame as f64 / rate) as f32))
            .collect();
        let place = |&time_secs: &f32| {
            view.pose(PoseSource::Clip { clip, time_secs })
                .world(bone)
                .transform_point3(tip_in_bone)
        };
        Self {
            points: times_secs.iter().map(place).collect(),
            times_secs,
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::Quat;

    use super::*;
    use crate::engines::Engine;
    use crate::model::fixtures::{assert_near, channel, tube_with};
    use crate::model::{Interpolation, Property};

    #[test]
    fn the_tip_of_a_turning_bone_goes_round_its_head_and_a_long_clip_is_followed_near_the_playhead()
    {
        let keys = [0.0, -90f32.to_radians()].map(|angle| Quat::from_rotation_z(angle).to_array());
        let turn = channel(
            Property::Rotation,
            Interpolation::Linear,
            &[0.0, 600.0],
            keys.as_flattened(),
        );
        let scene = tube_with(3, |rig| {
            rig.clips.push(Clip::new(0, String::new(), vec![turn]))
        });
        let clip = &scene.rig.clips[0];
        let windows = [0.0, 300.0, 600.0].map(|time_secs| Trail::frames(clip, 30.0, time_secs));
        assert_eq!(windows, [0..=240, 8910..=9150, 17_760..=18_000]);
        let trail = Trail::of(
            &EngineView::new(Engine::GLTF, &scene),
            0,
            NodeId(1),
            17_760..=18_000,
        );
        assert_near(trail.points[240], [1.0, 1.0, 0.0]);
    }
}
