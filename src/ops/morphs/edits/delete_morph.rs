//! The edit that takes morphs out of the file.

use super::chosen::chosen;
use crate::model::Scene;
use crate::ops::contract::{
    Context, Declaration, Edit, EditError, Edited, Flag, Parameter, Section, Subject,
};
use crate::ops::morphs::list::{edit_targets, names_text};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct DeleteMorph {
    pub morphs: Vec<String>,
}

impl Edit for DeleteMorph {
    const DECLARATION: Declaration = Declaration {
        section: Some(Section::MorphList),
        flags: &[Flag::switch("delete")],
        saves_room: true,
        ..Declaration::new(
            Subject::Shapes,
            "Delete Morph",
            "Take the morph out of every mesh, clip and expression that has it",
        )
    };

    fn parameters(&mut self) -> Vec<Parameter<'_>> {
        vec![chosen(&mut self.morphs)]
    }

    fn run(&self, scene: &Scene, _: &Context) -> Result<Edited, EditError> {
        let edited = edit_targets(scene, &self.morphs, |list, targets| list.delete(targets))?;
        Ok(Edited::new(
            edited,
            vec![format!("Deleted {}.", names_text(&self.morphs))],
        ))
    }
}
