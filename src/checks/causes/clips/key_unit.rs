//! Translation keys in the wrong unit. `ops::clips::unit_errors` has the evidence.
//!
//! Either a bone that carries others stays twice its own height under the floor, or swings over
//! half the size at six times gravity for most of a clip. Or most bones' keys are 10, 39.37, 100 or
//! 1000 times their rest length, either way.

use glam::Vec3;

use crate::animation::{Pose, PoseSource, clip_times};
use crate::checks::repair::by_their_edits;
use crate::checks::{Check, CheckContext, Finding, Repair, Severity, Tier, View};
use crate::model::{NodeId, Rig, sorted_set};
use crate::ops::AnyEdit;
use crate::ops::clips::edits::RescaleKeys;
use crate::ops::clips::{UnitError, rescaled, unit_errors};
use crate::text::listed;

pub static CHECK: Check = Check {
    code: "key-unit",
    title: "Keys are in the wrong unit",
    severity: Severity::Warning,
    why: "The character flies about, or sinks through the floor. Blender's Apply Scale \
         leaves this behind: it converts the skeleton and not its location keys.",
    cure: "Rescale the keys to the unit of the skeleton.",
    view: View::Motion,
    find,
    repair: Repair::judged(Tier::Offered, "Rescale the keys", by_their_edits),
};

/// The damage is measured at up to this many moments of each clip.
const MOMENTS_PER_CLIP: usize = 24;

fn find(context: &CheckContext) -> Vec<Finding> {
    let mut faults: Vec<Fault> = Vec::new();
    for (clip, found) in unit_errors(context.sampled_skin()).into_iter().enumerate() {
        let Some((error, bones)) = found else {
            continue;
        };
        match faults.iter_mut().find(|fault| fault.error == error) {
            Some(fault) => {
                fault.clips.push(clip);
                fault.bones.extend(bones);
            }
            None => faults.push(Fault {
                error,
                clips: vec![clip],
                bones,
            }),
        }
    }
    faults
        .into_iter()
        .map(|fault| finding(context, fault))
        .collect()
}

/// One wrong unit, with the places of the clips that have it.
struct Fault {
    error: UnitError,
    clips: Vec<usize>,
    bones: Vec<NodeId>,
}

/// The moment at which the wrong unit moves the skin furthest.
struct WorstMoment {
    clip: usize,
    time_secs: f32,
    damage: f32,
}

fn worst_moment(context: &CheckContext, clips: &[usize], repaired: &Rig) -> WorstMoment {
    let sampled_skin = context.sampled_skin();
    let mut worst = WorstMoment {
        clip: clips[0],
        time_secs: 0.0,
        damage: 0.0,
    };
    for &clip in clips {
        for time_secs in clip_times(&context.rig.clips[clip], MOMENTS_PER_CLIP) {
            let faulty = sampled_skin.pose(clip, time_secs);
            let correct = Pose::new(repaired, PoseSource::Clip { clip, time_secs });
            let damage = sampled_skin.worst_distance(&faulty, &correct, Vec3::ZERO);
            if damage > worst.damage {
                worst = WorstMoment {
                    clip,
                    time_secs,
                    damage,
                };
            }
        }
    }
    worst
}

fn finding(context: &CheckContext, fault: Fault) -> Finding {
    let Fault {
        error,
        clips,
        bones,
    } = fault;
    let rig = context.rig;
    let repaired = context.scene.with_rig(|edited| {
        for &clip in &clips {
            edited.clips[clip] = rescaled(rig, &rig.clips[clip], error);
        }
    });
    let worst = worst_moment(context, &clips, &repaired.rig);

    let joints = sorted_set(bones);
    let names: Vec<String> = clips.iter().map(|&clip| rig.clips[clip].label()).collect();
    let place = match &names[..] {
        [_] => String::new(),
        _ => format!(" of {}", listed(names.iter().map(String::as_str))),
    };
    let (times, how) = if error.factor > 1.0 {
        (error.factor, "far")
    } else {
        (error.factor.recip(), "little")
    };
    let mut finding = CHECK.finding(format!(
        "The translation keys{place} move {} {times:.0} times too {how}",
        rig.listed(&joints)
    ));
    if !error.is_in_offsets {
        finding.why =
            "The limbs are stretched out or shrunk together, as when a clip is copied from \
             a rig in another unit."
                .to_owned();
    }
    let ids: Vec<_> = clips.iter().map(|&clip| rig.clips[clip].id).collect();
    let change = RescaleKeys;
    let finding = context.about_clip(finding, worst.clip, worst.time_secs, worst.damage, change);
    // The repair covers every clip that has the fault, and not only the worst.
    let edit = AnyEdit::from(RescaleKeys).of_clips(ids);
    Finding {
        joints,
        repaired: Some(repaired),
        edit: Some(edit),
        ..finding
    }
}
