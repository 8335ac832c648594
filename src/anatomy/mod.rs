//! Finds the hips, spine, head, limbs and fingers of a rig from its shape, with names as a hint.
//!
//! `docs/motion.md` says how, and which skeletons it was tried on.

mod symmetry;
pub mod vrm;
mod body;
mod by_shape;
mod carriers;
mod fingers;
#[cfg(test)]
pub mod fixtures;
mod limb;
mod names;
mod role;
#[cfg(test)]
mod tests;
mod tree;
mod twins;

pub use body::{Anatomy, pairable_nodes};
pub use carriers::{Carriers, origin_in, rotation_in, turned_about};
pub use limb::{Limb, LimbKind};
pub use names::has_helper_name;
pub use role::{BodyPart, Role};
pub use symmetry::Symmetry;
