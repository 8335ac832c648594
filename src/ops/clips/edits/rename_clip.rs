//! The edit that gives one clip another name.

use super::each_clip::clips_in_scope;
use crate::model::Scene;
use crate::ops::clips::error::ClipError;
use crate::ops::contract::{
    Context, Declaration, Edit, EditError, Edited, Flag, Parameter, Subject, Value,
};
use crate::ops::rename::{Named, rename};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct RenameClip {
    pub name: String,
}

impl Edit for RenameClip {
    const DECLARATION: Declaration = Declaration {
        flags: &[Flag::with_value("rename", "NEW", "Walk")],
        keeps_poses: true,
        ..Declaration::new(Subject::Clips, "Rename Clip", "Give one clip another name")
    };

    fn parameters(&mut self) -> Vec<Parameter<'_>> {
        vec![Parameter::new("Name", "", Value::Text(&mut self.name)).placeholder("NEW")]
    }

    fn run(&self, scene: &Scene, context: &Context) -> Result<Edited, EditError> {
        let places = clips_in_scope(scene, context)?;
        let [place] = places[..] else {
            return Err(ClipError::OneName(places.len()).into());
        };
        let clip = &scene.rig.clips[place];
        let renamed = rename(scene, &[(Named::Clip(clip.id), self.name.clone())])?;
        let line = format!("{} is now {}.", clip.label(), self.name.trim());
        Ok(Edited::new(renamed, vec![line]))
    }
}
