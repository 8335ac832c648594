//! The edit that removes small weights.

use crate::model::{Rig, Scene};
use crate::ops::contract::{
    Context, Control, Declaration, Edit, EditError, Edited, Flag, Limits, Parameter, Section,
    Subject, Value,
};
use crate::ops::weights::prune::prune;

#[derive(Clone, Debug, PartialEq)]
pub struct Prune {
    pub below: f32,
}

impl Default for Prune {
    fn default() -> Self {
        Self { below: 0.01 }
    }
}

impl Edit for Prune {
    const DECLARATION: Declaration = Declaration {
        section: Some(Section::TidyWeights),
        summary: "Remove weights that are too small to matter.",
        flags: &[Flag::with_value("prune", "BELOW", "0.01")],
        ..Declaration::new(
            Subject::Weights,
            "Prune",
            "Remove the weights below a threshold",
        )
    };

    fn parameters(&mut self) -> Vec<Parameter<'_>> {
        let below = Value::Number {
            number: &mut self.below,
            limits: Limits::Between(0.0, 1.0),
            control: Control::Slider {
                least: 0.001,
                most: 0.5,
                step: 0.001,
                decimals: 3,
                unit: "",
            },
        };
        vec![
            Parameter::new("Below weight", "Prune the weights below this", below)
                .placeholder("BELOW"),
        ]
    }

    fn label(&self, _: &Rig) -> String {
        format!("Prune below {:.3}", self.below)
    }

    fn run(&self, scene: &Scene, context: &Context) -> Result<Edited, EditError> {
        Ok(prune(
            scene,
            context.rules,
            &context.targets(scene).vertices,
            self.below,
        )
        .into())
    }
}
