use glam::Vec4;

use crate::diagnostics::rotations::{by_clip, keys, mended};
use crate::diagnostics::{Check, Finding, Repair, Severity, Study, Tier, View};
use crate::edit::Rules;
use crate::scene::{Channel, DefectKind, Progress, Scene, UNIT_TOLERANCE};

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
    let at_rest =
        study.defects(|kind| if let DefectKind::RestRotationLength(node) = kind { Some(node) } else { None });
    let at_rest = at_rest.map(|(node, message)| Finding {
        node: Some(node),
        joints: vec![node],
        ..CHECK.finding(message)
    });
    at_rest
        .chain(by_clip(
            study,
            &CHECK,
            "rotation keys that are not of unit length",
            |channel| keys(channel).position(is_off),
            can_be_mended,
        ))
        .collect()
}

fn repair(scene: &Scene, _: &Rules, findings: &[&Finding], _: &Progress) -> Scene {
    let unit = |key: Vec4| if is_off(key) { key.normalize_or(key) } else { key };
    let keyed =
        mended(scene, findings, |channel| can_be_mended(channel).then(|| keys(channel).map(unit).collect()));
    // The rig already holds a node's own rotation normalized; without its defect, a save writes that.
    let is_named =
        |kind| findings.iter().any(|finding| finding.node.map(DefectKind::RestRotationLength) == Some(kind));
    keyed.with_motion(|rig| rig.defects.retain(|defect| !is_named(defect.kind)))
}
