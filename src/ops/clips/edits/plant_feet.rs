//! The edit that stops planted feet from sliding.

use glam::{Mat4, Vec3};

use super::walker::{Walker, edit_motion};
use crate::anatomy::origin_in;
use crate::model::Scene;
use crate::model::{NodeId, sorted_set};
use crate::ops::clips::footwork::FootPlan;
use crate::ops::clips::playthrough::Playthrough;
use crate::ops::contract::{Context, Declaration, Edit, EditError, Edited, Flag, Section, Subject};
use crate::symptoms::{FootTrack, Steps, travel_in};
use crate::text::length_text;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct PlantFeet;

impl Edit for PlantFeet {
    const DECLARATION: Declaration = Declaration {
        section: Some(Section::Motion),
        flags: &[Flag::switch("plant-feet")],
        ..Declaration::new(
            Subject::Clips,
            "Plant the Feet",
            "Make the travel match the stride, and hold each planted foot still. In a cycle that \
             plays in place, the feet keep one steady speed",
        )
    };

    fn run(&self, scene: &Scene, context: &Context) -> Result<Edited, EditError> {
        edit_motion(
            scene,
            context,
            "No planted foot slides.",
            |walker, played, name| {
                let travel = travel_in(walker.anatomy, &played.poses);
                let mut line = format!("Planted the feet of {name}.");
                if let Some(travel) = travel {
                    let correction = match_stride(walker, played);
                    let [old, new] =
                        [travel, travel + correction].map(|way| length_text(way.length()));
                    line += &format!(" It travels {new} in place of {old}.");
                }
                let steps = Steps::new(&walker.footing, &played.times_secs, &played.poses);
                let steady = if travel.is_some() {
                    Vec3::ZERO
                } else {
                    steps.steady
                };
                let plan = |foot: &FootTrack| FootPlan {
                    is_held: foot.is_planted.clone(),
                    corrections: foot
                        .shifts
                        .iter()
                        .enumerate()
                        .map(|(step, shift)| steady * steps.secs_of(step) - *shift)
                        .collect(),
                    lifts: vec![0.0; foot.heights.len()],
                };
                walker
                    .legs
                    .follow(played, &Vec::from_iter(steps.feet.iter().map(plan)));
                Some(line)
            },
        )
    }
}

/// Takes the planted feet's steady drift out of the travel, and returns how much that adds to it.
fn match_stride(walker: &Walker, played: &mut Playthrough) -> Vec3 {
    let steps = Steps::new(&walker.footing, &played.times_secs, &played.poses);
    let velocity = -steps.drift();
    let since_start = |frame: usize| steps.times_secs[frame] - steps.times_secs[0];
    // The change goes where the travel is, or the hips would drift away from their root.
    let anatomy = walker.anatomy;
    let travel = |node| {
        (origin_in(&played.poses[played.poses.len() - 1], node) - origin_in(&played.poses[0], node))
            .length()
    };
    let travels = |&node: &NodeId| travel(node) > travel(anatomy.hips) / 2.0;
    let top = anatomy
        .carriers
        .lineage(anatomy.hips)
        .take_while(travels)
        .last();
    let carried = top.map_or(Vec::new(), |top| anatomy.carriers.below(top));
    played.shift(
        &sorted_set([&carried[..], &walker.legs.body].concat()),
        |frame| Mat4::from_translation(velocity * since_start(frame)),
    );
    velocity * steps.length_secs()
}
