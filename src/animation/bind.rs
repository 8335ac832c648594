//! The pose that the bind matrices describe.
//!
//! Inverting them gives the joints in the mesh's own space, which may be Z-up, in centimetres, or
//! the integer grid of a quantized file. So the bind skeleton is placed where the rest skeleton
//! stands.

use glam::{Mat4, Quat, Vec3};

use super::matrices::{affine, apply, rest_locals, to_world};
use crate::geometry::Bounds;
use crate::model::{Local, NodeId, Part, Rig, Skin, SkinId, VertexId};

/// Two joints stand in the same place if they are within this share of the character's size. That
/// is above the noise of quantized bind matrices.
const SAME_ORIGIN: f32 = 1e-3;
/// Two joints have the same axes if those differ by no more than this share of their length.
const SAME_AXES: f32 = 5.0 * SAME_ORIGIN;
/// A matrix becomes a translation, rotation and scale if those miss it by no more than this share
/// of its scale.
const DECOMPOSITION_TOLERANCE: f32 = 1e-5;

/// A space may be the one that a mesh was bound in if its rotation is within this angle of the one
/// that the root joint implies.
const UPRIGHT_RADIANS: f32 = 1.0;
/// Such a space is taken as it is if its scale is off by no more than this share.
const FITTING_SCALE: f32 = 0.05;
/// It must also put the root joint within this share of the skeleton's size from its rest position.
const FITTING_ROOT: f32 = 0.2;

/// The nodes as they stood when the meshes were bound. The first two lists are by node index.
pub struct BindPose {
    pub locals: Vec<Local>,
    pub world_from_node: Vec<Mat4>,
    /// For each skin, where its undeformed meshes stand.
    pub world_from_mesh: Vec<Mat4>,
    pub differs_from_rest: bool,
}

impl BindPose {
    pub fn new(rig: &Rig) -> Self {
        let locals = rest_locals(rig);
        let rest = to_world(rig, &locals, Mat4::IDENTITY);
        // By node index, the world matrix that the first skin with that joint gives it.
        let mut bound: Vec<Option<Mat4>> = vec![None; rest.len()];
        let mut world_from_mesh = Vec::new();
        let mut differs_from_rest = false;
        for (skin, holder) in rig.skins.iter().zip(first_holders(rig)) {
            let joints = || usable_joints(skin);
            let size = Bounds::of(joints().map(|(node, _)| rest[node.index()].w_axis.truncate()))
                .diagonal();
            // A skin that shares a joint with an earlier one is placed by that joint.
            let shared = joints()
                .find_map(|(node, joint_from_mesh)| Some(bound[node.index()]? * joint_from_mesh));
            let holder = holder.map(|node| rest[node.index()]);
            let placement =
                shared.unwrap_or_else(|| mesh_placement(rig, skin, &rest, holder, size));
            for (node, joint_from_mesh) in joints() {
                let world = placement * joint_from_mesh.inverse();
                if bound[node.index()].is_none() && world.is_finite() {
                    differs_from_rest |= !same_frame(&world, &rest[node.index()], size);
                    bound[node.index()] = Some(world);
                }
            }
            world_from_mesh.push(placement);
        }
        let mut pose = Self {
            locals,
            world_from_node: rest,
            world_from_mesh,
            differs_from_rest,
        };
        if differs_from_rest {
            pose.move_joints_to(rig, &bound);
        }
        pose
    }

    /// Gives each node its world matrix in `bound`, if it has one. The others follow their parents.
    fn move_joints_to(&mut self, rig: &Rig, bound: &[Option<Mat4>]) {
        for &node in rig.nodes.parents_first() {
            let world_from_parent = rig.nodes[node].parent.map_or(Mat4::IDENTITY, |parent| {
                self.world_from_node[parent.index()]
            });
            let local = &mut self.locals[node.index()];
            if let Some(world_from_node) = bound[node.index()] {
                let parent_from_node = world_from_parent.inverse() * world_from_node;
                if parent_from_node.is_finite() {
                    *local = decomposed_if_exact(parent_from_node);
                }
            }
            self.world_from_node[node.index()] = world_from_parent * local.parent_from_node();
        }
    }

    /// The bind matrix that a node would have in a skin.
    pub fn joint_from_mesh(&self, node: NodeId, skin: SkinId) -> Mat4 {
        affine(self.world_from_node[node.index()].inverse() * self.world_from_mesh[skin])
    }

    /// Where a vertex stands, whatever its weights.
    pub fn place(&self, rig: &Rig, vertex: VertexId) -> Vec3 {
        apply(
            &self.world_from_part(&rig.parts[vertex.part()]),
            rig.position(vertex),
        )
    }

    /// Where the undeformed surface of a part stands.
    #[inline]
    pub fn world_from_part(&self, part: &Part) -> Mat4 {
        match part.skin {
            Some(skin) => self.world_from_mesh[skin],
            None => self.world_from_node[part.node.index()],
        }
    }
}

/// For each skin, the node of the first part that uses it.
fn first_holders(rig: &Rig) -> Vec<Option<NodeId>> {
    let mut holders = vec![None; rig.skins.len()];
    for part in &rig.parts {
        if let Some(skin) = part.skin {
            holders[skin].get_or_insert(part.node);
        }
    }
    holders
}

fn decomposed_if_exact(matrix: Mat4) -> Local {
    let parts = Local::Matrix(matrix).parts();
    let tolerance = DECOMPOSITION_TOLERANCE * parts.scale.abs().max_element();
    if parts.matrix().abs_diff_eq(matrix, tolerance) {
        Local::Parts(parts)
    } else {
        Local::Matrix(matrix)
    }
}

/// The joints whose bind matrices have an inverse, each with its bind matrix.
fn usable_joints(skin: &Skin) -> impl Iterator<Item = (NodeId, Mat4)> {
    let pairs = skin
        .joints
        .iter()
        .copied()
        .zip(skin.joint_from_mesh.iter().copied());
    pairs.filter(|(_, joint_from_mesh)| joint_from_mesh.inverse().is_finite())
}

/// Whether two world matrices have the same axes and origin, in a skeleton of this size.
fn same_frame(a: &Mat4, b: &Mat4, size: f32) -> bool {
    let unit = (0..3).map(|axis| b.col(axis).length()).fold(0.0, f32::max);
    let extent = if size > 0.0 { size } else { unit };
    (0..3).all(|axis| a.col(axis).distance(b.col(axis)) <= SAME_AXES * unit)
        && a.w_axis.distance(b.w_axis) <= SAME_ORIGIN * extent
}

/// The highest joint. Of several, it is the one with the most below it, and not an IK target.
fn main_root(rig: &Rig, skin: &Skin) -> Option<(NodeId, Mat4)> {
    let top_depth = usable_joints(skin)
        .map(|(node, _)| rig.nodes.depth(node))
        .min()?;
    let nodes_below = |top: NodeId| {
        let mut below = vec![top];
        let mut done = 0;
        while let Some(&node) = below.get(done) {
            below.extend(rig.nodes.children(node));
            done += 1;
        }
        below.len()
    };
    let mut highest: Vec<_> = usable_joints(skin)
        .filter(|&(node, _)| rig.nodes.depth(node) == top_depth)
        .collect();
    if highest.len() > 1 {
        highest.sort_by_cached_key(|&(node, _)| std::cmp::Reverse(nodes_below(node)));
    }
    highest.first().copied()
}

/// The `world_from_mesh` of a skin. `holder` is the world matrix of its mesh's node.
///
/// The root joint says where the mesh stands, unless the rest pose has moved the root too. So the
/// spaces that exporters bind in are tried first, and the root only says how to fit one of them.
fn mesh_placement(rig: &Rig, skin: &Skin, rest: &[Mat4], holder: Option<Mat4>, size: f32) -> Mat4 {
    let Some((root, root_from_mesh)) = main_root(rig, skin) else {
        return Mat4::IDENTITY;
    };
    let by_root = rest[root.index()] * root_from_mesh;
    if usable_joints(skin).all(|(node, joint_from_mesh)| {
        same_frame(
            &(by_root * joint_from_mesh.inverse()),
            &rest[node.index()],
            size,
        )
    }) {
        return by_root;
    }

    let (scale, rotation, _) = by_root.to_scale_rotation_translation();
    let armature = rig.nodes[root].parent.map(|parent| rest[parent.index()]);
    let angle_to = |space: &Mat4| rotation_of(space).angle_between(rotation);
    let by_angle = |a: &Mat4, b: &Mat4| angle_to(a).total_cmp(&angle_to(b));
    let spaces = [holder, armature, Some(Mat4::IDENTITY)]
        .into_iter()
        .flatten();
    let upright = spaces.filter(|space| angle_to(space) < UPRIGHT_RADIANS);
    let root_in_mesh = root_from_mesh.inverse().w_axis.truncate();
    let root_in_world = rest[root.index()].w_axis.truncate();
    let fits = |space: &Mat4| {
        let (space_scale, _, _) = space.to_scale_rotation_translation();
        (space_scale / scale).abs_diff_eq(Vec3::ONE, FITTING_SCALE)
            && space.transform_point3(root_in_mesh).distance(root_in_world) < FITTING_ROOT * size
    };
    if let Some(space) = upright.clone().filter(fits).min_by(by_angle) {
        return space;
    }
    let Some(space) = upright.min_by(by_angle) else {
        return by_root;
    };
    let rotation = rotation_of(&space);
    Mat4::from_scale_rotation_translation(
        scale,
        rotation,
        root_in_world - rotation * (scale * root_in_mesh),
    )
}

fn rotation_of(matrix: &Mat4) -> Quat {
    let (_, rotation, _) = matrix.to_scale_rotation_translation();
    rotation
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::animation::{Method, Pose, PoseSource, Posed};
    use crate::model::fixtures::{assert_near, tube, tube_with};
    use crate::model::{Hierarchy, Transform};

    fn bend_rest_pose(rig: &mut Rig) {
        let mut nodes: Vec<_> = rig.nodes.iter().map(|(_, node)| node.clone()).collect();
        for node in &mut nodes[..2] {
            node.rest = Local::Parts(Transform {
                rotation: Quat::from_rotation_z(0.4),
                ..node.rest.parts()
            });
        }
        rig.nodes = Hierarchy::new(nodes).unwrap().into();
    }

    #[test]
    fn the_bind_pose_undoes_a_posed_rest_even_in_a_quantized_file() {
        let straight = tube(3);
        assert!(!BindPose::new(&straight.rig).differs_from_rest);
        let mesh_from_grid = Mat4::from_translation(Vec3::new(-1.0, 0.5, 2.0))
            * Mat4::from_scale(Vec3::splat(1.0 / 4096.0));
        let scene = tube_with(3, |rig| {
            bend_rest_pose(rig);
            for matrix in &mut rig.skins[0].joint_from_mesh {
                *matrix *= mesh_from_grid;
            }
            for point in &mut rig.surfaces[0].positions {
                *point = mesh_from_grid.inverse().transform_point3(*point);
            }
        });
        assert!(BindPose::new(&scene.rig).differs_from_rest);
        let pose = Pose::new(&scene.rig, PoseSource::Bind);
        assert_near(pose.origin(NodeId(2)), [0.0, 2.0, 0.0]);
        for (&posed, &expected) in Posed::new(&scene, &pose, Method::Lbs).parts[0]
            .iter()
            .zip(&straight.rig.surfaces[0].positions)
        {
            assert_near(posed, expected);
        }
    }
}
