//! Dual-quaternion skinning. `shaders/skin.wgsl` does the same on the GPU.
//!
//! A dual quaternion holds only a rotation and a translation, so each joint matrix is split into a
//! stretch (scale, shear, mirroring), which is blended linearly and applied first, and a rigid
//! rest.

use glam::{DMat3, Mat3, Mat4, Quat, Vec3, Vec4};

use crate::model::Influence;

/// Rotations half a turn apart have no nearer sign. The margin keeps rounding from choosing one.
const OPPOSED: f32 = -1e-5;

#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct DualJoint {
    stretched_from_mesh: Mat4,
    real: Vec4,
    dual: Vec4,
}

impl DualJoint {
    pub(in crate::animation) fn palette(
        world_from_mesh: &[Mat4],
        joint_from_mesh: &[Mat4],
    ) -> Vec<Self> {
        let splits: Vec<(Quat, Mat3)> = world_from_mesh
            .iter()
            .map(|matrix| polar(Mat3::from_mat4(*matrix)))
            .collect();
        // What the whole skin shares, such as a unit scale or a quantization grid, moves the pivots
        // too.
        let common = typical(splits.iter().map(|&(_, stretch)| stretch));
        let joint =
            |((matrix, joint_from_mesh), (rotation, stretch)): ((&Mat4, &Mat4), (Quat, Mat3))| {
                // Stretch about the joint itself, so that scaling a bone does not also shift it.
                let pivot = Some(joint_from_mesh.inverse().w_axis.truncate())
                    .filter(|pivot| pivot.is_finite())
                    .unwrap_or_default();
                let shift = common * pivot - stretch * pivot;
                let translation = matrix.w_axis.truncate() - rotation * shift;
                let dual = Vec4::from(Quat::from_vec4(translation.extend(0.0)) * rotation) * 0.5;
                Self {
                    stretched_from_mesh: Mat4::from_translation(shift) * Mat4::from_mat3(stretch),
                    real: rotation.into(),
                    dual,
                }
            };
        world_from_mesh
            .iter()
            .zip(joint_from_mesh)
            .zip(splits)
            .map(joint)
            .collect()
    }

    pub(in crate::animation) fn odd_one_out(palette: &[Self]) -> Option<usize> {
        let stretches = || {
            palette
                .iter()
                .map(|joint| Mat3::from_mat4(joint.stretched_from_mesh))
        };
        let common = typical(stretches());
        stretches().position(|stretch| {
            !stretch.abs_diff_eq(common, 0.01 * common.determinant().abs().cbrt())
        })
    }

    /// `world_from_mesh` for one vertex. The blend is normalized, so the weights' total does not
    /// show.
    pub(in crate::animation) fn blend(
        palette: &[Self],
        influences: impl Iterator<Item = Influence> + Clone,
    ) -> Mat4 {
        // Every sign follows the heaviest joint, which does not depend on the order of the slots.
        let heaviest = influences
            .clone()
            .max_by(|a, b| a.weight.total_cmp(&b.weight).then(b.joint.cmp(&a.joint)));
        let Some(lead) = heaviest.map(|each| palette[each.joint.index()].real) else {
            return Mat4::ZERO;
        };
        let (mut real, mut dual, mut stretch, mut total) =
            (Vec4::ZERO, Vec4::ZERO, Mat4::ZERO, 0.0);
        for Influence { joint, weight } in influences {
            let joint = &palette[joint.index()];
            let signed = if joint.real.dot(lead) < OPPOSED {
                -weight
            } else {
                weight
            };
            real += joint.real * signed;
            dual += joint.dual * signed;
            stretch += joint.stretched_from_mesh * weight;
            total += weight;
        }
        let length = real.length();
        if length < 1e-12 || total.abs() < 1e-12 {
            return Mat4::ZERO;
        }
        let rotation = Quat::from_vec4(real / length);
        let translation: Vec3 = (Quat::from_vec4(dual / length) * rotation.conjugate()).xyz() * 2.0;
        Mat4::from_rotation_translation(rotation, translation) * (stretch / total)
    }
}

/// The stretch with the median volume.
fn typical(stretches: impl Iterator<Item = Mat3>) -> Mat3 {
    let mut all: Vec<Mat3> = stretches.collect();
    all.sort_by(|a, b| a.determinant().abs().total_cmp(&b.determinant().abs()));
    all.get(all.len() / 2).copied().unwrap_or(Mat3::IDENTITY)
}

/// Splits `matrix` into `rotation * stretch`, with the rotation nearest to it.
fn polar(matrix: Mat3) -> (Quat, Mat3) {
    let mut nearest: DMat3 = matrix.as_dmat3();
    for _ in 0..32 {
        // Newton's iteration, on a unit volume so that it converges at any scale.
        let unit = nearest * nearest.determinant().cbrt().recip();
        nearest = (unit + unit.inverse().transpose()) * 0.5;
        if !nearest.is_finite() {
            return (Quat::IDENTITY, matrix);
        }
        if nearest.abs_diff_eq(unit, 1e-9) {
            break;
        }
    }
    let rotation = Quat::from_mat3(&nearest.as_mat3()).normalize();
    (rotation, Mat3::from_quat(rotation.conjugate()) * matrix)
}
