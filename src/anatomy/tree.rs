//! The bones that make up the body, as one tree, without roots, IK targets, props or ends.

use glam::{Mat4, Vec3};

use super::carriers::origin_in;
use super::names::{has_accessory_name, has_helper_name};
use crate::animation::BindPose;
use crate::geometry::Bounds;
use crate::model::{NodeId, Rig, Scene, dominant_bone};

const MOST_SAMPLED_VERTICES: usize = 20_000;
/// A bone with less weight than this on every vertex is no part of the body.
const LEAST_WEIGHT: f32 = 0.2;
/// Where this many names start with `DEF-`, the rig is Rigify's and only those bones count.
const FEWEST_DEFORMERS: usize = 8;
/// A top bone under this share of the height is a root on the floor, if it has this many bones.
const ROOT_HEIGHT: f32 = 0.25;
const FEWEST_BONES_OF_A_ROOT: usize = 5;
/// A loose chain hangs on the body if it starts within this share of the size from a bone.
const FURTHEST_ATTACHMENT: f32 = 0.15;

/// The lists are by node index.
pub(super) struct BodyTree {
    pub root: NodeId,
    pub parents: Vec<Option<NodeId>>,
    pub children: Vec<Vec<NodeId>>,
    pub origins: Vec<Vec3>,
    /// Where each bone would end if it had no child.
    pub tails: Vec<Vec3>,
    /// The box round the skin that each bone leads.
    pub skin: Vec<Bounds>,
    /// The length of the longest way from each bone's joint to a tail.
    pub reaches: Vec<f32>,
    /// How many bones each one is, together with all below it.
    pub counts: Vec<usize>,
    /// The bones, parents first.
    pub bones: Vec<NodeId>,
    pub size: f32,
}

impl BodyTree {
    /// `stance` has the world matrix of each node. It is the bind pose wherever there is a mesh.
    pub fn new(scene: &Scene, bind: &BindPose, stance: &[Mat4]) -> Option<Self> {
        let rig = &*scene.rig;
        let count = rig.nodes.len();
        let (skin, is_weighted) = territories(scene, bind);
        let mut is_member = members(rig, &is_weighted);
        let origins: Vec<Vec3> = NodeId::all(count)
            .map(|node| origin_in(stance, node))
            .collect();
        let joints = Bounds::of(
            NodeId::all(count)
                .filter(|node| is_member[node.index()])
                .map(|node| origins[node.index()]),
        );
        if !joints.diagonal().is_normal() {
            return None;
        }
        let flesh = skin
            .iter()
            .zip(&is_member)
            .filter(|&(_, &is_member)| is_member);
        let size = flesh
            .fold(joints, |all, (skin, _)| all.union(*skin))
            .diagonal();
        let mut tree = Self {
            root: NodeId(0),
            parents: vec![None; count],
            children: vec![Vec::new(); count],
            tails: origins.clone(),
            origins,
            skin,
            reaches: vec![0.0; count],
            counts: vec![0; count],
            bones: Vec::new(),
            size,
        };
        let lowest_hips = joints.min.y + ROOT_HEIGHT * (joints.max.y - joints.min.y);
        tree.drop_roots(rig, &mut is_member, lowest_hips);
        let tops = tree.link(rig, &is_member);
        tree.measure(&tops);
        tree.root = tree.trunk_among(&tops, joints.centre())?;
        tree.attach_loose(rig, &tops);
        tree.measure(&[tree.root]);
        Some(tree)
    }

    pub fn origin(&self, bone: NodeId) -> Vec3 {
        self.origins[bone.index()]
    }

    pub fn lineage(&self, bone: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(bone), |bone| self.parents[bone.index()])
    }

    /// The bones below `top` that lead down to `bottom`, which is the last of them.
    pub fn between(&self, top: NodeId, bottom: NodeId) -> Vec<NodeId> {
        let mut bones: Vec<NodeId> = self
            .lineage(bottom)
            .take_while(|&bone| bone != top)
            .collect();
        bones.reverse();
        bones
    }

    /// The length of the longest way from the joint of a bone's parent through that bone.
    pub fn reach_through(&self, bone: NodeId) -> f32 {
        let parent = self.parents[bone.index()].unwrap_or(bone);
        self.origin(parent).distance(self.origin(bone)) + self.reaches[bone.index()]
    }

    /// The longest chain that starts with this bone.
    pub fn longest_chain(&self, first: NodeId) -> Vec<NodeId> {
        let next = |bone: &NodeId| {
            let children = self.children[bone.index()].iter().copied();
            children.max_by(|&a, &b| self.reach_through(a).total_cmp(&self.reach_through(b)))
        };
        std::iter::successors(Some(first), next).collect()
    }

    /// Takes out the bones at the top of the hierarchy that lie on the floor.
    fn drop_roots(&self, rig: &Rig, is_member: &mut [bool], lowest_hips: f32) {
        let mut members_below = vec![0; is_member.len()];
        for &node in rig.nodes.parents_first().iter().rev() {
            members_below[node.index()] += usize::from(is_member[node.index()]);
            if let Some(parent) = rig.nodes[node].parent {
                members_below[parent.index()] += members_below[node.index()];
            }
        }
        for &node in rig.nodes.parents_first() {
            let is_root = self.origin(node).y < lowest_hips
                && members_below[node.index()] >= FEWEST_BONES_OF_A_ROOT
                && !rig
                    .nodes
                    .lineage(node)
                    .skip(1)
                    .any(|above| is_member[above.index()]);
            is_member[node.index()] &= !is_root;
        }
    }

    /// Hangs each member from the nearest one above it, and returns those that have none.
    fn link(&mut self, rig: &Rig, is_member: &[bool]) -> Vec<NodeId> {
        let mut tops = Vec::new();
        let mut nearest_member = vec![None; is_member.len()];
        for &node in rig.nodes.parents_first() {
            let above = rig.nodes[node]
                .parent
                .and_then(|parent| nearest_member[parent.index()]);
            nearest_member[node.index()] = above;
            if is_member[node.index()] {
                nearest_member[node.index()] = Some(node);
                match above {
                    Some(parent) => self.hang(node, parent),
                    None => tops.push(node),
                }
                self.tails[node.index()] = self.guessed_tail(rig, node);
            }
        }
        tops
    }

    fn hang(&mut self, bone: NodeId, parent: NodeId) {
        self.parents[bone.index()] = Some(parent);
        self.children[parent.index()].push(bone);
    }

    /// The far side of the bone's skin, or else an end node, or else as far on as its parent is
    /// long.
    fn guessed_tail(&self, rig: &Rig, bone: NodeId) -> Vec3 {
        let origin = self.origin(bone);
        let skin = self.skin[bone.index()];
        if !skin.is_empty() {
            return 2.0 * skin.centre() - origin;
        }
        match (rig.nodes.children(bone), self.parents[bone.index()]) {
            (&[end], _) => self.origin(end),
            (_, Some(parent)) => 2.0 * origin - self.origin(parent),
            _ => origin,
        }
    }

    fn measure(&mut self, tops: &[NodeId]) {
        self.bones = self.with_all_below(tops);
        for &bone in self.bones.iter().rev() {
            let children = &self.children[bone.index()];
            let own_length = self.origin(bone).distance(self.tails[bone.index()]);
            let through_children = children.iter().map(|&child| self.reach_through(child));
            self.reaches[bone.index()] = through_children.reduce(f32::max).unwrap_or(own_length);
            let below: usize = children
                .iter()
                .map(|child| self.counts[child.index()])
                .sum();
            self.counts[bone.index()] = 1 + below;
        }
    }

    fn with_all_below(&self, tops: &[NodeId]) -> Vec<NodeId> {
        let mut bones = tops.to_vec();
        let mut done = 0;
        while let Some(bone) = bones.get(done) {
            bones.extend(&self.children[bone.index()]);
            done += 1;
        }
        bones
    }

    /// The tree with most of the bones or, where the limbs are loose, the long one in the middle.
    fn trunk_among(&self, tops: &[NodeId], centre: Vec3) -> Option<NodeId> {
        /// A shorter tree than this share of the longest is a prop or a stub.
        const SHORTEST_TRUNK: f32 = 0.4;
        let has_most = |top: &&NodeId| 2 * self.counts[top.index()] > self.bones.len();
        let longest = tops
            .iter()
            .map(|top| self.reaches[top.index()])
            .fold(0.0, f32::max);
        let is_long = |top: &&NodeId| self.reaches[top.index()] >= SHORTEST_TRUNK * longest;
        let off_centre =
            |top: &&NodeId| (self.origin(**top) - centre).with_y(0.0).length().to_bits();
        let middle = || tops.iter().filter(is_long).min_by_key(off_centre);
        tops.iter().find(has_most).or_else(middle).copied()
    }

    /// Hangs each loose chain from the bone that it starts nearest to, the nearest chain first.
    fn attach_loose(&mut self, rig: &Rig, tops: &[NodeId]) {
        struct Loose {
            top: NodeId,
            nearest: Option<NodeId>,
            distance: f32,
        }
        let has_bone = |top: NodeId| {
            self.with_all_below(&[top])
                .iter()
                .any(|&node| rig.is_bone(node))
        };
        let mut loose: Vec<Loose> = tops
            .iter()
            .filter(|&&top| top != self.root && has_bone(top))
            .map(|&top| Loose {
                top,
                nearest: None,
                distance: FURTHEST_ATTACHMENT * self.size,
            })
            .collect();
        let mut newest = self.root;
        loop {
            for bone in self.with_all_below(&[newest]) {
                for each in &mut loose {
                    let distance =
                        self.distance_to(bone, self.origin(each.top), newest != self.root);
                    if distance < each.distance {
                        each.distance = distance;
                        each.nearest = Some(bone);
                    }
                }
            }
            loose.sort_by(|a, b| b.distance.total_cmp(&a.distance));
            let Some(Loose {
                top,
                nearest: Some(parent),
                ..
            }) = loose.pop()
            else {
                return;
            };
            self.hang(top, parent);
            newest = top;
        }
    }

    /// Of a loose bone only the far half counts, since its twin starts right beside its head.
    fn distance_to(&self, bone: NodeId, place: Vec3, is_loose: bool) -> f32 {
        let start = if is_loose { 0.5 } else { 0.0 };
        let head = self.origin(bone);
        let to_segment = |tail: Vec3| {
            let share = (place - head).dot(tail - head)
                / head.distance_squared(tail).max(f32::MIN_POSITIVE);
            head.lerp(tail, share.clamp(start, 1.0)).distance(place)
        };
        let children = self.children[bone.index()].iter();
        let to_children = children.map(|&child| to_segment(self.origin(child)));
        to_children
            .reduce(f32::min)
            .unwrap_or_else(|| to_segment(self.tails[bone.index()]))
    }
}

/// By node index, the box round the skin that each bone leads, and whether it has real weight.
fn territories(scene: &Scene, bind: &BindPose) -> (Vec<Bounds>, Vec<bool>) {
    let rig = &*scene.rig;
    let mut boxes = vec![Bounds::EMPTY; rig.nodes.len()];
    let mut is_weighted = vec![false; rig.nodes.len()];
    for vertex in rig.shown_sample(MOST_SAMPLED_VERTICES) {
        if let Some(bone) = dominant_bone(scene, vertex) {
            boxes[bone.index()] = boxes[bone.index()].union(Bounds::of([bind.place(rig, vertex)]));
            is_weighted[bone.index()] = true;
        }
        let Some(skin) = rig.skin_of(vertex.part()) else {
            continue;
        };
        let row = scene.row(vertex);
        let heavy = row.used().filter(|each| each.weight >= LEAST_WEIGHT);
        for bone in heavy.filter_map(|each| skin.node(each.joint)) {
            is_weighted[bone.index()] = true;
        }
    }
    (boxes, is_weighted)
}

/// By node index, whether it is a part of the body or lies between two such parts.
fn members(rig: &Rig, is_weighted: &[bool]) -> Vec<bool> {
    let trusts_weights = is_weighted.iter().filter(|&&is| is).count() > 1;
    let is_deformer = |node: NodeId| rig.nodes[node].name.starts_with("DEF-");
    let is_rigify = NodeId::all(rig.nodes.len())
        .filter(|&node| is_deformer(node))
        .count()
        >= FEWEST_DEFORMERS;
    let mut is_member = vec![false; rig.nodes.len()];
    let mut has_member_below = vec![false; rig.nodes.len()];
    for &node in rig.nodes.parents_first().iter().rev() {
        let name = &rig.nodes[node].name;
        let is_candidate = !rig.nodes[node].is_removed
            && (rig.skins.is_empty() || rig.is_bone(node))
            && (!is_rigify || is_deformer(node));
        let is_helper = has_helper_name(name) && !is_weighted[node.index()];
        let is_flesh = (is_weighted[node.index()] || !trusts_weights) && !has_accessory_name(name);
        is_member[node.index()] =
            is_candidate && !is_helper && (is_flesh || has_member_below[node.index()]);
        if let Some(parent) = rig.nodes[node].parent {
            has_member_below[parent.index()] |=
                is_member[node.index()] || has_member_below[node.index()];
        }
    }
    for bone in rig
        .humanoid
        .iter()
        .flat_map(|map| &map.bones)
        .filter_map(|bone| bone.node)
    {
        is_member[bone.index()] = true;
    }
    is_member
}
