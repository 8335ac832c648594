use glam::Vec4;

use crate::diagnostics::rotations::{by_clip, keys, mended};
use crate::diagnostics::{Check, Finding, Repair, Severity, Study, Tier, View};
use crate::edit::Rules;
use crate::scene::{Channel, Interpolation, Progress, Scene};

pub static CHECK: Check = Check {
    code: "quaternion-flip",
    title: "Rotation keys change sign",
    severity: Severity::Info,
    why: "glTF takes the short way between keys. An engine that blends their numbers as they are spins the bone the long way.",
    cure: "Negate the keys that oppose the one before. Cubic keys are left alone, since that would change their curve.",
    view: View::Skeletons,
    find,
    repair: Some(Repair { tier: Tier::All, verb: "Align signs", run: repair }),
};

fn opposes(key: Vec4, previous: Vec4) -> bool {
    key.dot(previous) < 0.0
}

fn first_flip(channel: &Channel) -> Option<usize> {
    keys(channel).skip(1).zip(keys(channel)).position(|(key, previous)| opposes(key, previous))
}

fn can_be_mended(channel: &Channel) -> bool {
    channel.interpolation != Interpolation::CubicSpline
}

fn find(study: &Study) -> Vec<Finding> {
    by_clip(study, &CHECK, "neighbouring keys of opposite sign", first_flip, can_be_mended)
}

fn repair(scene: &Scene, _: &Rules, findings: &[&Finding], _: &Progress) -> Scene {
    let aligned = |previous: &mut Vec4, key: Vec4| {
        *previous = if opposes(key, *previous) { -key } else { key };
        Some(*previous)
    };
    mended(scene, findings, |channel| {
        first_flip(channel)
            .filter(|_| can_be_mended(channel))
            .map(|_| keys(channel).scan(Vec4::ZERO, aligned).collect())
    })
}
