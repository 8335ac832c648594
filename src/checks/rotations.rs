//! What the checks of rotation keys have in common.

use std::sync::Arc;

use glam::Vec4;

use super::{Check, CheckContext, Finding};
use crate::animation::PoseSource;
use crate::model::{Channel, Interpolation, Property, Scene};
use crate::text::listed;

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
    first_fault: fn(&Channel) -> Option<usize>,
    can_be_mended: fn(&Channel) -> bool,
) -> Vec<Finding> {
    let finding = |(at, clip): (usize, &crate::model::Clip)| {
        let faulty: Vec<_> = clip
            .channels
            .iter()
            .filter_map(|channel| Some((channel, channel.times_secs[first_fault(channel)?])))
            .collect();
        let worst = PoseSource::Clip {
            clip: at,
            time_secs: faulty.first()?.1,
        }
        .into();
        let joints: Vec<_> = faulty.iter().map(|(channel, _)| channel.node).collect();
        let finding = check.finding(format!(
            "There are {fault} on {}",
            listed(joints.iter().map(|&joint| context.rig.nodes.label(joint)))
        ));
        let tier = finding
            .tier
            .filter(|_| faulty.iter().any(|(channel, _)| can_be_mended(channel)));
        Some(Finding {
            clip: Some(clip.id),
            joints,
            worst: Some(worst),
            tier,
            ..finding
        })
    };
    context
        .rig
        .clips
        .iter()
        .enumerate()
        .filter_map(finding)
        .collect()
}

/// Passes the keys of each channel that the findings name through `mend`. Cubic tangents are scaled
/// with their key.
pub fn mended(
    scene: &Scene,
    findings: &[&Finding],
    mend: impl Fn(&Channel) -> Option<Vec<Vec4>>,
) -> Scene {
    scene.with_rig(|rig| {
        for clip in rig
            .clips
            .iter_mut()
            .filter(|clip| findings.iter().any(|finding| finding.clip == Some(clip.id)))
        {
            for channel in &mut clip.channels {
                let Some(keys) = mend(channel) else { continue };
                let per_key = if channel.interpolation == Interpolation::CubicSpline {
                    3
                } else {
                    1
                };
                let stored = Arc::make_mut(&mut channel.values)
                    .as_chunks_mut::<4>()
                    .0
                    .chunks_exact_mut(per_key);
                for (stored, key) in stored.zip(keys) {
                    let scale = key.length() / Vec4::from(stored[per_key / 2]).length();
                    if scale.is_finite() {
                        stored
                            .iter_mut()
                            .for_each(|each| *each = (Vec4::from(*each) * scale).to_array());
                    }
                    stored[per_key / 2] = key.to_array();
                }
            }
        }
    })
}
