//! Dual-quaternion skinning. `shaders/skin.wgsl` does the same on the GPU.
//!
//! A dual quaternion holds only a rotation and a translation, so each joint matrix is split into a
//! stretch (scale, shear, mirroring), which is blended linearly and applied first, and a rigid
//! rest.

use glam::{DMat3, Mat3, Mat4, Quat, Vec3, Vec4};

use crate::model::Influence;

/// Rotations half a turn apart have no nearer sign. The margin keeps rounding from choosing one.
const OPPOSED: f32 = -1e-5;
/// A joint's stretch may differ from the typical one by this share before it counts as odd.
const ODD_STRETCH: f32 = 0.01;
/// A blend whose length or total weight is below this cannot be normalized.
const NEGLIGIBLE: f32 = 1e-12;

/// One entry of a palette: a stretch, followed by the dual quaternion of the rigid rest.
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct DualJoint {
    stretched_from_mesh: Mat4,
    real: Vec4,
    dual: Vec4,
}

impl DualJoint {
    pub(super) fn palette(world_from_mesh: &[Mat4], joint_from_mesh: &[Mat4]) -> Vec<Self> {
        let splits: Vec<(Quat, Mat3)> = world_from_mesh
            .iter()
            .map(|matrix| polar(Mat3::from_mat4(*matrix)))
            .collect();
        // What the whole skin shares, such as a unit scale or a quantization grid, moves the pivots
        // too.
        let common = typical(splits.iter().map(|&(_, stretch)| stretch));
        world_from_mesh
            .iter()
            .zip(joint_from_mesh)
            .zip(splits)
            .map(|((world_from_mesh, joint_from_mesh), split)| {
                Self::new(world_from_mesh, joint_from_mesh, split, common)
            })
            .collect()
    }

    /// `split` is the [`polar`] decomposition of `world_from_mesh`, and `common` is the typical
    /// stretch of the skin.
    fn new(
        world_from_mesh: &Mat4,
        joint_from_mesh: &Mat4,
        split: (Quat, Mat3),
        common: Mat3,
    ) -> Self {
        let (rotation, stretch) = split;
        // Stretch about the joint itself, so that scaling a bone does not also shift it.
        let origin = joint_from_mesh.inverse().w_axis.truncate();
        let pivot = if origin.is_finite() {
            origin
        } else {
            Vec3::ZERO
        };
        let shift = common * pivot - stretch * pivot;
        let translation = world_from_mesh.w_axis.truncate() - rotation * shift;
        let dual = Vec4::from(Quat::from_vec4(translation.extend(0.0)) * rotation) * 0.5;
        Self {
            stretched_from_mesh: Mat4::from_translation(shift) * Mat4::from_mat3(stretch),
            real: rotation.into(),
            dual,
        }
    }

    /// The slot of the first joint that is stretched unlike the rest of the palette.
    pub(super) fn odd_one_out(palette: &[Self]) -> Option<usize> {
        let stretches = || {
            palette
                .iter()
                .map(|joint| Mat3::from_mat4(joint.stretched_from_mesh))
        };
        let common = typical(stretches());
        stretches().position(|stretch| {
            !stretch.abs_diff_eq(common, ODD_STRETCH * common.determinant().abs().cbrt())
        })
    }

    /// `world_from_mesh` for one vertex. The blend is normalized, so the weights' total does not
    /// show.
    pub(super) fn blend(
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
        let mut real = Vec4::ZERO;
        let mut dual = Vec4::ZERO;
        let mut stretch = Mat4::ZERO;
        let mut total = 0.0;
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
        if length < NEGLIGIBLE || total.abs() < NEGLIGIBLE {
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
    const MOST_ITERATIONS: usize = 32;
    const CONVERGED: f64 = 1e-9;
    let mut nearest: DMat3 = matrix.as_dmat3();
    for _ in 0..MOST_ITERATIONS {
        // Newton's iteration runs on a unit volume, so that it converges at any scale.
        let unit = nearest * nearest.determinant().cbrt().recip();
        nearest = (unit + unit.inverse().transpose()) * 0.5;
        if !nearest.is_finite() {
            return (Quat::IDENTITY, matrix);
        }
        if nearest.abs_diff_eq(unit, CONVERGED) {
            break;
        }
    }
    let rotation = Quat::from_mat3(&nearest.as_mat3()).normalize();
    (rotation, Mat3::from_quat(rotation.conjugate()) * matrix)
}
