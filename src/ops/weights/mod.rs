//! The operations on weights, each in a file of its own.

mod adjust;
mod brush;
mod fans;
mod fill;
mod limit;
mod mirror;
mod named;
mod normalize;
mod operation;
#[cfg(test)]
mod properties;
mod prune;
mod rules;
mod sample;
mod seams;
mod select;
mod smooth;
mod solve;
mod targets;
mod transfer;

pub use adjust::{Adjust, adjust, set_weight};
pub use brush::{Brush, BrushExtent, BrushKind, Dab, Falloff, Stroke};
pub use fill::{refill, surrounding_rows};
pub use limit::errors::LimitErrors;
pub use limit::fit::fit_limit;
pub(super) use limit::pose_samples::PoseSamples;
pub(super) use limit::subset::best_subset;
pub use mirror::Symmetry;
pub use named::{NamedRow, SlotMap, named_row};
pub use normalize::{renormalize, tidy};
pub use operation::{Operation, Outcome, mirror_direction};
pub use prune::{prune, top_limit};
pub use rules::Rules;
pub use sample::{difference, weights_at};
pub use seams::{unify_seams, unify_stitches};
pub use select::{connected, grown, shrunk, softened};
pub use smooth::smooth;
pub(super) use solve::inpaint::inpaint;
pub(super) use solve::membrane::{Knot, Membrane};
pub use solve::system::SolveError;
pub(super) use solve::system::System;
pub use targets::Targets;
pub use transfer::{Transfer, TransferError, TransferReport};

/// Two weights that differ by no more than this differ only by rounding.
const SAME_WEIGHT: f32 = 1e-6;
