//! Takes clips from another file, and retargets them to the character.

pub mod borrow;
mod retarget;
