//! A clip that lies down throughout, and that a quarter or half turn would have walk or stand on
//! its floor. A death or a crawl would not.

use glam::Quat;

use crate::checks::repair::by_their_edits;
use crate::checks::walks::Walk;
use crate::checks::{Check, CheckContext, Finding, Repair, Severity, Tier, View};
use crate::ops::clips::edits::TurnUpright;

pub static CHECK: Check = Check {
    code: "clip-turned",
    title: "The clip plays lying down",
    severity: Severity::Warning,
    why: "Its keys take another axis for up than the skeleton does, as when one was exported \
     with Z up and the other with Y up.",
    cure: "Turn it upright.",
    view: View::Motion,
    find,
    repair: Repair::judged(Tier::All, "Turn it upright", by_their_edits),
};

fn find(context: &CheckContext) -> Vec<Finding> {
    let finding = |(clip, walk): (usize, &Walk)| {
        let radians = walk.uprighting?.turn.angle_between(Quat::IDENTITY);
        let finding = Finding {
            joints: Vec::from_iter(context.anatomy().map(|anatomy| anatomy.hips)),
            ..CHECK.finding(format!(
                "The whole character is turned over by {:.0}°",
                radians.to_degrees()
            ))
        };
        // That is how far the turn takes the top of the head.
        let damage = 2.0 * walk.steps.height * (radians / 2.0).sin();
        Some(context.about_clip(finding, clip, walk.steps.times_secs[0], damage, TurnUpright))
    };
    context.each_walk().filter_map(finding).collect()
}
