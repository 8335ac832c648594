//! The edit that hands one bone's weight to another.

use crate::model::{NodeId, Rig, Scene};
use crate::ops::contract::{
    Context, Control, Declaration, Edit, EditError, Edited, Flag, Limits, Parameter, Repeat,
    Section, Subject, Value,
};
use crate::ops::weights::adjust::move_weight;

#[derive(Clone, Debug, PartialEq)]
pub struct MoveWeight {
    pub from: Option<NodeId>,
    pub to: Option<NodeId>,
    /// How much of the weight moves, from 0 to 1.
    pub share: f32,
}

impl Default for MoveWeight {
    fn default() -> Self {
        Self {
            from: None,
            to: None,
            share: 1.0,
        }
    }
}

impl Edit for MoveWeight {
    const DECLARATION: Declaration = Declaration {
        section: Some(Section::ChangeWeights),
        short_name: "Move weight",
        summary: "Hand one bone's weight to another.",
        flags: &[Flag::with_value("move", "FROM=TO", "Toe.L=Foot.L").repeated(Repeat::Separately)],
        ..Declaration::new(
            Subject::Weights,
            "Move Weight",
            "Hand one bone's weight to another bone",
        )
    };

    fn parameters(&mut self) -> Vec<Parameter<'_>> {
        let from = Value::SelectedBone {
            bone: &mut self.from,
            without: "None is selected",
        };
        let share = Value::Number {
            number: &mut self.share,
            limits: Limits::Between(0.0, 1.0),
            control: Control::Percent,
        };
        vec![
            Parameter::new("From bone", "The bone that gives up its weight", from)
                .placeholder("FROM")
                .required("Select the bone that gives up its weight."),
            Parameter::new(
                "To bone",
                "The bone that receives",
                Value::Bone(&mut self.to),
            )
            .placeholder("TO")
            .required("Choose the bone that gets the weight."),
            Parameter::new("Amount", "How much of the weight to move", share).note("of its weight"),
        ]
    }

    fn label(&self, rig: &Rig) -> String {
        let name = |bone: Option<NodeId>| bone.map_or("no bone", |bone| rig.nodes.label(bone));
        format!("Move {} to {}", name(self.from), name(self.to))
    }

    fn run(&self, scene: &Scene, context: &Context) -> Result<Edited, EditError> {
        let Some((from, to)) = self.from.zip(self.to) else {
            return Ok(scene.clone().into());
        };
        Ok(move_weight(
            scene,
            context.rules,
            &context.targets(scene),
            [from, to],
            self.share,
        )
        .into())
    }
}
