//! A cycle that carries the character away by over a tenth of its size.

use crate::checks::repair::by_their_edits;
use crate::checks::{Check, CheckContext, Finding, Repair, Severity, Tier, View};
use crate::ops::clips::Cycle;
use crate::ops::clips::edits::PlayInPlace;

pub static CHECK: Check = Check {
    code: "root-motion",
    title: "A cycle carries the character away",
    severity: Severity::Info,
    why: "Unless the engine takes this travel over as root motion, the character jumps back \
         each time the clip loops.",
    cure: "Make it play in place, which takes out the steady travel and keeps the sway and \
         the bounce.",
    view: View::Motion,
    find,
    repair: Repair::judged(Tier::Offered, "Play in place", by_their_edits),
};

fn find(context: &CheckContext) -> Vec<Finding> {
    let finding = |(clip, cycle): (usize, &Cycle)| {
        let travel = cycle.travel.as_ref()?;
        let message = format!(
            "The keys of {} carry the character away",
            context.rig.listed(&travel.carriers)
        );
        let finding = Finding {
            joints: travel.carriers.clone(),
            ..CHECK.finding(message)
        };
        Some(context.about_clip(
            finding,
            clip,
            context.rig.clips[clip].end_secs,
            travel.metres.length(),
            PlayInPlace,
        ))
    };
    context.cycles().filter_map(finding).collect()
}
