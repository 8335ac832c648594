//! Operations on the hierarchy and the skins.

mod choice;
mod delete;
mod drop;
mod error;
mod fit_skins;
mod merge;
mod mesh_space;
mod motion_sums;
mod names;
mod range_of_motion;
mod reduce;
mod refit;
mod regroup;
mod scale;
mod slots;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

pub use drop::unused_bones;
pub use error::SkeletonError;
pub use merge::{Duplicate, duplicates};
pub use names::NameRule;
pub use reduce::{ReductionCurve, reduction_curve};
pub use regroup::{
    add_root_above, add_to_scene, clear_transform, give_common_root, tops_of, unused_name,
};
pub use scale::can_apply_scale;
pub use slots::{has_mergeable_twins, merge_twin_slots, require_whole_skins, weighted_bones};

use super::changed::Changed;
use crate::model::{NodeId, Rig, Scene};
use crate::progress::Progress;
use crate::text::counted;

#[derive(Clone, Debug, PartialEq)]
pub enum SkeletonEdit {
    ApplyScale,
    MergeDuplicates,
    DropUnused {
        keep: BTreeSet<NodeId>,
    },
    /// Each into the nearest bone above it.
    Remove(Vec<NodeId>),
    /// To this many bones in all the skins together.
    Reduce {
        count: usize,
        keep: BTreeSet<NodeId>,
    },
    /// To at most this many bones in each skin.
    FitSkins(usize),
    Rename(Vec<(NodeId, String)>),
    RenameByRule(NameRule),
}

impl SkeletonEdit {
    /// For the history.
    pub fn label(&self, rig: &Rig) -> String {
        match self {
            Self::ApplyScale => "Apply Scale".to_owned(),
            Self::MergeDuplicates => "Merge Duplicate Skeletons".to_owned(),
            Self::DropUnused { .. } => "Drop Unused Bones".to_owned(),
            Self::Remove(bones) => format!("Remove {}", rig.listed(bones)),
            Self::Reduce { count, .. } => format!("Reduce to {}", counted(*count, "Bone", "Bones")),
            Self::FitSkins(most) => format!("Fit Skins to {}", counted(*most, "Bone", "Bones")),
            Self::Rename(_) | Self::RenameByRule(_) => "Rename Bones".to_owned(),
        }
    }

    /// The `locked` bones stay, and keep their weights.
    pub fn run(
        &self,
        scene: &Scene,
        locked: &BTreeSet<NodeId>,
        progress: &Progress,
    ) -> Result<Changed, SkeletonError> {
        match self {
            Self::ApplyScale => scale::apply_scale(scene),
            Self::MergeDuplicates => merge::merge_duplicates(scene),
            Self::DropUnused { keep } => drop::drop_unused(scene, &(keep | locked)),
            Self::Remove(bones) => drop::remove(scene, bones, locked),
            Self::Reduce { count, keep } => reduce::reduce(scene, *count, keep, locked, progress),
            Self::FitSkins(most) => fit_skins::fit_skins(scene, *most, locked, progress),
            Self::Rename(new_names) => names::rename_bones(scene, new_names),
            Self::RenameByRule(rule) => names::rename_by_rule(scene, rule),
        }
    }
}

fn count_bones(count: usize) -> String {
    counted(count, "bone", "bones")
}
