//! A cycle whose last pose is not its first. `ops::clips::Cycle` tells a cycle from a clip that
//! plays once.
//!
//! It ends over 0.5% of the size from its first pose. That is a note unless its name says that it
//! loops, and the pop is over 2% of the size and more than two and a half frames of motion.

use glam::Vec3;

use crate::animation::Pose;
use crate::checks::repair::by_their_edits;
use crate::checks::{Check, CheckContext, Finding, Repair, Severity, Tier, View};
use crate::model::NodeId;
use crate::ops::clips::Cycle;
use crate::ops::clips::edits::CloseLoop;

pub static CHECK: Check = Check {
    code: "loop-pop",
    title: "A loop does not close",
    severity: Severity::Warning,
    why: "If the clip loops, the character jumps from its last pose to its first each time round.",
    cure: "Close the loop, by spreading the difference over the clip.",
    view: View::Motion,
    find,
    repair: Repair::judged(Tier::Offered, "Close the loop", by_their_edits),
};

/// A pop is a warning only if it moves the skin by over this share of the size.
const LEAST_WARNING_DISTANCE: f32 = 0.02;
/// A cycle that leaves out its repeated last frame or two is off by their motion, which shows as a
/// hitch at most.
const LEAST_POP_FRAMES: f32 = 2.5;
/// The message names no bone that turns by less.
const LEAST_NAMED_DEGREES: f32 = 1.0;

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
    let sampled_skin = context.sampled_skin();
    let played = &context.rig.clips[clip];
    let first = sampled_skin.pose(clip, played.start_secs);
    let last = sampled_skin.pose(clip, played.end_secs);
    let travel = cycle
        .travel
        .as_ref()
        .map_or(Vec3::ZERO, |travel| travel.metres);
    let damage = sampled_skin.worst_distance(&first, &last, travel);
    let is_pop = cycle.is_named
        && damage > LEAST_WARNING_DISTANCE * sampled_skin.size
        && cycle.mismatch > LEAST_POP_FRAMES * cycle.frame_step;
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
    context.about_clip(finding, clip, played.end_secs, damage, CloseLoop)
}

/// The bone that turns furthest between two poses, with its angle in degrees.
fn furthest_turned(context: &CheckContext, one: &Pose, other: &Pose) -> Option<(NodeId, f32)> {
    let rotation = |pose: &Pose, bone: NodeId| pose.locals[bone.index()].parts().rotation;
    let angle = |bone: NodeId| rotation(one, bone).angle_between(rotation(other, bone));
    context
        .rig
        .bones()
        .map(|bone| (bone, angle(bone).to_degrees()))
        .filter(|&(_, degrees)| degrees >= LEAST_NAMED_DEGREES)
        .max_by(|(_, a), (_, b)| a.total_cmp(b))
}
