//! What the checks of rotation keys have in common.

use std::sync::Arc;

use glam::Vec4;

use super::{Check, CheckContext, Finding};
use crate::animation::PoseSource;
use crate::model::{Channel, Interpolation, Property, Scene};

/// The rotation keys of a channel. A channel of another property has none.
pub fn keys(channel: &Channel) -> impl Iterator<Item = Vec4> + Clone {
    let count = if channel.property == Property::Rotation {
        channel.times_secs.len()
    } else {
        0
    };
    (0..count).map(|key| Vec4::from_slice(channel.value(key)))
}

/// One finding for each clip in which `first_fault` gives a key of some channel. It is repairable
/// if one of those channels `can_be_mended`.
pub fn by_clip(
    context: &CheckContext,
    check: &'static Check,
    fault: &str,
    first_fault: impl Fn(&Channel) -> Option<usize>,
    can_be_mended: impl Fn(&Channel) -> bool,
) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (place, clip) in context.rig.clips.iter().enumerate() {
        let faulty: Vec<(&Channel, f32)> = clip
            .channels
            .iter()
            .filter_map(|channel| Some((channel, channel.times_secs[first_fault(channel)?])))
            .collect();
        let Some(&(_, time_secs)) = faulty.first() else {
            continue;
        };
        let joints: Vec<_> = faulty.iter().map(|(channel, _)| channel.node).collect();
        let message = format!("There are {fault} on {}", context.rig.listed(&joints));
        let mut finding = Finding {
            clip: Some(clip.id),
            joints,
            worst: Some(
                PoseSource::Clip {
                    clip: place,
                    time_secs,
                }
                .into(),
            ),
            ..check.finding(message)
        };
        if !faulty.iter().any(|(channel, _)| can_be_mended(channel)) {
            finding.tier = None;
        }
        findings.push(finding);
    }
    findings
}

/// Passes the keys of each channel that the findings name through `mend`. Cubic tangents are scaled
/// with their key.
pub fn mended(
    scene: &Scene,
    findings: &[&Finding],
    mend: impl Fn(&Channel) -> Option<Vec<Vec4>>,
) -> Scene {
    scene.with_rig(|rig| {
        for clip in rig.clips.iter_mut() {
            if !findings.iter().any(|finding| finding.clip == Some(clip.id)) {
                continue;
            }
            for channel in &mut clip.channels {
                if let Some(keys) = mend(channel) {
                    set_keys(channel, keys);
                }
            }
        }
    })
}

fn set_keys(channel: &mut Channel, keys: Vec<Vec4>) {
    // A cubic key is stored between its two tangents.
    let is_cubic = channel.interpolation == Interpolation::CubicSpline;
    let quaternions_per_key = if is_cubic { 3 } else { 1 };
    let middle = quaternions_per_key / 2;
    let (quaternions, _) = Arc::make_mut(&mut channel.values).as_chunks_mut::<4>();
    for (stored, key) in quaternions.chunks_exact_mut(quaternions_per_key).zip(keys) {
        let scale = key.length() / Vec4::from(stored[middle]).length();
        if scale.is_finite() {
            for quaternion in stored.iter_mut() {
                *quaternion = (Vec4::from(*quaternion) * scale).to_array();
            }
        }
        stored[middle] = key.to_array();
    }
}
