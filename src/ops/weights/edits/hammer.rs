//! The edit that replaces weights with those around them.

use crate::model::Scene;
use crate::ops::contract::{Context, Declaration, Edit, EditError, Edited, Flag, Section, Subject};
use crate::ops::weights::fill::surrounding_rows;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Hammer;

impl Edit for Hammer {
    const DECLARATION: Declaration = Declaration {
        section: Some(Section::ChangeWeights),
        summary: "Replace weights with those around them.",
        flags: &[Flag::switch("hammer")],
        needs_selection: true,
        ..Declaration::new(
            Subject::Weights,
            "Hammer",
            "Give the chosen vertices the weights that their neighbours suggest",
        )
    };

    fn effort(&self, vertices: usize, _: usize) -> usize {
        vertices * (10 + vertices.isqrt())
    }

    fn run(&self, scene: &Scene, context: &Context) -> Result<Edited, EditError> {
        let targets = context.targets(scene);
        let rows = surrounding_rows(scene, &targets.vertices);
        let goal = |vertex| Some(rows[targets.vertices.binary_search(&vertex).ok()?].clone());
        let settle = |vertex, row| context.rules.settle_spread(scene, vertex, row);
        Ok(targets.blend(scene, goal, settle).into())
    }
}
