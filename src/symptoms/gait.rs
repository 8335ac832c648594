//! Whether a clip shows a character on its feet, wherever its floor may be.

use glam::{Mat4, Vec3};

use super::steps::Steps;
use crate::anatomy::{Anatomy, origin_in, rotation_in};
use crate::text::words_of;

/// These name a motion that is not done on the feet.
const OFF_FEET_WORDS: [&str; 30] = [
    "swim",
    "tread",
    "dive",
    "fly",
    "flap",
    "glide",
    "hover",
    "float",
    "air",
    "jump",
    "fall",
    "hang",
    "climb",
    "ladder",
    "sit",
    "ride",
    "drive",
    "wheelchair",
    "crawl",
    "prone",
    "lie",
    "lying",
    "lay",
    "sleep",
    "death",
    "dead",
    "die",
    "dying",
    "knock",
    "mount",
];
/// An upright trunk leans less than this from how it was bound.
const MOST_LEAN_DEGREES: f32 = 40.0;
/// A stride moves one foot ahead of another, and behind it, by this share of the leg's length.
const SHORTEST_STRIDE: f32 = 0.2;
/// A standing foot keeps its height within this share of the character's, and lies flat within
/// this angle.
const STANDING_SWAY: f32 = 0.01;
const FLAT_DEGREES: f32 = 15.0;
/// The pelvis of someone who stands or walks is at least this share of the leg's length above a
/// foot.
const LOWEST_PELVIS: f32 = 0.6;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Gait {
    Steps,
    Stands,
}

/// Whether a clip's name says that it swims, flies, jumps, sits or lies.
pub fn is_named_off_feet(name: &str) -> bool {
    let is_off_feet = |word: &String| OFF_FEET_WORDS.iter().any(|known| word.starts_with(known));
    words_of(name).iter().any(is_off_feet)
}

impl Gait {
    /// `None` unless the character is upright throughout, and takes steps or stands still.
    pub fn of(anatomy: &Anatomy, steps: &Steps, poses: &[Vec<Mat4>]) -> Option<Self> {
        let bound_pitch = anatomy.trunk_in(&anatomy.stance).angle_between(Vec3::Y);
        let is_upright = |pose: &Vec<Mat4>| {
            let lean = anatomy.trunk_in(pose).angle_between(Vec3::Y) - bound_pitch;
            let ankle = anatomy
                .legs()
                .iter()
                .map(|leg| anatomy.end_in(leg, pose).y)
                .fold(f32::INFINITY, f32::min);
            lean.abs().to_degrees() < MOST_LEAN_DEGREES
                && anatomy.pelvis_in(pose).y - ankle > LOWEST_PELVIS * anatomy.leg_length()
        };
        if !poses.iter().all(is_upright) {
            None
        } else if takes_steps(anatomy, poses) {
            Some(Self::Steps)
        } else if stands(anatomy, steps, poses) {
            Some(Self::Stands)
        } else {
            None
        }
    }
}

fn takes_steps(anatomy: &Anatomy, poses: &[Vec<Mat4>]) -> bool {
    let [left, right] = [&anatomy.limbs[0], &anatomy.limbs[1]];
    let lead = |pose: &Vec<Mat4>| {
        let across = origin_in(pose, left.upper) - origin_in(pose, right.upper);
        let forward = across.cross(Vec3::Y).normalize_or_zero();
        (anatomy.end_in(left, pose) - anatomy.end_in(right, pose)).dot(forward)
            / anatomy.leg_length()
    };
    poses.iter().any(|pose| lead(pose) > SHORTEST_STRIDE)
        && poses.iter().any(|pose| lead(pose) < -SHORTEST_STRIDE)
}

fn stands(anatomy: &Anatomy, steps: &Steps, poses: &[Vec<Mat4>]) -> bool {
    let level = steps.feet[0].heights[0];
    let mut heights = steps.feet.iter().flat_map(|foot| &foot.heights);
    let is_flat = |bone| {
        let turn = rotation_in(&poses[0], bone) * rotation_in(&anatomy.stance, bone).inverse();
        (turn * Vec3::Y).angle_between(Vec3::Y).to_degrees() < FLAT_DEGREES
    };
    heights.all(|height| (height - level).abs() < STANDING_SWAY * steps.height)
        && anatomy.legs().iter().all(|leg| is_flat(leg.last()))
}

/// The level way from the first pose to the last. `None` if the clip ends about where it began.
pub fn travel_in(anatomy: &Anatomy, poses: &[Vec<Mat4>]) -> Option<Vec3> {
    /// A share of the leg's length.
    const LEAST_TRAVEL: f32 = 0.4;
    let travel = (anatomy.pelvis_in(poses.last()?) - anatomy.pelvis_in(poses.first()?)).with_y(0.0);
    (travel.length() > LEAST_TRAVEL * anatomy.leg_length()).then_some(travel)
}
