//! Turns of over 60° from one key to the next, in an engine that blends quaternions in a straight
//! line.
//!
//! The damage is measured a fifth of the way through each turn, where that blend lags most. It is a
//! warning from 0.5% of the character's size.

use glam::Vec3;

use crate::animation::PoseSource;
use crate::checks::{Check, CheckContext, Finding, Repair, Severity, Tier, View};
use crate::engines::Rotations;
use crate::model::{Scene, sorted_set};
use crate::ops::Rules;
use crate::ops::clips::{wide_turns, with_even_turns};
use crate::progress::Progress;
use crate::text::counted;

pub static CHECK: Check = Check {
    code: "engine-blends",
    title: "Wide turns run unevenly in the engine",
    severity: Severity::Warning,
    why: "The engine blends rotation keys one component at a time, so a wide turn lags after \
         one key and rushes toward the next.",
    cure: "Add keys along each wide turn. No pose changes.",
    view: View::Motion,
    find,
    repair: Repair::exact(Tier::Engine, "Add keys", repair),
};

const WORST_SHARE: f32 = 0.21;
/// As a share of the size.
const NOTICEABLE: f32 = 0.005;
const MOST_MEASURED: usize = 400;

fn find(context: &CheckContext) -> Vec<Finding> {
    if context.engine.rotations != Rotations::NormalizedLerp {
        return Vec::new();
    }
    let rig = context.rig;
    let mut moments = Vec::new();
    let mut joints = Vec::new();
    for (clip, played) in rig.clips.iter().enumerate() {
        for channel in &played.channels {
            let times = &channel.times_secs;
            for key in wide_turns(channel) {
                moments.push((
                    clip,
                    times[key] + WORST_SHARE * (times[key + 1] - times[key]),
                ));
                joints.push(channel.node);
            }
        }
    }
    let measured = moments
        .iter()
        .step_by(moments.len() / MOST_MEASURED + 1)
        .map(|&(clip, time_secs)| {
            let moment = PoseSource::Clip { clip, time_secs };
            let sampled_skin = context.sampled_skin();
            (
                sampled_skin.worst_distance(
                    &context.view().pose(moment),
                    &sampled_skin.pose(clip, time_secs),
                    Vec3::ZERO,
                ),
                clip,
                moment,
            )
        });
    let Some((damage, clip, moment)) = measured.max_by(|a, b| a.0.total_cmp(&b.0)) else {
        return Vec::new();
    };

    let joints = sorted_set(joints);
    let message = format!(
        "{} plays {} of {} unevenly",
        context.engine.label,
        counted(moments.len(), "wide turn", "wide turns"),
        rig.listed(&joints)
    );
    vec![Finding {
        severity: if damage >= NOTICEABLE * context.sampled_skin().size {
            Severity::Warning
        } else {
            Severity::Info
        },
        joints,
        clip: Some(rig.clips[clip].id),
        damage: Some(damage),
        worst: Some(moment.into()),
        ..CHECK.finding(message)
    }]
}

fn repair(scene: &Scene, _: &Rules, _: &[&Finding], _: &Progress) -> Scene {
    scene.with_rig(|rig| {
        for channel in rig.clips.iter_mut().flat_map(|clip| &mut clip.channels) {
            *channel = with_even_turns(channel);
        }
    })
}
