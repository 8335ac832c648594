//! Gives the nodes another rest pose, while every clip plays as it did.

use glam::Mat4;

use crate::model::{Channel, Local, NodeId, Property, Rig, Transform};

/// A turn in radians, or a share of a scale or of the character's size, that is only rounding.
const ROUNDING: f32 = 1e-5;

/// `pose` has the world matrix of each node, and `size` is the character's.
pub(super) fn rest_in(rig: &mut Rig, pose: &[Mat4], size: f32) {
    let mut changes = Vec::new();
    for (id, node) in rig.nodes.iter() {
        let world_from_parent = node
            .parent
            .map_or(Mat4::IDENTITY, |parent| pose[parent.index()]);
        let matrix = world_from_parent.inverse() * pose[id.index()];
        let old = node.rest.parts();
        let new = only_what_differs(old, matrix, size / world_from_parent.x_axis.length());
        if matrix.is_finite() && matrix.determinant() != 0.0 && new != old {
            changes.push((id, old, new));
        }
    }
    rig.edit_nodes(|nodes| {
        for &(id, _, new) in &changes {
            nodes[id.index()].set_rest(Local::Parts(new));
        }
    });
    for (id, old, new) in changes {
        hold_in_clips(rig, id, old, new);
    }
}

/// The matrix as a transform that keeps whichever old parts it has but for rounding. `size` is in
/// the parent's units.
fn only_what_differs(old: Transform, matrix: Mat4, size: f32) -> Transform {
    // A mirrored bone keeps the signs of its scale.
    let signs = old.scale.signum();
    let new = Local::Matrix(matrix * Mat4::from_scale(signs)).parts();
    let scale = new.scale * signs;
    let keeps_rotation = [new.rotation, -new.rotation]
        .iter()
        .any(|each| each.abs_diff_eq(old.rotation, ROUNDING));
    Transform {
        translation: if new.translation.distance(old.translation) <= ROUNDING * size {
            old.translation
        } else {
            new.translation
        },
        rotation: if keeps_rotation {
            old.rotation
        } else {
            new.rotation
        },
        scale: if scale.distance(old.scale) <= 10.0 * ROUNDING * old.scale.length() {
            old.scale
        } else {
            scale
        },
    }
}

/// A clip that leaves a property alone showed its old rest value, so it gets a key with that.
fn hold_in_clips(rig: &mut Rig, node: NodeId, old: Transform, new: Transform) {
    for property in [Property::Translation, Property::Rotation, Property::Scale] {
        let held = old.numbers(property);
        for at in 0..rig.clips.len() {
            let clip = &rig.clips[at];
            let moves_bones = clip
                .channels
                .iter()
                .any(|channel| channel.property.is_transform());
            if moves_bones
                && held != new.numbers(property)
                && clip.channel(node, property).is_none()
            {
                let key = Channel::new(node, property, [clip.start_secs], held.clone());
                rig.clips[at].channels.push(key);
            }
        }
    }
}
