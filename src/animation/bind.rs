//! The pose that the bind matrices describe.
//!
//! Inverting them gives the joints in the mesh's own space, which may be Z-up, in centimetres, or
//! the integer grid of a quantized file. So the bind skeleton is placed where the rest skeleton
//! stands.

use glam::{Mat4, Quat, Vec3};

use super::evaluate::{rest_locals, to_world};
use crate::geometry::Bounds;
use crate::model::{Local, NodeId, Rig, Skin, VertexId};

/// As a share of the character's size; above the noise of quantized bind matrices.
const SAME_POSE: f32 = 1e-3;

pub struct BindPose {
    pub locals: Vec<Local>,
    pub world_from_node: Vec<Mat4>,
    /// For each skin, where its undeformed meshes stand.
    pub world_from_mesh: Vec<Mat4>,
    pub differs_from_rest: bool,
}

impl BindPose {
    pub fn new(rig: &Rig) -> Self {
        let mut locals = rest_locals(rig);
        let rest = to_world(rig, &locals, Mat4::IDENTITY);
        let mut bound: Vec<Option<Mat4>> = vec![None; rest.len()];
        let mut holders = vec![None; rig.skins.len()];
        rig.parts.iter().rev().for_each(|part| {
            part.skin
                .into_iter()
                .for_each(|skin| holders[skin] = Some(part))
        });
        let (mut world_from_mesh, mut differs_from_rest) = (Vec::new(), false);
        for (skin, holder) in rig.skins.iter().zip(holders) {
            let joints = || usable_joints(skin);
            let size =
                Bounds::of(joints().map(|(node, _)| rest[node].w_axis.truncate())).diagonal();
            let shared =
                joints().find_map(|(node, joint_from_mesh)| Some(bound[node]? * joint_from_mesh));
            let holder = holder.map(|part| rest[part.node.index()]);
            let placement = shared.unwrap_or_else(|| place(rig, skin, &rest, holder, size));
            for (node, joint_from_mesh) in joints() {
                let world = placement * joint_from_mesh.inverse();
                if bound[node].is_none() && world.is_finite() {
                    differs_from_rest |= !same_frame(&world, &rest[node], size);
                    bound[node] = Some(world);
                }
            }
            world_from_mesh.push(placement);
        }
        if !differs_from_rest {
            return Self {
                locals,
                world_from_node: rest,
                world_from_mesh,
                differs_from_rest,
            };
        }
        let mut world_from_node = rest;
        for &node in rig.nodes.parents_first() {
            let parent = rig.nodes[node]
                .parent
                .map_or(Mat4::IDENTITY, |parent| world_from_node[parent.index()]);
            if let Some(local) = bound[node.index()]
                .map(|world| parent.inverse() * world)
                .filter(Mat4::is_finite)
            {
                let parts = Local::Matrix(local).parts();
                let exact = parts
                    .matrix()
                    .abs_diff_eq(local, 1e-5 * parts.scale.abs().max_element());
                locals[node.index()] = if exact {
                    Local::Parts(parts)
                } else {
                    Local::Matrix(local)
                };
            }
            world_from_node[node.index()] = parent * locals[node.index()].parent_from_node();
        }
        Self {
            locals,
            world_from_node,
            world_from_mesh,
            differs_from_rest,
        }
    }

    /// The bind matrix that a node would have in a skin.
    pub fn joint_from_mesh(&self, node: NodeId, skin: usize) -> Mat4 {
        affine(self.world_from_node[node.index()].inverse() * self.world_from_mesh[skin])
    }

    /// Where a vertex stands, whatever its weights.
    pub fn place(&self, rig: &Rig, vertex: VertexId) -> Vec3 {
        let part = rig.parts[vertex.part()];
        let world_from_mesh = part
            .skin
            .map_or(self.world_from_node[part.node.index()], |skin| {
                self.world_from_mesh[skin]
            });
        super::skinning::deform::apply(&world_from_mesh, rig.position(vertex))
    }
}

/// With the exact last row that glTF demands of a bind matrix, which an inverse rounds.
pub fn affine(matrix: Mat4) -> Mat4 {
    glam::Affine3A::from_mat4(matrix).into()
}

fn usable_joints(skin: &Skin) -> impl Iterator<Item = (usize, Mat4)> {
    let pairs = skin
        .joints
        .iter()
        .map(|joint| joint.index())
        .zip(skin.joint_from_mesh.iter().copied());
    pairs.filter(|(_, joint_from_mesh)| joint_from_mesh.inverse().is_finite())
}

fn same_frame(a: &Mat4, b: &Mat4, size: f32) -> bool {
    let unit = (0..3).map(|axis| b.col(axis).length()).fold(0.0, f32::max);
    let reach = if size > 0.0 { size } else { unit };
    (0..3).all(|axis| a.col(axis).distance(b.col(axis)) <= 5.0 * SAME_POSE * unit)
        && a.w_axis.distance(b.w_axis) <= SAME_POSE * reach
}

/// The root joint says where the mesh stands, unless the rest pose has moved the root too. So the
/// spaces that exporters bind in are tried first, and the root only says how to fit one of them.
fn place(rig: &Rig, skin: &Skin, rest: &[Mat4], holder: Option<Mat4>, size: f32) -> Mat4 {
    let depth = |node: usize| rig.nodes.depth(NodeId(node as u32));
    let Some((root, root_from_mesh)) = usable_joints(skin).min_by_key(|&(node, _)| depth(node))
    else {
        return Mat4::IDENTITY;
    };
    let by_root = rest[root] * root_from_mesh;
    if usable_joints(skin).all(|(node, joint_from_mesh)| {
        same_frame(&(by_root * joint_from_mesh.inverse()), &rest[node], size)
    }) {
        return by_root;
    }
    let (scale, rotation, _) = by_root.to_scale_rotation_translation();
    let armature = rig.nodes[NodeId(root as u32)]
        .parent
        .map(|parent| rest[parent.index()]);
    let angle_to = |space: &Mat4| {
        space
            .to_scale_rotation_translation()
            .1
            .angle_between(rotation)
    };
    let spaces = [holder, armature, Some(Mat4::IDENTITY)]
        .into_iter()
        .flatten();
    let upright = spaces.filter(|space| angle_to(space) < 1.0);
    let root_in_mesh = root_from_mesh.inverse().w_axis.truncate();
    let root_in_world = rest[root].w_axis.truncate();
    let fits = |space: &Mat4| {
        let space_scale = space.to_scale_rotation_translation().0;
        (space_scale / scale).abs_diff_eq(Vec3::ONE, 0.05)
            && space.transform_point3(root_in_mesh).distance(root_in_world) < 0.2 * size
    };
    if let Some(space) = upright
        .clone()
        .filter(fits)
        .min_by(|a, b| angle_to(a).total_cmp(&angle_to(b)))
    {
        return space;
    }
    let Some(space) = upright.min_by(|a, b| angle_to(a).total_cmp(&angle_to(b))) else {
        return by_root;
    };
    let rotation: Quat = space.to_scale_rotation_translation().1;
    Mat4::from_scale_rotation_translation(
        scale,
        rotation,
        root_in_world - rotation * (scale * root_in_mesh),
    )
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
            rig.skins[0]
                .joint_from_mesh
                .iter_mut()
                .for_each(|matrix| *matrix *= mesh_from_grid);
            rig.surfaces[0]
                .positions
                .iter_mut()
                .for_each(|point| *point = mesh_from_grid.inverse().transform_point3(*point));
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
