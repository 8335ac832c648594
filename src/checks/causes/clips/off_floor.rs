//! A clip that has steps or stands, and stays clear of the floor or under it throughout.
//!
//! Clips that were keyed by hand dip and hop a great deal, so a sole that touches the floor at any
//! moment clears the clip. So does standing at a height of zero, where the rest pose does not.

use super::key_unit;
use crate::checks::repair::by_their_edits;
use crate::checks::walks::Walk;
use crate::checks::{Check, CheckContext, Finding, Repair, Severity, Tier, View};
use crate::geometry::median;
use crate::ops::clips::edits::PutOnFloor;

pub static CHECK: Check = Check {
    code: "off-floor",
    title: "The character floats or sinks",
    severity: Severity::Warning,
    why: "Its hips were keyed for legs of another length, or above another floor.",
    cure: "Put it on the floor, which moves the body until its planted soles touch.",
    view: View::Motion,
    find,
    repair: Repair::judged(Tier::Offered, "Put it on the floor", by_their_edits),
};

/// The soles stay over this share of the height from the floor.
const LEAST_CLEARANCE: f32 = 0.035;

fn find(context: &CheckContext) -> Vec<Finding> {
    let Some(walks) = context.walks() else {
        return Vec::new();
    };
    let clearance = LEAST_CLEARANCE * walks.footing.height;
    let finding = |(clip, walk): (usize, &Walk)| {
        walk.gait?;
        let lowest = walk.steps.lowest();
        let stays_off = |floor: f32| {
            lowest.iter().all(|height| height - floor > clearance)
                || lowest.iter().all(|height| floor - height > clearance)
        };
        if !stays_off(0.0) || !stays_off(-walks.footing.floor) || !walk.unbaked.is_empty() {
            return None;
        }
        let usual = median(lowest.clone())?;
        let frame = lowest.iter().position(|&height| height == usual)?;
        let message = if usual > 0.0 {
            "The character floats above its floor"
        } else {
            "The character is sunk into its floor"
        };
        let finding = Finding {
            joints: Vec::from_iter(context.anatomy().map(|anatomy| anatomy.hips)),
            ..CHECK.finding(message.to_owned())
        };
        Some(context.about_clip(
            finding,
            clip,
            walk.steps.times_secs[frame],
            usual.abs(),
            PutOnFloor,
        ))
    };
    context.each_walk().filter_map(finding).collect()
}

/// Takes out the findings of clips whose keys are in a wrong unit, which is why they are off the
/// floor.
pub fn drop_if_explained(findings: &mut Vec<Finding>) {
    if findings
        .iter()
        .any(|finding| finding.check.code == key_unit::CHECK.code)
    {
        findings.retain(|finding| finding.check.code != CHECK.code);
    }
}
