//! Weight operations. Each reads the scene and returns a delta; none writes.

mod delta;
mod fallback;
mod normalize;
mod set_weight;

pub use delta::Delta;
pub use normalize::{renormalize, rescale_sums};
pub use set_weight::{set_row, set_weight};
