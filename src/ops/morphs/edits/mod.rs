//! The edits of morph targets, one a file.

mod add_corrective;
mod bake_morph;
mod chosen;
mod compact_morphs;
mod delete_morph;
mod fit_morphs;
mod mask_morph;
mod mirror_morph;
mod rename_morph;
mod scale_morph;
mod set_default_weight;
mod split_morph;
mod transfer_morphs;

pub use add_corrective::AddCorrective;
pub use bake_morph::BakeMorph;
pub use compact_morphs::{CompactMorphs, Waste, waste};
pub use delete_morph::DeleteMorph;
pub use fit_morphs::FitMorphs;
pub use mask_morph::MaskMorph;
pub use mirror_morph::MirrorMorph;
pub use rename_morph::RenameMorph;
pub use scale_morph::ScaleMorph;
pub use set_default_weight::SetDefaultWeight;
pub use split_morph::SplitMorph;
pub use transfer_morphs::TransferMorphs;
