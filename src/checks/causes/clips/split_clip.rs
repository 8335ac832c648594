//! One animation that arrived as several clips. `ops::clips::split_clips` finds them.
//!
//! It is a warning if their names differ only in a number. Otherwise they may be layers that the
//! engine is meant to mix.

use crate::animation::PoseSource;
use crate::checks::repair::by_their_edits;
use crate::checks::{Check, CheckContext, Finding, Repair, Severity, Tier, View};
use crate::ops::AnyEdit;
use crate::ops::clips::edits::MergeClips;
use crate::ops::clips::{SplitClip, split_clips};
use crate::text::listed;

pub static CHECK: Check = Check {
    code: "split-clip",
    title: "One animation is split over several clips",
    severity: Severity::Warning,
    why: "Each moves a different part of the character for the same time, so no one of them \
     plays it all. Exporters write a clip for each object or action.",
    cure: "Merge them into one clip.",
    view: View::Motion,
    find,
    repair: Repair::judged(Tier::Offered, "Merge them", by_their_edits),
};

fn find(context: &CheckContext) -> Vec<Finding> {
    let finding = |split: SplitClip| {
        let clips = split.clips.iter().map(|&place| &context.rig.clips[place]);
        let names: Vec<String> = clips.clone().map(|clip| clip.label()).collect();
        let ids: Vec<_> = clips.map(|clip| clip.id).collect();
        let first = &context.rig.clips[split.clips[0]];
        Finding {
            severity: if split.is_named_alike {
                CHECK.severity
            } else {
                Severity::Info
            },
            clip: Some(first.id),
            worst: Some(
                PoseSource::Clip {
                    clip: split.clips[0],
                    time_secs: first.start_secs.midpoint(first.end_secs),
                }
                .into(),
            ),
            edit: Some(AnyEdit::from(MergeClips).of_clips(ids)),
            ..CHECK.finding(format!(
                "{} each move only a part of the character",
                listed(names.iter().map(String::as_str))
            ))
        }
    };
    split_clips(context.rig).into_iter().map(finding).collect()
}
