//! The edit that cuts a clip down to the part between two times.

use super::each_clip::{EditedClip, edit_each};
use crate::model::Scene;
use crate::ops::clips::timing::trimmed;
use crate::ops::contract::{
    ClipEnd, Context, Declaration, Edit, EditError, Edited, Flag, Parameter, Section, Subject,
    Value,
};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Trim {
    pub from_secs: Option<f32>,
    pub to_secs: Option<f32>,
}

impl Edit for Trim {
    const DECLARATION: Declaration = Declaration {
        section: Some(Section::ClipTiming),
        flags: &[Flag::with_value("trim", "FROM:TO", "0.5:1.25")],
        keeps_poses: true,
        ..Declaration::new(
            Subject::Clips,
            "Trim",
            "Keep what lies between two times, and start it at zero",
        )
    };

    fn parameters(&mut self) -> Vec<Parameter<'_>> {
        let from = Value::ClipTime {
            secs: &mut self.from_secs,
            end: ClipEnd::First,
        };
        let to = Value::ClipTime {
            secs: &mut self.to_secs,
            end: ClipEnd::Last,
        };
        vec![
            Parameter::new(
                "First frame",
                "A time in seconds, or nothing for the start",
                from,
            )
            .placeholder("FROM"),
            Parameter::new(
                "Last frame",
                "A time in seconds, or nothing for the end",
                to,
            )
            .placeholder("TO"),
        ]
    }

    fn fits_any_clip(&self) -> bool {
        false
    }

    fn run(&self, scene: &Scene, context: &Context) -> Result<Edited, EditError> {
        edit_each(scene, context, "The timing stays as it is.", |_, clip| {
            let short = trimmed(clip, self.from_secs.unwrap_or(0.0), self.to_secs)?;
            let line = format!(
                "Trimmed {}. It now ends at {:.3} s.",
                clip.label(),
                short.end_secs
            );
            Ok(Some(EditedClip { clip: short, line }))
        })
    }
}
