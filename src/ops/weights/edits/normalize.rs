//! The edit that makes weights total 1.

use crate::model::Scene;
use crate::ops::contract::{Context, Declaration, Edit, EditError, Edited, Flag, Section, Subject};
use crate::ops::weights::normalize::renormalize;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Normalize;

impl Edit for Normalize {
    const DECLARATION: Declaration = Declaration {
        section: Some(Section::TidyWeights),
        summary: "Make each vertex's weights total 1.",
        flags: &[Flag::switch("normalize")],
        ..Declaration::new(
            Subject::Weights,
            "Normalize",
            "Scale the weights to total 1. A vertex with no weight takes that of the surface \
             around it or, on a detached piece, of the nearest surface or bone",
        )
    };

    fn run(&self, scene: &Scene, context: &Context) -> Result<Edited, EditError> {
        let (scene, filled) = renormalize(scene, context.rules, &context.targets(scene).vertices);
        let mut edited = Edited::from(scene);
        if filled > 0 {
            edited.remarks.push(format!(
                "{filled} without any weight took that of the surface round them, or of the \
                 nearest bone"
            ));
        }
        Ok(edited)
    }
}
