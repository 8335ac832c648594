//! Carries a clip from one rig to another through their bind poses.
//!
//! Each paired bone turns in the world, away from its bind pose, as its source does. So the bones'
//! own axes and units do not matter. First its bind pose is turned to point as the source's does,
//! which is what tells an A pose from a T pose.

use std::collections::BTreeMap;

use glam::{Mat3, Mat4, Quat, Vec3};

use super::alignment::{Segment, aligned, facing, origin};
use super::pairs::{Pairs, pairable_nodes};
use super::same_rig::{ROUNDING, same_nodes};
use crate::animation::{BindPose, Pose, PoseSource, character_size};
use crate::geometry::Bounds;
use crate::model::{Channel, Clip, Local, NodeId, Property, Rig, Transform};
use crate::ops::clips::bake::{KeyTimes, Tolerance, Track, bake};
use crate::ops::clips::order::in_order;
use crate::ops::clips::roles::{BodyPart, roles_of};
use crate::ops::clips::span::set_channels_within;

/// Bones whose lengths keep one ratio within this share are those of one character.
const SAME_BUILD: f32 = 0.02;
/// Hips that stand lower than this share of the size say nothing about how tall a character is.
const LOWEST_HIPS: f32 = 0.05;

pub struct Retargeting<'r> {
    source: &'r Rig,
    target: &'r Rig,
    source_bind: BindPose,
    bind: BindPose,
    /// Turns the source to face as the character does.
    facing: Mat3,
    /// The character's size over the source's.
    ratio: f32,
    links: BTreeMap<NodeId, Link>,
    /// Where the rigs are the same: for each node of the source, the character's.
    same_nodes: Option<BTreeMap<NodeId, NodeId>>,
    size: f32,
}

/// How one bone of the character follows one of the source.
struct Link {
    driver: NodeId,
    /// The driver of the nearest paired bone above it.
    driver_above: Option<NodeId>,
    /// Turns its bind pose to point as the driver's does.
    alignment: Quat,
    /// Its direction in its own space: toward the bones below it or, for a last bone, away from the
    /// one above.
    along: Vec3,
    /// It also moves as far from its place as the driver does from its own.
    moves: bool,
}

/// The nearest bone above this one that is paired.
fn paired_above(target: &Rig, pairs: &Pairs, bone: NodeId) -> Option<NodeId> {
    target
        .nodes
        .lineage(bone)
        .skip(1)
        .find(|above| pairs.contains_key(above))
}

fn is_at_or_above(rig: &Rig, upper: NodeId, lower: NodeId) -> bool {
    rig.nodes.lineage(lower).any(|node| node == upper)
}

impl<'r> Retargeting<'r> {
    pub fn new(source: &'r Rig, target: &'r Rig, pairs: &Pairs) -> Self {
        let source_bind = BindPose::new(source);
        let bind = BindPose::new(target);
        let mut retargeting = Self {
            source,
            target,
            facing: facing(source, &source_bind, target, &bind, pairs),
            size: character_size(target, &bind),
            same_nodes: same_nodes(source, target, pairs),
            source_bind,
            bind,
            ratio: 1.0,
            links: BTreeMap::new(),
        };
        retargeting.link(pairs);
        retargeting
    }

    pub fn is_same_rig(&self) -> bool {
        self.same_nodes.is_some()
    }

    /// By bone: the segments to the paired bones just below it whose drivers hang from its driver.
    fn segments(&self, pairs: &Pairs) -> BTreeMap<NodeId, Vec<Segment>> {
        let mut segments = BTreeMap::<NodeId, Vec<Segment>>::new();
        for (&bone, &driver) in pairs {
            let Some(above) = paired_above(self.target, pairs, bone) else {
                continue;
            };
            let driver_above = pairs[&above];
            if is_at_or_above(self.source, driver_above, driver) {
                let theirs =
                    origin(&self.source_bind, driver) - origin(&self.source_bind, driver_above);
                segments.entry(above).or_default().push(Segment {
                    ours: origin(&self.bind, bone) - origin(&self.bind, above),
                    theirs: self.facing * theirs,
                });
            }
        }
        segments
    }

    /// The length of all the character's segments over that of the source's, and whether each
    /// segment has that ratio.
    fn ratio_of_lengths(&self, segments: &BTreeMap<NodeId, Vec<Segment>>) -> (f32, bool) {
        let mut ours = 0.0;
        let mut theirs = 0.0;
        for segment in segments.values().flatten() {
            ours += segment.ours.length();
            theirs += segment.theirs.length();
        }
        let ratio: f32 = ours / theirs;
        let ratio = if ratio.is_normal() { ratio } else { 1.0 };
        let is_same_build = segments.values().flatten().all(|segment| {
            let own = segment.ours.length();
            (own - segment.theirs.length() * ratio).abs() <= SAME_BUILD * own + ROUNDING * self.size
        });
        (ratio, is_same_build)
    }

    /// The ratio of how high the two rigs have their hips above their lowest paired bones.
    fn ratio_of_heights(&self, hips: NodeId, pairs: &Pairs) -> Option<f32> {
        let our_bounds = Bounds::of(pairs.keys().map(|&bone| origin(&self.bind, bone)));
        let their_bounds = Bounds::of(pairs.values().map(|&node| origin(&self.source_bind, node)));
        let ours = origin(&self.bind, hips).y - our_bounds.min.y;
        let theirs = origin(&self.source_bind, pairs[&hips]).y - their_bounds.min.y;
        let ratio = ours / theirs;
        (ratio.is_normal() && ours > LOWEST_HIPS * self.size).then_some(ratio)
    }

    /// Works out the ratio of the sizes, and how each paired bone follows its driver.
    fn link(&mut self, pairs: &Pairs) {
        let target = self.target;
        let segments = self.segments(pairs);
        let (by_lengths, is_same_build) = self.ratio_of_lengths(&segments);
        let parts: BTreeMap<NodeId, BodyPart> = roles_of(target, &pairable_nodes(target))
            .into_iter()
            .map(|(role, bone)| (bone, role.part))
            .collect();
        let hips = parts
            .iter()
            .find(|&(bone, part)| *part == BodyPart::Hips && pairs.contains_key(bone))
            .map(|(&bone, _)| bone);
        self.ratio = match hips {
            Some(hips) if !is_same_build => {
                self.ratio_of_heights(hips, pairs).unwrap_or(by_lengths)
            }
            _ => by_lengths,
        };

        for &bone in target.nodes.parents_first() {
            let Some(&driver) = pairs.get(&bone) else {
                continue;
            };
            let above = paired_above(target, pairs, bone);
            let inherited = above.map_or(Quat::IDENTITY, |above| self.links[&above].alignment);
            let segments = segments.get(&bone).map_or(&[][..], Vec::as_slice);
            let alignment = match parts.get(&bone) {
                _ if is_same_build => aligned(inherited, segments),
                Some(part) if part.is_limb() => aligned(inherited, segments),
                // Both characters stand flat on their feet and hold their heads level, however
                // their bones lie.
                Some(_) => Quat::IDENTITY,
                None => inherited,
            };
            let carries_hips = hips.is_some_and(|hips| is_at_or_above(target, bone, hips));
            // A part of the body stays on the part above it. A foot that hangs from the root must
            // be moved.
            let is_in_chain =
                parts.contains_key(&bone) && above.is_some_and(|above| parts.contains_key(&above));
            let link = Link {
                driver,
                driver_above: above.map(|above| pairs[&above]),
                alignment,
                along: self.direction_of(bone, above, segments),
                moves: is_same_build || carries_hips || !is_in_chain,
            };
            self.links.insert(bone, link);
        }
    }

    /// Works out [`Link::along`].
    fn direction_of(&self, bone: NodeId, above: Option<NodeId>, segments: &[Segment]) -> Vec3 {
        let onward = segments
            .iter()
            .map(|segment| segment.ours)
            .reduce(|sum, way| sum + way);
        let from_above = above.map(|above| origin(&self.bind, bone) - origin(&self.bind, above));
        let bone_from_world = self.bind.world_from_node[bone.index()].inverse();
        bone_from_world
            .transform_vector3(onward.or(from_above).unwrap_or_default())
            .normalize_or_zero()
    }

    /// The character's channels for the source's clip at this place. There are none if the clip
    /// drives nothing of the character's.
    pub fn channels(&self, clip: usize) -> Vec<Channel> {
        let played = &self.source.clips[clip];
        let mut channels = match &self.same_nodes {
            Some(same) => {
                let of_transforms = played
                    .channels
                    .iter()
                    .filter(|channel| channel.property.is_transform());
                of_transforms
                    .filter_map(|channel| Some(moved_to(channel, *same.get(&channel.node)?)))
                    .collect()
            }
            None => self.baked(clip),
        };
        channels.extend(self.morph_channels(played));
        channels
    }

    /// Carries over the morph channels of each mesh that has a namesake with the same targets.
    fn morph_channels(&self, played: &Clip) -> Vec<Channel> {
        let morphs = |rig: &'r Rig, node: NodeId| {
            Some((
                &rig.nodes[node].name,
                &rig.meshes[rig.nodes[node].mesh?].morph_names,
            ))
        };
        let moved = |channel: &Channel| {
            let theirs = morphs(self.source, channel.node)?;
            let own = self
                .target
                .nodes
                .iter()
                .map(|(id, _)| id)
                .find(|&node| morphs(self.target, node) == Some(theirs))?;
            Some(moved_to(channel, own))
        };
        played
            .channels
            .iter()
            .filter(|channel| channel.property == Property::MorphWeights)
            .filter_map(moved)
            .collect()
    }

    /// Samples the source's clip, and bakes keys for each linked bone.
    fn baked(&self, clip: usize) -> Vec<Channel> {
        let played = &self.source.clips[clip];
        let drives = |channel: &Channel| {
            let moves_driver = |link: &Link| is_at_or_above(self.source, channel.node, link.driver);
            channel.property.is_transform() && self.links.values().any(moves_driver)
        };
        if !played.channels.iter().any(drives) {
            return Vec::new();
        }
        let times = KeyTimes::dense(played);
        let locals_at = |time_secs| {
            let pose = Pose::new(self.source, PoseSource::Clip { clip, time_secs });
            self.locals(&pose)
        };
        let poses: Vec<Vec<Transform>> = times.iter().map(locals_at).collect();
        let blank = Clip::new(0, String::new(), Vec::new());
        let mut channels = Vec::new();
        for (at, &bone) in self.links.keys().enumerate() {
            let rest = self.target.nodes[bone].rest.parts();
            let metres_per_unit = self.target.nodes[bone].parent.map_or(1.0, |parent| {
                self.bind.world_from_node[parent.index()].x_axis.length()
            });
            let tolerance = Tolerance {
                length: ROUNDING * self.size / metres_per_unit,
                radians: ROUNDING,
            };
            let track = Track::new(&blank, bone, rest);
            let motion = |time_secs: f32| poses[times.place_of(time_secs)][at];
            channels.extend(bake(bone, &track, rest, &times, tolerance, motion));
        }
        let mut clip = played.clone();
        set_channels_within(&mut clip, channels, &self.target.nodes);
        clip.channels
    }

    /// The transform of each linked bone, in the order of the links.
    fn locals(&self, pose: &Pose) -> Vec<Transform> {
        let nodes = &self.target.nodes;
        let mut world_from_node = vec![Mat4::IDENTITY; nodes.len()];
        let mut locals = BTreeMap::new();
        for &node in nodes.parents_first() {
            let world_from_parent = nodes[node]
                .parent
                .map_or(Mat4::IDENTITY, |parent| world_from_node[parent.index()]);
            let mut local = nodes[node].rest;
            if let Some(link) = self.links.get(&node) {
                let followed = self
                    .followed(node, link, pose, world_from_parent)
                    .unwrap_or(local.parts());
                locals.insert(node, followed);
                local = Local::Parts(followed);
            }
            world_from_node[node.index()] = world_from_parent * local.parent_from_node();
        }
        locals.into_values().collect()
    }

    /// The bone's local transform when it follows its driver in this pose of the source. `None`
    /// where a scale of zero leaves it undefined.
    fn followed(
        &self,
        bone: NodeId,
        link: &Link,
        pose: &Pose,
        world_from_parent: Mat4,
    ) -> Option<Transform> {
        let change = |node: NodeId| {
            pose.world(node) * self.source_bind.world_from_node[node.index()].inverse()
        };
        let turn = self.facing * Mat3::from_mat4(change(link.driver)) * self.facing.transpose();
        let axes = turn
            * Mat3::from_quat(link.alignment)
            * Mat3::from_mat4(self.bind.world_from_node[bone.index()]);
        let parent_from_world = Mat3::from_mat4(world_from_parent).inverse();
        let bound = self.bind.locals[bone.index()].parts();

        let mut local = without_shear(parent_from_world * axes, link.along);
        local.translation = bound.translation;
        if link.moves {
            let bound_at = origin(&self.source_bind, link.driver);
            let carried = link
                .driver_above
                .map_or(bound_at, |above| change(above).transform_point3(bound_at));
            local.translation +=
                parent_from_world * self.facing * (pose.origin(link.driver) - carried) * self.ratio;
        }
        (local.translation.is_finite() && local.scale.is_finite()).then_some(local)
    }
}

/// An uneven scale along other axes than the bone's is a shear, which glTF cannot key. The bone
/// then grows evenly, so that it still points and reaches as it should. `along` is its direction in
/// its own space.
fn without_shear(axes: Mat3, along: Vec3) -> Transform {
    let nearest = Local::Matrix(Mat4::from_mat3(axes)).parts();
    let is_exact = Mat3::from_mat4(nearest.matrix())
        .abs_diff_eq(axes, ROUNDING * nearest.scale.abs().max_element());
    if is_exact {
        return nearest;
    }
    let Some(wanted) = (axes * along).try_normalize() else {
        return nearest;
    };
    let signs = nearest.scale.signum();
    let correction = Quat::from_rotation_arc(nearest.rotation * (signs * along), wanted);
    Transform {
        rotation: correction * nearest.rotation,
        scale: signs * (axes * along).length(),
        ..nearest
    }
}

fn moved_to(channel: &Channel, node: NodeId) -> Channel {
    Channel {
        id: None,
        node,
        by_pointer: false,
        flaw: None,
        ..in_order(channel)
    }
}
