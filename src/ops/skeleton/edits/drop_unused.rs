//! The edit that takes out the bones that do nothing.

use std::collections::BTreeSet;

use crate::model::{NodeId, Scene};
use crate::ops::contract::{
    Context, Declaration, Edit, EditError, Edited, Flag, Parameter, Section, Subject, Value,
};
use crate::ops::skeleton::drop::drop_unused;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct DropUnused {
    pub keep: BTreeSet<NodeId>,
}

impl Edit for DropUnused {
    const DECLARATION: Declaration = Declaration {
        section: Some(Section::FewerBones),
        flags: &[Flag::switch("drop-unused")],
        saves_room: true,
        ..Declaration::new(
            Subject::Skeleton,
            "Drop Unused Bones",
            "Take out the bones that have no weight and no other use. Locked bones stay",
        )
    };

    fn parameters(&mut self) -> Vec<Parameter<'_>> {
        vec![Parameter::new(
            "Keep",
            "The bones that must stay",
            Value::KeptBones(&mut self.keep),
        )]
    }

    fn run(&self, scene: &Scene, context: &Context) -> Result<Edited, EditError> {
        Ok(drop_unused(scene, &(&self.keep | &context.rules.locked))?)
    }
}
