//! The edit that takes the noise out of captured rotations.

use super::each_clip::{EditedClip, edit_each};
use crate::model::Scene;
use crate::ops::clips::jitter::{noisy_channels, smoothed};
use crate::ops::contract::{Context, Declaration, Edit, EditError, Edited, Flag, Section, Subject};
use crate::text::counted;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct SmoothJitter;

impl Edit for SmoothJitter {
    const DECLARATION: Declaration = Declaration {
        section: Some(Section::Motion),
        flags: &[Flag::switch("smooth")],
        ..Declaration::new(
            Subject::Clips,
            "Smooth Jitter",
            "Smooth each rotation that trembles, by as much as it trembles. The peaks of real \
             motion stay",
        )
    };

    fn run(&self, scene: &Scene, context: &Context) -> Result<Edited, EditError> {
        edit_each(scene, context, "No rotation trembles.", |_, clip| {
            let noisy = noisy_channels(clip);
            let mut smooth = clip.clone();
            for each in &noisy {
                smooth.channels[each.channel] = smoothed(&clip.channels[each.channel], each.noise);
            }
            let line = format!(
                "Smoothed {} of {}.",
                counted(noisy.len(), "rotation", "rotations"),
                clip.label()
            );
            Ok(Some(EditedClip { clip: smooth, line }))
        })
    }
}
