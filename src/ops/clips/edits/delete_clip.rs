//! The edit that takes clips out of the file.

use super::each_clip::clips_in_scope;
use crate::model::Scene;
use crate::ops::contract::{Context, Declaration, Edit, EditError, Edited, Flag, Section, Subject};
use crate::text::listed;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct DeleteClip;

impl Edit for DeleteClip {
    const DECLARATION: Declaration = Declaration {
        section: Some(Section::ClipList),
        flags: &[Flag::switch("delete").conflicting(&["rename", "duplicate"])],
        is_previewed: false,
        keeps_poses: true,
        ..Declaration::new(
            Subject::Clips,
            "Delete Clip",
            "Take the chosen clip out of the file",
        )
    };

    fn run(&self, scene: &Scene, context: &Context) -> Result<Edited, EditError> {
        let places = clips_in_scope(scene, context)?;
        let names: Vec<String> = places
            .iter()
            .map(|&place| scene.rig.clips[place].label())
            .collect();
        let line = format!("Deleted {}.", listed(names.iter().map(String::as_str)));
        let edited = scene.with_rig(|rig| {
            for &place in places.iter().rev() {
                rig.clips.remove(place);
            }
        });
        Ok(Edited::new(edited, vec![line]))
    }
}
