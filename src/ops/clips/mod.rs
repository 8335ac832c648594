//! Operations on clips and their keys, and the measurements that tell when one is needed.

pub mod bake;
mod borrowing;
mod cut;
mod cycle;
pub mod edits;
mod error;
mod even_turns;
mod key_space;
mod keys;
mod lever_arms;
mod order;
mod pose_keys;
mod roles;
mod sampled_skin;
mod simplify;
mod span;
mod spare_poses;
mod spikes;
#[cfg(test)]
mod tests;
mod timing;
mod travel;
mod units;

pub(super) use bake::{KeyTimes, Tolerance, Track, bake, behind};
pub use borrowing::borrow::Borrowing;
pub use borrowing::pairs::pairable_nodes;
pub use cycle::Cycle;
pub use error::ClipError;
pub use even_turns::{wide_turns, with_even_turns};
pub use keys::{KeyAddress, KeyChange, KeyEdit};
pub use order::in_order;
pub use pose_keys::{Keyed, set_keys};
pub(super) use roles::{BodyPart, roles_of};
pub use sampled_skin::SampledSkin;
pub(super) use span::set_channels_within;
pub use spikes::{Spike, spikes_in, without as without_spikes};
pub use timing::first_key_secs;
pub use units::{UnitError, rescaled, unit_errors};
