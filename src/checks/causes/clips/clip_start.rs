//! A first key that comes after time zero. The damage is how far the skin would have moved by then.

use glam::Vec3;
use rayon::prelude::*;

use crate::checks::repair::by_their_edits;
use crate::checks::{Check, CheckContext, Finding, Repair, Severity, Tier, View};
use crate::model::Channel;
use crate::ops::clips::edits::StartAtZero;
use crate::ops::clips::first_key_secs;

pub static CHECK: Check = Check {
    code: "clip-start",
    title: "A clip starts late",
    severity: Severity::Info,
    why: "Engines play a clip from time zero and hold its first key until then, so a loop \
         freezes for that long each time round.",
    cure: "Move the keys so that the first is at zero.",
    view: View::Motion,
    find,
    repair: Repair::exact(Tier::Offered, "Start at zero", by_their_edits),
};

/// A delay under this is shorter than any frame.
const LEAST_DELAY_SECS: f32 = 1e-3;

fn find(context: &CheckContext) -> Vec<Finding> {
    let sampled_skin = context.sampled_skin();
    let finding = |clip: usize| {
        let played = &context.rig.clips[clip];
        let late_secs = first_key_secs(played);
        let starts_late =
            late_secs >= LEAST_DELAY_SECS && played.channels.iter().any(Channel::moves);
        if !starts_late {
            return None;
        }
        // The damage is how far the skin would have come by the time that it starts.
        let damage = sampled_skin.worst_distance(
            &sampled_skin.pose(clip, late_secs),
            &sampled_skin.pose(clip, 2.0 * late_secs),
            Vec3::ZERO,
        );
        let finding = CHECK.finding(format!(
            "The first key comes {late_secs:.3} s after time zero"
        ));
        Some(context.about_clip(finding, clip, late_secs, damage, StartAtZero))
    };
    (0..context.rig.clips.len())
        .into_par_iter()
        .filter_map(finding)
        .collect()
}
