//! The edit that rescales the keys which `key-unit` finds.

use super::each_clip::{EditedClip, edit_each};
use crate::model::Scene;
use crate::ops::clips::sampled_skin::SampledSkin;
use crate::ops::clips::units::{rescaled, unit_errors};
use crate::ops::contract::{Context, Declaration, Edit, EditError, Edited, Flag, Section, Subject};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct RescaleKeys;

impl Edit for RescaleKeys {
    const DECLARATION: Declaration = Declaration {
        section: Some(Section::ClipRepairs),
        flags: &[Flag::switch("rescale-keys")],
        takes_all_clips: true,
        ..Declaration::new(
            Subject::Clips,
            "Rescale Keys",
            "Rescale translation keys that are in another unit than the skeleton",
        )
    };

    fn run(&self, scene: &Scene, context: &Context) -> Result<Edited, EditError> {
        let errors = unit_errors(&SampledSkin::new(scene));
        edit_each(
            scene,
            context,
            "No keys are in the wrong unit.",
            |place, clip| {
                let Some(Some((error, _))) = errors.get(place) else {
                    return Ok(None);
                };
                let line = format!(
                    "Divided the translation keys of {} by {}.",
                    clip.label(),
                    error.factor
                );
                Ok(Some(EditedClip {
                    clip: rescaled(&scene.rig, clip, *error),
                    line,
                }))
            },
        )
    }
}
