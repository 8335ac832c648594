//! Deletes the nodes of bones that have left the skins, while all that hung from them moves as
//! before.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;
use rayon::prelude::*;

use super::regroup::replace_lost_roots;
use crate::animation::{BindPose, Pose, PoseSource, character_size};
use crate::model::{Channel, Clip, Local, Node, NodeId, Pin, Property, Rig, Scene, Transform};
use crate::ops::Edited;
use crate::ops::clips::{KeyTimes, Tolerance, Track, bake, behind, set_channels_within};

/// A scale whose axes differ by more than this shears what hangs from it too much to pass down.
const EVEN: f32 = 2e-4;

/// A node that stays, below one or more that go.
struct Orphan {
    node: NodeId,
    /// The nodes that go, from the top down.
    deleted_above: Vec<NodeId>,
    /// The nearest node above it that stays.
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
pub(super) fn delete_nodes(scene: &Scene, nodes: &[NodeId], precision: f32) -> Edited {
    let rig = &scene.rig;
    if !nodes.is_empty()
        && let Some(extension) = &rig.pins.unknown_extension
    {
        let line = format!(
            "The nodes and their keys stay in the file, because the extension {extension} may \
             name them by number."
        );
        return Edited::new(scene.clone(), vec![line]);
    }
    let (deleted, staying) = sort_out(rig, nodes);
    let orphans = orphans(rig, &deleted, precision);
    let scene = scene.with_rig(|edited| {
        edited.edit_nodes(|nodes| {
            for orphan in &orphans {
                reparent(&mut nodes[orphan.node.index()], orphan, rig);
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
        for (at, channels) in rekeyed.into_iter().enumerate() {
            if channels != rig.clips[at].channels {
                set_channels_within(&mut edited.clips[at], channels, &edited.nodes);
            }
        }
        replace_lost_roots(edited);
    });
    let lines = staying.into_iter().map(|(reason, nodes)| {
        let verb = if nodes.len() == 1 {
            "stays in the file as a plain node"
        } else {
            "stay in the file as plain nodes"
        };
        format!("{} {verb}, because {reason}.", rig.listed(&nodes))
    });
    Edited::new(scene, lines.collect())
}

/// Hangs an orphan's node from its new parent, and folds the deleted transforms into its own.
fn reparent(node: &mut Node, orphan: &Orphan, before: &Rig) {
    let deleted_above = orphan.deleted_above.iter();
    let outer = composed(deleted_above.map(|&above| before.nodes[above].rest.parts()));
    node.parent = orphan.parent;
    node.set_rest(Local::Parts(outer.then(&node.rest.parts())));
}

fn is_uneven(scale: Vec3) -> bool {
    scale.max_element() - scale.min_element() > EVEN * scale.abs().max_element()
}

/// Finds what stands in the way of deleting a node.
struct Obstacles<'r> {
    rig: &'r Rig,
    /// The nodes that some clip scales unevenly.
    stretched: BTreeSet<NodeId>,
    /// The nodes that have visibility keys.
    hiding: BTreeSet<NodeId>,
}

impl<'r> Obstacles<'r> {
    fn new(rig: &'r Rig) -> Self {
        let mut stretched = BTreeSet::new();
        let mut hiding = BTreeSet::new();
        for channel in rig.clips.iter().flat_map(|clip| &clip.channels) {
            let stretches_at = |key: usize| is_uneven(Vec3::from_slice(channel.value(key)));
            if channel.property == Property::Scale
                && (0..channel.times_secs.len()).any(stretches_at)
            {
                stretched.insert(channel.node);
            }
            if channel.property == Property::Visibility {
                hiding.insert(channel.node);
            }
        }
        Self {
            rig,
            stretched,
            hiding,
        }
    }

    /// Why the node must stay, as the words after "because". `below` are the nearest nodes under it
    /// that stay.
    fn reason_to_stay(&self, id: NodeId, below: &[NodeId]) -> Option<&'static str> {
        let node = &self.rig.nodes[id];
        let pins = &self.rig.pins.by_node;
        let is_constrained = |node: &NodeId| pins.get(node) == Some(&Pin::Constraint);
        if let Some(pin) = pins.get(&id) {
            Some(pin.reason())
        } else if node.mesh.is_some() {
            Some("of a mesh")
        } else if self.hiding.contains(&id) {
            Some("of keys that hide what is below")
        } else if below.iter().any(is_constrained) {
            Some("of a constraint below")
        } else if node.parent.is_none() && below.len() > 1 {
            Some("the bones below need a common root")
        } else if !below.is_empty() && self.would_shear(id, below) {
            Some("of an uneven scale, which no key below could hold")
        } else {
            None
        }
    }

    fn would_shear(&self, id: NodeId, below: &[NodeId]) -> bool {
        let has_parts = |node: &NodeId| self.rig.nodes[*node].rest.has_parts();
        self.stretched.contains(&id)
            || is_uneven(self.rig.nodes[id].rest.parts().scale)
            || !has_parts(&id)
            || !below.iter().all(has_parts)
    }
}

/// Returns the nodes that can go, with their tail markers, and the others by the reason why not.
fn sort_out(
    rig: &Rig,
    nodes: &[NodeId],
) -> (BTreeSet<NodeId>, BTreeMap<&'static str, Vec<NodeId>>) {
    let obstacles = Obstacles::new(rig);
    let mut deleted: BTreeSet<NodeId> = nodes.iter().copied().collect();
    let mut staying = BTreeMap::<_, Vec<_>>::new();
    // By node: the nearest ones below it that stay.
    let mut carried = vec![Vec::<NodeId>::new(); rig.nodes.len()];
    for &id in rig.nodes.parents_first().iter().rev() {
        let below = std::mem::take(&mut carried[id.index()]);
        if deleted.contains(&id)
            && let Some(reason) = obstacles.reason_to_stay(id, &below)
        {
            deleted.remove(&id);
            staying.entry(reason).or_default().insert(0, id);
        }
        let Some(parent) = rig.nodes[id].parent else {
            continue;
        };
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
    let mut orphans = Vec::new();
    for (node, _) in rig.nodes.iter() {
        if deleted.contains(&node) {
            continue;
        }
        let above = || rig.nodes.lineage(node).skip(1);
        let mut deleted_above: Vec<NodeId> = above()
            .take_while(|above| deleted.contains(above))
            .collect();
        if deleted_above.is_empty() {
            continue;
        }
        deleted_above.reverse();
        let parent = above().nth(deleted_above.len());
        let metres_per_unit = parent.map_or(1.0, |parent| rest.world(parent).x_axis.length());
        // The move gets half of the error. So does the turn, whose lever is at most about half the
        // character.
        let tolerance = Tolerance {
            length: precision / 2.0 * size / metres_per_unit,
            radians: precision,
        };
        orphans.push(Orphan {
            node,
            deleted_above,
            parent,
            tolerance,
        });
    }
    orphans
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

/// The clip's channels without those of deleted nodes, whose motion goes into the orphans' keys.
fn rekeyed(rig: &Rig, clip: &Clip, deleted: &BTreeSet<NodeId>, orphans: &[Orphan]) -> Vec<Channel> {
    let mut channels: Vec<Channel> = clip
        .channels
        .iter()
        .filter(|each| !deleted.contains(&each.node))
        .cloned()
        .collect();
    for orphan in orphans {
        let track = |node: NodeId| Track::new(clip, node, rig.nodes[node].rest.parts());
        let own = track(orphan.node);
        let above: Vec<Track> = orphan.deleted_above.iter().copied().map(track).collect();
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

/// Orders channels as a save lists them: those of the file in its order, and then the new ones.
pub(super) fn in_file_order(mut channels: Vec<Channel>) -> Vec<Channel> {
    channels.sort_by_key(|channel| channel.id.map_or(u32::MAX, |id| id.0));
    channels
}
