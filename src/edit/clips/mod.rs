//! Operations on clips and their keys, and the measurements that tell when one is needed.

mod bake;
mod borrow;
mod change;
mod cut;
mod cycle;
mod error;
mod even_turns;
mod gauge;
mod key_space;
mod keys;
mod order;
mod reach;
mod retarget;
mod roles;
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
pub use borrow::{Borrowing, pairable_nodes};
pub use change::{ClipChange, ClipEdit};
pub use cycle::Cycle;
pub use error::ClipError;
pub use even_turns::{wide_turns, with_even_turns};
pub use gauge::Gauge;
pub use keys::{KeyAddress, KeyChange, KeyEdit, Keyed, set_keys};
pub use order::in_order;
pub(super) use roles::{Part, roles_of};
pub(super) use span::set_channels_within;
pub use spikes::{Spike, spikes_in, without as without_spikes};
pub use timing::first_key_secs;
pub use units::{UnitError, rescaled, unit_errors};
