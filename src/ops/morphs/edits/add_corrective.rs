//! The edit that keeps the volume of a joint with morph targets.

use crate::model::{MorphControl, NodeId, Rig, Scene};
use crate::ops::contract::{
    Context, Declaration, Edit, EditError, Edited, Flag, Parameter, Repeat, Section, Subject, Value,
};
use crate::ops::morphs::corrective::{corrective_name, with_corrective};
use crate::ops::morphs::list::edit_targets;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct AddCorrective {
    pub joint: Option<NodeId>,
}

impl Edit for AddCorrective {
    const DECLARATION: Declaration = Declaration {
        section: Some(Section::MorphList),
        flags: &[Flag::with_value("corrective", "BONE", "Forearm.L").repeated(Repeat::Separately)],
        applies_to: |rig| !rig.skins.is_empty() && !rig.clips.is_empty(),
        ..Declaration::new(
            Subject::Shapes,
            "Add Corrective",
            "Add a morph that gives a joint the shape that dual quaternions would, keyed in \
             every clip by how the joint turns",
        )
    };

    fn parameters(&mut self) -> Vec<Parameter<'_>> {
        vec![
            Parameter::new(
                "Joint",
                "The lower of the two bones that meet there",
                Value::SelectedBone {
                    bone: &mut self.joint,
                    without: "Select a bone",
                },
            )
            .placeholder("BONE")
            .required("Select the bone below the joint first"),
        ]
    }

    fn label(&self, rig: &Rig) -> String {
        format!("Add Corrective for {}", rig.listed(self.joint.as_slice()))
    }

    fn run(&self, scene: &Scene, _: &Context) -> Result<Edited, EditError> {
        let Some(joint) = self.joint else {
            return Ok(scene.clone().into());
        };
        let name = corrective_name(&scene.rig, joint);
        let earlier: Vec<String> = MorphControl::by_name(&scene.rig)
            .into_iter()
            .map(|control| control.name)
            .filter(|each| each.starts_with(&name))
            .collect();
        let bare = edit_targets(scene, &earlier, |list, targets| list.delete(targets))?;
        let Some((corrected, removed)) = with_corrective(&bare, joint)? else {
            let name = scene.rig.nodes.label(joint);
            let why = format!("No clip turns {name} far enough for its skin to lose volume.");
            return Ok(Edited::nothing(scene, &why));
        };
        Ok(Edited::new(
            corrected,
            vec![
                format!(
                    "Added {name}, which removes {:.0}% of the difference from dual quaternions \
                     between the keys.",
                    100.0 * removed
                ),
                "Clips that are added elsewhere will not drive it.".to_owned(),
            ],
        ))
    }
}
