//! A cycle whose last pose is not its first. `edit::clips::Cycle` tells a cycle from a clip that
//! plays once.
//!
//! It ends over 0.5% of the size from its first pose. That is a note unless its name says that it
//! loops, and the pop is over 2% of the size and more than two and a half frames of motion.

use glam::Vec3;

use crate::animation::Pose;
use crate::checks::finding::by_rework;
use crate::checks::{Check, CheckContext, Finding, Repair, Severity, Tier, View};
use crate::model::NodeId;
use crate::ops::clips::{ClipChange, Cycle};

pub static CHECK: Check = Check {
    code: "loop-pop",
    title: "A loop does not close",
    severity: Severity::Warning,
    why: "If the clip loops, the character jumps from its last pose to its first each time round.",
    cure: "Close the loop, by spreading the difference over the clip.",
    view: View::Motion,
    find,
    repair: Repair::judged(Tier::Offered, "Close the loop", by_rework),
};

/// As a share of the size: the least pop that is a warning.
const PLAIN_TO_SEE: f32 = 0.02;
/// A cycle that leaves out its repeated last frame or two is off by their motion, which shows as a
/// hitch at most.
const FRAMES_OF_A_POP: f32 = 2.5;

fn find(context: &CheckContext) -> Vec<Finding> {
    let is_open = |(_, cycle): &(usize, &Cycle)| {
        cycle.mismatch >= Cycle::LEAST_MISMATCH * context.sampled_skin().size
    };
    context
        .cycles()
        .filter(is_open)
        .map(|(clip, cycle)| finding(context, clip, cycle))
        .collect()
}

fn finding(context: &CheckContext, clip: usize, cycle: &Cycle) -> Finding {
    let (sampled_skin, played) = (context.sampled_skin(), &context.rig.clips[clip]);
    let (first, last) = (
        sampled_skin.pose(clip, played.start_secs),
        sampled_skin.pose(clip, played.end_secs),
    );
    let damage = sampled_skin.worst_distance(
        &first,
        &last,
        cycle
            .travel
            .as_ref()
            .map_or(Vec3::ZERO, |travel| travel.metres),
    );
    let is_pop = cycle.is_named
        && damage > PLAIN_TO_SEE * sampled_skin.size
        && cycle.mismatch > FRAMES_OF_A_POP * cycle.frame_step;
    let furthest = furthest_turned(context, &first, &last);
    let turn = furthest.map(|(bone, degrees)| {
        format!(": {} is {degrees:.0}° away", context.rig.nodes.label(bone))
    });
    let finding = Finding {
        severity: if is_pop {
            Severity::Warning
        } else {
            Severity::Info
        },
        joints: Vec::from_iter(furthest.map(|(bone, _)| bone)),
        ..CHECK.finding(format!(
            "The last pose is not the first{}",
            turn.unwrap_or_default()
        ))
    };
    context.about_clip(
        finding,
        clip,
        played.end_secs,
        damage,
        ClipChange::CloseLoop,
    )
}

/// With its degrees. `None` if none turns by a whole one.
fn furthest_turned(context: &CheckContext, one: &Pose, other: &Pose) -> Option<(NodeId, f32)> {
    let rotation = |pose: &Pose, bone: NodeId| pose.locals[bone.index()].parts().rotation;
    let turns = context.rig.bones().map(|bone| {
        (
            bone,
            rotation(one, bone)
                .angle_between(rotation(other, bone))
                .to_degrees(),
        )
    });
    turns
        .filter(|&(_, degrees)| degrees >= 1.0)
        .max_by(|a, b| a.1.total_cmp(&b.1))
}
