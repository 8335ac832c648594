//! Neighbouring rotation keys with opposite signs. The repair negates linear and step keys.

use glam::Vec4;

use crate::checks::rotations::{by_clip, keys, mended};
use crate::checks::{Check, CheckContext, Finding, Repair, Severity, Tier, View};
use crate::model::{Channel, Interpolation, Scene};
use crate::ops::{Context, EditError, Edited};

pub static CHECK: Check = Check {
    code: "quaternion-flip",
    title: "Rotation keys change sign",
    severity: Severity::Info,
    why: "Every engine tried takes the short way between keys, so nothing moves. Only code \
         that blends the numbers as they are spins the bone the long way.",
    cure: "Negate the keys that oppose the one before.",
    view: View::Skeletons,
    find,
    repair: Repair::exact(Tier::All, "Align signs", repair),
};

fn opposes(key: Vec4, previous: Vec4) -> bool {
    key.dot(previous) < 0.0
}

fn first_flip(channel: &Channel) -> Option<usize> {
    keys(channel)
        .skip(1)
        .zip(keys(channel))
        .position(|(key, previous)| opposes(key, previous))
}

fn is_cubic(channel: &Channel) -> bool {
    channel.interpolation == Interpolation::CubicSpline
}

fn first_straight_flip(channel: &Channel) -> Option<usize> {
    if is_cubic(channel) {
        None
    } else {
        first_flip(channel)
    }
}

fn first_cubic_flip(channel: &Channel) -> Option<usize> {
    if is_cubic(channel) {
        first_flip(channel)
    } else {
        None
    }
}

fn find(context: &CheckContext) -> Vec<Finding> {
    let fault = "neighbouring keys of opposite sign";
    let can_be_mended = |channel: &Channel| !is_cubic(channel);
    let straight = by_clip(context, &CHECK, fault, first_straight_flip, can_be_mended);
    let cubic = by_clip(context, &CHECK, fault, first_cubic_flip, can_be_mended);
    let cubic = cubic.into_iter().map(|finding| Finding {
        why: "A cubic curve does not take the short way, so between such keys the bone turns \
             by more than half a turn."
            .to_owned(),
        cure: "If the spin is not meant, export the clip sampled. Negating the keys would \
             change their curve."
            .to_owned(),
        ..finding
    });
    straight.into_iter().chain(cubic).collect()
}

fn repair(scene: &Scene, _: &Context, findings: &[&Finding]) -> Result<Edited, EditError> {
    let repaired = mended(scene, findings, |channel| {
        let has_flip = first_straight_flip(channel).is_some();
        has_flip.then(|| aligned_keys(channel))
    });
    Ok(repaired.into())
}

/// The keys of a channel, each with the sign that agrees with the one before.
fn aligned_keys(channel: &Channel) -> Vec<Vec4> {
    let mut aligned: Vec<Vec4> = keys(channel).collect();
    for at in 1..aligned.len() {
        if opposes(aligned[at], aligned[at - 1]) {
            aligned[at] = -aligned[at];
        }
    }
    aligned
}
