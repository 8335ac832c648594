//! The edit that closes seams which tear when posed.

use crate::model::{Rig, Scene};
use crate::ops::contract::{Context, Declaration, Edit, EditError, Edited, Flag, Section, Subject};
use crate::ops::weights::seams::unify_seams;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct UnifySeams;

impl Edit for UnifySeams {
    const DECLARATION: Declaration = Declaration {
        section: Some(Section::ChangeWeights),
        short_name: "Unify seams",
        summary: "Close seams that tear when posed.",
        flags: &[Flag::switch("unify-seams")],
        ..Declaration::new(
            Subject::Weights,
            "Unify Seams",
            "Give all copies of a vertex at a seam the same weights",
        )
    };

    fn label(&self, _: &Rig) -> String {
        Self::DECLARATION.short_name.to_owned()
    }

    fn run(&self, scene: &Scene, context: &Context) -> Result<Edited, EditError> {
        let points = scene.rig.weld().points_of(&context.targets(scene).vertices);
        Ok(unify_seams(scene, context.rules, &points).into())
    }
}
