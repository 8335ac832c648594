//! The edit that replaces keys which jump out of their curve.

use super::each_clip::{EditedClip, edit_each};
use crate::model::Scene;
use crate::ops::clips::sampled_skin::SampledSkin;
use crate::ops::clips::spikes::{Spike, spikes_in, without};
use crate::ops::contract::{Context, Declaration, Edit, EditError, Edited, Flag, Section, Subject};
use crate::text::counted;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ReplaceSpikes {
    /// Only the spikes that start at this time. `None` stands for all.
    pub at_secs: Option<f32>,
}

impl Edit for ReplaceSpikes {
    const DECLARATION: Declaration = Declaration {
        section: Some(Section::ClipRepairs),
        flags: &[Flag::switch("replace-spikes")],
        ..Declaration::new(
            Subject::Clips,
            "Replace Spikes",
            "Replace the keys that jump out of their curve, from their neighbours",
        )
    };

    fn fits_any_clip(&self) -> bool {
        self.at_secs.is_none()
    }

    fn run(&self, scene: &Scene, context: &Context) -> Result<Edited, EditError> {
        let skin = SampledSkin::new(scene);
        edit_each(scene, context, "No key spikes.", |_, clip| {
            let spikes = spikes_in(&skin, clip);
            let wanted: Vec<&Spike> = spikes
                .iter()
                .filter(|spike| self.at_secs.is_none_or(|secs| secs == spike.time_secs))
                .collect();
            let count = counted(wanted.len(), "spike", "spikes");
            let line = format!("Replaced {count} in {}.", clip.label());
            Ok(Some(EditedClip {
                clip: without(clip, &wanted),
                line,
            }))
        })
    }
}
