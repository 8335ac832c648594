//! The arithmetic on weights. The edits that use it are in `edits`.

mod adjust;
mod brush;
pub mod edits;
mod fans;
mod fill;
mod limit;
mod mirror;
mod named;
mod normalize;
#[cfg(test)]
mod properties;
mod prune;
mod sample;
mod seams;
mod select;
mod smooth;
mod solve;
mod transfer;

pub use adjust::{Adjust, adjust, set_weight};
pub use brush::{Brush, BrushExtent, BrushKind, Dab, Falloff, Stroke};
pub use fill::{refill, surrounding_rows};
pub use limit::errors::LimitErrors;
pub use limit::fit::fit_limit;
pub(super) use limit::pose_samples::PoseSamples;
pub(super) use limit::subset::best_subset;
pub use mirror::Symmetry;
pub use named::{SlotMap, named_row};
pub use normalize::{renormalize, tidy};
pub use prune::{prune, top_limit};
pub use sample::{difference, weights_at};
pub use seams::{unify_seams, unify_stitches};
pub use select::{connected, grown, shrunk, softened};
pub use smooth::smooth;
pub(super) use solve::coarse::Coarse;
pub(super) use solve::inpaint::inpaint;
pub(super) use solve::membrane::{Knot, Membrane};
pub use solve::system::SolveError;
pub(super) use solve::system::System;
pub use transfer::{Transfer, TransferError, TransferReport};

use super::contract::{NamedRow, Rules, Targets};

/// Two weights that differ by no more than this differ only by rounding.
const SAME_WEIGHT: f32 = 1e-6;
