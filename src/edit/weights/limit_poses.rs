//! The poses over which limiting influences is fitted and judged.

use glam::{Quat, Vec3};
use rayon::prelude::*;

use crate::pose::{Base, Pose, PoseSpec, clip_times};
use crate::scene::{Rig, Transform};

const MOST_CLIP_POSES: usize = 400;
const RANGE_POSES: usize = 64;
const RANGE_DEGREES: f32 = 30.0;
/// How much generated poses count beside the clips. They keep the fit honest on motion that it has not seen.
const RANGE_SHARE: f64 = 0.003;

/// From -1 to 1, and the same on every run.
pub(super) fn scramble(seed: u64) -> f32 {
    let mixed = [30, 27, 31].iter().fold(seed.wrapping_add(0x9E37_79B9_7F4A_7C15), |bits, shift| {
        (bits ^ bits >> shift).wrapping_mul(0xBF58_476D_1CE4_E5B9)
    });
    (mixed >> 40) as f32 / (1 << 23) as f32 - 1.0
}

/// Poses with their shares. Those `held_out` lie between the fitted times or, without clips, are other generated ones.
pub fn poses(rig: &Rig, held_out: bool) -> Vec<(Pose, f64)> {
    let each = (MOST_CLIP_POSES / rig.clips.len().max(1)).max(2);
    let mut played: Vec<PoseSpec> = Vec::new();
    for (clip, mut times) in rig.clips.iter().map(|clip| clip_times(clip, each)).enumerate() {
        if held_out {
            times = times.windows(2).map(|pair| pair[0].midpoint(pair[1])).collect();
        }
        played.extend(times.into_iter().map(|time_secs| PoseSpec::from(Base::Clip { clip, time_secs })));
    }
    let generated = (0..if held_out && !played.is_empty() { 0 } else { RANGE_POSES as u64 }).map(|round| {
        let turn = |bone: crate::scene::NodeId| {
            let axis = Vec3::from([0, 1, 2].map(|axis| {
                scramble(((round * 2 + u64::from(held_out)) << 40) + u64::from(bone.0) * 3 + axis)
            }));
            (
                bone,
                Transform {
                    rotation: Quat::from_scaled_axis(axis * RANGE_DEGREES.to_radians()),
                    ..Transform::IDENTITY
                },
            )
        };
        (
            PoseSpec { offsets: rig.bones().map(turn).collect(), ..PoseSpec::default() },
            RANGE_SHARE / RANGE_POSES as f64,
        )
    });
    let share = (played.len() as f64).recip();
    let specs: Vec<_> = played.into_iter().map(|spec| (spec, share)).chain(generated).collect();
    specs.into_par_iter().map(|(spec, share)| (Pose::new(rig, spec), share)).collect()
}
