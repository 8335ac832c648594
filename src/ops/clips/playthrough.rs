//! A clip as the world matrices of its frames, which an edit moves about and then turns back into
//! keys.

use glam::{Mat3, Mat4, Quat};

use super::bake::{KeyTimes, Tolerance, Track, bake};
use super::span::set_channels_within;
use crate::animation::{Pose, PoseSource};
use crate::model::{Channel, Clip, Local, NodeId, Property, Rig, Transform};

/// A turn in radians, or a share of the character's size, that is only the rounding of floats.
const ROUNDING: f32 = 1e-4;

pub(super) struct Playthrough {
    times: KeyTimes,
    pub times_secs: Vec<f32>,
    /// For each time, the world matrix of each node.
    pub poses: Vec<Vec<Mat4>>,
}

impl Playthrough {
    /// `clip` is a place in the rig.
    pub fn of(rig: &Rig, clip: usize) -> Self {
        let times = KeyTimes::dense(&rig.clips[clip]);
        let pose = |time_secs| Pose::new(rig, PoseSource::Clip { clip, time_secs }).world_from_node;
        Self {
            poses: times.iter().map(pose).collect(),
            times_secs: times.iter().collect(),
            times,
        }
    }

    /// The same moments with other poses, which may be those of another rig.
    pub fn with_poses(self, poses: Vec<Vec<Mat4>>) -> Self {
        Self { poses, ..self }
    }

    /// Moves these nodes in every frame, by the matrix that `change` gives for it.
    pub fn shift(&mut self, nodes: &[NodeId], change: impl Fn(usize) -> Mat4) {
        for (frame, pose) in self.poses.iter_mut().enumerate() {
            carry(pose, nodes, change(frame));
        }
    }

    /// The clip with new keys on whichever of these nodes no longer lie in their parents as it has
    /// them. Scales stay as they are, and so does every other channel. `size` is the character's.
    pub fn keyed(&self, rig: &Rig, clip: &Clip, nodes: &[NodeId], size: f32) -> Clip {
        let mut channels = clip.channels.clone();
        for &node in nodes {
            for channel in self.changed_channels(rig, clip, node, size) {
                let is_replaced =
                    |old: &Channel| old.node == node && old.property == channel.property;
                match channels.iter().rposition(is_replaced) {
                    Some(place) => channels[place] = channel,
                    None => channels.push(channel),
                }
            }
        }
        let mut keyed = clip.clone();
        set_channels_within(&mut keyed, channels, &rig.nodes);
        keyed
    }

    fn changed_channels(&self, rig: &Rig, clip: &Clip, node: NodeId, size: f32) -> Vec<Channel> {
        let rest = rig.nodes[node].rest.parts();
        let track = Track::new(clip, node, rest);
        let world_from_parent = |pose: &[Mat4]| {
            rig.nodes[node]
                .parent
                .map_or(Mat4::IDENTITY, |parent| pose[parent.index()])
        };
        let old: Vec<Transform> = self
            .times
            .iter()
            .map(|time_secs| track.at(time_secs))
            .collect();
        let new = |(pose, old): (&Vec<Mat4>, &Transform)| {
            with_scale_of(world_from_parent(pose).inverse() * pose[node.index()], old)
                .unwrap_or(*old)
        };
        let new: Vec<Transform> = self.poses.iter().zip(&old).map(new).collect();
        let tolerance = Tolerance {
            length: ROUNDING * size / world_from_parent(&self.poses[0]).x_axis.length(),
            radians: ROUNDING,
        };
        let differs = |property: Property| {
            let with_new = |(old, new): (&Transform, &Transform)| match property {
                Property::Translation => tolerance.covers(
                    old,
                    &Transform {
                        translation: new.translation,
                        ..*old
                    },
                ),
                Property::Rotation => tolerance.covers(
                    old,
                    &Transform {
                        rotation: new.rotation,
                        ..*old
                    },
                ),
                _ => true,
            };
            !old.iter().zip(&new).all(with_new)
        };
        let mut channels = bake(node, &track, rest, &self.times, tolerance, |time_secs| {
            new[self.times.place_of(time_secs)]
        });
        channels.retain(|channel| differs(channel.property));
        channels
    }
}

/// Moves these nodes of a pose.
pub(super) fn carry(pose: &mut [Mat4], nodes: &[NodeId], change: Mat4) {
    for node in nodes {
        pose[node.index()] = change * pose[node.index()];
    }
}

/// The place and the rotation of a matrix, with another transform's scale. `None` where a scale of
/// zero leaves them undefined.
fn with_scale_of(matrix: Mat4, other: &Transform) -> Option<Transform> {
    let unscaled = Mat3::from_mat4(matrix) * Mat3::from_diagonal(other.scale.recip());
    let rotation: Quat = Local::Matrix(Mat4::from_mat3(unscaled)).parts().rotation;
    let translation = matrix.w_axis.truncate();
    (unscaled.is_finite() && translation.is_finite()).then_some(Transform {
        translation,
        rotation,
        scale: other.scale,
    })
}
