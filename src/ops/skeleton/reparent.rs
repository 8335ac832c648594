//! Hangs a node from another, and keys it so that it moves through the world as it did.

use glam::{Mat4, Vec3};
use rayon::prelude::*;

use super::SkeletonError;
use super::delete::in_file_order;
use super::regroup::{give_common_root, replace_lost_roots};
use crate::anatomy::vrm;
use crate::animation::{BindPose, Pose, PoseSource, character_size};
use crate::model::{Channel, Clip, ConstraintKind, Local, NodeId, Pin, Rig, Scene, Transform};
use crate::ops::Edited;
use crate::ops::clips::{KeyTimes, Tolerance, Track, bake, behind, set_channels_within};

/// Baked keys stay within this share of the character's size.
const PRECISION: f32 = 1e-4;
/// Shear under this share cannot be seen.
const UNSEEN_SHEAR: f32 = 2e-3;

/// The way from a node's old place in the hierarchy to its new one. Both lists run from below the
/// common ancestor down to a parent.
struct Route {
    node: NodeId,
    old: Vec<NodeId>,
    new: Vec<NodeId>,
    tolerance: Tolerance,
}

/// Whether the file lets a node hang from this parent.
pub fn can_hang(rig: &Rig, node: NodeId, parent: NodeId) -> Result<(), SkeletonError> {
    let name = || rig.nodes.label(node).to_owned();
    if rig.nodes.lineage(parent).any(|above| above == node) {
        return Err(SkeletonError::OwnAncestor {
            node: name(),
            parent: rig.nodes.label(parent).to_owned(),
        });
    }
    let swings = |each: NodeId| rig.pins.by_node.get(&each) == Some(&Pin::Spring);
    if swings(node) && rig.nodes[node].parent.is_some_and(swings) {
        return Err(SkeletonError::Pinned {
            node: name(),
            reason: "it is a link in a chain of the VRM's spring bones",
        });
    }
    // An aim looks only at where its source is in the world.
    let is_constrained = rig.constraints.iter().any(|constraint| {
        constraint.node == node
            || (constraint.source == node && !matches!(constraint.kind, ConstraintKind::Aim(_)))
    });
    if is_constrained {
        return Err(SkeletonError::Pinned {
            node: name(),
            reason: "a constraint depends on how it turns in its parent",
        });
    }
    if let Some(humanoid) = &*rig.humanoid {
        let mut moved = rig.clone();
        moved.edit_nodes(|nodes| nodes[node.index()].parent = Some(parent));
        let [old, mut new] = [rig, &moved].map(|each| vrm::conflicts(humanoid, &each.nodes));
        new.retain(|fault| old.iter().all(|known| known.message != fault.message));
        if let Some(fault) = new.pop() {
            return Err(SkeletonError::BreaksMap {
                node: name(),
                fault: fault.message,
            });
        }
    }
    Ok(())
}

pub(super) fn reparent(
    scene: &Scene,
    node: NodeId,
    parent: NodeId,
) -> Result<Edited, SkeletonError> {
    let rig = &*scene.rig;
    let [name, parent_name] = [node, parent].map(|each| rig.nodes.label(each));
    if rig.nodes[node].parent == Some(parent) {
        return Ok(Edited::nothing(
            scene,
            &format!("{name} hangs from {parent_name} already."),
        ));
    }
    can_hang(rig, node, parent)?;
    let route = Route::new(rig, node, parent);
    let local = route.matrix(|each| rig.nodes[each].rest.parent_from_node());
    if !local.is_finite() {
        return Err(SkeletonError::NoFrame(parent_name.to_owned()));
    }
    let rest = Local::Matrix(local).parts();
    let rekeyed: Vec<Vec<Channel>> = rig
        .clips
        .par_iter()
        .map(|clip| route.rekeyed(rig, clip, rest))
        .collect();
    let edited = scene.with_rig(|edited| {
        edited.edit_nodes(|nodes| {
            nodes[node.index()].parent = Some(parent);
            nodes[node.index()].set_rest(Local::Parts(rest));
        });
        for (at, channels) in rekeyed.into_iter().enumerate() {
            if channels != rig.clips[at].channels {
                set_channels_within(&mut edited.clips[at], channels, &edited.nodes);
            }
        }
        for skin in rig.skin_ids().filter(|&skin| {
            rig.nodes
                .common_ancestor(rig.skins[skin].joints.iter().copied())
                .is_some()
        }) {
            give_common_root(edited, skin);
        }
        replace_lost_roots(edited);
    });
    let mut lines = vec![format!("{name} hangs from {parent_name} now.")];
    if is_sheared(local) || rig.clips.iter().any(|clip| route.shears_in(rig, clip)) {
        lines.push(format!(
            "An uneven scale above {name} shears it, which no key can hold, so its skin is a \
         little off."
        ));
    }
    Ok(Edited::new(edited, lines))
}

fn is_sheared(matrix: Mat4) -> bool {
    let [x, y, z] = Vec3::AXES.map(|axis| matrix.transform_vector3(axis).normalize_or_zero());
    [x.dot(y), y.dot(z), z.dot(x)]
        .iter()
        .any(|cosine| cosine.abs() > UNSEEN_SHEAR)
}

impl Route {
    fn new(rig: &Rig, node: NodeId, parent: NodeId) -> Self {
        let common = rig.nodes.common_ancestor([node, parent]);
        let down_to = |last: Option<NodeId>| {
            let upward = last.into_iter().flat_map(|last| rig.nodes.lineage(last));
            let mut nodes: Vec<NodeId> =
                upward.take_while(|&above| Some(above) != common).collect();
            nodes.reverse();
            nodes
        };
        let size = character_size(rig, &BindPose::new(rig));
        let metres_per_unit = Pose::new(rig, PoseSource::Rest)
            .world(parent)
            .x_axis
            .length();
        Self {
            node,
            old: down_to(rig.nodes[node].parent),
            new: down_to(Some(parent)),
            tolerance: Tolerance {
                length: PRECISION / 2.0 * size / metres_per_unit,
                radians: PRECISION,
            },
        }
    }

    /// The old parent in the new one, given each node in its own parent.
    fn between_parents(&self, local: impl Fn(NodeId) -> Mat4) -> Mat4 {
        let product = |nodes: &[NodeId]| nodes.iter().map(|&node| local(node)).product::<Mat4>();
        product(&self.new).inverse() * product(&self.old)
    }

    /// The node in its new parent.
    fn matrix(&self, local: impl Fn(NodeId) -> Mat4) -> Mat4 {
        self.between_parents(&local) * local(self.node)
    }

    fn tracks<'c>(&self, rig: &Rig, clip: &'c Clip) -> Vec<(NodeId, Track<'c>)> {
        let nodes = self.old.iter().chain(&self.new).chain([&self.node]);
        nodes
            .map(|&node| (node, Track::new(clip, node, rig.nodes[node].rest.parts())))
            .collect()
    }

    fn matrix_at(&self, tracks: &[(NodeId, Track)], time_secs: f32) -> Mat4 {
        self.matrix(|node| {
            let own = tracks.iter().find(|(each, _)| *each == node);
            own.map_or(Mat4::IDENTITY, |(_, track)| track.at(time_secs).matrix())
        })
    }

    fn shears_in(&self, rig: &Rig, clip: &Clip) -> bool {
        let tracks = self.tracks(rig, clip);
        let times = KeyTimes::of(clip, tracks.iter().flat_map(|(_, track)| track.channels()));
        times
            .iter()
            .any(|time_secs| is_sheared(self.matrix_at(&tracks, time_secs)))
    }

    /// `rest` is the node's new one.
    fn rekeyed(&self, rig: &Rig, clip: &Clip, rest: Transform) -> Vec<Channel> {
        let tracks = self.tracks(rig, clip);
        let is_own =
            |channel: &Channel| channel.node == self.node && channel.property.is_transform();
        let above = &tracks[..tracks.len() - 1];
        let (_, own) = &tracks[above.len()];
        let outer =
            Local::Matrix(self.between_parents(|node| rig.nodes[node].rest.parent_from_node()));
        let is_even = outer.has_parts()
            && outer.parts().scale.abs_diff_eq(
                Vec3::splat(outer.parts().scale.y),
                PRECISION * outer.parts().scale.y.abs(),
            );
        if is_even
            && above
                .iter()
                .all(|(_, track)| track.channels().next().is_none())
        {
            let folded = |channel: &Channel| {
                if is_own(channel) {
                    behind(&outer.parts(), channel)
                } else {
                    channel.clone()
                }
            };
            return clip.channels.iter().map(folded).collect();
        }
        let times = KeyTimes::of(clip, tracks.iter().flat_map(|(_, track)| track.channels()));
        let motion = |time_secs| {
            let matrix = self.matrix_at(&tracks, time_secs);
            // A parent that a clip scales to nothing leaves no way to say where the node is.
            if matrix.is_finite() {
                Local::Matrix(matrix).parts()
            } else {
                rest
            }
        };
        let mut channels: Vec<Channel> = clip
            .channels
            .iter()
            .filter(|channel| !is_own(channel))
            .cloned()
            .collect();
        channels.extend(bake(self.node, own, rest, &times, self.tolerance, motion));
        in_file_order(channels)
    }
}
