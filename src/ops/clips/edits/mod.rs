//! The edits of whole clips, one a file. Each declares itself, and calls the work beside this
//! folder.

mod change_speed;
mod close_loop;
mod complete_clips;
mod delete_clip;
mod duplicate_clip;
mod each_clip;
mod follow_target;
mod keep_borrowed;
mod merge_clips;
mod plant_feet;
mod play_in_place;
mod put_on_floor;
mod rename_clip;
mod replace_spikes;
mod rescale_keys;
mod set_keys;
mod set_rotation_key;
mod simplify;
mod smooth_jitter;
mod start_at_zero;
mod trim;
mod turn_upright;
mod walker;

pub use change_speed::ChangeSpeed;
pub use close_loop::CloseLoop;
pub use complete_clips::CompleteClips;
pub use delete_clip::DeleteClip;
pub use duplicate_clip::DuplicateClip;
pub use follow_target::FollowTarget;
pub use keep_borrowed::KeepBorrowed;
pub use merge_clips::MergeClips;
pub use plant_feet::PlantFeet;
pub use play_in_place::PlayInPlace;
pub use put_on_floor::PutOnFloor;
pub use rename_clip::RenameClip;
pub use replace_spikes::ReplaceSpikes;
pub use rescale_keys::RescaleKeys;
pub use set_keys::SetKeys;
pub use set_rotation_key::SetRotationKey;
pub use simplify::Simplify;
pub use smooth_jitter::SmoothJitter;
pub use start_at_zero::StartAtZero;
pub use trim::Trim;
pub use turn_upright::TurnUpright;
