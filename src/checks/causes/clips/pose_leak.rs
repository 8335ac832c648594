//! Clips that leave without keys what other clips move. It is a note, unless the chosen engine puts
//! nothing back to rest when a clip starts.

use crate::checks::repair::by_their_edits;
use crate::checks::{Check, CheckContext, Finding, Repair, Severity, Tier, View};
use crate::model::sorted_set;
use crate::ops::clips::edits::CompleteClips;
use crate::ops::clips::{leaks, split_clips};
use crate::text::counted;

pub static CHECK: Check = Check {
    code: "pose-leak",
    title: "A pose can be left over from another clip",
    severity: Severity::Info,
    why: "An engine that resets nothing leaves those bones as the last clip had them. Clips \
     that are meant to be layered over others are made this way.",
    cure: "Key at rest, in each clip, what only the others move.",
    view: View::Motion,
    find,
    repair: Repair::exact(Tier::Offered, "Key them at rest", by_their_edits),
};

fn find(context: &CheckContext) -> Vec<Finding> {
    let rig = context.rig;
    // The parts of a split clip have a finding of their own, and must not get each other's keys.
    if split_clips(rig).iter().any(|split| split.is_named_alike) {
        return Vec::new();
    }
    let leaks = leaks(rig);
    let Some((clip, worst)) = leaks
        .iter()
        .enumerate()
        .filter(|(_, leaks)| !leaks.is_empty())
        .max_by_key(|(_, leaks)| leaks.len())
    else {
        return Vec::new();
    };
    let count = leaks.iter().filter(|leaks| !leaks.is_empty()).count();
    let nodes = sorted_set(worst.iter().map(|leak| leak.node).collect());
    let message = format!(
        "{} keys on what other clips move. After {}, for one, {} does not put back {}",
        counted(count, "clip lacks", "clips lack"),
        rig.clips[worst[0].from].label(),
        rig.clips[clip].label(),
        rig.nodes.label(worst[0].node)
    );
    let mut finding = Finding {
        joints: nodes,
        misplaces: false,
        edit: Some(CompleteClips.into()),
        ..CHECK.finding(message)
    };
    if context.engine.resets_nothing {
        finding.severity = Severity::Warning;
        finding.why = format!(
            "{} leaves those bones as the last clip had them.",
            context.engine.label
        );
    }
    vec![finding]
}
