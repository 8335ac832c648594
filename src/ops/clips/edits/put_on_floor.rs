//! The edit that brings a clip that floats or sinks onto its floor.

use glam::{Mat4, Vec3};

use super::walker::edit_motion;
use crate::geometry::median;
use crate::model::Scene;
use crate::ops::contract::{Context, Declaration, Edit, EditError, Edited, Flag, Section, Subject};
use crate::symptoms::Steps;
use crate::text::length_text;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct PutOnFloor;

impl Edit for PutOnFloor {
    const DECLARATION: Declaration = Declaration {
        section: Some(Section::Motion),
        flags: &[Flag::switch("ground")],
        ..Declaration::new(
            Subject::Clips,
            "Put on the Floor",
            "Raise or lower the body until its planted soles are on the floor. It still leaves \
             the floor between steps",
        )
    };

    fn run(&self, scene: &Scene, context: &Context) -> Result<Edited, EditError> {
        edit_motion(
            scene,
            context,
            "The soles are on the floor already.",
            |walker, played, name| {
                let mut steps = Steps::new(&walker.footing, &played.times_secs, &played.poses);
                let ground = median(steps.lowest())?;
                steps.find_planted(ground);
                let heights = ground_heights(&steps, ground);
                played.shift(&walker.legs.body, |frame| {
                    Mat4::from_translation(Vec3::NEG_Y * heights[frame])
                });
                let verb = if ground > 0.0 { "Lowered" } else { "Raised" };
                Some(format!(
                    "{verb} {name} by about {}, onto the floor.",
                    length_text(ground.abs())
                ))
            },
        )
    }
}

/// For each frame, the height of the ground that the clip walks on: that of the lowest sole while a
/// foot is planted or lower still, and on a straight line across a flight.
fn ground_heights(steps: &Steps, usual: f32) -> Vec<f32> {
    let lowest = steps.lowest();
    let is_planted = |frame: usize| {
        steps.feet.iter().any(|foot| {
            foot.is_planted
                .iter()
                .take(frame + 1)
                .skip(frame.saturating_sub(1))
                .any(|&is| is)
        })
    };
    let grounded: Vec<usize> = (0..lowest.len())
        .filter(|&frame| is_planted(frame) || lowest[frame] <= usual)
        .collect();
    let height = |frame: usize| {
        let next = grounded.partition_point(|&each| each < frame);
        let line = match (
            next.checked_sub(1).map(|at| grounded[at]),
            grounded.get(next),
        ) {
            (Some(from), Some(&to)) => {
                let share = (frame - from) as f32 / (to - from) as f32;
                lowest[from] + (lowest[to] - lowest[from]) * share
            }
            (Some(only), None) | (None, Some(&only)) => lowest[only],
            (None, None) => usual,
        };
        line.min(lowest[frame])
    };
    (0..lowest.len()).map(height).collect()
}
