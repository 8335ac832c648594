//! The edit that merges copies of a skeleton.

use crate::model::Scene;
use crate::ops::contract::{Context, Declaration, Edit, EditError, Edited, Flag, Section, Subject};
use crate::ops::skeleton::merge::merge_duplicates;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct MergeDuplicates;

impl Edit for MergeDuplicates {
    const DECLARATION: Declaration = Declaration {
        section: Some(Section::SkeletonRepairs),
        flags: &[Flag::switch("merge")],
        ..Declaration::new(
            Subject::Skeleton,
            "Merge Duplicate Skeletons",
            "Move meshes from an idle copy of the skeleton to the one that the clips move",
        )
    };

    fn run(&self, scene: &Scene, _: &Context) -> Result<Edited, EditError> {
        Ok(merge_duplicates(scene)?)
    }
}
