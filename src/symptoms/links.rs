//! The places at which the skin of one bone meets that of another, and what a pose does to them.
//!
//! Each of the two bones carries its own copy of the place. A sound joint keeps the copies
//! together however it turns. They part if a bone changes length or leaves its skin, whether the
//! mesh there is dense, coarse or made of rigid plates.

use std::collections::BTreeMap;

use glam::{Mat4, Quat, Vec3};
use rayon::prelude::*;

use crate::animation::{BindPose, Pose, Sides};
use crate::geometry::{Bounds, Groups};
use crate::model::{NodeId, Point, Rig, Scene, SkinId, VertexId, dominant_bone};

/// On a larger mesh, the borders between territories are looked for at this many points.
const MOST_SEARCHED_POINTS: usize = 30_000;
/// A joint holds on to its parent if it lies within this share of the size from the parent's skin.
const TOUCHING_DISTANCE: f32 = 0.05;

const EDGES_PER_BORDER: usize = 4;

/// A place and a set of axes, in the space of the bone that carries them.
#[derive(Clone, Copy)]
struct Anchor {
    bone: NodeId,
    place: Vec3,
    rotation: Quat,
    /// A vertex near by that the bone leads.
    vertex: VertexId,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum LinkKind {
    /// Edges of the skin run from the one territory to the other.
    Border,
    /// The second bone hangs from the first, on the body's middle plane.
    SpineJoint,
    /// The second bone hangs from the first, on one side of the body.
    LimbJoint,
    /// The second bone carries a loose piece and no other bone, so a clip may throw it.
    Prop,
}

pub(super) struct Link {
    anchors: [Anchor; 2],
    pub kind: LinkKind,
    /// The way from the joint to the middle of the second bone's skin, in the anchors' axes.
    lengthwise: Vec3,
    /// How far that is, in metres.
    pub reach: f32,
    /// A few of a border's edges, each with its length as it was modelled.
    edges: Vec<([VertexId; 2], f32)>,
    /// The two bones of a joint also have a border, which says more about them.
    pub has_border: bool,
}

/// How a pose turns the second bone of a link against the first, from how they were bound.
#[derive(Clone, Copy)]
pub(super) struct Turn {
    pub degrees: f32,
    /// The part of it that is about the bone's own length.
    pub twist_degrees: f32,
}

impl Link {
    pub fn bones(&self) -> [NodeId; 2] {
        self.anchors.map(|anchor| anchor.bone)
    }

    pub fn vertices(&self) -> [VertexId; 2] {
        self.anchors.map(|anchor| anchor.vertex)
    }

    /// The metres between the two copies of the place.
    pub fn gap(&self, pose: &Pose) -> f32 {
        let [one, other] = self
            .anchors
            .map(|anchor| pose.world(anchor.bone).transform_point3(anchor.place));
        // A bind matrix without an inverse gives no place, and has a finding of its own.
        one.distance(other).max(0.0)
    }

    /// The greatest length of a border's edges in a pose, over their length as they were modelled.
    pub fn strain(&self, scene: &Scene, pose: &Pose) -> f32 {
        let strain = |&([from, to], length): &([VertexId; 2], f32)| {
            pose.place(scene, from).distance(pose.place(scene, to)) / length
        };
        self.edges
            .iter()
            .map(strain)
            .filter(|strain| strain.is_finite())
            .fold(0.0, f32::max)
    }

    pub fn turn(&self, pose: &Pose) -> Turn {
        let [parent, child] = self
            .anchors
            .map(|anchor| rotation_of(pose.world(anchor.bone)) * anchor.rotation);
        let turn = (parent.inverse() * child).normalize();
        let degrees = |sine: f32| (2.0 * sine.atan2(turn.w.abs()).to_degrees()).max(0.0);
        Turn {
            degrees: degrees(turn.xyz().length()),
            twist_degrees: degrees(turn.xyz().dot(self.lengthwise).abs()),
        }
    }
}

/// It is not a number for a bone that is mirrored or scaled to nothing, which has no one rotation.
fn rotation_of(matrix: Mat4) -> Quat {
    if matrix.determinant() > 0.0 {
        matrix.to_scale_rotation_translation().1
    } else {
        Quat::NAN
    }
}

/// All the links of a character of this size.
pub(super) fn links(scene: &Scene, size: f32) -> Vec<Link> {
    let bind = BindPose::new(&scene.rig);
    let mut links = borders(scene, &bind);
    let joints = joints(scene, &bind, size, &links);
    links.extend(joints);
    links
}

/// Of the links that hold the body together, the one with the widest gap. A link does not count
/// if its bones also hang together through narrower ones, as two knees do that a skirt joins.
pub(super) fn widest_holding(rig: &Rig, links: &[Link], gaps: &[Option<f32>]) -> Option<usize> {
    let measured = gaps.iter().enumerate();
    let mut by_gap: Vec<(usize, f32)> = measured
        .filter_map(|(link, gap)| Some((link, (*gap)?)))
        .collect();
    by_gap.sort_by(|a, b| a.1.total_cmp(&b.1));
    let mut held = Groups::new(rig.nodes.len());
    let mut widest = None;
    for (link, _) in by_gap {
        let [one, other] = links[link].bones();
        if held.join(one.index(), other.index()) {
            widest = Some(link);
        }
    }
    widest
}

/// The anchor that a bone has on a place of the bind pose, as the part of `vertex` is bound.
fn anchor(rig: &Rig, bind: &BindPose, bone: NodeId, vertex: VertexId, place: Vec3) -> Anchor {
    let as_skinned = |skin: SkinId| {
        let slot = rig.skins[skin].slot(bone)?;
        Some(rig.skins[skin].joint_from_mesh[slot.index()] * bind.world_from_mesh[skin].inverse())
    };
    let bone_from_world = rig.parts[vertex.part()]
        .skin
        .and_then(as_skinned)
        .unwrap_or_else(|| bind.world_from_node[bone.index()].inverse());
    Anchor {
        bone,
        place: bone_from_world.transform_point3(place),
        rotation: rotation_of(bone_from_world),
        vertex,
    }
}

/// One link for each two territories that edges run between, at the middle of their border.
fn borders(scene: &Scene, bind: &BindPose) -> Vec<Link> {
    let rig = &*scene.rig;
    let weld = rig.weld();
    let is_shown = rig.default_visibility();
    let crossing = |point: Point| {
        let own = weld.vertex(point);
        let bone = dominant_bone(scene, own).filter(|_| is_shown[own.part()])?;
        weld.neighbours(point).iter().find_map(|&next| {
            let other = weld.vertex(next);
            let other_bone = dominant_bone(scene, other)?;
            (bone < other_bone).then_some(([bone, other_bone], [own, other]))
        })
    };
    let stride = weld.len().div_ceil(MOST_SEARCHED_POINTS).max(1);
    let crossings: Vec<_> = weld
        .par_all()
        .step_by(stride)
        .filter_map(crossing)
        .collect();
    let mut edges_by_bones = BTreeMap::<[NodeId; 2], Vec<[VertexId; 2]>>::new();
    for (bones, ends) in crossings {
        edges_by_bones.entry(bones).or_default().push(ends);
    }
    let link = |(bones, edges): ([NodeId; 2], Vec<[VertexId; 2]>)| {
        let measured = |&ends: &[VertexId; 2]| {
            (
                ends,
                bind.place(rig, ends[0]).distance(bind.place(rig, ends[1])),
            )
        };
        let ends = edges.as_flattened();
        let middle = ends.iter().map(|&end| bind.place(rig, end)).sum::<Vec3>() / ends.len() as f32;
        Link {
            anchors: [0, 1].map(|side| anchor(rig, bind, bones[side], edges[0][side], middle)),
            kind: LinkKind::Border,
            lengthwise: Vec3::ZERO,
            reach: 0.0,
            edges: edges
                .iter()
                .step_by(edges.len().div_ceil(EDGES_PER_BORDER))
                .map(measured)
                .collect(),
            has_border: false,
        }
    };
    edges_by_bones.into_iter().map(link).collect()
}

/// By node index, a sample of the vertices that each bone leads, with their places in the bind
/// pose.
fn territories(scene: &Scene, bind: &BindPose) -> Vec<Vec<(VertexId, Vec3)>> {
    let rig = &*scene.rig;
    let mut territories = vec![Vec::new(); rig.nodes.len()];
    for vertex in rig.shown_sample(MOST_SEARCHED_POINTS) {
        if let Some(bone) = dominant_bone(scene, vertex) {
            territories[bone.index()].push((vertex, bind.place(rig, vertex)));
        }
    }
    territories
}

/// One link for each bone that leads some skin, at its joint with the next such bone above it.
fn joints(scene: &Scene, bind: &BindPose, size: f32, borders: &[Link]) -> Vec<Link> {
    let rig = &*scene.rig;
    let sides = Sides::new(rig, bind);
    let territories = territories(scene, bind);
    let leads_skin = |bone: &NodeId| !territories[bone.index()].is_empty();
    let parent_of = |bone: NodeId| rig.nodes.lineage(bone).skip(1).find(leads_skin);
    let mut holds_others = vec![false; rig.nodes.len()];
    let parents = rig.bones().filter(leads_skin).filter_map(parent_of);
    for bone in parents.chain(borders.iter().flat_map(Link::bones)) {
        holds_others[bone.index()] = true;
    }
    let link = |bone: NodeId| {
        let parent = parent_of(bone)?;
        let joint = bind.world_from_node[bone.index()].w_axis.truncate();
        let skin_of = |bone: NodeId| territories[bone.index()].iter().map(|&(_, place)| place);
        let from_parent = Bounds::of(skin_of(parent)).distance_squared(joint).sqrt();
        if from_parent > TOUCHING_DISTANCE * size {
            return None;
        }
        let anchor_of = |bone: NodeId| {
            let nearness = |&&(_, place): &&(VertexId, Vec3)| place.distance(joint).to_bits();
            let &(vertex, _) = territories[bone.index()].iter().min_by_key(nearness)?;
            Some(anchor(rig, bind, bone, vertex, joint))
        };
        let middle = Bounds::of(skin_of(bone)).centre();
        let kind = if !holds_others[bone.index()] {
            LinkKind::Prop
        } else if sides.side_of_most([middle]).is_some() {
            LinkKind::LimbJoint
        } else {
            LinkKind::SpineJoint
        };
        Some(Link {
            anchors: [anchor_of(parent)?, anchor_of(bone)?],
            kind,
            lengthwise: (middle - joint).normalize_or_zero(),
            reach: middle.distance(joint),
            edges: Vec::new(),
            has_border: borders
                .iter()
                .any(|border| border.bones() == [bone.min(parent), bone.max(parent)]),
        })
    };
    rig.bones().filter(leads_skin).filter_map(link).collect()
}
