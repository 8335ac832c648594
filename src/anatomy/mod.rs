//! Finds the hips, spine, head, limbs and fingers of a rig from its shape, with names as a hint.
//!
//! `docs/motion.md` says how, and which skeletons it was tried on.

mod body;
mod by_shape;
mod carriers;
mod fingers;
#[cfg(test)]
pub mod fixtures;
mod layout;
mod limb;
mod names;
mod role;
mod symmetry;
#[cfg(test)]
mod tests;
mod tree;
mod twins;
pub mod vrm;

pub use body::{Anatomy, pairable_nodes};
pub use carriers::{Carriers, origin_in, rotation_in, turned_about};
pub use limb::{Limb, LimbKind};
pub use names::{has_helper_name, roles_of};
pub use role::{BodyPart, Role};
pub use symmetry::Symmetry;
