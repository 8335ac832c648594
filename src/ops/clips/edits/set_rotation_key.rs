//! The edit that keys a bone's rotation by its angles.

use glam::{EulerRot, Quat};

use super::each_clip::clips_in_scope;
use crate::model::{NodeId, Property, Scene, Transform};
use crate::ops::clips::{Keyed, set_keys};
use crate::ops::contract::{
    Context, Control, Declaration, Edit, EditError, Edited, Flag, Limits, Parameter, Repeat,
    Subject, Value,
};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct SetRotationKey {
    pub bone: Option<NodeId>,
    pub time_secs: f32,
    /// The turn from the rest pose, about the bone's own x, y and z.
    pub degrees: [f32; 3],
}

impl Edit for SetRotationKey {
    const DECLARATION: Declaration = Declaration {
        flags: &[
            Flag::with_value("set-key", "BONE@SECONDS=X,Y,Z", "Head@0.5=0,30,0")
                .repeated(Repeat::Separately),
        ],
        ..Declaration::new(
            Subject::Clips,
            "Set Key",
            "Key a bone's rotation, in degrees from its rest pose about x, y and z",
        )
    };

    fn parameters(&mut self) -> Vec<Parameter<'_>> {
        let time = Value::Number {
            number: &mut self.time_secs,
            limits: Limits::NotNegative,
            control: Control::Field {
                step: 0.01,
                decimals: 3,
                unit: " s",
            },
        };
        let mut parameters = vec![
            Parameter::new("Bone", "", Value::Bone(&mut self.bone))
                .placeholder("BONE")
                .required("Choose the bone to key."),
            Parameter::new("Time", "", time).placeholder("SECONDS"),
        ];
        for (number, axis) in self.degrees.iter_mut().zip(["X", "Y", "Z"]) {
            let control = Control::Field {
                step: 0.5,
                decimals: 1,
                unit: "°",
            };
            let angle = Value::Number {
                number,
                limits: Limits::Any,
                control,
            };
            parameters.push(Parameter::new(axis, "", angle).placeholder(axis));
        }
        parameters
    }

    fn run(&self, scene: &Scene, context: &Context) -> Result<Edited, EditError> {
        let rig = &scene.rig;
        let mut edited = Edited::from(scene.clone());
        let Some(bone) = self.bone else {
            return Ok(edited);
        };
        let [x, y, z] = self.degrees.map(f32::to_radians);
        let rest = rig.nodes[bone].rest.parts();
        let rotation = rest.rotation * Quat::from_euler(EulerRot::XYZEx, x, y, z);
        let key = Keyed {
            node: bone,
            property: Property::Rotation,
            transform: Transform { rotation, ..rest },
        };
        for place in clips_in_scope(scene, context)? {
            let clip = &rig.clips[place];
            edited.scene = set_keys(&edited.scene, clip.id, self.time_secs, &[key])?;
            edited.lines.push(format!(
                "Set a key on {} at {} s of {}.",
                rig.nodes.label(bone),
                self.time_secs,
                clip.label()
            ));
        }
        Ok(edited)
    }
}
