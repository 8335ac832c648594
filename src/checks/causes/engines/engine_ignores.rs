//! Animation pointers that the chosen engine does not play, and hidden nodes that it draws.

use super::engine_refuses;
use crate::checks::{Check, CheckContext, Finding, Repair, Severity, Tier, View};
use crate::model::{Channel, Clip, Feature, NodeId, sorted_set};

pub static CHECK: Check = Check {
    code: "engine-ignores",
    title: "The engine leaves out part of the file",
    severity: Severity::Warning,
    why: "Without a plug-in, the engine plays the clip as if these channels were not there.",
    cure: "Write them as plain channels, which mean the same.",
    view: View::Skeletons,
    find,
    repair: Repair::exact(Tier::Engine, "Write plain channels", engine_refuses::repair),
};

fn find(context: &CheckContext) -> Vec<Finding> {
    if context.engine.plays_extensions {
        return Vec::new();
    }
    // An engine that refuses pointers has its own finding.
    let lacks = context.engine.loader.lacks;
    let is_required = context
        .rig
        .storage
        .features
        .contains(&Feature::RequiredPointers);
    let loads_pointers = !(lacks.contains(&Feature::NodePointers)
        || is_required && lacks.contains(&Feature::RequiredPointers));
    let mut findings = Vec::new();
    if loads_pointers {
        for clip in context.rig.clips.iter() {
            findings.extend(unplayed(context, clip));
        }
    }
    findings.extend(drawn_though_hidden(context));
    findings
}

/// One finding for the clip's pointers that plain channels can replace, and one for the others.
fn unplayed(context: &CheckContext, clip: &Clip) -> Vec<Finding> {
    let (with_plain_form, without): (Vec<&Channel>, Vec<&Channel>) = clip
        .channels
        .iter()
        .filter(|channel| channel.by_pointer)
        .partition(|channel| channel.property.has_plain_channel());
    let mut findings = Vec::new();
    if !with_plain_form.is_empty() {
        findings.push(Finding {
            features: vec![Feature::NodePointers],
            ..about_pointers(context, clip, &with_plain_form)
        });
    }
    if !without.is_empty() {
        findings.push(Finding {
            tier: None,
            joints: Vec::new(),
            cure: "Plain glTF has no such channel, so the engine needs a plug-in for it."
                .to_owned(),
            ..about_pointers(context, clip, &without)
        });
    }
    findings
}

fn about_pointers(context: &CheckContext, clip: &Clip, channels: &[&Channel]) -> Finding {
    let nodes = sorted_set(channels.iter().map(|channel| channel.node).collect());
    let message = format!(
        "{} animates {} through KHR_animation_pointer, which {} does not play",
        clip.label(),
        context.rig.listed(&nodes),
        context.engine.label
    );
    Finding {
        clip: Some(clip.id),
        joints: nodes,
        ..CHECK.finding(message)
    }
}

fn drawn_though_hidden(context: &CheckContext) -> Option<Finding> {
    let rig = context.rig;
    let hiding = |node: NodeId| {
        rig.nodes
            .lineage(node)
            .find(|&above| !rig.nodes[above].is_visible)
    };
    let hidden = sorted_set(
        rig.parts
            .iter()
            .filter_map(|part| hiding(part.node))
            .collect(),
    );
    let message = format!(
        "KHR_node_visibility hides {}, which {} draws all the same",
        rig.listed(&hidden),
        context.engine.label
    );
    Some(Finding {
        node: Some(*hidden.first()?),
        tier: None,
        why: "Without a plug-in, the engine does not read that extension.".to_owned(),
        cure: "Hide these nodes in the engine, or leave them out of the export.".to_owned(),
        ..CHECK.finding(message)
    })
}
