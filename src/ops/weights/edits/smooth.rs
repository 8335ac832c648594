//! The edit that blends each vertex with its neighbours.

use crate::model::{Rig, Scene};
use crate::ops::contract::{
    Context, Control, Declaration, Edit, EditError, Edited, Flag, Limits, Parameter, Section,
    Subject, Value,
};
use crate::ops::weights::smooth::smooth;

#[derive(Clone, Debug, PartialEq)]
pub struct Smooth {
    /// How far each round blends, from -1 to 1. A negative amount sharpens.
    pub amount: f32,
    pub rounds: usize,
}

impl Default for Smooth {
    fn default() -> Self {
        Self {
            amount: 1.0,
            rounds: 2,
        }
    }
}

impl Edit for Smooth {
    const DECLARATION: Declaration = Declaration {
        section: Some(Section::ChangeWeights),
        summary: "Blend each vertex with its neighbours.",
        flags: &[Flag::with_value("smooth", "N", "2")],
        ..Declaration::new(
            Subject::Weights,
            "Smooth",
            "Blend each vertex's weights with those of its neighbours",
        )
    };

    fn parameters(&mut self) -> Vec<Parameter<'_>> {
        let amount = Value::Number {
            number: &mut self.amount,
            limits: Limits::Between(-1.0, 1.0),
            control: Control::Percent,
        };
        let rounds = Value::Count {
            count: &mut self.rounds,
            most: 100,
        };
        vec![
            Parameter::new("Strength", "How far each pass blends", amount)
                .note("Below zero, it sharpens."),
            Parameter::new("Repeat", "How many passes to make", rounds)
                .note("times")
                .placeholder("N"),
        ]
    }

    fn label(&self, _: &Rig) -> String {
        if self.amount < 0.0 {
            "Sharpen"
        } else {
            "Smooth"
        }
        .to_owned()
    }

    fn effort(&self, vertices: usize, _: usize) -> usize {
        vertices * 4 * self.rounds
    }

    fn run(&self, scene: &Scene, context: &Context) -> Result<Edited, EditError> {
        let targets = context.targets(scene);
        let mut smoothed = scene.clone();
        for done in 0..self.rounds {
            context
                .progress
                .reached(done, self.rounds)
                .ok_or(EditError::Cancelled)?;
            smoothed = smooth(&smoothed, context.rules, &targets, self.amount);
        }
        Ok(smoothed.into())
    }
}
