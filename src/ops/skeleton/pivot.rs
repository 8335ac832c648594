//! Moves the point that a bone turns about. Its skin and its children stay where they rest.

use glam::{Mat4, Vec3};

use super::SkeletonError;
use super::rebinding::keep_skin_in_place;
use super::regroup::give_mesh_its_own_node;
use crate::animation::{Pose, PoseSource};
use crate::model::{Local, NodeId, Property, Rig, Transform};
use crate::ops::clips::behind;

/// A place of the rest pose, in a node's own space.
pub fn in_space_of(
    rig: &Rig,
    rest: &Pose,
    node: NodeId,
    place: Vec3,
) -> Result<Vec3, SkeletonError> {
    let in_node = rest.world(node).inverse().transform_point3(place);
    if in_node.is_finite() {
        Ok(in_node)
    } else {
        Err(SkeletonError::NoFrame(rig.nodes.label(node).to_owned()))
    }
}

/// `shift` is in the bone's own space.
pub fn move_pivot(rig: &mut Rig, bone: NodeId, shift: Vec3) {
    if rig.nodes[bone].mesh.is_some() && rig.nodes[bone].skin.is_none() {
        give_mesh_its_own_node(rig, bone);
    }
    let before = Pose::new(rig, PoseSource::Rest);
    translate(
        rig,
        bone,
        rig.nodes[bone]
            .rest
            .parent_from_node()
            .transform_vector3(shift),
    );
    for child in rig.nodes.children(bone).to_vec() {
        translate(rig, child, -shift);
    }
    rig.edit_nodes(|nodes| nodes[bone.index()].pivot_shift += shift);
    // A bone that a constraint aims at this one has turned too.
    keep_skin_in_place(rig, &before, |_| true);
}

/// Moves a node in its parent, at rest and in every clip.
fn translate(rig: &mut Rig, node: NodeId, translation: Vec3) {
    rig.edit_nodes(|nodes| match &mut nodes[node.index()].rest {
        Local::Parts(parts) => parts.translation += translation,
        Local::Matrix(matrix) => *matrix = Mat4::from_translation(translation) * *matrix,
    });
    let outer = Transform {
        translation,
        ..Transform::IDENTITY
    };
    for channel in rig.clips.iter_mut().flat_map(|clip| &mut clip.channels) {
        if channel.node == node && channel.property == Property::Translation {
            *channel = behind(&outer, channel);
        }
    }
}
