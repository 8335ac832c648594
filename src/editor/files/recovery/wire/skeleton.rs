//! Nodes and skins in the recovery format.

use glam::{Mat4, Quat, Vec3};
use serde::{Deserialize, Serialize};

use super::packed::Packed;
use crate::model;
use crate::model::{MeshId, NodeId, SkinId};

#[derive(Serialize, Deserialize)]
pub(super) struct Node {
    name: String,
    parent: Option<u32>,
    rest: Local,
    raw_rotation: Option<[f32; 4]>,
    is_visible: bool,
    in_default_scene: bool,
    has_idle_matrix: bool,
    is_stand_in: bool,
    mesh: Option<u32>,
    skin: Option<u32>,
    morph_weights: Vec<f32>,
    #[serde(default)]
    mesh_from: Option<u32>,
    #[serde(default)]
    baked_scale: Option<BakedScale>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pivot_shift: Option<[f32; 3]>,
    #[serde(default)]
    is_removed: bool,
}

impl From<model::Node> for Node {
    fn from(node: model::Node) -> Self {
        let model::Node {
            name,
            parent,
            rest,
            raw_rotation,
            is_visible,
            in_default_scene,
            has_idle_matrix,
            is_stand_in,
            mesh,
            skin,
            morph_weights,
            mesh_from,
            baked_scale,
            pivot_shift,
            is_removed,
        } = node;
        Self {
            name,
            parent: parent.map(|id| id.0),
            rest: rest.into(),
            raw_rotation: raw_rotation.map(|rotation| rotation.to_array()),
            is_visible,
            in_default_scene,
            has_idle_matrix,
            is_stand_in,
            mesh: mesh.map(|id| id.0),
            skin: skin.map(|id| id.0),
            morph_weights,
            mesh_from: mesh_from.map(|id| id.0),
            baked_scale: baked_scale.map(|scale| BakedScale::ByAxis(scale.to_array())),
            pivot_shift: (pivot_shift != Vec3::ZERO).then_some(pivot_shift.to_array()),
            is_removed,
        }
    }
}

impl From<Node> for model::Node {
    fn from(node: Node) -> Self {
        let Node {
            name,
            parent,
            rest,
            raw_rotation,
            is_visible,
            in_default_scene,
            has_idle_matrix,
            is_stand_in,
            mesh,
            skin,
            morph_weights,
            mesh_from,
            baked_scale,
            pivot_shift,
            is_removed,
        } = node;
        Self {
            name,
            parent: parent.map(NodeId),
            rest: rest.into(),
            raw_rotation: raw_rotation.map(Quat::from_array),
            is_visible,
            in_default_scene,
            has_idle_matrix,
            is_stand_in,
            mesh: mesh.map(MeshId),
            skin: skin.map(SkinId),
            morph_weights,
            mesh_from: mesh_from.map(NodeId),
            baked_scale: baked_scale.map(BakedScale::by_axis),
            pivot_shift: pivot_shift.map_or(Vec3::ZERO, Vec3::from_array),
            is_removed,
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum BakedScale {
    /// Version 2 has one number for all three axes.
    Even(f32),
    ByAxis([f32; 3]),
}

impl BakedScale {
    fn by_axis(self) -> Vec3 {
        match self {
            Self::Even(factor) => Vec3::splat(factor),
            Self::ByAxis(factors) => Vec3::from_array(factors),
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Local {
    Parts(Transform),
    /// The numbers go column by column.
    Matrix([f32; 16]),
}

impl From<model::Local> for Local {
    fn from(local: model::Local) -> Self {
        match local {
            model::Local::Parts(transform) => Self::Parts(transform.into()),
            model::Local::Matrix(matrix) => Self::Matrix(matrix.to_cols_array()),
        }
    }
}

impl From<Local> for model::Local {
    fn from(local: Local) -> Self {
        match local {
            Local::Parts(transform) => Self::Parts(transform.into()),
            Local::Matrix(columns) => Self::Matrix(Mat4::from_cols_array(&columns)),
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Transform {
    translation: [f32; 3],
    /// A quaternion, as x, y, z and w.
    rotation: [f32; 4],
    scale: [f32; 3],
}

impl From<model::Transform> for Transform {
    fn from(transform: model::Transform) -> Self {
        let model::Transform {
            translation,
            rotation,
            scale,
        } = transform;
        Self {
            translation: translation.to_array(),
            rotation: rotation.to_array(),
            scale: scale.to_array(),
        }
    }
}

impl From<Transform> for model::Transform {
    fn from(transform: Transform) -> Self {
        let Transform {
            translation,
            rotation,
            scale,
        } = transform;
        Self {
            translation: Vec3::from_array(translation),
            rotation: Quat::from_array(rotation),
            scale: Vec3::from_array(scale),
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Skin {
    name: String,
    joints: Vec<u32>,
    /// The numbers of each matrix go column by column.
    joint_from_mesh: Packed<[f32; 16]>,
    skeleton_root: SkeletonRoot,
    has_strided_matrices: bool,
    #[serde(default)]
    is_removed: bool,
}

impl From<model::Skin> for Skin {
    fn from(skin: model::Skin) -> Self {
        let model::Skin {
            name,
            joints,
            joint_from_mesh,
            skeleton_root,
            has_strided_matrices,
            is_removed,
        } = skin;
        Self {
            name,
            joints: joints.into_iter().map(|id| id.0).collect(),
            joint_from_mesh: Packed::of(joint_from_mesh, |matrix| matrix.to_cols_array()),
            skeleton_root: skeleton_root.into(),
            has_strided_matrices,
            is_removed,
        }
    }
}

impl From<Skin> for model::Skin {
    fn from(skin: Skin) -> Self {
        let Skin {
            name,
            joints,
            joint_from_mesh,
            skeleton_root,
            has_strided_matrices,
            is_removed,
        } = skin;
        Self {
            name,
            joints: joints.into_iter().map(NodeId).collect(),
            joint_from_mesh: joint_from_mesh.unpack(|columns| Mat4::from_cols_array(&columns)),
            skeleton_root: skeleton_root.into(),
            has_strided_matrices,
            is_removed,
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum SkeletonRoot {
    Unnamed,
    Node(u32),
    Missing,
}

impl From<model::SkeletonRoot> for SkeletonRoot {
    fn from(root: model::SkeletonRoot) -> Self {
        match root {
            model::SkeletonRoot::Unnamed => Self::Unnamed,
            model::SkeletonRoot::Node(node) => Self::Node(node.0),
            model::SkeletonRoot::Missing => Self::Missing,
        }
    }
}

impl From<SkeletonRoot> for model::SkeletonRoot {
    fn from(root: SkeletonRoot) -> Self {
        match root {
            SkeletonRoot::Unnamed => Self::Unnamed,
            SkeletonRoot::Node(node) => Self::Node(NodeId(node)),
            SkeletonRoot::Missing => Self::Missing,
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Humanoid {
    is_version_0: bool,
    /// Each role with its node.
    bones: Vec<(String, Option<u32>)>,
}

impl From<model::Humanoid> for Humanoid {
    fn from(
        model::Humanoid {
            is_version_0,
            bones,
        }: model::Humanoid,
    ) -> Self {
        let pair = |model::HumanoidBone { role, node }| (role, node.map(|id| id.0));
        Self {
            is_version_0,
            bones: bones.into_iter().map(pair).collect(),
        }
    }
}

impl From<Humanoid> for model::Humanoid {
    fn from(
        Humanoid {
            is_version_0,
            bones,
        }: Humanoid,
    ) -> Self {
        let bone = |(role, node): (String, Option<u32>)| model::HumanoidBone {
            role,
            node: node.map(NodeId),
        };
        Self {
            is_version_0,
            bones: bones.into_iter().map(bone).collect(),
        }
    }
}
