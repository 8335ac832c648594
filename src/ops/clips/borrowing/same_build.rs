//! Carries a clip between two rigs whose bones have the same proportions.
//!
//! They are one character in other axes, units or poses. So each bone turns, moves and stretches in
//! the world just as its source does, and nothing has to be made to fit.

use std::collections::BTreeMap;

use glam::{Mat3, Mat4, Quat, Vec3};

use super::alignment::{Segment, aligned};
use super::figure::{Figure, Pairs};
use super::same_rig::ROUNDING;
use crate::anatomy::origin_in;
use crate::animation::{Pose, PoseSource};
use crate::model::{Channel, Clip, Local, NodeId, Rig, Transform};
use crate::ops::clips::bake::{KeyTimes, Tolerance, Track, bake};

/// Bones whose lengths keep one ratio within this share are those of one character.
const SAME_BUILD: f32 = 0.02;

pub(super) struct SameBuild<'r> {
    source: &'r Rig,
    target: &'r Figure,
    /// The world matrix of each node of the source, in the pose that stands for the bind pose.
    reference: &'r [Mat4],
    /// Turns the source to face as the character does.
    facing: Mat3,
    /// The character's size over the source's.
    pub ratio: f32,
    links: BTreeMap<NodeId, Link>,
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

/// By bone: the segments to the paired bones just below it whose drivers hang from its driver.
fn segments(
    source: &Figure,
    pose: &[Mat4],
    target: &Figure,
    pairs: &Pairs,
) -> BTreeMap<NodeId, Vec<Segment>> {
    let facing = source.facing_of(target);
    let bound = &target.bind.world_from_node;
    let mut segments = BTreeMap::<NodeId, Vec<Segment>>::new();
    for (&bone, &driver) in pairs {
        let Some(above) = paired_above(target.rig(), pairs, bone) else {
            continue;
        };
        if is_at_or_above(source.rig(), pairs[&above], driver) {
            segments.entry(above).or_default().push(Segment {
                ours: origin_in(bound, bone) - origin_in(bound, above),
                theirs: facing * (origin_in(pose, driver) - origin_in(pose, pairs[&above])),
            });
        }
    }
    segments
}

/// The length of all the character's paired bones over that of the source's.
pub(super) fn ratio_of_lengths(source: &Figure, target: &Figure, pairs: &Pairs) -> f32 {
    let segments = segments(source, source.stance(), target, pairs);
    let total = |length: fn(&Segment) -> f32| segments.values().flatten().map(length).sum::<f32>();
    let ratio = total(|segment| segment.ours.length()) / total(|segment| segment.theirs.length());
    if ratio.is_normal() { ratio } else { 1.0 }
}

/// Whether every paired bone has the same share of its rig's length, and no limb is left out.
pub(super) fn has_same_build(source: &Figure, target: &Figure, pairs: &Pairs) -> bool {
    let ratio = ratio_of_lengths(source, target, pairs);
    let is_in_proportion = |segment: &Segment| {
        let own = segment.ours.length();
        (own - segment.theirs.length() * ratio).abs() <= SAME_BUILD * own + ROUNDING * target.size
    };
    let mut limbs = target.anatomy.iter().flat_map(|anatomy| &anatomy.limbs);
    limbs.all(|limb| pairs.contains_key(&limb.upper) && pairs.contains_key(&limb.last()))
        && segments(source, source.stance(), target, pairs)
            .values()
            .flatten()
            .all(is_in_proportion)
}

impl<'r> SameBuild<'r> {
    pub fn new(
        source: &'r Figure,
        reference: &'r [Mat4],
        target: &'r Figure,
        pairs: &Pairs,
    ) -> Self {
        let mut same = Self {
            source: source.rig(),
            target,
            reference,
            facing: Mat3::from_quat(source.facing_of(target)),
            ratio: ratio_of_lengths(source, target, pairs),
            links: BTreeMap::new(),
        };
        let segments = segments(source, reference, target, pairs);
        for &bone in target.rig().nodes.parents_first() {
            let Some(&driver) = pairs.get(&bone) else {
                continue;
            };
            let above = paired_above(target.rig(), pairs, bone);
            let inherited = above.map_or(Quat::IDENTITY, |above| same.links[&above].alignment);
            let segments = segments.get(&bone).map_or(&[][..], Vec::as_slice);
            let link = Link {
                driver,
                driver_above: above.map(|above| pairs[&above]),
                alignment: aligned(inherited, segments),
                along: same.direction_of(bone, above, segments),
            };
            same.links.insert(bone, link);
        }
        same
    }

    /// Works out [`Link::along`].
    fn direction_of(&self, bone: NodeId, above: Option<NodeId>, segments: &[Segment]) -> Vec3 {
        let bound = &self.target.bind.world_from_node;
        let onward = segments
            .iter()
            .map(|segment| segment.ours)
            .reduce(|sum, way| sum + way);
        let from_above = above.map(|above| origin_in(bound, bone) - origin_in(bound, above));
        let bone_from_world = bound[bone.index()].inverse();
        bone_from_world
            .transform_vector3(onward.or(from_above).unwrap_or_default())
            .normalize_or_zero()
    }

    /// Samples the source's clip at this place, and bakes keys for each linked bone.
    pub fn channels(&self, clip: usize) -> Vec<Channel> {
        let played = &self.source.clips[clip];
        let times = KeyTimes::dense(played);
        let locals_at = |time_secs| {
            let pose = Pose::new(self.source, PoseSource::Clip { clip, time_secs });
            self.locals(&pose)
        };
        let poses: Vec<Vec<Transform>> = times.iter().map(locals_at).collect();
        let blank = Clip::new(0, String::new(), Vec::new());
        let mut channels = Vec::new();
        for (at, &bone) in self.links.keys().enumerate() {
            let rest = self.target.rig().nodes[bone].rest.parts();
            let metres_per_unit = self.target.rig().nodes[bone].parent.map_or(1.0, |parent| {
                self.target.bind.world_from_node[parent.index()]
                    .x_axis
                    .length()
            });
            let tolerance = Tolerance {
                length: ROUNDING * self.target.size / metres_per_unit,
                radians: ROUNDING,
            };
            let track = Track::new(&blank, bone, rest);
            let motion = |time_secs: f32| poses[times.place_of(time_secs)][at];
            channels.extend(bake(bone, &track, rest, &times, tolerance, motion));
        }
        channels
    }

    /// The transform of each linked bone, in the order of the links.
    fn locals(&self, pose: &Pose) -> Vec<Transform> {
        let nodes = &self.target.rig().nodes;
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
        let change = |node: NodeId| pose.world(node) * self.reference[node.index()].inverse();
        let turn = self.facing * Mat3::from_mat4(change(link.driver)) * self.facing.transpose();
        let axes = turn
            * Mat3::from_quat(link.alignment)
            * Mat3::from_mat4(self.target.bind.world_from_node[bone.index()]);
        let parent_from_world = Mat3::from_mat4(world_from_parent).inverse();
        let bound = self.target.bind.locals[bone.index()].parts();

        let mut local = without_shear(parent_from_world * axes, link.along);
        local.translation = bound.translation;
        let bound_at = origin_in(self.reference, link.driver);
        let carried = link
            .driver_above
            .map_or(bound_at, |above| change(above).transform_point3(bound_at));
        local.translation +=
            parent_from_world * self.facing * (pose.origin(link.driver) - carried) * self.ratio;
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
