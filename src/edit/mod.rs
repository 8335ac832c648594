//! Operations. Each reads a scene and returns an edited snapshot, which shares all that it left alone.

pub mod clips;
mod delta;
mod pairing;
mod rename;
pub mod skeleton;
mod weights;

pub use delta::Delta;
pub use pairing::match_by_name;
pub use rename::{Named, rename};
pub use weights::*;
