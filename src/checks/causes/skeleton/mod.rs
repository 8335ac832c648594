//! Faults in bones, skins and bind matrices.

pub mod bind_matrix;
pub mod bind_pose_differs;
pub mod duplicate_skeleton;
pub mod humanoid_map;
pub mod joint_misplaced;
pub mod joint_scale;
pub mod skin_structure;
pub mod unused_joint;
