//! The edit that bakes an armature's scale into its bones.

use crate::model::Scene;
use crate::ops::contract::{Context, Declaration, Edit, EditError, Edited, Flag, Section, Subject};
use crate::ops::skeleton::scale::apply_scale;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ApplyScale;

impl Edit for ApplyScale {
    const DECLARATION: Declaration = Declaration {
        section: Some(Section::SkeletonRepairs),
        flags: &[Flag::switch("apply-scale")],
        ..Declaration::new(
            Subject::Skeleton,
            "Apply Scale",
            "Bake the armature's scale and quarter turn into the bones, keys and bind matrices, \
             so that every bone is in metres",
        )
    };

    fn run(&self, scene: &Scene, _: &Context) -> Result<Edited, EditError> {
        Ok(apply_scale(scene)?)
    }
}
