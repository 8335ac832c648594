//! Boxes, neighbours and packed lists, which know nothing of a character.

mod groups;
mod bounds;
mod jagged_array;
mod median;
mod nearby;

pub use bounds::Bounds;
pub use jagged_array::JaggedArray;
pub use median::median;
pub use nearby::close_pairs;
pub use groups::Groups;
