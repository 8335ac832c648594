//! Boxes, neighbours and packed lists, which know nothing of a character.

mod bounds;
mod groups;
mod jagged_array;
mod median;
mod nearby;

pub use bounds::Bounds;
pub use groups::Groups;
pub use jagged_array::JaggedArray;
pub use median::median;
pub use nearby::close_pairs;
