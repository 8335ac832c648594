//! Deletes the nodes of bones that have left the skins, while all that hung from them moves as
//! before.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;
use rayon::prelude::*;

use crate::animation::{BindPose, Pose, PoseSource, character_size};
use crate::model::{
    Channel, Clip, Local, NodeId, Pin, Property, Rig, Scene, SkeletonRoot, Transform,
};
use crate::ops::changed::Changed;
use crate::ops::clips::{KeyTimes, Tolerance, Track, bake, behind, set_channels_within};

/// A scale whose axes differ by more than this shears what hangs from it too much to pass down.
const EVEN: f32 = 2e-4;

/// A node that stays, below one or more that go.
struct Orphan {
    node: NodeId,
    /// From the top down.
    deleted_above: Vec<NodeId>,
    parent: Option<NodeId>,
    tolerance: Tolerance,
}

/// An empty node that only marks where its bone ends, as Blender and Maya add them.
pub(super) fn is_tail_marker(rig: &Rig, node: NodeId) -> bool {
    let own = &rig.nodes[node];
    let is_empty = own.mesh.is_none()
        && rig.nodes.children(node).is_empty()
        && !rig.pins.by_node.contains_key(&node);
    is_empty && !rig.is_bone(node) && own.name.to_lowercase().ends_with("end")
}

/// Deletes those that it safely can, and says why the others stay. Baked keys stay within
/// `precision` of the size.
pub(super) fn delete_nodes(scene: &Scene, nodes: &[NodeId], precision: f32) -> Changed {
    let rig = &scene.rig;
    if let Some(extension) = rig
        .pins
        .unknown_extension
        .as_ref()
        .filter(|_| !nodes.is_empty())
    {
        let line = format!(
            "The nodes and their keys stay in the file, because the extension {extension} may \
             name them by number."
        );
        return Changed {
            scene: scene.clone(),
            lines: vec![line],
        };
    }
    let (deleted, staying) = sort_out(rig, nodes);
    let orphans = orphans(rig, &deleted, precision);
    let scene = scene.with_rig(|edited| {
        edited.edit_nodes(|nodes| {
            for orphan in &orphans {
                let outer = composed(
                    orphan
                        .deleted_above
                        .iter()
                        .map(|&above| rig.nodes[above].rest.parts()),
                );
                let node = &mut nodes[orphan.node.index()];
                node.parent = orphan.parent;
                node.rest = Local::Parts(outer.then(&node.rest.parts()));
                node.raw_rotation = None;
                node.has_idle_matrix = false;
            }
            for gone in &deleted {
                nodes[gone.index()] = nodes[gone.index()].removed();
            }
        });
        let rekeyed: Vec<_> = rig
            .clips
            .par_iter()
            .map(|clip| rekeyed(rig, clip, &deleted, &orphans))
            .collect();
        for (at, channels) in rekeyed
            .into_iter()
            .enumerate()
            .filter(|(at, new)| *new != rig.clips[*at].channels)
        {
            set_channels_within(&mut edited.clips[at], channels, &edited.nodes);
        }
        rename_lost_roots(edited);
    });
    let lines = staying.into_iter().map(|(reason, nodes)| {
        let verb = if nodes.len() == 1 {
            "stays in the file as a plain node"
        } else {
            "stay in the file as plain nodes"
        };
        format!("{} {verb}, because {reason}.", rig.listed(&nodes))
    });
    Changed {
        scene,
        lines: lines.collect(),
    }
}

/// The nodes that can go, with their tail markers, and the others by the reason why not.
fn sort_out(
    rig: &Rig,
    nodes: &[NodeId],
) -> (BTreeSet<NodeId>, BTreeMap<&'static str, Vec<NodeId>>) {
    let channels = || rig.clips.iter().flat_map(|clip| &clip.channels);
    let is_uneven =
        |scale: Vec3| scale.max_element() - scale.min_element() > EVEN * scale.abs().max_element();
    let stretches = |channel: &&Channel| {
        channel.property == Property::Scale
            && (0..channel.times_secs.len())
                .any(|key| is_uneven(Vec3::from_slice(channel.value(key))))
    };
    let stretched: BTreeSet<NodeId> = channels()
        .filter(stretches)
        .map(|channel| channel.node)
        .collect();
    let hiding: BTreeSet<NodeId> = channels()
        .filter(|each| each.property == Property::Visibility)
        .map(|each| each.node)
        .collect();

    let mut deleted: BTreeSet<NodeId> = nodes.iter().copied().collect();
    let mut staying = BTreeMap::<_, Vec<_>>::new();
    // By node: the nearest ones below it that stay.
    let mut carried = vec![Vec::<NodeId>::new(); rig.nodes.len()];
    for &id in rig.nodes.parents_first().iter().rev() {
        let node = &rig.nodes[id];
        let below = std::mem::take(&mut carried[id.index()]);
        let has_parts = |node: &NodeId| rig.nodes[*node].rest.has_parts();
        let would_shear = || {
            stretched.contains(&id)
                || is_uneven(node.rest.parts().scale)
                || !has_parts(&id)
                || !below.iter().all(has_parts)
        };
        let reason = match rig.pins.by_node.get(&id) {
            _ if !deleted.contains(&id) => None,
            Some(pin) => Some(pin.reason()),
            None if node.mesh.is_some() => Some("of a mesh"),
            None if hiding.contains(&id) => Some("of keys that hide what is below"),
            None if below
                .iter()
                .any(|each| rig.pins.by_node.get(each) == Some(&Pin::Constraint)) =>
            {
                Some("of a constraint below")
            }
            None if node.parent.is_none() && below.len() > 1 => {
                Some("the bones below need a common root")
            }
            None if !below.is_empty() && would_shear() => {
                Some("of an uneven scale, which no key below could hold")
            }
            None => None,
        };
        if let Some(reason) = reason {
            deleted.remove(&id);
            staying.entry(reason).or_default().insert(0, id);
        }
        let Some(parent) = node.parent else { continue };
        if deleted.contains(&id) {
            carried[parent.index()].extend(below);
        } else if !(deleted.contains(&parent) && is_tail_marker(rig, id)) {
            carried[parent.index()].push(id);
        }
    }
    let markers = deleted
        .iter()
        .flat_map(|&node| rig.nodes.children(node))
        .filter(|&&child| is_tail_marker(rig, child));
    deleted.extend(markers.copied().collect::<Vec<_>>());
    (deleted, staying)
}

fn orphans(rig: &Rig, deleted: &BTreeSet<NodeId>, precision: f32) -> Vec<Orphan> {
    let rest = Pose::new(rig, PoseSource::Rest);
    let size = character_size(rig, &BindPose::new(rig));
    let orphan = |node: NodeId| {
        let above = || rig.nodes.lineage(node).skip(1);
        let mut deleted_above: Vec<NodeId> = above()
            .take_while(|above| deleted.contains(above))
            .collect();
        deleted_above.reverse();
        let parent = above().nth(deleted_above.len());
        let metres_per_unit = parent.map_or(1.0, |parent| rest.world(parent).x_axis.length());
        // Half for the move and half for the turn, whose lever is at most about half the character.
        let tolerance = Tolerance {
            length: precision / 2.0 * size / metres_per_unit,
            radians: precision,
        };
        (!deleted_above.is_empty()).then_some(Orphan {
            node,
            deleted_above,
            parent,
            tolerance,
        })
    };
    rig.nodes
        .iter()
        .map(|(id, _)| id)
        .filter(|id| !deleted.contains(id))
        .filter_map(orphan)
        .collect()
}

fn composed(transforms: impl Iterator<Item = Transform>) -> Transform {
    let whole = transforms
        .reduce(|outer, inner| outer.then(&inner))
        .unwrap_or(Transform::IDENTITY);
    Transform {
        rotation: whole.rotation.normalize(),
        ..whole
    }
}

fn rekeyed(rig: &Rig, clip: &Clip, deleted: &BTreeSet<NodeId>, orphans: &[Orphan]) -> Vec<Channel> {
    let mut channels: Vec<Channel> = clip
        .channels
        .iter()
        .filter(|each| !deleted.contains(&each.node))
        .cloned()
        .collect();
    for orphan in orphans {
        let track = |node: NodeId| Track::new(clip, node, rig.nodes[node].rest.parts());
        let (own, above) = (
            track(orphan.node),
            Vec::from_iter(orphan.deleted_above.iter().map(|&node| track(node))),
        );
        let outer_at = |time_secs: f32| composed(above.iter().map(|track| track.at(time_secs)));
        let outer_rest = composed(above.iter().map(|track| track.rest));
        let is_own =
            |channel: &Channel| channel.node == orphan.node && channel.property.is_transform();

        let stays_at_rest = above
            .iter()
            .flat_map(Track::channels)
            .all(|channel| !channel.moves())
            && orphan
                .tolerance
                .covers(&outer_at(clip.start_secs), &outer_rest);
        if stays_at_rest {
            for channel in channels.iter_mut().filter(|channel| is_own(channel)) {
                *channel = behind(&outer_rest, channel);
            }
            continue;
        }
        let times = KeyTimes::of(clip, above.iter().chain([&own]).flat_map(Track::channels));
        let motion = |time_secs: f32| outer_at(time_secs).then(&own.at(time_secs));
        channels.retain(|channel| !is_own(channel));
        channels.extend(bake(
            orphan.node,
            &own,
            outer_rest.then(&own.rest),
            &times,
            orphan.tolerance,
            motion,
        ));
    }
    in_file_order(channels)
}

/// As a save lists them: those of the file in its order, and then the new ones.
fn in_file_order(mut channels: Vec<Channel>) -> Vec<Channel> {
    channels.sort_by_key(|channel| channel.id.map_or(u32::MAX, |id| id.0));
    channels
}

fn rename_lost_roots(rig: &mut Rig) {
    for at in 0..rig.skins.len() {
        let skin = &rig.skins[at];
        let SkeletonRoot::Node(root) = skin.skeleton_root else {
            continue;
        };
        if rig
            .nodes
            .common_ancestor(skin.joints.iter().copied().chain([root]))
            != Some(root)
        {
            let common = rig.nodes.common_ancestor(skin.joints.iter().copied());
            rig.skins[at].skeleton_root = common.map_or(SkeletonRoot::Unnamed, SkeletonRoot::Node);
        }
    }
}
