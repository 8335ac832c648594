//! Takes clips from other files, and retargets them to the character.

mod adaptation;
mod alignment;
pub mod borrow;
mod contact;
mod figure;
mod fit;
mod helpers;
pub mod lender;
pub mod pair_map;
mod pairs;
mod reference;
mod retarget;
mod same_build;
mod same_rig;
mod straighten;
