//! Edits of the rigid meshes and sockets that hang from bones.

mod error;
mod grip;
mod place;
mod unbind;

pub use error::PropError;
pub use grip::{grip_place, right_hand};
pub use place::{Place, Prop, degrees_of, turn_of};
pub use unbind::Unbind;
