//! Captured motion that trembles. `ops::clips::noisy_channels` tells noise from fast motion.
//!
//! It shows on at least four rotations at once, and on half of those that have a key on every
//! frame.

use rayon::prelude::*;

use crate::animation::PoseSource;
use crate::checks::repair::by_their_edits;
use crate::checks::{Check, CheckContext, Finding, Repair, Severity, Tier, View};
use crate::geometry::median;
use crate::ops::AnyEdit;
use crate::ops::clips::edits::SmoothJitter;
use crate::ops::clips::{is_captured, noisy_channels};

pub static CHECK: Check = Check {
    code: "jitter",
    title: "The motion trembles",
    severity: Severity::Warning,
    why: "Its keys are noisy, as raw motion capture is.",
    cure: "Smooth each rotation by as much as it trembles, which keeps the peaks of real motion.",
    view: View::Motion,
    find,
    repair: Repair::judged(Tier::Offered, "Smooth it", by_their_edits),
};

const FEWEST_NOISY: usize = 4;
const LEAST_NOISY_SHARE: f32 = 0.5;
/// Less noise than this is only a note.
const LEAST_WARNING_DEGREES: f32 = 0.4;

fn find(context: &CheckContext) -> Vec<Finding> {
    let finding = |clip: usize| {
        let played = &context.rig.clips[clip];
        let mut noisy = noisy_channels(played);
        let captured = played
            .channels
            .iter()
            .filter(|channel| is_captured(channel))
            .count();
        if noisy.len() < FEWEST_NOISY || (noisy.len() as f32) < LEAST_NOISY_SHARE * captured as f32
        {
            return None;
        }
        noisy.sort_by(|a, b| b.noise.total_cmp(&a.noise));
        let degrees = median(noisy.iter().map(|each| each.noise.to_degrees()).collect())?;
        Some(Finding {
            severity: if degrees < LEAST_WARNING_DEGREES {
                Severity::Info
            } else {
                CHECK.severity
            },
            joints: vec![played.channels[noisy[0].channel].node],
            clip: Some(played.id),
            worst: Some(
                PoseSource::Clip {
                    clip,
                    time_secs: played.start_secs.midpoint(played.end_secs),
                }
                .into(),
            ),
            edit: Some(AnyEdit::from(SmoothJitter).of_clips([played.id])),
            ..CHECK.finding(format!(
                "{} bones tremble by about {degrees:.1}° from key to key",
                noisy.len()
            ))
        })
    };
    (0..context.rig.clips.len())
        .into_par_iter()
        .filter_map(finding)
        .collect()
}
