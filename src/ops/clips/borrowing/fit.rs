//! Measures a borrowed clip against its source.

use glam::{Mat4, Vec3};

use super::contact::Contact;
use super::figure::{Figure, Pairs};
use crate::anatomy::{Anatomy, Limb, origin_in};
use crate::model::Rig;
use crate::symptoms::{CONTACT_HEIGHT, Fit, Footing, Steps, evenly_played};

/// `result` is the character's rig with the new clip. The clips are places in their rigs.
pub(super) fn measure_fit(
    (source, source_clip): (&Figure, usize),
    (target, result, clip): (&Figure, &Rig, usize),
    contact: &Contact,
    pairs: &Pairs,
) -> Option<Fit> {
    let (times, their_poses) = evenly_played(source.rig(), source_clip);
    let (own_times, poses) = evenly_played(result, clip);
    let theirs = Steps::new(&contact.other, &times, &their_poses);
    let ours = Steps::new(contact.own, &own_times, &poses);
    let floor = theirs
        .lowest()
        .into_iter()
        .zip(ours.lowest())
        .map(|(other, own)| (other / theirs.height, own / ours.height));
    let floor = floor
        .filter(|&(other, _)| other < CONTACT_HEIGHT)
        .map(|(other, own)| (own - other).abs());
    let [other, own] = [source.anatomy.as_ref()?, target.anatomy.as_ref()?];
    let facing = source.facing_of(target);
    let mut angles = Vec::new();
    for limb in own.limbs.iter().filter(|_| !own.is_four_legged) {
        let Some(their_limb) = other
            .limbs
            .iter()
            .find(|theirs| pairs.get(&limb.upper) == Some(&theirs.upper))
        else {
            continue;
        };
        let is_whole = limb.lower.is_none() || their_limb.lower.is_none();
        for (pose, their_pose) in poses.iter().zip(&their_poses) {
            let both = halves(own, limb, pose, is_whole)
                .into_iter()
                .zip(halves(other, their_limb, their_pose, is_whole));
            angles.extend(
                both.map(|(ours, theirs)| {
                    ours.angle_between(facing * theirs).to_degrees().max(0.0)
                }),
            );
        }
    }
    Some(Fit {
        floor_percent: 100.0 * floor.fold(0.0, f32::max),
        sunk_percent: 100.0
            * (depth(contact.own, &poses) - depth(&contact.other, &their_poses)).max(0.0),
        slide_percent: 100.0 * ours.slide() / ours.height,
        source_slide_percent: 100.0 * theirs.slide() / theirs.height,
        limb_degrees: angles.iter().sum::<f32>().abs() / angles.len().max(1) as f32,
        length_secs: ours.length_secs(),
    })
}

/// The furthest that the body goes under its floor, as a share of its height.
fn depth(footing: &Footing, poses: &[Vec<Mat4>]) -> f32 {
    let depths = poses.iter().map(|pose| -footing.lowest_point(pose));
    depths.fold(0.0, f32::max) / footing.height
}

/// The ways along the upper and the lower half of a limb, or twice the way along all of it.
fn halves(anatomy: &Anatomy, limb: &Limb, pose: &[Mat4], is_whole: bool) -> [Vec3; 2] {
    let top = origin_in(pose, limb.upper);
    let end = anatomy.end_in(limb, pose);
    match limb.lower.map(|lower| origin_in(pose, lower)) {
        Some(middle) if !is_whole => [middle - top, end - middle],
        _ => [end - top; 2],
    }
}
