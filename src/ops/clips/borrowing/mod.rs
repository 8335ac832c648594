//! Takes clips from another file, and retargets them to the character.

mod alignment;
pub mod borrow;
pub mod pairs;
mod retarget;
mod same_rig;
