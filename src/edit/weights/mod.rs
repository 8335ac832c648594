//! Operations on weights, one a file.

mod adjust;
mod brush;
mod fill;
mod fit_limit;
mod limit_errors;
mod limit_poses;
mod mirror;
mod named;
mod normalize;
mod operation;
#[cfg(test)]
mod properties;
mod reduce;
mod rules;
mod sample;
mod seams;
mod select;
mod smooth;
mod subset;
mod targets;
mod transfer;

pub use adjust::{Adjust, adjust, set_weight};
pub use brush::{Brush, BrushKind, Dab, Falloff, Reach, Stroke};
pub use fill::{refill, surrounding_rows};
pub use fit_limit::fit_limit;
pub use limit_errors::LimitErrors;
pub(super) use limit_poses::poses as fitting_poses;
pub use mirror::Symmetry;
pub use named::{NamedRow, SlotMap, named_row};
pub use normalize::{renormalize, tidy};
pub use operation::{Operation, Outcome, mirror_direction};
pub use reduce::{prune, top_limit};
pub use rules::Rules;
pub use seams::{unify_seams, unify_stitches};
pub use select::{connected, grown, shrunk, softened};
pub use smooth::smooth;
pub(super) use subset::best_subset;
pub use targets::Targets;
pub use transfer::{Transfer, TransferError, TransferReport};
