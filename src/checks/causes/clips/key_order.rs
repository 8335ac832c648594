//! Key times that are negative or do not increase. The repair sorts the keys, merges equal times,
//! and cuts what lies before zero.

use crate::checks::defects::{Effect, RuleViolation};
use crate::checks::{Check, CheckContext, Finding, Repair, Severity, Tier, View};
use crate::model::{Channel, Clip, NodeId, Rig, Scene};
use crate::ops::clips;
use crate::ops::{Context, EditError, Edited};

pub static CHECK: Check = Check {
    code: "key-order",
    title: "Key times do not increase",
    severity: Severity::Error,
    why: "Engines search keys by time, and jump or freeze where they are out of order. \
         Rigscope plays them sorted.",
    cure: "Sort the keys, merge those at one time, and start at time zero.",
    view: View::Skeletons,
    find,
    repair: Repair::judged(Tier::All, "Sort the keys", repair),
};

fn starts_early(channel: &Channel) -> bool {
    channel.times_secs[0] < 0.0
}

fn find(context: &CheckContext) -> Vec<Finding> {
    let rig = context.rig;
    rig.clips
        .iter()
        .filter_map(|clip| finding(rig, clip))
        .collect()
}

fn finding(rig: &Rig, clip: &Clip) -> Option<Finding> {
    let nodes_where = |is_faulty: fn(&Channel) -> bool| -> Vec<NodeId> {
        let faulty = clip.channels.iter().filter(|channel| is_faulty(channel));
        faulty.map(|channel| channel.node).collect()
    };
    let violation = |effect: Effect, fault: &str, nodes: Vec<NodeId>| RuleViolation {
        effect,
        message: format!(
            "{} has key times that {fault}, on {}",
            clip.title(),
            rig.listed(&nodes)
        ),
        nodes,
        cure: Some(CHECK.cure),
    };
    let unordered = nodes_where(|channel| channel.was_unordered);
    let early = nodes_where(starts_early);
    let worst = if !unordered.is_empty() {
        violation(Effect::Ambiguous, "do not increase", unordered)
    } else if !early.is_empty() {
        violation(Effect::RuleOnly, "are negative", early)
    } else {
        return None;
    };
    Some(Finding {
        clip: Some(clip.id),
        ..worst.finding(&CHECK, "clip")
    })
}

fn repair(scene: &Scene, _: &Context, findings: &[&Finding]) -> Result<Edited, EditError> {
    let ordered = |channel: &Channel| {
        if channel.was_unordered || starts_early(channel) {
            clips::in_order(channel)
        } else {
            channel.clone()
        }
    };
    let repaired = scene.with_rig(|rig| {
        for clip in rig.clips.iter_mut() {
            if findings.iter().any(|finding| finding.clip == Some(clip.id)) {
                clip.set_channels(clip.channels.iter().map(ordered).collect());
            }
        }
    });
    Ok(repaired.into())
}
