//! The edits. Each reads a scene and returns an edited snapshot, which shares all that it left
//! alone. `contract` says what an edit is, and `list` names those that menus and flags offer.

pub mod binding;
pub mod clips;
mod contract;
mod delta;
pub mod facing;
#[cfg(test)]
pub mod fixtures;
mod list;
pub mod morphs;
mod move_joint;
pub mod normals;
mod pairing;
pub mod props;
mod rename;
mod series;
pub mod shading;
pub mod skeleton;
pub mod weights;

pub use contract::*;
pub use delta::Delta;
pub use list::{EDITS, Listed, edits_of};
pub use move_joint::MoveJoint;
pub use pairing::match_by_name;
pub use rename::{Named, Rename, rename};
pub use series::{Judged, Series};
pub use weights::*;
