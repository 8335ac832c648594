//! Operations on the hierarchy and the skins.

mod choice;
pub(super) mod cross_section;
mod delete;
mod drop;
pub mod edits;
mod error;
mod fit_skins;
mod merge;
mod mesh_space;
mod motion_sums;
mod names;
pub(super) mod pivot;
mod range_of_motion;
mod rebinding;
mod reduce;
mod refit;
mod regroup;
mod reparent;
mod rest_fit;
mod rest_pose;
mod scale;
mod slots;
mod stances;
#[cfg(test)]
mod tests;

pub use drop::unused_bones;
pub use error::SkeletonError;
pub use merge::{Duplicate, duplicates};
pub use names::NameRule;
pub use rebinding::keep_skin_in_place;
pub use reduce::{ReductionCurve, reduction_curve};
pub use regroup::{
    add_root_above, add_to_scene, clear_transform, give_common_root, give_mesh_its_own_node,
    tops_of, unused_name,
};
pub use reparent::can_hang;
pub use scale::can_apply_scale;
pub use slots::{has_mergeable_twins, merge_twin_slots, require_whole_skins, weighted_bones};

use crate::text::counted;

fn count_bones(count: usize) -> String {
    counted(count, "bone", "bones")
}
