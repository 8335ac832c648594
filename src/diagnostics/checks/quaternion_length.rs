use glam::{Quat, Vec4};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::diagnostics::damage::worst_distance;
use crate::diagnostics::rotations::{by_clip, keys, mended};
use crate::diagnostics::{Check, Finding, Repair, Severity, Study, Tier, View};
use crate::edit::Rules;
use crate::pose::{Base, Pose};
use crate::scene::{Channel, DefectKind, NodeId, Progress, Rig, Scene, UNIT_TOLERANCE};

/// Damage is measured on this many vertices for all findings together, and at this many moments for each.
const VERTEX_BUDGET: usize = 200_000;
const FEWEST_VERTICES: usize = 1000;
const MOST_MOMENTS: usize = 8;

pub static CHECK: Check = Check {
    code: "quaternion-length",
    title: "Rotations are not of unit length",
    severity: Severity::Error,
    why: "An engine that does not normalize them scales the bone, and everything below it.",
    cure: "Normalize the rotations.",
    view: View::Skeletons,
    find,
    repair: Some(Repair { tier: Tier::Safe, verb: "Normalize", run: repair }),
};

fn is_off(key: Vec4) -> bool {
    (key.length() - 1.0).abs() > UNIT_TOLERANCE
}

/// A key of length 0 has no direction to keep.
fn can_be_mended(channel: &Channel) -> bool {
    keys(channel).any(|key| is_off(key) && key.try_normalize().is_some())
}

fn find(study: &Study) -> Vec<Finding> {
    let at_rest = study
        .defects(|kind| if let DefectKind::RestRotationLength(node, _) = kind { Some(node) } else { None });
    let at_rest = at_rest.map(|(node, message)| Finding {
        node: Some(node),
        joints: vec![node],
        ..CHECK.finding(message)
    });
    let keyed = by_clip(
        study,
        &CHECK,
        "rotation keys that are not of unit length",
        |channel| keys(channel).position(is_off),
        can_be_mended,
    );
    let mut findings: Vec<Finding> = at_rest.chain(keyed).collect();
    if !findings.is_empty() {
        measure(study, &mut findings);
    }
    findings
}

/// Rigscope normalizes what it plays, so the damage is that in an engine which does not.
fn measure(study: &Study, findings: &mut [Finding]) {
    let (rig, scene, at_rest) = (study.rig, &study.view().scene, study.rig.non_unit_rotations());
    let all: Vec<_> = rig.vertices().collect();
    let stride = all.len() / (VERTEX_BUDGET / findings.len()).max(FEWEST_VERTICES) + 1;
    let vertices: Vec<_> = all.into_iter().step_by(stride).collect();
    findings.par_iter_mut().for_each(|finding| {
        let moments = match (finding.worst.as_ref().map(|worst| worst.base), finding.node) {
            (Some(Base::Clip { clip, .. }), _) => worst_keys(rig, clip),
            (_, node) => vec![(Base::Rest, node.map(|node| (node, at_rest[&node])).into_iter().collect())],
        };
        let (meant, raw): (Vec<Pose>, Vec<Pose>) = moments
            .into_iter()
            .map(|(base, rotations)| {
                let meant = Pose::new(rig, base);
                let raw = meant.with_raw_rotations(rig, rotations);
                (meant, raw)
            })
            .unzip();
        let (damage, worst) = worst_distance([(scene, &meant), (scene, &raw)], &vertices);
        (finding.damage, finding.worst) = (Some(damage), Some(worst));
    });
}

/// The moments at which a channel distorts most, each with the clip's faulty keys of that moment.
fn worst_keys(rig: &Rig, clip: usize) -> Vec<(Base, Vec<(NodeId, Quat)>)> {
    // A key of length s moves a point s² - 1 times as far as its turn does.
    let distortion =
        |key: Vec4| (key.length_squared() - 1.0).abs() * key.normalize_or_zero().truncate().length();
    let faulty = rig.clips[clip].channels.iter().flat_map(|channel| {
        keys(channel)
            .zip(channel.times_secs.iter())
            .filter(|(key, _)| is_off(*key))
            .map(|(key, &time_secs)| (channel.node, key, time_secs))
    });
    let mut faulty: Vec<_> = faulty.collect();
    faulty.sort_by(|a, b| distortion(b.1).total_cmp(&distortion(a.1)));
    let mut seen = FxHashSet::default();
    let moment = |&(_, _, time_secs): &(NodeId, Vec4, f32)| {
        let then = faulty.iter().filter(|each| each.2 == time_secs);
        (Base::Clip { clip, time_secs }, then.map(|&(node, key, _)| (node, Quat::from_vec4(key))).collect())
    };
    faulty.iter().filter(|(node, ..)| seen.insert(*node)).take(MOST_MOMENTS).map(moment).collect()
}

fn repair(scene: &Scene, _: &Rules, findings: &[&Finding], _: &Progress) -> Scene {
    let unit = |key: Vec4| if is_off(key) { key.normalize_or(key) } else { key };
    let keyed =
        mended(scene, findings, |channel| can_be_mended(channel).then(|| keys(channel).map(unit).collect()));
    // The rig already holds a node's own rotation normalized; without its defect, a save writes that.
    let named: FxHashSet<NodeId> = findings.iter().filter_map(|finding| finding.node).collect();
    let is_named = |kind| matches!(kind, DefectKind::RestRotationLength(node, _) if named.contains(&node));
    keyed.with_motion(|rig| rig.defects.retain(|defect| !is_named(defect.kind)))
}
