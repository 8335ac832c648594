//! Where a node lies in its parent, as a translation, rotation and scale or as a matrix.

use glam::{Mat4, Quat, Vec3};

use crate::model::Property;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    pub translation: Vec3,
    pub rotation: Quat,
    pub scale: Vec3,
}

impl Transform {
    pub const IDENTITY: Self = Self {
        translation: Vec3::ZERO,
        rotation: Quat::IDENTITY,
        scale: Vec3::ONE,
    };

    pub fn matrix(&self) -> Mat4 {
        Mat4::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }

    /// The numbers that a key on this property would need to give this transform.
    pub fn numbers(&self, property: Property) -> Vec<f32> {
        match property {
            Property::Rotation => self.rotation.to_array().to_vec(),
            Property::Scale => self.scale.to_array().to_vec(),
            _ => self.translation.to_array().to_vec(),
        }
    }

    /// Where `inner`, a child of this transform, lies in this one's parent. That is exact only if
    /// this one's scale is uniform.
    pub fn then(&self, inner: &Self) -> Self {
        Self {
            translation: self.translation + self.rotation * (self.scale * inner.translation),
            rotation: self.rotation * inner.rotation,
            scale: self.scale * inner.scale,
        }
    }
}

/// Where a node lies in its parent. A matrix is kept whole because it may hold shear.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Local {
    Parts(Transform),
    Matrix(Mat4),
}

impl Local {
    /// A translation, rotation and scale if those can hold the matrix, and else the matrix itself.
    pub fn of(matrix: Mat4) -> Self {
        let whole = Self::Matrix(matrix);
        if whole.has_parts() {
            Self::Parts(whole.parts())
        } else {
            whole
        }
    }

    pub fn parent_from_node(&self) -> Mat4 {
        match self {
            Self::Parts(transform) => transform.matrix(),
            Self::Matrix(matrix) => *matrix,
        }
    }

    /// Whether [`Self::parts`] is the same transform, as it is for any without shear.
    pub fn has_parts(&self) -> bool {
        /// The tolerance is a share of the length of the longest axis.
        const TOLERANCE: f32 = 1e-5;
        let matrix = self.parent_from_node();
        let largest = [0, 1, 2]
            .map(|axis| matrix.col(axis).length())
            .into_iter()
            .fold(0.0, f32::max);
        self.parts()
            .matrix()
            .abs_diff_eq(matrix, largest * TOLERANCE)
    }

    /// The nearest translation, rotation and scale.
    pub fn parts(&self) -> Transform {
        match self {
            Self::Parts(transform) => *transform,
            Self::Matrix(matrix) => {
                let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
                let rotation = rotation.normalize();
                let rotation = if rotation.is_finite() {
                    rotation
                } else {
                    Quat::IDENTITY
                };
                Transform {
                    translation,
                    rotation,
                    scale,
                }
            }
        }
    }
}
