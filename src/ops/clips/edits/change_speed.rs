//! The edit that makes a clip faster or slower.

use super::each_clip::{EditedClip, edit_each};
use crate::model::Scene;
use crate::ops::clips::timing::sped_up;
use crate::ops::contract::{
    Context, Control, Declaration, Edit, EditError, Edited, Flag, Limits, Parameter, Section,
    Subject, Value,
};

#[derive(Clone, Debug, PartialEq)]
pub struct ChangeSpeed {
    pub factor: f32,
}

impl Default for ChangeSpeed {
    fn default() -> Self {
        Self { factor: 1.0 }
    }
}

impl Edit for ChangeSpeed {
    const DECLARATION: Declaration = Declaration {
        section: Some(Section::ClipTiming),
        flags: &[Flag::with_value("speed", "FACTOR", "1.5")],
        keeps_poses: true,
        ..Declaration::new(
            Subject::Clips,
            "Change Speed",
            "Make the clip faster or slower in the file",
        )
    };

    fn parameters(&mut self) -> Vec<Parameter<'_>> {
        let factor = Value::Number {
            number: &mut self.factor,
            limits: Limits::Positive,
            control: Control::Slider {
                least: 0.1,
                most: 10.0,
                step: 0.01,
                decimals: 2,
                unit: "×",
            },
        };
        vec![Parameter::new("Speed", "How many times as fast", factor).placeholder("FACTOR")]
    }

    fn run(&self, scene: &Scene, context: &Context) -> Result<Edited, EditError> {
        edit_each(scene, context, "The timing stays as it is.", |_, clip| {
            let retimed = sped_up(clip, self.factor)?;
            let name = clip.label();
            let line = format!(
                "Changed the speed of {name}. It now ends at {:.3} s.",
                retimed.end_secs
            );
            Ok(Some(EditedClip {
                clip: retimed,
                line,
            }))
        })
    }
}
