//! The edit that takes the travel out of a clip.

use super::each_clip::{EditedClip, edit_each};
use crate::model::Scene;
use crate::ops::clips::sampled_skin::SampledSkin;
use crate::ops::clips::travel::travel_of;
use crate::ops::contract::{Context, Declaration, Edit, EditError, Edited, Flag, Section, Subject};
use crate::text::length_text;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct PlayInPlace;

impl Edit for PlayInPlace {
    const DECLARATION: Declaration = Declaration {
        section: Some(Section::ClipRepairs),
        flags: &[Flag::switch("in-place")],
        ..Declaration::new(
            Subject::Clips,
            "Play in Place",
            "Take out the steady travel, and keep the sway and the bounce",
        )
    };

    fn run(&self, scene: &Scene, context: &Context) -> Result<Edited, EditError> {
        let rig = &scene.rig;
        let size = SampledSkin::new(scene).size;
        edit_each(
            scene,
            context,
            "Nothing carries the character away.",
            |_, clip| {
                let Some(travel) = travel_of(rig, clip, size) else {
                    return Ok(None);
                };
                let distance = length_text(travel.metres.length());
                let line = format!("Took {distance} of travel out of {}.", clip.label());
                Ok(Some(EditedClip {
                    clip: travel.taken_from(rig, clip),
                    line,
                }))
            },
        )
    }
}
