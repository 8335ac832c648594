//! The edit that sets the weight at which a morph rests.

use super::chosen::chosen;
use crate::model::Scene;
use crate::ops::contract::{
    Context, Control, Declaration, Edit, EditError, Edited, Flag, Limits, Parameter, Section,
    Subject, Value,
};
use crate::ops::morphs::list::{names_text, targets_named};

#[derive(Clone, Debug, PartialEq)]
pub struct SetDefaultWeight {
    pub morphs: Vec<String>,
    pub weight: f32,
}

impl Default for SetDefaultWeight {
    fn default() -> Self {
        Self {
            morphs: Vec::new(),
            weight: 1.0,
        }
    }
}

impl Edit for SetDefaultWeight {
    const DECLARATION: Declaration = Declaration {
        section: Some(Section::ChangeMorph),
        flags: &[Flag::with_value("default", "W", "0.5")],
        ..Declaration::new(
            Subject::Shapes,
            "Set Default Weight",
            "Set the weight that the morph has until a clip or a program gives it another",
        )
    };

    fn parameters(&mut self) -> Vec<Parameter<'_>> {
        vec![
            chosen(&mut self.morphs),
            Parameter::new(
                "Weight",
                "",
                Value::Number {
                    number: &mut self.weight,
                    limits: Limits::Between(-10.0, 10.0),
                    control: Control::Field {
                        step: 0.005,
                        decimals: 3,
                        unit: "",
                    },
                },
            )
            .placeholder("W"),
        ]
    }

    fn run(&self, scene: &Scene, _: &Context) -> Result<Edited, EditError> {
        let by_mesh = targets_named(&scene.rig, &self.morphs)?;
        let edited = scene.with_rig(|rig| {
            rig.edit_nodes(|nodes| {
                for node in nodes {
                    for &target in node
                        .mesh
                        .and_then(|mesh| by_mesh.get(&mesh))
                        .into_iter()
                        .flatten()
                    {
                        node.morph_weights[target] = self.weight;
                    }
                }
            })
        });
        Ok(Edited::new(
            edited,
            vec![format!(
                "The default weight of {} is {}.",
                names_text(&self.morphs),
                self.weight
            )],
        ))
    }
}
