//! The units in which keys are plotted and edited.

use glam::{EulerRot, Mat3, Quat, Vec3, Vec4};

use super::curves::{Curve, CurveForm, SLOPE_SECS};
use crate::animation::{Pose, PoseSource};
use crate::model::{Channel, Property, Rig};

/// How the numbers of a channel become those that are plotted, and back.
#[derive(Clone, Copy)]
pub enum PlotSpace {
    AsStored,
    /// Degrees from this rest rotation.
    Degrees(Quat),
    /// Metres from this rest translation.
    Metres {
        rest: Vec3,
        world_from_parent: Mat3,
    },
}

impl PlotSpace {
    /// The space that shows how far a channel of this clip takes its node from the rest pose.
    pub fn from_rest(rig: &Rig, clip: usize, channel: &Channel) -> Self {
        let rest = rig.nodes[channel.node].rest.parts();
        match channel.property {
            Property::Rotation => Self::Degrees(rest.rotation),
            Property::Translation => Self::Metres {
                rest: rest.translation,
                world_from_parent: translation_space(rig, clip, channel),
            },
            _ => Self::AsStored,
        }
    }

    /// The channel with its numbers in this space. Rotations stay quaternions here.
    fn shown(self, channel: &Channel) -> Channel {
        channel.with_numbers(|numbers, is_tangent| match self {
            Self::AsStored => {}
            Self::Degrees(rest) => {
                (rest.conjugate() * Quat::from_slice(numbers)).write_to_slice(numbers)
            }
            Self::Metres {
                rest,
                world_from_parent,
            } => {
                let origin = if is_tangent { Vec3::ZERO } else { rest };
                (world_from_parent * (Vec3::from_slice(numbers) - origin)).write_to_slice(numbers)
            }
        })
    }

    pub fn curves(self, channel: &Channel) -> Vec<Curve> {
        let form = if matches!(self, Self::AsStored) {
            CurveForm::AsStored
        } else {
            CurveForm::Euler
        };
        Curve::of_channel(&self.shown(channel), form)
    }

    /// The value of a key that is plotted at these numbers.
    pub fn stored(self, plotted: &[f32]) -> Vec<f32> {
        match self {
            Self::AsStored => plotted.to_vec(),
            Self::Degrees(rest) => {
                let [x, y, z] = [0, 1, 2].map(|axis| plotted[axis].to_radians());
                (rest * Quat::from_euler(EulerRot::XYZEx, x, y, z))
                    .to_array()
                    .to_vec()
            }
            Self::Metres {
                rest,
                world_from_parent,
            } => (rest + world_from_parent.inverse() * Vec3::from_slice(plotted))
                .to_array()
                .to_vec(),
        }
    }

    /// The tangent of a key that is plotted at these numbers and with these slopes.
    pub fn stored_tangent(self, plotted: &[f32], slopes: &[f32]) -> Vec<f32> {
        match self {
            Self::AsStored => slopes.to_vec(),
            Self::Metres {
                world_from_parent, ..
            } => (world_from_parent.inverse() * Vec3::from_slice(slopes))
                .to_array()
                .to_vec(),
            Self::Degrees(_) => {
                let at = |secs: f32| {
                    Vec4::from_slice(&self.stored(
                        &(Vec3::from_slice(plotted) + Vec3::from_slice(slopes) * secs).to_array(),
                    ))
                };
                ((at(SLOPE_SECS) - at(-SLOPE_SECS)) / (2.0 * SLOPE_SECS))
                    .to_array()
                    .to_vec()
            }
        }
    }
}

/// Takes a translation to metres. Where no node above it turns in the clip, it also takes it to the
/// world's axes.
fn translation_space(rig: &Rig, clip: usize, channel: &Channel) -> Mat3 {
    /// Rotation keys that differ by no more than this are the same rotation.
    const STILL: f32 = 1e-4;
    let Some(parent) = rig.nodes[channel.node].parent else {
        return Mat3::IDENTITY;
    };
    let played = &rig.clips[clip];
    let pose = Pose::new(
        rig,
        PoseSource::Clip {
            clip,
            time_secs: played.start_secs,
        },
    );
    let world_from_parent = Mat3::from_mat4(pose.world(parent));
    let turns = |channel: &Channel| {
        let differs = |key| {
            Vec4::from_slice(channel.value(key)).distance(Vec4::from_slice(channel.value(0)))
                > STILL
        };
        (1..channel.times_secs.len()).any(differs)
    };
    let parent_turns = rig
        .nodes
        .lineage(parent)
        .filter_map(|node| played.channel(node, Property::Rotation))
        .any(turns);
    if parent_turns {
        Mat3::from_diagonal(Vec3::from(
            [0, 1, 2].map(|axis| world_from_parent.col(axis).length()),
        ))
    } else {
        world_from_parent
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::fixtures::channel;
    use crate::model::{Clip, Hierarchy, Interpolation, Local, Node, NodeId, Transform};

    #[test]
    fn centimetre_keys_under_a_turned_armature_plot_as_metres_of_the_world_from_rest() {
        let lying = Quat::from_rotation_x(90f32.to_radians());
        let armature = Transform {
            rotation: lying,
            scale: Vec3::splat(0.01),
            ..Transform::IDENTITY
        };
        let hips = Transform {
            translation: Vec3::new(0.0, 0.0, -100.0),
            rotation: lying,
            ..Transform::IDENTITY
        };
        let nodes = vec![
            Node {
                rest: Local::Parts(armature),
                ..Node::named("Armature")
            },
            Node {
                rest: Local::Parts(hips),
                parent: Some(NodeId(0)),
                ..Node::named("Hips")
            },
        ];
        let mut rig = Rig::new(Hierarchy::new(nodes).unwrap());
        let jump = channel(
            Property::Translation,
            Interpolation::Linear,
            &[0.0],
            &[0.0, 0.0, -150.0],
        );
        let turned = (lying * Quat::from_rotation_z(69f32.to_radians())).to_array();
        let pop = channel(Property::Rotation, Interpolation::Linear, &[0.0], &turned);
        rig.clips
            .push(Clip::new(0, String::new(), vec![jump.clone(), pop.clone()]));
        for (keys, expected) in [(jump, [0.0, 0.5, 0.0]), (pop, [0.0, 0.0, 69.0])] {
            for (curve, expected) in PlotSpace::from_rest(&rig, 0, &keys)
                .curves(&keys)
                .iter()
                .zip(expected)
            {
                assert!(
                    (curve.keys[0][1] - expected).abs() < 1e-4,
                    "{:?}",
                    curve.keys
                );
            }
        }
    }
}
