//! The edits of the skeleton, one a file. Each declares itself, and calls the work beside this
//! folder.

mod add_bone;
mod add_root;
mod apply_scale;
mod drop_unused;
mod fit_skins;
mod join_chain;
mod map_humanoid;
mod merge_duplicates;
mod reduce;
mod remove_bones;
mod rename_bones;
mod rename_by_rule;
mod reparent;
mod set_rest_pose;
mod turn_right_side_out;

pub use add_bone::AddBone;
pub use add_root::AddRoot;
pub use apply_scale::ApplyScale;
pub use drop_unused::DropUnused;
pub use fit_skins::FitSkins;
pub use join_chain::JoinChain;
pub use map_humanoid::MapHumanoid;
pub use merge_duplicates::MergeDuplicates;
pub use reduce::Reduce;
pub use remove_bones::RemoveBones;
pub use rename_bones::RenameBones;
pub use rename_by_rule::RenameByRule;
pub use reparent::Reparent;
pub use set_rest_pose::SetRestPose;
pub use turn_right_side_out::TurnRightSideOut;
