//! The edit that gives clothes the morphs of the body under them.

use crate::model::{NodeId, Scene, VertexId};
use crate::ops::contract::{
    Context, Declaration, Edit, EditError, Edited, Flag, Parameter, Section, Subject, Value,
};
use crate::ops::morphs::list::names_text;
use crate::ops::morphs::{MorphError, Underlay};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct TransferMorphs {
    /// None stands for all that the mesh lacks.
    pub morphs: Vec<String>,
    pub mesh: Option<NodeId>,
}

impl Edit for TransferMorphs {
    const DECLARATION: Declaration = Declaration {
        section: Some(Section::ChangeMorph),
        flags: &[Flag::with_value("transfer-to", "MESH", "Shirt")],
        ..Declaration::new(
            Subject::Shapes,
            "Transfer Morphs",
            "Have a mesh follow the morph, or all morphs, of the skin that it lies on, in the \
             clips and expressions too",
        )
    };

    fn parameters(&mut self) -> Vec<Parameter<'_>> {
        vec![
            Parameter::new("Morph", "", Value::Morphs(&mut self.morphs)),
            Parameter::new(
                "To",
                "The mesh that is to follow",
                Value::Mesh {
                    node: &mut self.mesh,
                    without: "Choose a mesh",
                },
            )
            .placeholder("MESH"),
        ]
    }

    fn run(&self, scene: &Scene, _: &Context) -> Result<Edited, EditError> {
        let rig = &*scene.rig;
        let Some(node) = self.mesh else {
            return Ok(Edited::nothing(scene, "Choose the mesh that is to follow."));
        };
        let underlay = Underlay::new(scene);
        let all = &underlay.controls;
        let place = |name: &String| {
            all.iter()
                .position(|control| control.name == *name)
                .ok_or_else(|| MorphError::NotFound(name.clone()))
        };
        let mut controls = self
            .morphs
            .iter()
            .map(place)
            .collect::<Result<Vec<usize>, _>>()?;
        if controls.is_empty() {
            controls.extend(
                (0..all.len()).filter(|&at| all[at].bindings.iter().all(|each| each.node != node)),
            );
        }
        let parts = rig.part_ids().filter(|&part| rig.parts[part].node == node);
        let vertices: Vec<VertexId> = parts.flat_map(|part| rig.vertices_of(part)).collect();
        let mut reached = Vec::new();
        let edited =
            scene.with_rig(|rig| reached = underlay.make_follow(rig, &vertices, &controls));
        let names: Vec<String> = reached.into_iter().map(|at| all[at].name.clone()).collect();
        let mesh = rig.mesh_label(node);
        if names.is_empty() {
            return Ok(Edited::nothing(
                scene,
                &format!("No such morph of another mesh moves the skin near {mesh}."),
            ));
        }
        Ok(Edited::new(
            edited,
            vec![format!("{mesh} follows {} now.", names_text(&names))],
        ))
    }
}
