//! Operations. Each reads a scene and returns an edited snapshot, which shares all that it left
//! alone.

pub mod binding;
mod changed;
pub mod clips;
mod delta;
pub mod facing;
mod pairing;
mod rename;
mod rework;
pub mod skeleton;
mod weights;

pub use crate::ops::weights::*;
pub use delta::Delta;
pub use pairing::match_by_name;
pub use rename::{Named, rename};
pub use rework::{Rework, Reworked};
