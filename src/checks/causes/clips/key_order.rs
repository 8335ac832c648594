//! Key times that are negative or do not increase. The repair sorts the keys, merges equal times,
//! and cuts what lies before zero.

use crate::checks::defects::{Breach, Effect};
use crate::checks::{Check, CheckContext, Finding, Repair, Severity, Tier, View};
use crate::model::{Channel, Clip, NodeId, Scene};
use crate::ops::{Rules, clips};
use crate::progress::Progress;
use crate::text::listed;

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
    let finding = |clip: &Clip| {
        let nodes_where = |is_faulty: fn(&Channel) -> bool| -> Vec<NodeId> {
            clip.channels
                .iter()
                .filter(|channel| is_faulty(channel))
                .map(|channel| channel.node)
                .collect()
        };
        let kinds = [
            (
                nodes_where(|channel| channel.was_unordered),
                Effect::Ambiguous,
                "do not increase",
            ),
            (nodes_where(starts_early), Effect::RuleOnly, "are negative"),
        ];
        let (nodes, effect, fault) = kinds.into_iter().find(|(nodes, ..)| !nodes.is_empty())?;
        let names = listed(nodes.iter().map(|&node| context.rig.nodes.label(node)));
        let message = format!("{} has key times that {fault}, on {names}", clip.title());
        let breach = Breach {
            effect,
            message,
            nodes,
            cure: Some(CHECK.cure),
        };
        Some(Finding {
            clip: Some(clip.id),
            ..breach.finding(&CHECK, "clip")
        })
    };
    context.rig.clips.iter().filter_map(finding).collect()
}

fn repair(scene: &Scene, _: &Rules, findings: &[&Finding], _: &Progress) -> Scene {
    let ordered = |channel: &Channel| {
        if channel.was_unordered || starts_early(channel) {
            clips::in_order(channel)
        } else {
            channel.clone()
        }
    };
    scene.with_rig(|rig| {
        for clip in rig
            .clips
            .iter_mut()
            .filter(|clip| findings.iter().any(|finding| finding.clip == Some(clip.id)))
        {
            clip.set_channels(clip.channels.iter().map(ordered).collect());
        }
    })
}
