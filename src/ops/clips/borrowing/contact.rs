//! Keeps the soles of a retargeted character where the source has its own.

use glam::{Mat4, Quat, Vec3};

use super::figure::{Figure, Pairs};
use crate::anatomy::{Anatomy, Carriers};
use crate::ops::clips::footwork::{FootPlan, Legs, smooth_step};
use crate::ops::clips::playthrough::Playthrough;
use crate::symptoms::{CONTACT_HEIGHT, Footing, Steps, evenly_played};

const MOST_CALIBRATING_CLIPS: usize = 4;
/// Without a mesh, the floor is where the soles are lowest, but for this share of the frames.
const LOWEST_SHARE: f32 = 0.1;
/// Feet that never come within this share of the height from zero are in the air, and tell no
/// floor.
const AIRBORNE_HEIGHT: f32 = 0.12;
/// A foot is led by its source's height fully under the first of these shares of the character's
/// height, and not at all above the second. The same goes for the body, by how far the soles are
/// above its lowest point.
const LEADING_HEIGHTS: [f32; 2] = [0.015, 0.05];
/// The share of the source's own slide that a held foot keeps.
const KEPT_SLIDE: f32 = 0.7;

/// The soles of both rigs.
pub(super) struct Contact<'r> {
    anatomy: &'r Anatomy,
    pub own: &'r Footing,
    pub other: Footing,
    /// For each leg of the character, the place of the source's leg that it follows.
    legs: Vec<usize>,
    facing: Quat,
}

impl<'r> Contact<'r> {
    /// `None` unless each leg follows a leg.
    pub fn new(
        source: &Figure,
        reference: &[Mat4],
        target: &'r Figure,
        own: &'r Footing,
        pairs: &Pairs,
    ) -> Option<Self> {
        let anatomy = target.anatomy.as_ref()?;
        let theirs = source.anatomy.as_ref()?;
        let leg_of = |upper| {
            theirs.legs().iter().position(|leg| {
                pairs
                    .get(upper)
                    .is_some_and(|driver| leg.bones.contains(driver))
            })
        };
        Some(Self {
            anatomy,
            own,
            other: Footing::of_skin(&source.scene, theirs)
                .unwrap_or_else(|| calibrated(source, theirs, reference)),
            legs: anatomy
                .legs()
                .iter()
                .map(|leg| leg_of(&leg.upper))
                .collect::<Option<_>>()?,
            facing: source.facing_of(target),
        })
    }

    /// Heights are kept as shares of each character's own.
    fn height_ratio(&self) -> f32 {
        self.own.height / self.other.height
    }

    /// `source` has the source's pose for each frame, and `ratio` scales its travel.
    pub fn keep(
        &self,
        played: &mut Playthrough,
        source: &[Vec<Mat4>],
        carriers: &Carriers,
        ratio: f32,
    ) {
        let legs = Legs::new(self.anatomy, carriers);
        let meet_floor = |played: &mut Playthrough| {
            let lifts: Vec<f32> = source
                .iter()
                .zip(&played.poses)
                .map(|(theirs, ours)| self.lift(theirs, ours))
                .collect();
            played.shift(&legs.body, |frame| {
                Mat4::from_translation(Vec3::Y * lifts[frame])
            });
        };
        meet_floor(played);
        let theirs = Steps::new(&self.other, &played.times_secs, source);
        let ours = Steps::new(self.own, &played.times_secs, &played.poses);
        let plans: Vec<FootPlan> = (0..self.legs.len())
            .map(|leg| self.plan(leg, &theirs, &ours, ratio))
            .collect();
        legs.follow(played, &plans);
        // A leg may have been too short to reach.
        meet_floor(played);
    }

    /// How far the whole body has to rise for its soles, or its back where it lies, to meet the
    /// floor as the source's do.
    fn lift(&self, theirs: &[Mat4], ours: &[Mat4]) -> f32 {
        let sole = self.other.lowest_sole(theirs);
        let body = self.other.lowest_point(theirs);
        let by_soles = sole * self.height_ratio() - self.own.lowest_sole(ours);
        let by_body = body * self.height_ratio() - self.own.lowest_point(ours);
        let lift = by_body + (by_soles - by_body) * leading((sole - body) / self.other.height);
        if lift.is_finite() { lift } else { 0.0 }
    }

    fn plan(&self, leg: usize, theirs: &Steps, ours: &Steps, ratio: f32) -> FootPlan {
        let other = &theirs.feet[self.legs[leg]];
        let own = &ours.feet[leg];
        let correction = |step: usize| {
            let steady = theirs.steady * theirs.secs_of(step);
            let slide = (other.shifts[step] - steady) * ratio.min(self.height_ratio());
            let kept = if other.is_planted[step] {
                KEPT_SLIDE
            } else {
                1.0
            };
            self.facing * (steady * ratio + slide * kept) - own.shifts[step]
        };
        let lift = |(theirs, ours): (&f32, &f32)| {
            let lift = theirs * self.height_ratio() - ours;
            // A foot that swings may be higher than its source's, but it must not scrape the floor.
            let scraping = (2.0 * CONTACT_HEIGHT * self.own.height - ours)
                .min(lift)
                .max(0.0);
            let lift = lift * leading(theirs / self.other.height);
            if scraping > 0.0 {
                lift.max(scraping)
            } else {
                lift
            }
        };
        let steps = 0..own.shifts.len();
        FootPlan {
            is_held: steps
                .clone()
                .map(|step| other.is_down(step, theirs.height))
                .collect(),
            corrections: steps.map(correction).collect(),
            lifts: other.heights.iter().zip(&own.heights).map(lift).collect(),
        }
    }
}

/// Falls from 1 to 0 over [`LEADING_HEIGHTS`].
fn leading(share_of_height: f32) -> f32 {
    let [full, none] = LEADING_HEIGHTS;
    1.0 - smooth_step((share_of_height - full) / (none - full))
}

/// The soles of a skeleton, on the floor that its clips walk on.
fn calibrated(source: &Figure, anatomy: &Anatomy, reference: &[Mat4]) -> Footing {
    let mut footing = Footing::of_bones(anatomy, reference);
    footing.floor = 0.0;
    let clips = 0..source.rig().clips.len().min(MOST_CALIBRATING_CLIPS);
    let poses = clips.flat_map(|clip| evenly_played(source.rig(), clip).1);
    let mut heights: Vec<f32> = poses.map(|pose| footing.lowest_sole(&pose)).collect();
    heights.sort_by(f32::total_cmp);
    let lowest = heights.get((LOWEST_SHARE * heights.len() as f32) as usize);
    footing.floor = lowest
        .copied()
        .filter(|&lowest| lowest < AIRBORNE_HEIGHT * footing.height)
        .unwrap_or(0.0);
    footing
}
