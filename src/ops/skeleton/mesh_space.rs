//! Brings the vertices of skinned meshes to metres, when the scale of their armature is applied.

use glam::{Mat4, Quat, Vec3};

use super::slots::surfaces_of;
use crate::animation::BindPose;
use crate::model::{Feature, Local, Rig, SkinId, Surface, Transform};

/// A scale this near to 1 is only rounding, and is left as it is.
pub const ROUNDING: f32 = 1e-5;
/// Axes that differ by less than this share are scaled evenly. The difference stays on the node.
pub const EVEN: f32 = 1e-3;

/// The extensions that store vertices in a packed form.
const PACKED: [Feature; 4] = [
    Feature::Quantization,
    Feature::Draco,
    Feature::MeshoptExt,
    Feature::MeshoptKhr,
];

/// Whether the rotation takes each axis onto an axis.
pub fn is_quarter_turns(rotation: Quat) -> bool {
    Vec3::AXES
        .into_iter()
        .all(|axis| (rotation * axis).abs().max_element() > 1.0 - ROUNDING)
}

/// What becomes of the space that a skin's vertices are in.
#[derive(Clone, Copy, PartialEq)]
pub enum MeshSpace {
    AlreadyMetres,
    /// This transform takes the vertices to metres.
    Converted(Transform),
    /// The vertices are compressed or shared, so the bind matrices go on converting them.
    Kept,
}

impl MeshSpace {
    pub fn of(rig: &Rig, skin: SkinId, bind: &BindPose) -> Self {
        let Transform {
            scale, rotation, ..
        } = Local::Matrix(bind.world_from_mesh[skin]).parts();
        if scale.abs_diff_eq(Vec3::ONE, EVEN) {
            return Self::AlreadyMetres;
        }
        let is_packed = PACKED
            .iter()
            .any(|feature| rig.storage.features.contains(feature));
        let surfaces = surfaces_of(rig, skin);
        let is_shared = rig
            .parts
            .iter()
            .any(|part| part.skin != Some(skin) && surfaces.contains(&part.surface));
        let is_even = scale.x.is_normal()
            && scale.x > 0.0
            && scale.abs_diff_eq(Vec3::splat(scale.x), EVEN * scale.x);
        if is_shared || !is_even || is_packed {
            return Self::Kept;
        }
        let rotation = if is_quarter_turns(rotation) && !rotation.is_near_identity() {
            rotation
        } else {
            Quat::IDENTITY
        };
        Self::Converted(Transform {
            translation: Vec3::ZERO,
            rotation,
            scale: Vec3::splat(scale.x),
        })
    }
}

/// Transforms a skin's vertices, and takes that transform out of its bind matrices.
pub fn convert_meshes(rig: &mut Rig, skin: SkinId, metres_from_mesh: Transform) {
    let Transform {
        rotation, scale, ..
    } = metres_from_mesh;
    let mesh_from_metres =
        Mat4::from_scale_rotation_translation(scale.recip(), rotation.inverse(), Vec3::ZERO);
    for joint_from_mesh in &mut rig.skins[skin].joint_from_mesh {
        *joint_from_mesh *= mesh_from_metres;
    }
    for surface in surfaces_of(rig, skin) {
        let Surface {
            positions,
            normals,
            tangents,
            morphs,
            ..
        } = &mut *rig.surfaces[surface];
        let moves = morphs.deltas.iter_mut().map(|delta| &mut delta.position);
        for position in positions.iter_mut().chain(moves) {
            *position = rotation * (*position * scale);
        }
        if rotation == Quat::IDENTITY {
            continue;
        }
        let turns = morphs
            .deltas
            .iter_mut()
            .flat_map(|delta| [&mut delta.normal, &mut delta.tangent]);
        for direction in normals.iter_mut().chain(turns) {
            *direction = rotation * *direction;
        }
        for tangent in tangents {
            *tangent = (rotation * tangent.truncate()).extend(tangent.w);
        }
    }
}
