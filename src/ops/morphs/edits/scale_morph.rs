//! The edit that makes morphs stronger or weaker.

use super::chosen::chosen;
use crate::model::Scene;
use crate::ops::contract::{
    Context, Control, Declaration, Edit, EditError, Edited, Flag, Limits, Parameter, Section,
    Subject, Value,
};
use crate::ops::morphs::list::{edit_targets, names_text};

#[derive(Clone, Debug, PartialEq)]
pub struct ScaleMorph {
    pub morphs: Vec<String>,
    pub factor: f32,
}

impl Default for ScaleMorph {
    fn default() -> Self {
        Self {
            morphs: Vec::new(),
            factor: 1.0,
        }
    }
}

impl Edit for ScaleMorph {
    const DECLARATION: Declaration = Declaration {
        section: Some(Section::ChangeMorph),
        flags: &[Flag::with_value("scale", "S", "0.5")],
        ..Declaration::new(
            Subject::Shapes,
            "Scale Morph",
            "Make the morph move its vertices this many times as far",
        )
    };

    fn parameters(&mut self) -> Vec<Parameter<'_>> {
        vec![
            chosen(&mut self.morphs),
            Parameter::new(
                "Factor",
                "",
                Value::Number {
                    number: &mut self.factor,
                    limits: Limits::Between(-1000.0, 1000.0),
                    control: Control::Field {
                        step: 0.005,
                        decimals: 3,
                        unit: "",
                    },
                },
            )
            .placeholder("S"),
        ]
    }

    fn run(&self, scene: &Scene, _: &Context) -> Result<Edited, EditError> {
        let edited = edit_targets(scene, &self.morphs, |list, targets| {
            for &target in targets {
                list.targets[target].scale(|_, _| self.factor);
            }
        })?;
        Ok(Edited::new(
            edited,
            vec![format!(
                "Scaled {} by {}.",
                names_text(&self.morphs),
                self.factor
            )],
        ))
    }
}
