//! The poses over which limiting influences is fitted and judged.

use glam::{Quat, Vec3};
use rayon::prelude::*;

use crate::animation::{Pose, PoseSource, PoseSpec, clip_times, pose_budget};
use crate::model::{NodeId, Rig, Transform};

/// About this many poses are taken from all the clips together.
const CLIP_POSE_BUDGET: usize = 400;
/// This many poses are generated, to cover the range of motion.
const GENERATED_POSES: u64 = 64;
/// A generated pose turns a bone by up to this much about each axis.
const RANGE_DEGREES: f32 = 30.0;
/// How much generated poses count beside the clips. They keep the fit from going wrong on
/// motion that no clip has.
const GENERATED_SHARE: f64 = 0.003;

/// Bits that look random, and are the same on every run. The constants come from SplitMix64.
pub(super) fn hashed(seed: u64) -> u64 {
    [30, 27, 31]
        .iter()
        .fold(seed.wrapping_add(0x9E37_79B9_7F4A_7C15), |bits, shift| {
            (bits ^ bits >> shift).wrapping_mul(0xBF58_476D_1CE4_E5B9)
        })
}

/// A number from -1 to 1 that looks random, and is the same on every run.
pub(super) fn signed_noise(seed: u64) -> f32 {
    // An `f32` holds the top 24 bits exactly.
    (hashed(seed) >> 40) as f32 / (1 << 23) as f32 - 1.0
}

/// Poses, each with a share that says how much it counts in a sum over them. They are computed in
/// batches, which are smaller for a larger rig.
pub struct PoseSamples<'r> {
    rig: &'r Rig,
    played: Vec<PoseSource>,
    /// The seeds of the generated poses.
    generated: Vec<u64>,
    /// How much the generated poses count together, where the clips count as 1.
    generated_share: f64,
}

impl<'r> PoseSamples<'r> {
    /// Poses from the clips, and generated ones with even seeds. [`Self::held_out`] uses odd seeds.
    pub fn to_fit(rig: &'r Rig) -> Self {
        let generated = (0..GENERATED_POSES).map(|round| 2 * round).collect();
        Self {
            rig,
            played: played(rig, |times| times),
            generated,
            generated_share: GENERATED_SHARE,
        }
    }

    /// Poses to judge a fit by. They lie halfway between the fitted times or, without clips, are
    /// other generated poses.
    pub fn held_out(rig: &'r Rig) -> Self {
        let played = played(rig, |times| {
            times
                .windows(2)
                .map(|pair| pair[0].midpoint(pair[1]))
                .collect()
        });
        let rounds = if played.is_empty() {
            GENERATED_POSES
        } else {
            0
        };
        Self {
            rig,
            played,
            generated: (0..rounds).map(|round| 2 * round + 1).collect(),
            generated_share: GENERATED_SHARE,
        }
    }

    pub fn with_generated_share(self, generated_share: f64) -> Self {
        Self {
            generated_share,
            ..self
        }
    }

    /// Leaves out the generated poses, if the rig has clips.
    pub fn of_clips(mut self) -> Self {
        if !self.rig.clips.is_empty() {
            self.generated.clear();
        }
        self
    }

    pub fn played_count(&self) -> usize {
        self.played.len()
    }

    pub fn count(&self) -> usize {
        self.played.len() + self.generated.len()
    }

    /// Each pose with its share. They come in order, so that sums over them do not depend on the
    /// number of threads.
    pub fn batches(&self) -> impl Iterator<Item = Vec<(Pose, f64)>> {
        let batch_size = pose_budget(self.rig);
        (0..self.count()).step_by(batch_size).map(move |first| {
            (first..self.count().min(first + batch_size))
                .into_par_iter()
                .map(|at| self.pose(at))
                .collect()
        })
    }

    fn pose(&self, at: usize) -> (Pose, f64) {
        if let Some(&source) = self.played.get(at) {
            let share = (self.played.len() as f64).recip();
            return (Pose::new(self.rig, source), share);
        }
        let spec = generated_pose(self.rig, self.generated[at - self.played.len()]);
        let share = self.generated_share / GENERATED_POSES as f64;
        (Pose::new(self.rig, spec), share)
    }
}

/// Moments of the clips. `choose` gets the sample times of each clip, and returns those to take.
fn played(rig: &Rig, choose: impl Fn(Vec<f32>) -> Vec<f32>) -> Vec<PoseSource> {
    let poses_per_clip = (CLIP_POSE_BUDGET / rig.clips.len().max(1)).max(2);
    let times = rig
        .clips
        .iter()
        .map(|clip| choose(clip_times(clip, poses_per_clip)));
    times
        .enumerate()
        .flat_map(|(clip, times)| {
            times
                .into_iter()
                .map(move |time_secs| PoseSource::Clip { clip, time_secs })
        })
        .collect()
}

/// A pose in which every bone is turned at random.
fn generated_pose(rig: &Rig, seed: u64) -> PoseSpec {
    let turn = |bone: NodeId| {
        // The pose has the high bits, and each bone has three seeds, one for each axis.
        let first_seed = (seed << 40) + u64::from(bone.0) * 3;
        let noise = Vec3::from([0, 1, 2].map(|axis| signed_noise(first_seed + axis)));
        let rotation = Quat::from_scaled_axis(noise * RANGE_DEGREES.to_radians());
        let offset = Transform {
            rotation,
            ..Transform::IDENTITY
        };
        (bone, offset)
    };
    PoseSpec {
        offsets: rig.bones().map(turn).collect(),
        ..PoseSpec::default()
    }
}
