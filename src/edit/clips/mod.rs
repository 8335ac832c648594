//! Operations on clips and their keys.

mod cut;
mod order;

pub use order::in_order;
