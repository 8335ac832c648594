//! Rotations whose length misses 1 by more than the validator's 0.00769. The repair scales cubic
//! tangents alike.
//!
//! The damage is measured in the rest pose, or round the worst key of each of the eight worst
//! bones, on an even sample of a large mesh.

use glam::Vec4;
use rayon::prelude::*;

use crate::animation::{Pose, PoseSource};
use crate::checks::damage::{WorstDistance, worst_distance};
use crate::checks::rotations::{by_clip, keys, mended};
use crate::checks::{Check, CheckContext, Finding, Repair, Severity, Tier, View};
use crate::engines::{Engine, Rotations};
use crate::model::{Channel, NodeId, Rig, Scene, UNIT_TOLERANCE, VertexId};
use crate::ops::{Context, EditError, Edited};

/// Damage is measured on this many vertices for all the findings together.
const VERTEX_BUDGET: usize = 200_000;
const FEWEST_VERTICES_PER_FINDING: usize = 1000;
const MOST_CHANNELS_PER_FINDING: usize = 8;

pub static CHECK: Check = Check {
    code: "quaternion-length",
    title: "Rotations are not of unit length",
    severity: Severity::Error,
    why: "An engine that does not normalize them, such as Babylon.js, distorts the bone and \
         everything below it, and that is the distance given.",
    cure: "Normalize the rotations.",
    view: View::Skeletons,
    find,
    repair: Repair::exact(Tier::Safe, "Normalize", repair),
};

fn is_not_unit(key: Vec4) -> bool {
    (key.length() - 1.0).abs() > UNIT_TOLERANCE
}

/// A key of length 0 has no direction to keep.
fn can_be_mended(channel: &Channel) -> bool {
    keys(channel).any(|key| is_not_unit(key) && key.try_normalize().is_some())
}

fn find(context: &CheckContext) -> Vec<Finding> {
    let nodes = &context.rig.nodes;
    let at_rest = nodes.iter().filter_map(|(id, node)| {
        let length = node
            .raw_rotation
            .filter(|&raw| is_not_unit(raw.into()))?
            .length();
        let message = format!("{} has a rotation of length {length:.3}", nodes.label(id));
        Some(Finding {
            node: Some(id),
            joints: vec![id],
            ..CHECK.finding(message)
        })
    });
    let keyed = by_clip(
        context,
        &CHECK,
        "rotation keys that are not of unit length",
        |channel| keys(channel).position(is_not_unit),
        can_be_mended,
    );
    let mut findings: Vec<Finding> = at_rest.chain(keyed).collect();
    if !findings.is_empty() {
        measure(context, &mut findings);
    }
    findings
}

/// With no engine chosen, the damage is that in one which does not normalize.
fn measure(context: &CheckContext, findings: &mut [Finding]) {
    let rig = context.rig;
    let scene = &context.view().scene;
    let engine = if context.engine.is_real {
        context.engine
    } else {
        Engine::BABYLON
    };
    let repaired = normalized(context.scene, &Vec::from_iter(&*findings));
    let all: Vec<_> = rig.vertices().collect();
    let stride = all.len() / (VERTEX_BUDGET / findings.len()).max(FEWEST_VERTICES_PER_FINDING) + 1;
    let vertices: Vec<_> = all.into_iter().step_by(stride).collect();
    findings.par_iter_mut().for_each(|finding| {
        distortion(rig, scene, engine, finding, &vertices).record_in(finding);
        finding.repaired = Some(repaired.clone());
        if context.engine.is_real && !finding.moves_nothing() {
            finding.why = format!(
                "{} does not normalize them, so the bone and everything below it is distorted.",
                context.engine.label
            );
        }
    });
}

/// How far the engine's use of the finding's own rotations, as they are stored, moves the vertices.
fn distortion(
    rig: &Rig,
    scene: &Scene,
    engine: Engine,
    finding: &Finding,
    vertices: &[VertexId],
) -> WorstDistance {
    let moments = match finding.worst.as_ref().map(|worst| worst.base) {
        Some(PoseSource::Clip { clip, .. }) => worst_moments(rig, clip),
        _ => vec![PoseSource::Rest],
    };
    // An engine that normalizes keys distorts no bone in a clip.
    let is_raw = finding.node.is_some() || matches!(engine.rotations, Rotations::RawSlerp { .. });
    let raw_joints: &[NodeId] = if is_raw { &finding.joints } else { &[] };
    let mut meant_poses = Vec::new();
    let mut raw_poses = Vec::new();
    for moment in moments {
        let meant = Pose::new(rig, moment);
        let played = Pose::in_engine(rig, moment, engine);
        let rotations = raw_joints
            .iter()
            .map(|&node| (node, played.locals[node.index()].parts().rotation));
        raw_poses.push(meant.with_raw_rotations(rig, rotations));
        meant_poses.push(meant);
    }
    worst_distance([(scene, &meant_poses), (scene, &raw_poses)], vertices)
}

/// The worst key of each of the worst channels, and the moments halfway to its neighbours.
fn worst_moments(rig: &Rig, clip: usize) -> Vec<PoseSource> {
    // A key of length s moves a point s² - 1 times as far as its turn does.
    let key_error = |key: Vec4| {
        (key.length_squared() - 1.0).abs() * key.normalize_or_zero().truncate().length()
    };
    let worst_key = |channel: &Channel| {
        let faulty = keys(channel)
            .enumerate()
            .filter(|&(_, key)| is_not_unit(key));
        let (at, key) = faulty.max_by(|&(_, a), &(_, b)| key_error(a).total_cmp(&key_error(b)))?;
        let times = &channel.times_secs;
        let neighbours = [at, at.saturating_sub(1), (at + 1).min(times.len() - 1)];
        Some((
            key_error(key),
            neighbours.map(|other| times[at].midpoint(times[other])),
        ))
    };
    let mut worst: Vec<_> = rig.clips[clip]
        .channels
        .iter()
        .filter_map(worst_key)
        .collect();
    worst.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    let times = worst
        .into_iter()
        .take(MOST_CHANNELS_PER_FINDING)
        .flat_map(|(_, times)| times);
    times
        .map(|time_secs| PoseSource::Clip { clip, time_secs })
        .collect()
}

fn repair(scene: &Scene, _: &Context, findings: &[&Finding]) -> Result<Edited, EditError> {
    Ok(normalized(scene, findings).into())
}

fn normalized(scene: &Scene, findings: &[&Finding]) -> Scene {
    let unit = |key: Vec4| {
        if is_not_unit(key) {
            key.normalize_or(key)
        } else {
            key
        }
    };
    let keyed = mended(scene, findings, |channel| {
        can_be_mended(channel).then(|| keys(channel).map(unit).collect())
    });
    keyed.with_rig(|rig| {
        rig.edit_nodes(|nodes| {
            for node in findings.iter().filter_map(|finding| finding.node) {
                nodes[node.index()].raw_rotation = None;
            }
        });
    })
}
