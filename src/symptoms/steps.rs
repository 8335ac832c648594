//! What the feet do against the floor over a clip: how high they are, when they are planted, and
//! how far they slide.

use std::ops::Range;

use glam::{Mat4, Vec3};

use super::footing::{Footing, Probe};
use crate::anatomy::Anatomy;
use crate::animation::{Pose, PoseSource};
use crate::geometry::median;
use crate::model::{Rig, Scene};

/// A sole is on the floor under this share of the character's height.
pub const CONTACT_HEIGHT: f32 = 0.015;
/// The part of a sole that bears on the floor is within this share of the height from its lowest
/// point.
const BEARING_DEPTH: f32 = 0.01;
/// A planted foot keeps the steady speed within this share of it, or this many heights a second.
const STEADY_SHARE: f32 = 0.6;
const STILL_HEIGHTS_PER_SEC: f32 = 0.2;
const FRAMES_PER_SEC: f32 = 30.0;
const FEWEST_FRAMES: usize = 24;
/// A longer clip is followed at wider steps.
const MOST_FRAMES: usize = 900;

pub struct FootTrack {
    /// For each frame, the metres from the floor up to the sole.
    pub heights: Vec<f32>,
    /// From each frame to the next, how far the part of the sole that bears moves along the floor.
    pub shifts: Vec<Vec3>,
    /// From each frame to the next, whether the foot carries the body.
    pub is_planted: Vec<bool>,
}

pub struct Steps {
    pub times_secs: Vec<f32>,
    /// There is one for each of the anatomy's legs.
    pub feet: Vec<FootTrack>,
    /// The velocity of the planted feet. It is zero in a clip that travels as it should, and that
    /// of the ground in one that plays in place.
    pub steady: Vec3,
    /// The character's height, in metres.
    pub height: f32,
}

/// The world matrix of each node at evenly spaced moments of a clip.
pub fn evenly_played(rig: &Rig, clip: usize) -> (Vec<f32>, Vec<Vec<Mat4>>) {
    let played = &rig.clips[clip];
    let count = ((played.length_secs() * FRAMES_PER_SEC).round() as usize)
        .clamp(FEWEST_FRAMES, MOST_FRAMES);
    let time =
        |frame: usize| played.start_secs + played.length_secs() * frame as f32 / count as f32;
    let mut times: Vec<f32> = (0..=count).map(time).collect();
    times.dedup();
    let pose =
        |&time_secs: &f32| Pose::new(rig, PoseSource::Clip { clip, time_secs }).world_from_node;
    let poses = times.iter().map(pose).collect();
    (times, poses)
}

impl Steps {
    /// `None` unless the rig has a body.
    pub fn of_clip(scene: &Scene, clip: usize) -> Option<Self> {
        let anatomy = Anatomy::of(scene)?;
        let footing = Footing::of_skin(scene, &anatomy)?;
        let (times, poses) = evenly_played(&scene.rig, clip);
        Some(Self::new(&footing, &times, &poses))
    }

    /// There is a pose for each time, and at least one.
    pub fn new(footing: &Footing, times_secs: &[f32], poses: &[Vec<Mat4>]) -> Self {
        let mut steps = Self {
            times_secs: times_secs.to_vec(),
            feet: footing
                .soles
                .iter()
                .map(|sole| track(footing, sole, poses))
                .collect(),
            steady: Vec3::ZERO,
            height: footing.height,
        };
        steps.find_planted(0.0);
        steps
    }

    /// Decides when each foot is planted, on ground that is this far above the floor.
    pub fn find_planted(&mut self, ground: f32) {
        let lowest = self.lowest();
        let margin = CONTACT_HEIGHT * self.height;
        let is_down = |foot: &FootTrack, step: usize| {
            [step, step + 1].into_iter().all(|frame| {
                foot.heights[frame] < ground.max(lowest[frame].min(ground + margin)) + margin
            })
        };
        let bears_most =
            |foot: &FootTrack, step: usize| foot.heights[step] <= lowest[step] + margin / 2.0;
        let mut velocities = Vec::new();
        for foot in &self.feet {
            let bearing = (0..foot.shifts.len())
                .filter(|&step| is_down(foot, step) && bears_most(foot, step));
            velocities.extend(bearing.map(|step| self.velocity(foot, step)));
        }
        let middle =
            |axis: usize| median(velocities.iter().map(|each| each[axis]).collect()).unwrap_or(0.0);
        self.steady = Vec3::new(middle(0), 0.0, middle(2));
        let slack = STEADY_SHARE * self.steady.length() + STILL_HEIGHTS_PER_SEC * self.height;
        let planted = |foot: &FootTrack| -> Vec<bool> {
            let is_planted = |step| {
                is_down(foot, step) && self.velocity(foot, step).distance(self.steady) < slack
            };
            (0..foot.shifts.len()).map(is_planted).collect()
        };
        let planted: Vec<_> = self.feet.iter().map(planted).collect();
        for (foot, is_planted) in self.feet.iter_mut().zip(planted) {
            foot.is_planted = is_planted;
        }
    }

    pub fn secs_of(&self, step: usize) -> f32 {
        self.times_secs[step + 1] - self.times_secs[step]
    }

    pub fn length_secs(&self) -> f32 {
        self.times_secs[self.times_secs.len() - 1] - self.times_secs[0]
    }

    fn velocity(&self, foot: &FootTrack, step: usize) -> Vec3 {
        foot.shifts[step] / self.secs_of(step)
    }

    /// For each frame, the height of the lowest sole.
    pub fn lowest(&self) -> Vec<f32> {
        let at = |frame: usize| {
            self.feet
                .iter()
                .map(|foot| foot.heights[frame])
                .fold(f32::INFINITY, f32::min)
        };
        (0..self.times_secs.len()).map(at).collect()
    }

    /// Each foot with each step over which it is on the floor.
    fn contacts(&self) -> impl Iterator<Item = (&FootTrack, usize)> {
        self.feet.iter().flat_map(move |foot| {
            let steps = (0..foot.shifts.len()).filter(|&step| foot.is_down(step, self.height));
            steps.map(move |step| (foot, step))
        })
    }

    /// The mean velocity of the feet while they are planted.
    pub fn drift(&self) -> Vec3 {
        self.mean_velocity(|foot, step| foot.is_planted[step])
    }

    /// The same while they touch the floor at all.
    pub fn mean_contact_velocity(&self) -> Vec3 {
        self.mean_velocity(|_, _| true)
    }

    fn mean_velocity(&self, counts: impl Fn(&FootTrack, usize) -> bool) -> Vec3 {
        let mut metres = Vec3::ZERO;
        let mut secs = 0.0;
        for (foot, step) in self.contacts().filter(|&(foot, step)| counts(foot, step)) {
            metres += foot.shifts[step];
            secs += self.secs_of(step);
        }
        if secs > 0.0 {
            metres / secs
        } else {
            Vec3::ZERO
        }
    }

    /// How far the soles that are on the floor stray from their steady motion, in metres over the
    /// clip.
    pub fn slide(&self) -> f32 {
        let strayed = |(foot, step): (&FootTrack, usize)| {
            foot.shifts[step].distance(self.steady * self.secs_of(step))
        };
        self.contacts().map(strayed).sum::<f32>().abs()
    }
}

impl FootTrack {
    /// Whether the sole is on the floor, or in it, from one frame to the next.
    pub fn is_down(&self, step: usize, height: f32) -> bool {
        self.heights[step].max(self.heights[step + 1]) < CONTACT_HEIGHT * height
    }

    /// The runs of steps over which it is planted. Each ends with the frame at which it lifts.
    pub fn planted_spans(&self) -> Vec<Range<usize>> {
        runs_of(&self.is_planted)
    }
}

/// The ranges over which the flags are set.
pub fn runs_of(flags: &[bool]) -> Vec<Range<usize>> {
    let mut runs = Vec::new();
    let mut start = 0;
    for run in flags.chunk_by(|a, b| a == b) {
        if run[0] {
            runs.push(start..start + run.len());
        }
        start += run.len();
    }
    runs
}

fn track(footing: &Footing, sole: &[Probe], poses: &[Vec<Mat4>]) -> FootTrack {
    let places: Vec<Vec<Vec3>> = poses
        .iter()
        .map(|pose| sole.iter().map(|probe| probe.place(pose)).collect())
        .collect();
    let lowest = |places: &Vec<Vec3>| {
        places
            .iter()
            .map(|place| place.y)
            .fold(f32::INFINITY, f32::min)
    };
    let shift = |pair: &[Vec<Vec3>]| {
        let level = |(from, to): (&Vec3, &Vec3)| from.y.midpoint(to.y);
        let moves = pair[0].iter().zip(&pair[1]);
        let bottom = moves.clone().map(level).fold(f32::INFINITY, f32::min);
        let mut sum = Vec3::ZERO;
        let mut total = 0.0;
        for (from, to) in moves {
            let share =
                (1.0 - (level((from, to)) - bottom) / (BEARING_DEPTH * footing.height)).max(0.0);
            sum += share * (to - from);
            total += share;
        }
        if total > 0.0 {
            (sum / total).with_y(0.0)
        } else {
            Vec3::ZERO
        }
    };
    FootTrack {
        heights: places
            .iter()
            .map(|places| lowest(places) - footing.floor)
            .collect(),
        shifts: places.windows(2).map(shift).collect(),
        is_planted: Vec::new(),
    }
}
