//! The edit that gives vertices the weights of another vertex.

use crate::model::{Rig, Scene};
use crate::ops::contract::{
    Context, Declaration, Edit, EditError, Edited, NamedRow, Parameter, Section, Subject, Value,
};
use crate::ops::weights::named::SlotMap;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Paste {
    pub weights: NamedRow,
}

impl Edit for Paste {
    const DECLARATION: Declaration = Declaration {
        section: Some(Section::Clipboard),
        short_name: "Paste",
        summary: "Give vertices the weights of another vertex.",
        needs_selection: true,
        ..Declaration::new(
            Subject::Weights,
            "Paste Weights",
            "Give the selection the copied weights",
        )
    };

    fn parameters(&mut self) -> Vec<Parameter<'_>> {
        let weights = Value::CopiedWeights(&mut self.weights);
        vec![
            Parameter::new("From", "Remember the weights of the picked vertex", weights)
                .required("Copy the weights of a vertex first."),
        ]
    }

    fn label(&self, _: &Rig) -> String {
        "Paste weights".to_owned()
    }

    fn run(&self, scene: &Scene, context: &Context) -> Result<Edited, EditError> {
        let slots = SlotMap::new(&scene.rig);
        let goal = |vertex| {
            let row = slots.row(&scene.rig, vertex, &self.weights);
            (!row.is_empty()).then_some(row)
        };
        let settle = |vertex, row| context.rules.settle(scene, vertex, row, None);
        Ok(context.targets(scene).blend(scene, goal, settle).into())
    }
}
