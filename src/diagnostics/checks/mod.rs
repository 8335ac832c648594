//! One check a file.
//!
//! Checks work on the welded surface: vertices at one position under one skin are one point, and so are open borders
//! within a millionth of the size. A size is the diagonal of the mesh's box.

pub(super) mod bind_matrix;
mod bind_pose_differs;
mod bounds;
mod clip_start;
mod clip_structure;
mod collapse;
mod duplicate_skeleton;
mod engine_blends;
mod engine_confuses;
mod engine_ignores;
pub(super) mod engine_refuses;
mod hard_boundary;
mod humanoid_map;
pub(super) mod influence_limit;
mod inside_out;
mod joint_duplicate;
mod joint_limit;
mod joint_range;
mod joint_scale;
mod key_order;
mod key_spike;
mod key_unit;
mod loop_pop;
mod mesh_transform;
mod noisy_weights;
mod poke_through;
mod quaternion_flip;
mod quaternion_length;
mod root_motion;
mod root_weight;
mod seam_split;
mod single_bone;
mod skin_structure;
pub(super) mod stray_weight;
mod unbound_mesh;
mod unused_joint;
pub(super) mod unweighted;
mod weight_invalid;
mod weight_sum;

use super::Check;

/// In the order in which their repairs are made.
pub static CHECKS: [&Check; 39] = [
    &bind_matrix::CHECK,
    &skin_structure::CHECK,
    &clip_structure::CHECK,
    &key_order::CHECK,
    &quaternion_length::CHECK,
    &quaternion_flip::CHECK,
    &key_unit::CHECK,
    &key_spike::CHECK,
    &root_motion::CHECK,
    &loop_pop::CHECK,
    &clip_start::CHECK,
    &duplicate_skeleton::CHECK,
    &inside_out::CHECK,
    &weight_invalid::CHECK,
    &stray_weight::CHECK,
    &joint_range::CHECK,
    &joint_duplicate::CHECK,
    &weight_sum::CHECK,
    &unweighted::CHECK,
    &seam_split::CHECK,
    &hard_boundary::CHECK,
    &single_bone::CHECK,
    &unbound_mesh::CHECK,
    &poke_through::CHECK,
    &influence_limit::CHECK,
    &joint_limit::CHECK,
    &root_weight::CHECK,
    &engine_refuses::CHECK,
    &engine_ignores::CHECK,
    &engine_confuses::CHECK,
    &engine_blends::CHECK,
    &humanoid_map::CHECK,
    &mesh_transform::CHECK,
    &noisy_weights::CHECK,
    &collapse::CHECK,
    &joint_scale::CHECK,
    &bind_pose_differs::CHECK,
    &bounds::CHECK,
    &unused_joint::CHECK,
];

/// The checks that read every vertex, and need no welded surface.
pub(super) static WITHOUT_WELD: [&Check; 6] = [
    &weight_invalid::CHECK,
    &joint_range::CHECK,
    &joint_duplicate::CHECK,
    &weight_sum::CHECK,
    &bounds::CHECK,
    &unused_joint::CHECK,
];
