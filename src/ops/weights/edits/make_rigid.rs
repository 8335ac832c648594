//! The edit that puts vertices wholly on one bone.

use super::paste::Paste;
use crate::model::{NodeId, Rig, Scene, VertexId, bone_weight, dominant_bone};
use crate::ops::contract::{
    Context, Declaration, Edit, EditError, Edited, Flag, Parameter, Section, Subject, Value,
};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct MakeRigid {
    /// `None` stands for the bone with the most weight on the vertices in scope.
    pub bone: Option<NodeId>,
}

impl Edit for MakeRigid {
    const DECLARATION: Declaration = Declaration {
        section: Some(Section::ChangeWeights),
        short_name: "Make rigid",
        summary: "Put vertices wholly on one bone.",
        flags: &[Flag::with_value("rigid", "BONE", "Head")],
        needs_selection: true,
        ..Declaration::new(
            Subject::Weights,
            "Make Rigid",
            "Put the chosen vertices wholly on one bone",
        )
    };

    fn parameters(&mut self) -> Vec<Parameter<'_>> {
        let bone = Value::SelectedBone {
            bone: &mut self.bone,
            without: "The strongest in the selection",
        };
        vec![Parameter::new("To bone", "The bone that they follow", bone).placeholder("BONE")]
    }

    fn label(&self, _: &Rig) -> String {
        Self::DECLARATION.short_name.to_owned()
    }

    fn run(&self, scene: &Scene, context: &Context) -> Result<Edited, EditError> {
        let Some(bone) = self
            .bone
            .or_else(|| strongest_bone(scene, &context.targets(scene).vertices))
        else {
            return Ok(scene.clone().into());
        };
        let mut edited = Paste {
            weights: [(bone, 1.0)].into_iter().collect(),
        }
        .run(scene, context)?;
        edited
            .remarks
            .push(format!("on {}", scene.rig.nodes.label(bone)));
        Ok(edited)
    }
}

/// Each vertex votes for its dominant bone, by that bone's weight.
fn strongest_bone(scene: &Scene, vertices: &[VertexId]) -> Option<NodeId> {
    let mut totals = vec![0.0f32; scene.rig.nodes.len()];
    for &vertex in vertices {
        if let Some(bone) = dominant_bone(scene, vertex) {
            totals[bone.index()] += bone_weight(scene, bone, vertex);
        }
    }
    scene
        .rig
        .bones()
        .max_by(|a, b| totals[a.index()].total_cmp(&totals[b.index()]))
}
