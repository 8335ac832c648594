//! Carries a clip from one rig to another through their bind poses.
//!
//! Each paired bone turns in the world, away from its bind pose, as its source does. So the bones'
//! own axes and units do not matter. First its bind pose is turned to point as the source's does,
//! which is what tells an A pose from a T pose.

use std::collections::BTreeMap;
use std::f32::consts::{FRAC_PI_2, PI};

use glam::{Mat3, Mat4, Quat, Vec3};

use super::borrow::{Pairs, pairable_nodes};
use crate::animation::{BindPose, Pose, PoseSource, Sides, character_size};
use crate::geometry::Bounds;
use crate::model::{Channel, Clip, Local, NodeId, Property, Rig, Transform};
use crate::ops::clips::bake::{KeyTimes, Tolerance, Track, bake};
use crate::ops::clips::order::in_order;
use crate::ops::clips::roles::{Part, Role, roles_of};
use crate::ops::clips::span::set_channels_within;

/// Bones whose lengths keep one ratio within this share are those of one character.
const SAME_BUILD: f32 = 0.02;
/// Transforms that differ by less than this are the same.
const ROUNDING: f32 = 1e-4;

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
    /// In its own space: toward the bones below it or, for a last bone, away from the one above.
    along: Vec3,
    /// It also moves as far from its place as the driver does from its own.
    moves: bool,
}

fn origin(bind: &BindPose, node: NodeId) -> Vec3 {
    bind.world_from_node[node.index()].w_axis.truncate()
}

impl<'r> Retargeting<'r> {
    pub fn new(source: &'r Rig, target: &'r Rig, pairs: &Pairs) -> Self {
        let (source_bind, bind) = (BindPose::new(source), BindPose::new(target));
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

    fn link(&mut self, pairs: &Pairs) {
        let (source, target) = (self.source, self.target);
        let paired_above = |bone: NodeId| {
            target
                .nodes
                .lineage(bone)
                .skip(1)
                .find(|above| pairs.contains_key(above))
        };
        let hangs_alike = |bone: NodeId, above: NodeId| {
            source
                .nodes
                .lineage(pairs[&bone])
                .any(|node| node == pairs[&above])
        };
        // By bone: for each paired one just below it, the way there in the character and in the
        // source.
        let mut spans = BTreeMap::<NodeId, Vec<[Vec3; 2]>>::new();
        for (&bone, &driver) in pairs {
            if let Some(above) = paired_above(bone).filter(|&above| hangs_alike(bone, above)) {
                let theirs = self.facing
                    * (origin(&self.source_bind, driver)
                        - origin(&self.source_bind, pairs[&above]));
                spans
                    .entry(above)
                    .or_default()
                    .push([origin(&self.bind, bone) - origin(&self.bind, above), theirs]);
            }
        }
        let lengths = || spans.values().flatten().map(|span| span.map(Vec3::length));
        let [ours, theirs] = lengths().fold([0.0; 2], |sums, each| {
            [sums[0] + each[0], sums[1] + each[1]]
        });
        let by_lengths = Some(ours / theirs)
            .filter(|ratio| ratio.is_normal())
            .unwrap_or(1.0);
        let is_same_build = lengths().all(|[own, other]| {
            (own - other * by_lengths).abs() <= SAME_BUILD * own + ROUNDING * self.size
        });

        let parts: BTreeMap<NodeId, Part> = roles_of(target, &pairable_nodes(target))
            .into_iter()
            .map(|(role, bone)| (bone, role.part))
            .collect();
        let hips = parts
            .iter()
            .find(|&(bone, part)| *part == Part::Hips && pairs.contains_key(bone))
            .map(|(&bone, _)| bone);
        self.ratio = hips
            .filter(|_| !is_same_build)
            .and_then(|hips| self.ratio_of_heights(hips, pairs))
            .unwrap_or(by_lengths);

        for &bone in target
            .nodes
            .parents_first()
            .iter()
            .filter(|bone| pairs.contains_key(bone))
        {
            let above = paired_above(bone);
            let inherited = above.map_or(Quat::IDENTITY, |above| self.links[&above].alignment);
            let spans = spans.get(&bone).map_or(&[][..], Vec::as_slice);
            let alignment = match parts.get(&bone) {
                _ if is_same_build => aligned(inherited, spans),
                Some(part) if part.is_limb() => aligned(inherited, spans),
                // Both characters stand flat on their feet and hold their heads level, however
                // their bones lie.
                Some(_) => Quat::IDENTITY,
                None => inherited,
            };
            let carries_hips =
                hips.is_some_and(|hips| target.nodes.lineage(hips).any(|node| node == bone));
            // A part of the body stays on the part above it. A foot that hangs from the root must
            // be moved.
            let is_in_chain =
                parts.contains_key(&bone) && above.is_some_and(|above| parts.contains_key(&above));
            let onward = spans
                .iter()
                .map(|span| span[0])
                .reduce(|sum, span| sum + span);
            let along = onward
                .or(above.map(|above| origin(&self.bind, bone) - origin(&self.bind, above)))
                .unwrap_or_default();
            let link = Link {
                along: self.bind.world_from_node[bone.index()]
                    .inverse()
                    .transform_vector3(along)
                    .normalize_or_zero(),
                driver: pairs[&bone],
                driver_above: above.map(|above| pairs[&above]),
                alignment,
                moves: is_same_build || carries_hips || !is_in_chain,
            };
            self.links.insert(bone, link);
        }
    }

    /// Of the hips above the lowest paired bone.
    fn ratio_of_heights(&self, hips: NodeId, pairs: &Pairs) -> Option<f32> {
        let ours = origin(&self.bind, hips).y
            - Bounds::of(pairs.keys().map(|&bone| origin(&self.bind, bone)))
                .min
                .y;
        let theirs = origin(&self.source_bind, pairs[&hips]).y
            - Bounds::of(pairs.values().map(|&node| origin(&self.source_bind, node)))
                .min
                .y;
        Some(ours / theirs).filter(|ratio| ratio.is_normal() && ours > 0.05 * self.size)
    }

    /// For the source's clip at this place. Empty if it drives nothing of the character's.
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

    /// Those on a mesh of the same name, with the same morph targets.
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

    fn baked(&self, clip: usize) -> Vec<Channel> {
        let played = &self.source.clips[clip];
        let drives = |channel: &Channel| {
            self.links.values().any(|link| {
                self.source
                    .nodes
                    .lineage(link.driver)
                    .any(|node| node == channel.node)
            })
        };
        if !played
            .channels
            .iter()
            .any(|channel| channel.property.is_transform() && drives(channel))
        {
            return Vec::new();
        }
        let times = KeyTimes::dense(played);
        let poses: Vec<Vec<Transform>> = times
            .iter()
            .map(|time_secs| {
                self.locals(&Pose::new(
                    self.source,
                    PoseSource::Clip { clip, time_secs },
                ))
            })
            .collect();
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
            channels.extend(bake(
                bone,
                &Track::new(&blank, bone, rest),
                rest,
                &times,
                tolerance,
                |time_secs| poses[times.place_of(time_secs)][at],
            ));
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

    /// `None` where a scale of zero leaves it undefined.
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
    let signs = nearest.scale.signum();
    match (axes * along).try_normalize().filter(|_| !is_exact) {
        None => nearest,
        Some(wanted) => Transform {
            rotation: Quat::from_rotation_arc(nearest.rotation * (signs * along), wanted)
                * nearest.rotation,
            scale: signs * (axes * along).length(),
            ..nearest
        },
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

/// The least turn from `start` that best lays the first way of each span along the second.
fn aligned(start: Quat, spans: &[[Vec3; 2]]) -> Quat {
    const ROUNDS: usize = 40;
    let mut turn = start;
    for _ in 0..ROUNDS {
        // Each counts by its length, so that a bone which lies on its parent's joint says nothing.
        let ways = spans
            .iter()
            .map(|&[own, other]| (turn * own, other.normalize_or_zero()));
        let (torque, total) = ways.fold((Vec3::ZERO, 0.0), |(torque, total), (own, other)| {
            (torque + own.cross(other), total + own.length())
        });
        if total <= 0.0 {
            break;
        }
        turn = (Quat::from_scaled_axis(torque / total) * turn).normalize();
    }
    turn
}

/// Quarter turns about the vertical, from where each rig has the left side of its paired bones.
fn facing(
    source: &Rig,
    source_bind: &BindPose,
    target: &Rig,
    bind: &BindPose,
    pairs: &Pairs,
) -> Mat3 {
    let roles = roles_of(target, &pairable_nodes(target));
    let partners = Sides::new(target, bind).partners;
    let opposite = |bone: NodeId| {
        let role = roles
            .iter()
            .find(|&(_, &own)| own == bone)
            .map(|(role, _)| *role);
        let by_role = role.and_then(|role| {
            roles
                .get(&Role {
                    side: Some(role.side?.other()),
                    ..role
                })
                .copied()
        });
        by_role
            .or(partners[bone.index()])
            .filter(|other| pairs.contains_key(other))
    };
    let (mut cosine, mut sine) = (0.0, 0.0);
    for (bone, other) in pairs
        .keys()
        .filter_map(|&bone| Some((bone, opposite(bone)?)))
    {
        let ours = (origin(bind, bone) - origin(bind, other)).normalize_or_zero();
        let theirs = (origin(source_bind, pairs[&bone]) - origin(source_bind, pairs[&other]))
            .normalize_or_zero();
        cosine += ours.with_y(0.0).dot(theirs);
        sine += theirs.cross(ours).y;
    }
    let by_format = if source.faces_backward == target.faces_backward {
        0.0
    } else {
        PI
    };
    let radians = if cosine == 0.0 && sine == 0.0 {
        by_format
    } else {
        f32::atan2(sine, cosine)
    };
    Mat3::from_rotation_y((radians / FRAC_PI_2).round() * FRAC_PI_2)
}

/// `None` unless every paired bone, and every node above one, rests and is bound just as its
/// source.
fn same_nodes(source: &Rig, target: &Rig, pairs: &Pairs) -> Option<BTreeMap<NodeId, NodeId>> {
    let binds = [source, target].map(BindPose::new);
    let is_near = |one: Mat4, other: Mat4| {
        one.abs_diff_eq(
            other,
            ROUNDING * one.x_axis.length().max(one.w_axis.truncate().length()),
        )
    };
    let mut same = BTreeMap::new();
    for (&bone, &driver) in pairs {
        (source.nodes.depth(driver) == target.nodes.depth(bone)).then_some(())?;
        for (theirs, ours) in source.nodes.lineage(driver).zip(target.nodes.lineage(bone)) {
            if let Some(known) = same.insert(theirs, ours) {
                (known == ours).then_some(())?;
                break;
            }
            let rests_alike = is_near(
                source.nodes[theirs].rest.parent_from_node(),
                target.nodes[ours].rest.parent_from_node(),
            );
            let is_bound_alike = source.skins.is_empty()
                || is_near(
                    binds[0].world_from_node[theirs.index()],
                    binds[1].world_from_node[ours.index()],
                );
            (rests_alike && is_bound_alike).then_some(())?;
        }
    }
    // Props that hang from the bones may have keys too.
    for &theirs in source.nodes.parents_first() {
        let Some(parent) = source.nodes[theirs]
            .parent
            .and_then(|parent| same.get(&parent))
        else {
            continue;
        };
        let is_namesake = |ours: &&NodeId| {
            !target.is_bone(**ours)
                && target.nodes[**ours].name == source.nodes[theirs].name
                && !source.nodes[theirs].name.is_empty()
        };
        if let Some(&ours) = target.nodes.children(*parent).iter().find(is_namesake) {
            same.entry(theirs).or_insert(ours);
        }
    }
    Some(same)
}
