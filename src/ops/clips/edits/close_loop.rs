//! The edit that makes a clip loop without a jump.

use super::each_clip::{EditedClip, edit_each};
use crate::model::Scene;
use crate::ops::clips::cycle::closed;
use crate::ops::clips::sampled_skin::SampledSkin;
use crate::ops::contract::{Context, Declaration, Edit, EditError, Edited, Flag, Section, Subject};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct CloseLoop;

impl Edit for CloseLoop {
    const DECLARATION: Declaration = Declaration {
        section: Some(Section::ClipRepairs),
        flags: &[Flag::switch("close-loop")],
        ..Declaration::new(
            Subject::Clips,
            "Close the Loop",
            "Make the last pose the first, by spreading the difference over the clip so that \
             neither pose nor speed jumps",
        )
    };

    fn run(&self, scene: &Scene, context: &Context) -> Result<Edited, EditError> {
        let size = SampledSkin::new(scene).size;
        edit_each(
            scene,
            context,
            "The last pose is the first already.",
            |_, clip| {
                let line = format!("Closed the loop of {}.", clip.label());
                Ok(Some(EditedClip {
                    clip: closed(&scene.rig, clip, size),
                    line,
                }))
            },
        )
    }
}
