//! The edit that renames bones one by one.

use crate::model::{NodeId, Scene};
use crate::ops::contract::{
    Context, Declaration, Edit, EditError, Edited, Flag, Parameter, Repeat, Subject, Value,
};
use crate::ops::skeleton::names::rename_bones;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct RenameBones {
    pub new_names: Vec<(NodeId, String)>,
}

impl Edit for RenameBones {
    const DECLARATION: Declaration = Declaration {
        flags: &[Flag::with_value("rename", "OLD=NEW", "Hips=Pelvis").repeated(Repeat::Together)],
        ..Declaration::new(
            Subject::Skeleton,
            "Rename Bones",
            "Give a bone another name",
        )
    };

    fn parameters(&mut self) -> Vec<Parameter<'_>> {
        let names = Value::NewNames(&mut self.new_names);
        vec![
            Parameter::new("Names", "The name that it has, and its new one", names)
                .placeholder("OLD=NEW"),
        ]
    }

    fn run(&self, scene: &Scene, _: &Context) -> Result<Edited, EditError> {
        Ok(rename_bones(scene, &self.new_names)?)
    }
}
