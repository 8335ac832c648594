//! Operations on clips and their keys.

mod bake;
mod cut;
mod order;
mod span;

pub(super) use bake::{KeyTimes, Tolerance, Track, bake, behind};
pub use order::in_order;
pub(super) use span::set_channels_within;
