//! The edit that cuts the number of bones on each vertex.

use crate::model::{Rig, Scene};
use crate::ops::contract::{
    Context, Declaration, Edit, EditError, Edited, Flag, Parameter, Section, Subject, Value,
};
use crate::ops::weights::limit::errors::LimitErrors;
use crate::ops::weights::limit::fit::fit_limit;
use crate::ops::weights::prune::top_limit;

#[derive(Clone, Debug, PartialEq)]
pub struct Limit {
    pub count: usize,
    /// Keeps the bones that best reproduce the motion, and not the largest weights.
    pub fit: bool,
}

impl Default for Limit {
    fn default() -> Self {
        Self {
            count: 4,
            fit: true,
        }
    }
}

impl Edit for Limit {
    const DECLARATION: Declaration = Declaration {
        section: Some(Section::TidyWeights),
        short_name: "Limit",
        summary: "Cut the number of bones on each vertex.",
        flags: &[Flag::with_value("limit", "N", "4")],
        ..Declaration::new(
            Subject::Weights,
            "Limit Influences",
            "Leave at most a given number of bones on each vertex",
        )
    };

    fn parameters(&mut self) -> Vec<Parameter<'_>> {
        let count = Value::Count {
            count: &mut self.count,
            most: 64,
        };
        let ways = [
            (
                "Best fit",
                "Keep the bones and weights that best reproduce the motion in the clips",
            ),
            ("Largest", "Keep the largest weights, and normalize them"),
        ];
        let method = Value::Either {
            is_first: &mut self.fit,
            ways,
        };
        vec![
            Parameter::new("At most", "How many bones to leave on a vertex", count)
                .note("bones on a vertex")
                .placeholder("N"),
            Parameter::new("Keep", "Which bones to leave", method),
        ]
    }

    fn label(&self, _: &Rig) -> String {
        let method = if self.fit { "best fit" } else { "largest" };
        format!("Limit to {} by {method}", self.count)
    }

    fn effort(&self, vertices: usize, _: usize) -> usize {
        if self.fit { usize::MAX } else { vertices }
    }

    fn run(&self, scene: &Scene, context: &Context) -> Result<Edited, EditError> {
        let count = self.count;
        let vertices = &context.targets(scene).vertices;
        if !self.fit {
            return Ok(top_limit(scene, context.rules, vertices, count).into());
        }
        let fitted = fit_limit(scene, context.rules, vertices, count, context.progress)
            .ok_or(EditError::Cancelled)?;
        let largest = top_limit(scene, &context.rules.normalizing(), vertices, count);
        let [fit, top] = LimitErrors::of(scene, vertices, count, [&fitted, &largest]);
        let mut edited = Edited::from(fitted);
        if top.worst_mm > 0.0 {
            edited.remarks.push(format!(
                "the fit is off by {fit}; the largest {count} would be off by {top}"
            ));
        }
        Ok(edited)
    }
}
