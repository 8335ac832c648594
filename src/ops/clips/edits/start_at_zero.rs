//! The edit that takes the wait off the start of a clip.

use super::each_clip::{EditedClip, edit_each};
use crate::model::Scene;
use crate::ops::clips::timing::{first_key_secs, starting_at_zero};
use crate::ops::contract::{Context, Declaration, Edit, EditError, Edited, Flag, Section, Subject};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct StartAtZero;

impl Edit for StartAtZero {
    const DECLARATION: Declaration = Declaration {
        section: Some(Section::ClipTiming),
        flags: &[Flag::switch("start-at-zero")],
        keeps_poses: true,
        ..Declaration::new(
            Subject::Clips,
            "Start at Zero",
            "Move the keys so that the first is at time zero",
        )
    };

    fn run(&self, scene: &Scene, context: &Context) -> Result<Edited, EditError> {
        edit_each(
            scene,
            context,
            "The first key is at zero already.",
            |_, clip| {
                let secs = first_key_secs(clip);
                let line = format!("{} now starts {secs:.3} s earlier, at zero.", clip.label());
                Ok(Some(EditedClip {
                    clip: starting_at_zero(clip),
                    line,
                }))
            },
        )
    }
}
