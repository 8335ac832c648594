//! Translation keys in the wrong unit. `edit::clips::unit_errors` has the evidence.
//!
//! Either a bone that carries others stays twice its own height under the floor, or swings over half the size at six
//! times gravity for most of a clip. Or most bones' keys are 10, 39.37, 100 or 1000 times their rest length, either
//! way.

use glam::Vec3;

use crate::diagnostics::finding::by_rework;
use crate::diagnostics::{Check, Finding, Repair, Severity, Study, Tier, View};
use crate::edit::clips::{ClipChange, rescaled, unit_errors};
use crate::pose::{Base, Pose, clip_times};

pub static CHECK: Check = Check {
    code: "key-unit",
    title: "Keys are in the wrong unit",
    severity: Severity::Warning,
    why: "The character flies about, or sinks through the floor. Blender's Apply Scale leaves this behind: it converts the skeleton and not its location keys.",
    cure: "Rescale the keys to the unit of the skeleton.",
    view: View::Motion,
    find,
    repair: Repair::judged(Tier::Offered, "Rescale the keys", by_rework),
};

const TRIED_TIMES: usize = 24;

fn find(study: &Study) -> Vec<Finding> {
    let (rig, gauge) = (study.rig, study.gauge());
    let mut findings = Vec::new();
    for (clip, (error, joints)) in
        unit_errors(gauge).into_iter().enumerate().filter_map(|(clip, found)| Some((clip, found?)))
    {
        let played = &rig.clips[clip];
        let repaired = study.scene.with_rig(|edited| edited.clips[clip] = rescaled(rig, played, error));
        let damage_at = |time_secs: f32| {
            let right = Pose::new(&repaired.rig, Base::Clip { clip, time_secs });
            (time_secs, gauge.worst_distance(&gauge.pose(clip, time_secs), &right, Vec3::ZERO))
        };
        let worst =
            clip_times(played, TRIED_TIMES).into_iter().map(damage_at).max_by(|a, b| a.1.total_cmp(&b.1));
        let (time_secs, damage) = worst.unwrap_or_default();
        let (times, how) =
            if error.factor > 1.0 { (error.factor, "far") } else { (error.factor.recip(), "little") };
        let mut finding = CHECK
            .finding(format!("The translation keys move {} {times:.0} times too {how}", rig.listed(&joints)));
        if !error.is_in_offsets {
            finding.why = "The limbs are stretched out or shrunk together, as when a clip is copied from a rig in another unit.".to_owned();
        }
        let finding = Finding { joints, repaired: Some(repaired), ..finding };
        findings.push(study.about_clip(finding, clip, time_secs, damage, ClipChange::RescaleKeys));
    }
    findings
}
