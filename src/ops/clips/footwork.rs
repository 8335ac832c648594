//! Moves a body and bends its legs so that its soles go where they should.

use std::ops::Range;

use glam::{Mat4, Vec3};

use super::limb_solver::LimbSolver;
use super::playthrough::Playthrough;
use crate::anatomy::{Anatomy, Carriers};
use crate::model::NodeId;
use crate::symptoms::runs_of;

/// A foot that was held goes back to its own path over this time.
const EASING_SECS: f32 = 0.2;
/// No foot is held further than this share of the leg's length from its own path.
const FURTHEST_HOLD: f32 = 0.35;
/// The body comes down by at most this share of the leg's length to let a foot reach.
const DEEPEST_DROP: f32 = 0.08;
/// A clip loops if its feet end within this share of the leg's length from where they began.
const LOOP_TOLERANCE: f32 = 0.03;

pub(super) struct Legs<'a> {
    anatomy: &'a Anatomy,
    /// There is one for each leg that has a knee.
    solvers: Vec<Option<LimbSolver>>,
    /// The whole body.
    pub body: Vec<NodeId>,
}

/// What one foot is to do.
pub(super) struct FootPlan {
    /// From each frame to the next, whether it is held, and then how much further it is to move.
    pub is_held: Vec<bool>,
    pub corrections: Vec<Vec3>,
    /// For each frame, how much higher it is to be.
    pub lifts: Vec<f32>,
}

impl<'a> Legs<'a> {
    pub fn new(anatomy: &'a Anatomy, carriers: &Carriers) -> Self {
        Self {
            anatomy,
            solvers: anatomy
                .legs()
                .iter()
                .map(|leg| LimbSolver::of_limb(anatomy, carriers, leg))
                .collect(),
            body: carriers.below(anatomy.bones[0]),
        }
    }

    /// Whether the legs end the clip as they began it, wherever the body has gone.
    pub fn loops(&self, poses: &[Vec<Mat4>]) -> bool {
        let anatomy = self.anatomy;
        anatomy.legs().iter().all(|leg| {
            let foot = |pose: &[Mat4]| anatomy.end_in(leg, pose) - anatomy.pelvis_in(pose);
            foot(&poses[0]).distance(foot(&poses[poses.len() - 1]))
                < LOOP_TOLERANCE * anatomy.leg_length()
        })
    }

    /// There is a plan for each leg.
    pub fn follow(&self, played: &mut Playthrough, plans: &[FootPlan]) {
        let leg_length = self.anatomy.leg_length();
        let loops = self.loops(&played.poses);
        let mut reaching = Vec::new();
        for (solver, plan) in self.solvers.iter().zip(plans) {
            let Some(solver) = solver else { continue };
            let offsets = level_offsets(plan, &played.times_secs, loops).into_iter();
            let goal = |((pose, offset), lift): ((&Vec<Mat4>, Vec3), &f32)| {
                solver.end(pose)
                    + offset
                        .clamp_length_max(FURTHEST_HOLD * leg_length)
                        .with_y(*lift)
            };
            let goals: Vec<Vec3> = played
                .poses
                .iter()
                .zip(offsets)
                .zip(&plan.lifts)
                .map(goal)
                .collect();
            reaching.push((solver, goals));
        }
        let drop = |(frame, pose): (usize, &Vec<Mat4>)| {
            let needs = reaching
                .iter()
                .map(|(solver, goals)| solver.drop_needed(pose, goals[frame]));
            needs.fold(0.0, f32::max).min(DEEPEST_DROP * leg_length)
        };
        let drops: Vec<f32> = played.poses.iter().enumerate().map(drop).collect();
        played.shift(&self.body, |frame| {
            Mat4::from_translation(Vec3::NEG_Y * drops[frame])
        });
        for (solver, goals) in reaching {
            for (pose, goal) in played.poses.iter_mut().zip(goals) {
                solver.reach(pose, goal);
            }
        }
    }
}

/// For each frame, how far the foot is to be from its own path. A loop is worked out as the middle
/// one of three, so that a hold which spans its ends has no seam.
fn level_offsets(plan: &FootPlan, times_secs: &[f32], loops: bool) -> Vec<Vec3> {
    let steps = plan.is_held.len();
    if !loops || steps == 0 {
        return offsets(&plan.is_held, &plan.corrections, times_secs);
    }
    let mut corrections = plan.corrections.clone();
    if !plan.is_held.contains(&false) {
        let mean = corrections.iter().sum::<Vec3>() / steps as f32;
        corrections = corrections.into_iter().map(|each| each - mean).collect();
    }
    let length_secs = times_secs[steps] - times_secs[0];
    let time = |frame: usize| times_secs[frame % steps] + (frame / steps) as f32 * length_secs;
    let times: Vec<f32> = (0..=3 * steps).map(time).collect();
    offsets(&plan.is_held.repeat(3), &corrections.repeat(3), &times)[steps..=2 * steps].to_vec()
}

/// Adds up the corrections over each hold, with the foot on its own path on average, and eases to
/// nothing before and after.
fn offsets(is_held: &[bool], corrections: &[Vec3], times_secs: &[f32]) -> Vec<Vec3> {
    let mut offsets = vec![Vec3::ZERO; times_secs.len()];
    let holds = runs_of(is_held);
    for hold in &holds {
        for step in hold.clone() {
            offsets[step + 1] = offsets[step] + corrections[step];
        }
        let frames = &mut offsets[hold.start..=hold.end];
        let mean = frames.iter().sum::<Vec3>() / frames.len() as f32;
        for offset in frames {
            *offset -= mean;
        }
    }
    for (at, hold) in holds.iter().enumerate() {
        let before = at.checked_sub(1).map(|earlier| holds[earlier].end);
        let after = holds.get(at + 1).map(|later| later.start);
        ease(
            &mut offsets,
            times_secs,
            hold.start,
            before,
            before.map_or(0, |end| end + 1)..hold.start,
        );
        ease(
            &mut offsets,
            times_secs,
            hold.end,
            after,
            hold.end + 1..after.unwrap_or(times_secs.len()),
        );
    }
    offsets
}

/// Adds the offset of one frame to the frames of a gap, fading out before the next hold.
fn ease(
    offsets: &mut [Vec3],
    times_secs: &[f32],
    from: usize,
    next_hold: Option<usize>,
    gap: Range<usize>,
) {
    let secs_to = |frame: usize| (times_secs[frame] - times_secs[from]).abs();
    let easing_secs = next_hold.map_or(EASING_SECS, |frame| secs_to(frame).min(EASING_SECS));
    for frame in gap {
        let eased = offsets[from] * (1.0 - smooth_step(secs_to(frame) / easing_secs));
        offsets[frame] += eased;
    }
}

/// Rises from 0 to 1 as `share` does, without a jump in speed.
pub(super) fn smooth_step(share: f32) -> f32 {
    let share = share.clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}
