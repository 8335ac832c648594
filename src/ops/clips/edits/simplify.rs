//! The edit that drops the keys which make no visible difference.

use super::each_clip::{EditedClip, clips_in_scope, with_clips};
use crate::model::{Clip, Scene};
use crate::ops::clips::lever_arms::LeverArms;
use crate::ops::clips::sampled_skin::SampledSkin;
use crate::ops::clips::simplify::Simplifier;
use crate::ops::contract::{
    Context, Control, Declaration, Edit, EditError, Edited, Flag, Limits, Parameter, Section,
    Subject, Value,
};
use crate::text::grouped;

#[derive(Clone, Debug, PartialEq)]
pub struct Simplify {
    /// The furthest that a vertex may move.
    pub millimetres: f32,
}

impl Default for Simplify {
    fn default() -> Self {
        Self { millimetres: 1.0 }
    }
}

impl Edit for Simplify {
    const DECLARATION: Declaration = Declaration {
        section: Some(Section::ClipRepairs),
        flags: &[Flag::with_value("simplify", "MM", "1")],
        saves_room: true,
        ..Declaration::new(
            Subject::Clips,
            "Simplify",
            "Drop keys while no vertex moves by more than a given distance",
        )
    };

    fn parameters(&mut self) -> Vec<Parameter<'_>> {
        let distance = Value::Number {
            number: &mut self.millimetres,
            limits: Limits::Positive,
            control: Control::Slider {
                least: 0.05,
                most: 50.0,
                step: 0.02,
                decimals: 2,
                unit: " mm",
            },
        };
        vec![
            Parameter::new("Within", "The furthest that a vertex may move", distance)
                .placeholder("MM"),
        ]
    }

    fn run(&self, scene: &Scene, context: &Context) -> Result<Edited, EditError> {
        let rig = &scene.rig;
        let places = clips_in_scope(scene, context)?;
        let lever_arms = LeverArms::new(scene, SampledSkin::new(scene).size);
        let simplifier = Simplifier::new(rig, &lever_arms, self.millimetres / 1000.0);
        let mut results = Vec::new();
        for &place in &places {
            context
                .progress
                .reached(results.len(), places.len())
                .ok_or(EditError::Cancelled)?;
            let before = &rig.clips[place];
            let after = simplifier
                .simplified(place, context.progress)
                .ok_or(EditError::Cancelled)?;
            let line = format!(
                "{} goes from {} keys to {}.",
                before.label(),
                key_count(before),
                key_count(&after)
            );
            results.push((place, Some(EditedClip { clip: after, line })));
        }
        let edited = with_clips(scene, results, "No key can go within that distance.");
        // A compressor may have stored the keys in fewer bits than fewer keys would take.
        if (context.file_size)(&edited.scene) > (context.file_size)(scene) {
            let why = "The keys stay, because simplifying them would make the file larger.";
            return Ok(Edited::nothing(scene, why));
        }
        Ok(edited)
    }
}

fn key_count(clip: &Clip) -> String {
    grouped(
        clip.channels
            .iter()
            .map(|channel| channel.times_secs.len())
            .sum(),
    )
}
