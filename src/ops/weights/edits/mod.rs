//! The edits of weights, one a file. Each declares itself, and calls the arithmetic beside this
//! folder.

mod adjust_weights;
mod hammer;
mod limit;
mod make_rigid;
mod mirror;
mod move_weight;
mod normalize;
mod one_vertex;
mod paste;
mod prune;
mod smooth;
mod transfer_weights;
mod unify_seams;

pub use adjust_weights::AdjustWeights;
pub use hammer::Hammer;
pub use limit::Limit;
pub use make_rigid::MakeRigid;
pub use mirror::{Mirror, mirror_direction};
pub use move_weight::MoveWeight;
pub use normalize::Normalize;
pub use one_vertex::{SetRow, SetWeight};
pub use paste::Paste;
pub use prune::Prune;
pub use smooth::Smooth;
pub use transfer_weights::{TransferSource, TransferWeights};
pub use unify_seams::UnifySeams;
