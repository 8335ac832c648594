//! A first key that comes after time zero. The damage is how far the skin would have moved by then.

use glam::Vec3;
use rayon::prelude::*;

use crate::diagnostics::finding::by_rework;
use crate::diagnostics::{Check, Finding, Repair, Severity, Study, Tier, View};
use crate::edit::clips::{ClipChange, first_key_secs};
use crate::scene::Channel;

pub static CHECK: Check = Check {
    code: "clip-start",
    title: "A clip starts late",
    severity: Severity::Info,
    why: "Engines play a clip from time zero and hold its first key until then, so a loop freezes for that long each time round.",
    cure: "Move the keys so that the first is at zero.",
    view: View::Motion,
    find,
    repair: Repair::exact(Tier::Offered, "Start at zero", by_rework),
};

/// Less than this is shorter than any frame.
const LEAST_SECS: f32 = 1e-3;

fn find(study: &Study) -> Vec<Finding> {
    let gauge = study.gauge();
    let finding = |clip: usize| {
        let played = &study.rig.clips[clip];
        let late_secs = Some(first_key_secs(played))
            .filter(|&secs| secs >= LEAST_SECS && played.channels.iter().any(Channel::moves))?;
        // How far the skin would have come by the time that it starts.
        let damage = gauge.worst_distance(
            &gauge.pose(clip, late_secs),
            &gauge.pose(clip, 2.0 * late_secs),
            Vec3::ZERO,
        );
        let finding = CHECK.finding(format!("The first key comes {late_secs:.3} s after time zero"));
        Some(study.about_clip(finding, clip, late_secs, damage, ClipChange::StartAtZero))
    };
    (0..study.rig.clips.len()).into_par_iter().filter_map(finding).collect()
}
