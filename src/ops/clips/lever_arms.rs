//! Bounds how far the skin moves between two poses, without skinning it.
//!
//! A vertex is a blend of where its bones carry it, so it moves no further than the worst of those,
//! and each of those no further than a corner of the box round the bone's vertices.

use glam::{Mat4, Vec3};

use crate::animation::{Pose, PoseSource};
use crate::geometry::Bounds;
use crate::model::{NodeId, Rig, Scene, VertexId};

/// A node without vertices gets a box that reaches this share of the size each way, so that a
/// socket keeps its motion too.
const SOCKET: f32 = 0.01;

/// How far from each node the skin that it moves can lie.
pub struct LeverArms {
    /// By node: the corners of the box round its vertices, in its own space.
    corners: Vec<[Vec3; 8]>,
    /// By node: the largest total of the weights on one of its vertices, where that is over 1.
    gains: Vec<f32>,
    /// By node, in metres: the furthest from it that anything it carries can lie.
    levers: Vec<f32>,
    /// By node and morph target, in metres: the furthest that the target moves a vertex.
    morph_levers: Vec<Vec<f32>>,
    rest: Pose,
}

impl LeverArms {
    pub fn new(scene: &Scene, size: f32) -> Self {
        let rig = &scene.rig;
        let rest = Pose::new(rig, PoseSource::Rest);
        let mut carried = CarriedSkin {
            boxes: vec![Bounds::EMPTY; rig.nodes.len()],
            gains: vec![1.0; rig.nodes.len()],
            morph_levers: rig
                .nodes
                .iter()
                .map(|(_, node)| vec![0.0; node.morph_weights.len()])
                .collect(),
        };
        for vertex in rig.vertices() {
            carried.add_vertex(scene, &rest, vertex);
        }
        let corners_of = |(node, bounds): (usize, Bounds)| {
            if !bounds.is_empty() {
                return bounds.corners();
            }
            let half = Vec3::splat(SOCKET * size / rest.world_from_node[node].x_axis.length());
            let socket = Bounds {
                min: -half,
                max: half,
            };
            socket.corners()
        };
        let corners: Vec<[Vec3; 8]> = carried
            .boxes
            .into_iter()
            .enumerate()
            .map(corners_of)
            .collect();

        let mut levers = vec![0.0f32; rig.nodes.len()];
        for &node in rig.nodes.parents_first().iter().rev() {
            let own = corners[node.index()]
                .map(|corner| rest.world(node).transform_vector3(corner).length());
            levers[node.index()] = own.into_iter().fold(levers[node.index()], f32::max);
            if let Some(parent) = rig.nodes[node].parent {
                let through =
                    levers[node.index()] + rest.origin(node).distance(rest.origin(parent));
                levers[parent.index()] = levers[parent.index()].max(through);
            }
        }
        Self {
            corners,
            gains: carried.gains,
            levers,
            morph_levers: carried.morph_levers,
            rest,
        }
    }

    pub fn lever(&self, node: NodeId) -> f32 {
        self.levers[node.index()]
    }

    pub fn morph_levers(&self, node: NodeId) -> &[f32] {
        &self.morph_levers[node.index()]
    }

    pub fn metres_per_unit(&self, node: Option<NodeId>) -> f32 {
        node.map_or(1.0, |node| self.rest.world(node).x_axis.length())
    }

    /// No vertex lies further than this from itself in two poses that differ only in these nodes.
    pub fn distance(&self, nodes: &[NodeId], one: &Pose, other: &Pose) -> f32 {
        let mut by_bones = 0.0f32;
        let mut by_morphs = 0.0f32;
        for node in nodes.iter().map(|node| node.index()) {
            let corners = &self.corners[node];
            let change =
                (one.world_from_node[node] - other.world_from_node[node]) * self.gains[node];
            by_bones = corners
                .iter()
                .map(|corner| (change * corner.extend(1.0)).length())
                .fold(by_bones, f32::max);
            let weights = one.morph_weights[node]
                .iter()
                .zip(&other.morph_weights[node]);
            let of_targets = weights
                .zip(&self.morph_levers[node])
                .map(|((a, b), lever)| (a - b).abs() * lever);
            by_morphs = by_morphs.max(of_targets.sum());
        }
        by_bones + by_morphs
    }
}

/// What [`LeverArms`] gathers about each node in one pass over the vertices.
struct CarriedSkin {
    boxes: Vec<Bounds>,
    gains: Vec<f32>,
    morph_levers: Vec<Vec<f32>>,
}

impl CarriedSkin {
    fn add_vertex(&mut self, scene: &Scene, rest: &Pose, vertex: VertexId) {
        let rig = &scene.rig;
        let Some(skin) = rig.skin_of(vertex.part()) else {
            let holder = rig.parts[vertex.part()].node;
            self.add_to_node(rig, rest, vertex, holder, Mat4::IDENTITY);
            return;
        };
        let row = || {
            scene
                .influences(vertex.part())
                .slots(vertex.in_surface())
                .filter(|each| each.takes_effect(skin.joints.len()))
        };
        let total: f32 = row().map(|each| each.weight.abs()).sum();
        for each in row() {
            let bone = skin.joints[each.joint.index()];
            let joint_from_mesh = skin.joint_from_mesh[each.joint.index()];
            self.gains[bone.index()] = self.gains[bone.index()].max(total);
            self.add_to_node(rig, rest, vertex, bone, joint_from_mesh);
        }
    }

    /// Counts a vertex, and each place where a morph target puts it, as carried by `node`.
    #[inline]
    fn add_to_node(
        &mut self,
        rig: &Rig,
        rest: &Pose,
        vertex: VertexId,
        node: NodeId,
        node_from_mesh: Mat4,
    ) {
        let position = rig.position(vertex);
        let deltas = rig.surface_of(vertex.part()).morphs.of(vertex.in_surface());
        let morphed = deltas
            .iter()
            .map(|delta| position + delta.position)
            .chain([position]);
        let bounds = Bounds::of(morphed.map(|point| node_from_mesh.transform_point3(point)));
        self.boxes[node.index()] = self.boxes[node.index()].union(bounds);

        let holder = rig.parts[vertex.part()].node;
        for delta in deltas {
            let in_node = node_from_mesh.transform_vector3(delta.position);
            let lever = &mut self.morph_levers[holder.index()][delta.target as usize];
            *lever = lever.max(rest.world(node).transform_vector3(in_node).length());
        }
    }
}
