//! Animation pointers that the chosen engine does not play, and hidden nodes that it draws.

use super::engine_refuses;
use crate::checks::{Check, CheckContext, Finding, Repair, Severity, Tier, View};
use crate::model::{Channel, Clip, Feature, NodeId, sorted_set};
use crate::text::listed;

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
    let clips = context.rig.clips.iter().filter(|_| loads_pointers);
    clips
        .flat_map(|clip| unplayed(context, clip))
        .chain(unhidden(context))
        .collect()
}

fn names(context: &CheckContext, nodes: &[NodeId]) -> String {
    listed(nodes.iter().map(|&node| context.rig.nodes.label(node)))
}

fn unplayed(context: &CheckContext, clip: &Clip) -> Vec<Finding> {
    let finding = |has_plain_form: bool| {
        let is_meant = |channel: &&Channel| {
            channel.by_pointer && channel.property.has_plain_channel() == has_plain_form
        };
        let nodes = sorted_set(
            clip.channels
                .iter()
                .filter(is_meant)
                .map(|channel| channel.node)
                .collect(),
        );
        let message = format!(
            "{} animates {} through KHR_animation_pointer, which {} does not play",
            clip.label(),
            names(context, &nodes),
            context.engine.label
        );
        (!nodes.is_empty()).then(|| Finding {
            clip: Some(clip.id),
            joints: nodes,
            ..CHECK.finding(message)
        })
    };
    let plain = finding(true).map(|each| Finding {
        features: vec![Feature::NodePointers],
        ..each
    });
    let cure = "Plain glTF has no such channel, so the engine needs a plug-in for it.".to_owned();
    let other = finding(false).map(|each| Finding {
        tier: None,
        joints: Vec::new(),
        cure,
        ..each
    });
    plain.into_iter().chain(other).collect()
}

fn unhidden(context: &CheckContext) -> Option<Finding> {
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
        names(context, &hidden),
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
