//! The edit that cuts the number of bones in all the skins together.

use std::collections::BTreeSet;

use crate::model::{NodeId, Rig, Scene};
use crate::ops::contract::{
    Context, Declaration, Edit, EditError, Edited, Flag, Parameter, Section, Subject, Value,
};
use crate::ops::skeleton::reduce::reduce;
use crate::text::counted;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reduce {
    pub count: usize,
    pub keep: BTreeSet<NodeId>,
}

impl Edit for Reduce {
    const DECLARATION: Declaration = Declaration {
        section: Some(Section::FewerBones),
        flags: &[Flag::with_value("max-joints", "N", "24")],
        saves_room: true,
        ..Declaration::new(
            Subject::Skeleton,
            "Reduce Bones",
            "Give up the bones whose loss shows least, and refit the weights. Locked bones stay",
        )
    };

    fn parameters(&mut self) -> Vec<Parameter<'_>> {
        let count = Value::BoneCount(&mut self.count);
        vec![
            Parameter::new("Bones", "How many bones are left", count).placeholder("N"),
            Parameter::new(
                "Keep",
                "The bones that must stay",
                Value::KeptBones(&mut self.keep),
            ),
        ]
    }

    fn label(&self, _: &Rig) -> String {
        format!("Reduce to {}", counted(self.count, "Bone", "Bones"))
    }

    fn run(&self, scene: &Scene, context: &Context) -> Result<Edited, EditError> {
        Ok(reduce(
            scene,
            self.count,
            &self.keep,
            &context.rules.locked,
            context.progress,
        )?)
    }
}
