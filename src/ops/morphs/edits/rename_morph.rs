//! The edit that gives a morph another name.

use super::chosen::chosen;
use crate::model::Scene;
use crate::ops::contract::{
    Context, Declaration, Edit, EditError, Edited, Flag, Parameter, Section, Subject, Value,
};
use crate::ops::morphs::MorphError;
use crate::ops::morphs::list::targets_named;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct RenameMorph {
    pub morphs: Vec<String>,
    pub name: String,
}

impl Edit for RenameMorph {
    const DECLARATION: Declaration = Declaration {
        section: Some(Section::MorphList),
        flags: &[Flag::with_value("rename", "NEW", "Smile")],
        keeps_poses: true,
        ..Declaration::new(
            Subject::Shapes,
            "Rename Morph",
            "Give the morph another name, on every mesh that has it",
        )
    };

    fn parameters(&mut self) -> Vec<Parameter<'_>> {
        vec![
            chosen(&mut self.morphs),
            Parameter::new("New name", "", Value::Text(&mut self.name)).placeholder("NEW"),
        ]
    }

    fn run(&self, scene: &Scene, _: &Context) -> Result<Edited, EditError> {
        let [old] = &self.morphs[..] else {
            return Err(MorphError::SeveralRenamed.into());
        };
        let new = self.name.trim();
        if new.is_empty() || new == old {
            return Ok(Edited::nothing(scene, "Give it a new name."));
        }
        let mut meshes = scene.rig.meshes.to_vec();
        for (mesh, targets) in targets_named(&scene.rig, &self.morphs)? {
            let names = &mut meshes[mesh].morph_names;
            for target in targets {
                // The name of Maya's deformer stays before it.
                let name = format!(
                    "{}{new}",
                    names[target].strip_suffix(old.as_str()).unwrap_or_default()
                );
                if names.contains(&name) {
                    return Err(MorphError::NameTaken(name).into());
                }
                names[target] = name;
            }
        }
        Ok(Edited::new(
            scene.with_rig(|rig| rig.meshes = meshes.into()),
            vec![format!("Renamed {old} to {new}.")],
        ))
    }
}
