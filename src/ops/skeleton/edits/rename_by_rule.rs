//! The edit that renames all the bones by one rule.

use crate::model::Scene;
use crate::ops::contract::{
    Context, Declaration, Edit, EditError, Edited, Flag, Parameter, Repeat, Section, Subject, Value,
};
use crate::ops::skeleton::names::{NameRule, rename_by_rule};

#[derive(Clone, Debug, PartialEq)]
pub struct RenameByRule {
    pub rule: NameRule,
}

impl Default for RenameByRule {
    fn default() -> Self {
        Self {
            rule: NameRule {
                strips_prefix: true,
                ..NameRule::default()
            },
        }
    }
}

impl Edit for RenameByRule {
    const DECLARATION: Declaration = Declaration {
        section: Some(Section::BoneNames),
        flags: &[
            Flag::switch("strip-prefix"),
            Flag::with_value("replace", "FIND=NEW", "_L=.L").repeated(Repeat::Separately),
        ],
        ..Declaration::new(
            Subject::Skeleton,
            "Rename Bones",
            "Take a prefix off the names of all the bones, or replace text in them",
        )
    };

    fn parameters(&mut self) -> Vec<Parameter<'_>> {
        let NameRule {
            strips_prefix,
            find,
            replacement,
        } = &mut self.rule;
        let prefix_tip = "Take off a namespace such as mixamorig:, or a shared prefix such as DEF-";
        let find_tip = "The text to replace in every bone's name. Case counts";
        let replacement_tip = "Leave this empty to take the text out";
        vec![
            Parameter::new("Strip the prefix", prefix_tip, Value::Switch(strips_prefix))
                .placeholder("strip-prefix"),
            Parameter::new("Find", find_tip, Value::Text(find)).placeholder("FIND"),
            Parameter::new("Replace with", replacement_tip, Value::Text(replacement))
                .placeholder("NEW"),
        ]
    }

    fn run(&self, scene: &Scene, _: &Context) -> Result<Edited, EditError> {
        Ok(rename_by_rule(scene, &self.rule)?)
    }
}
