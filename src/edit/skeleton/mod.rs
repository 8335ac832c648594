//! Operations on the hierarchy and the skins.

mod regroup;
mod slots;

pub use regroup::{add_to_scene, clear_transform, give_common_root, tops_of};
pub use slots::{has_mergeable_twins, merge_twin_slots};
