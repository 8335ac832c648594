//! The edit that turns every piece that is inside out.

use crate::model::Scene;
use crate::ops::contract::{Context, Declaration, Edit, EditError, Edited, Flag, Section, Subject};
use crate::ops::facing::turn_all_out;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct TurnRightSideOut;

impl Edit for TurnRightSideOut {
    const DECLARATION: Declaration = Declaration {
        section: Some(Section::SkeletonRepairs),
        flags: &[Flag::switch("right-side-out")],
        ..Declaration::new(
            Subject::Skeleton,
            "Turn Right Side Out",
            "Turn the skinned pieces that show their inside, as mirrored copies do",
        )
    };

    fn run(&self, scene: &Scene, _: &Context) -> Result<Edited, EditError> {
        Ok(turn_all_out(scene))
    }
}
