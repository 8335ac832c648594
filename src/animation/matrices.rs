//! The matrix arithmetic that binding, posing and skinning share.

use glam::{Mat4, Vec3};

use crate::model::{Local, Rig};

/// Transforms a point, and ignores the matrix's last row. An engine that divides by that row has
/// its weights rescaled instead.
#[inline]
pub fn apply(matrix: &Mat4, point: Vec3) -> Vec3 {
    (*matrix * point.extend(1.0)).truncate()
}

/// The matrix with the exact last row that glTF demands of a bind matrix. Inverting a matrix rounds
/// that row.
pub fn affine(matrix: Mat4) -> Mat4 {
    glam::Affine3A::from_mat4(matrix).into()
}

pub(super) fn rest_locals(rig: &Rig) -> Vec<Local> {
    rig.nodes.iter().map(|(_, node)| node.rest).collect()
}

/// The world matrix of each node, given the local transform of each.
pub(super) fn to_world(rig: &Rig, locals: &[Local], world_from_scene: Mat4) -> Vec<Mat4> {
    let mut world_from_node = vec![Mat4::IDENTITY; locals.len()];
    for &node in rig.nodes.parents_first() {
        let world_from_parent = rig.nodes[node]
            .parent
            .map_or(world_from_scene, |parent| world_from_node[parent.index()]);
        world_from_node[node.index()] = world_from_parent * locals[node.index()].parent_from_node();
    }
    world_from_node
}
