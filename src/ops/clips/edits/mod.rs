//! The edits of whole clips, one a file. Each declares itself, and calls the work beside this
//! folder.

mod change_speed;
mod close_loop;
mod delete_clip;
mod duplicate_clip;
mod each_clip;
mod keep_borrowed;
mod play_in_place;
mod rename_clip;
mod replace_spikes;
mod rescale_keys;
mod set_keys;
mod set_rotation_key;
mod simplify;
mod start_at_zero;
mod trim;

pub use change_speed::ChangeSpeed;
pub use close_loop::CloseLoop;
pub use delete_clip::DeleteClip;
pub use duplicate_clip::DuplicateClip;
pub use keep_borrowed::KeepBorrowed;
pub use play_in_place::PlayInPlace;
pub use rename_clip::RenameClip;
pub use replace_spikes::ReplaceSpikes;
pub use rescale_keys::RescaleKeys;
pub use set_keys::SetKeys;
pub use set_rotation_key::SetRotationKey;
pub use simplify::Simplify;
pub use start_at_zero::StartAtZero;
pub use trim::Trim;
