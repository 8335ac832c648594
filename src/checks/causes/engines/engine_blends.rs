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
use crate::ops::clips::{wide_turns, with_even_turns};
use crate::ops::{Context, EditError, Edited};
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

/// A straight blend lags most at this share of the way from one key to the next.
const MOST_LAGGING_SHARE: f32 = 0.21;
/// The lag is a warning if it moves the skin by this share of the size.
const LEAST_WARNING_DISTANCE: f32 = 0.005;
const MOST_MEASURED_TURNS: usize = 400;

/// How far the engine puts the skin from where it belongs, at one moment.
struct Lag {
    clip: usize,
    moment: PoseSource,
    metres: f32,
}

impl Lag {
    fn at(context: &CheckContext, clip: usize, time_secs: f32) -> Self {
        let sampled_skin = context.sampled_skin();
        let moment = PoseSource::Clip { clip, time_secs };
        let in_engine = context.view().pose(moment);
        let correct = sampled_skin.pose(clip, time_secs);
        Self {
            clip,
            moment,
            metres: sampled_skin.worst_distance(&in_engine, &correct, Vec3::ZERO),
        }
    }
}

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
                let time_secs = times[key] + MOST_LAGGING_SHARE * (times[key + 1] - times[key]);
                moments.push((clip, time_secs));
                joints.push(channel.node);
            }
        }
    }
    let worst = moments
        .iter()
        .step_by(moments.len() / MOST_MEASURED_TURNS + 1)
        .map(|&(clip, time_secs)| Lag::at(context, clip, time_secs))
        .max_by(|a, b| a.metres.total_cmp(&b.metres));
    let Some(worst) = worst else {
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
        severity: if worst.metres >= LEAST_WARNING_DISTANCE * context.sampled_skin().size {
            Severity::Warning
        } else {
            Severity::Info
        },
        joints,
        clip: Some(rig.clips[worst.clip].id),
        damage: Some(worst.metres),
        worst: Some(worst.moment.into()),
        ..CHECK.finding(message)
    }]
}

fn repair(scene: &Scene, _: &Context, _: &[&Finding]) -> Result<Edited, EditError> {
    let repaired = scene.with_rig(|rig| {
        for channel in rig.clips.iter_mut().flat_map(|clip| &mut clip.channels) {
            *channel = with_even_turns(channel);
        }
    });
    Ok(repaired.into())
}
