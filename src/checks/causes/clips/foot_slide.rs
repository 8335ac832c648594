//! A clip that takes steps and travels, and whose planted feet drift steadily because the travel
//! does not match the stride. Feet that only wobble, and a cycle that plays in place, are not this.

use crate::anatomy::Limb;
use crate::checks::repair::by_their_edits;
use crate::checks::walks::Walk;
use crate::checks::{Check, CheckContext, Finding, Repair, Severity, Tier, View};
use crate::ops::clips::edits::PlantFeet;
use crate::symptoms::Gait;

pub static CHECK: Check = Check {
    code: "foot-slide",
    title: "The feet skate",
    severity: Severity::Warning,
    why: "The body travels at another speed than the legs step.",
    cure: "Plant the feet, which makes the travel match the stride and holds each planted foot \
     still.",
    view: View::Motion,
    find,
    repair: Repair::judged(Tier::Offered, "Plant the feet", by_their_edits),
};

/// Over the clip, the feet drift by more than these shares of the travel and of the height.
const LEAST_SHARE_OF_TRAVEL: f32 = 0.12;
const LEAST_SHARE_OF_HEIGHT: f32 = 0.08;

fn find(context: &CheckContext) -> Vec<Finding> {
    let finding = |(clip, walk): (usize, &Walk)| {
        let travel = walk.travel.filter(|_| walk.gait == Some(Gait::Steps))?;
        let steps = &walk.steps;
        let drift = (steps.drift() * steps.length_secs()).dot(travel.normalize());
        if drift.abs()
            < (LEAST_SHARE_OF_TRAVEL * travel.length()).max(LEAST_SHARE_OF_HEIGHT * steps.height)
        {
            return None;
        }
        // A foot that scrapes the floor as it swings makes the other seem to drift the other way.
        if drift * steps.mean_contact_velocity().dot(travel) < 0.0 {
            return None;
        }
        let way = if drift > 0.0 {
            "forward, since the body travels farther than it steps"
        } else {
            "backward, since the body steps farther than it travels"
        };
        let legs = context.anatomy()?.legs().iter();
        let finding = Finding {
            joints: legs.map(Limb::last).collect(),
            ..CHECK.finding(format!("The planted feet slide {way}"))
        };
        Some(context.about_clip(
            finding,
            clip,
            context.rig.clips[clip].end_secs,
            drift.abs(),
            PlantFeet,
        ))
    };
    context.each_walk().filter_map(finding).collect()
}
