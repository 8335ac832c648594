//! The edit that removes bones, each into the nearest bone above it.

use crate::model::{NodeId, Rig, Scene};
use crate::ops::contract::{
    Context, Declaration, Edit, EditError, Edited, Flag, Parameter, Repeat, Section, Subject, Value,
};
use crate::ops::skeleton::drop::remove;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct RemoveBones {
    pub bones: Vec<NodeId>,
}

impl Edit for RemoveBones {
    const DECLARATION: Declaration = Declaration {
        section: Some(Section::FewerBones),
        flags: &[Flag::with_value("remove", "NAME", "Toe.L,Toe.R").repeated(Repeat::Together)],
        ..Declaration::new(
            Subject::Skeleton,
            "Remove Bone",
            "Give the bone's weights to the bone above it. Its children keep their motion",
        )
    };

    fn parameters(&mut self) -> Vec<Parameter<'_>> {
        let bones = Value::SelectedBones(&mut self.bones);
        vec![
            Parameter::new("Bones", "The bones to remove", bones)
                .placeholder("NAME")
                .required("Select the bone to remove."),
        ]
    }

    fn label(&self, rig: &Rig) -> String {
        format!("Remove {}", rig.listed(&self.bones))
    }

    fn run(&self, scene: &Scene, context: &Context) -> Result<Edited, EditError> {
        Ok(remove(scene, &self.bones, &context.rules.locked)?)
    }
}
