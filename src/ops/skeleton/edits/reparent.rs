//! The edit that hangs a bone from another.

use crate::model::{NodeId, Rig, Scene};
use crate::ops::contract::{
    Context, Declaration, Edit, EditError, Edited, Flag, Parameter, Picking, Repeat, Section,
    Subject, Value,
};
use crate::ops::skeleton::reparent::reparent;
use crate::ops::skeleton::require_whole_skins;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reparent {
    pub node: Option<NodeId>,
    pub parent: Option<NodeId>,
}

impl Edit for Reparent {
    const DECLARATION: Declaration = Declaration {
        section: Some(Section::ByHand),
        flags: &[Flag::with_value("reparent", "NAME=PARENT", "Foot.L=Shin.L")
            .repeated(Repeat::Separately)],
        ..Declaration::new(
            Subject::Skeleton,
            "Reparent Bone",
            "Hang a bone from another. It moves through the world as it did, in every clip",
        )
    };

    fn parameters(&mut self) -> Vec<Parameter<'_>> {
        vec![
            Parameter::new(
                "Bone",
                "The bone or node to hang elsewhere",
                Value::Node(&mut self.node),
            )
            .placeholder("NAME")
            .picked(Picking::AtStart)
            .required("Select the bone first."),
            Parameter::new("Under", "Its new parent", Value::Node(&mut self.parent))
                .placeholder("PARENT")
                .picked(Picking::ByClick),
        ]
    }

    fn label(&self, rig: &Rig) -> String {
        format!("Reparent {}", rig.listed(self.node.as_slice()))
    }

    fn run(&self, scene: &Scene, _: &Context) -> Result<Edited, EditError> {
        require_whole_skins(&scene.rig)?;
        match self.node.zip(self.parent) {
            Some((node, parent)) => Ok(reparent(scene, node, parent)?),
            None => Ok(Edited::nothing(
                scene,
                "Click the bone that it is to hang from.",
            )),
        }
    }
}
