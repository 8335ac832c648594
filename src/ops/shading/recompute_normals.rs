//! The edit that works out normals again, and keeps the hard edges.

use super::renewal::with_new_normals;
use crate::model::{NodeId, Scene};
use crate::ops::contract::{
    Context, Declaration, Edit, EditError, Edited, Flag, Parameter, Section, Subject, Value,
};
use crate::ops::morphs::{edit_targets, names_text};
use crate::ops::normals::smoothing;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct RecomputeNormals {
    /// With any, only their normals are worked out, and the base shape keeps its own.
    pub morphs: Vec<String>,
    pub mesh: Option<NodeId>,
}

impl Edit for RecomputeNormals {
    const DECLARATION: Declaration = Declaration {
        section: Some(Section::Normals),
        flags: &[Flag::switch("normals")],
        applies_to: |rig| !rig.parts.is_empty(),
        ..Declaration::new(
            Subject::Shapes,
            "Recompute Normals",
            "Work out the normals from the surface again, keeping the file's hard edges. With a \
             morph chosen, work out only those of the morph",
        )
    };

    fn parameters(&mut self) -> Vec<Parameter<'_>> {
        vec![
            Parameter::new("Morph", "", Value::Morphs(&mut self.morphs)),
            Parameter::new(
                "Mesh",
                "The mesh to work on",
                Value::Mesh {
                    node: &mut self.mesh,
                    without: "All meshes",
                },
            ),
        ]
    }

    fn run(&self, scene: &Scene, _: &Context) -> Result<Edited, EditError> {
        if self.morphs.is_empty() {
            return Ok(with_new_normals(scene, self.mesh, |rig, _, mesh| {
                smoothing::recompute(rig, mesh)
            }));
        }
        let renewed = edit_targets(scene, &self.morphs, |list, targets| {
            list.renew_normals(&scene.rig, targets)
        })?;
        Ok(Edited::new(
            renewed,
            vec![format!(
                "Worked out the normals of {} again.",
                names_text(&self.morphs)
            )],
        ))
    }
}
