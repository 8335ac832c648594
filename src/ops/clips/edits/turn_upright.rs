//! The edit that stands up a clip which plays lying down.

use glam::{Mat4, Quat};

use super::walker::edit_motion;
use crate::model::Scene;
use crate::ops::clips::uprighting::turn_to_upright;
use crate::ops::contract::{Context, Declaration, Edit, EditError, Edited, Flag, Section, Subject};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct TurnUpright;

impl Edit for TurnUpright {
    const DECLARATION: Declaration = Declaration {
        section: Some(Section::Motion),
        flags: &[Flag::switch("upright")],
        ..Declaration::new(
            Subject::Clips,
            "Turn Upright",
            "Turn a clip that lies down throughout by the quarter or half turn that stands it on \
             the floor",
        )
    };

    fn run(&self, scene: &Scene, context: &Context) -> Result<Edited, EditError> {
        edit_motion(
            scene,
            context,
            "No clip lies down throughout.",
            |walker, played, name| {
                let uprighting = turn_to_upright(
                    walker.anatomy,
                    &walker.footing,
                    &played.times_secs,
                    &played.poses,
                )?;
                let changes: Vec<Mat4> = played
                    .poses
                    .iter()
                    .map(|pose| uprighting.change(walker.anatomy, pose))
                    .collect();
                played.shift(&walker.legs.body, |frame| changes[frame]);
                let degrees = uprighting.turn.angle_between(Quat::IDENTITY).to_degrees();
                Some(format!("Turned {name} upright, by {degrees:.0}°."))
            },
        )
    }
}
