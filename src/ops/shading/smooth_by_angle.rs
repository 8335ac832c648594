//! The edit that makes edges hard or smooth by how sharply they bend.

use super::renewal::with_new_normals;
use crate::model::{NodeId, Scene};
use crate::ops::contract::{
    Context, Control, Declaration, Edit, EditError, Edited, Flag, Limits, Parameter, Section,
    Subject, Value,
};
use crate::ops::normals::by_angle::smooth_by_angle;

#[derive(Clone, Debug, PartialEq)]
pub struct SmoothByAngle {
    pub degrees: f32,
    pub mesh: Option<NodeId>,
}

impl Default for SmoothByAngle {
    fn default() -> Self {
        Self {
            degrees: 40.0,
            mesh: None,
        }
    }
}

impl Edit for SmoothByAngle {
    const DECLARATION: Declaration = Declaration {
        section: Some(Section::Normals),
        flags: &[Flag::with_value("smooth-by-angle", "DEGREES", "40")],
        applies_to: |rig| !rig.parts.is_empty(),
        ..Declaration::new(
            Subject::Shapes,
            "Smooth by Angle",
            "Work out the normals again, with a hard edge wherever the surface bends by more \
             than an angle",
        )
    };

    fn parameters(&mut self) -> Vec<Parameter<'_>> {
        vec![
            Parameter::new(
                "Hard above",
                "",
                Value::Number {
                    number: &mut self.degrees,
                    limits: Limits::Between(0.0, 180.0),
                    control: Control::Field {
                        step: 0.5,
                        decimals: 0,
                        unit: "°",
                    },
                },
            )
            .placeholder("DEGREES"),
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
        Ok(with_new_normals(scene, self.mesh, |rig, weights, mesh| {
            smooth_by_angle(rig, weights, mesh, self.degrees)
        }))
    }
}
