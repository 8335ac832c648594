//! The checks, each in a file of its own.
//!
//! Checks work on the welded surface: vertices at one position under one skin are one point, and so
//! are open borders within a millionth of the size. A size is the diagonal of the mesh's box.

pub mod clips;
pub mod engines;
pub mod meshes;
mod shapes;
mod skeleton;
pub mod weights;

use super::Check;

/// Every check, in the order in which their repairs are made.
pub static CHECKS: [&Check; 55] = [
    &skeleton::bind_matrix::CHECK,
    &skeleton::skin_structure::CHECK,
    &clips::clip_structure::CHECK,
    &clips::key_order::CHECK,
    &clips::quaternion_length::CHECK,
    &clips::quaternion_flip::CHECK,
    &clips::split_clip::CHECK,
    &clips::key_unit::CHECK,
    &clips::key_spike::CHECK,
    &clips::clip_turned::CHECK,
    &clips::jitter::CHECK,
    &clips::ik_unbaked::CHECK,
    &clips::off_floor::CHECK,
    &clips::foot_slide::CHECK,
    &clips::root_motion::CHECK,
    &clips::loop_pop::CHECK,
    &clips::clip_start::CHECK,
    &clips::pose_leak::CHECK,
    &skeleton::duplicate_skeleton::CHECK,
    &meshes::mesh_off_skeleton::CHECK,
    &skeleton::joint_misplaced::CHECK,
    &meshes::prop_adrift::CHECK,
    &meshes::inside_out::CHECK,
    &shapes::normals::CHECK,
    &shapes::morph_twins::CHECK,
    &shapes::morph_tears::CHECK,
    &shapes::morph_normals::CHECK,
    &shapes::morph_empty::CHECK,
    &weights::weight_invalid::CHECK,
    &weights::stray_weight::CHECK,
    &weights::joint_range::CHECK,
    &weights::joint_duplicate::CHECK,
    &weights::weight_sum::CHECK,
    &weights::unweighted::CHECK,
    &weights::seam_split::CHECK,
    &weights::hard_boundary::CHECK,
    &weights::single_bone::CHECK,
    &meshes::unbound_mesh::CHECK,
    &meshes::poke_through::CHECK,
    &engines::influence_limit::CHECK,
    &engines::joint_limit::CHECK,
    &engines::root_weight::CHECK,
    &engines::engine_refuses::CHECK,
    &engines::engine_ignores::CHECK,
    &engines::engine_confuses::CHECK,
    &engines::engine_blends::CHECK,
    &skeleton::humanoid_map::CHECK,
    &meshes::mesh_transform::CHECK,
    &weights::noisy_weights::CHECK,
    &weights::collapse::CHECK,
    &skeleton::joint_scale::CHECK,
    &skeleton::bind_pose_differs::CHECK,
    &meshes::bounds::CHECK,
    &skeleton::unused_joint::CHECK,
    &meshes::distortion::CHECK,
];

/// The checks that read every vertex, and need no welded surface.
pub(super) static WITHOUT_WELD: [&Check; 6] = [
    &weights::weight_invalid::CHECK,
    &weights::joint_range::CHECK,
    &weights::joint_duplicate::CHECK,
    &weights::weight_sum::CHECK,
    &meshes::bounds::CHECK,
    &skeleton::unused_joint::CHECK,
];
