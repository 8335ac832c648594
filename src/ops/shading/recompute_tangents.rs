//! The edit that works out tangents for normal maps.

use super::renewal::{meshes, reported};
use crate::model::{NodeId, Scene};
use crate::ops::contract::{
    Context, Declaration, Edit, EditError, Edited, Flag, Parameter, Section, Subject, Value,
};
use crate::ops::normals::tangents;
use crate::text::counted;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct RecomputeTangents {
    pub mesh: Option<NodeId>,
}

impl Edit for RecomputeTangents {
    const DECLARATION: Declaration = Declaration {
        section: Some(Section::Normals),
        flags: &[Flag::switch("tangents")],
        applies_to: |rig| !rig.parts.is_empty(),
        ..Declaration::new(
            Subject::Shapes,
            "Recompute Tangents",
            "Work out the tangents for normal maps by MikkTSpace, as glTF asks",
        )
    };

    fn parameters(&mut self) -> Vec<Parameter<'_>> {
        vec![Parameter::new(
            "Mesh",
            "The mesh to work on",
            Value::Mesh {
                node: &mut self.mesh,
                without: "All meshes",
            },
        )]
    }

    fn run(&self, scene: &Scene, _: &Context) -> Result<Edited, EditError> {
        let mut count = 0;
        let renewed = scene.with_rig_and_weights(|rig, weights| {
            for surface in meshes(&scene.rig, self.mesh)
                .into_iter()
                .flat_map(|mesh| scene.rig.surfaces_of_mesh(mesh))
            {
                count += usize::from(tangents::recompute(rig, weights, surface));
            }
        });
        if count == 0 {
            return Ok(Edited::nothing(
                scene,
                "Tangents need normals and UVs, and no mesh here has both.",
            ));
        }
        Ok(reported(
            scene,
            renewed,
            format!(
                "Worked out the tangents of {}.",
                counted(count, "primitive", "primitives")
            ),
        ))
    }
}
