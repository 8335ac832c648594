//! The edit that copies one side's weights to the other.

use crate::animation::{BindPose, BodySide, Sides};
use crate::model::{Rig, Scene};
use crate::ops::contract::{
    Context, Declaration, Edit, EditError, Edited, Flag, Parameter, Section, Subject, Value,
};
use crate::ops::weights::mirror::Symmetry;
use crate::text::{count_vertices, listed};

#[derive(Clone, Debug, PartialEq)]
pub struct Mirror {
    /// `None` stands for the axis that runs across the body.
    pub axis: Option<usize>,
    pub from: BodySide,
}

impl Default for Mirror {
    fn default() -> Self {
        Self {
            axis: None,
            from: BodySide::Left,
        }
    }
}

impl Edit for Mirror {
    const DECLARATION: Declaration = Declaration {
        section: Some(Section::ChangeWeights),
        summary: "Copy one side's weights to the other.",
        flags: &[Flag::with_value("mirror", "left|right", "left")],
        ..Declaration::new(
            Subject::Weights,
            "Mirror",
            "Copy the weights across the middle, onto the opposite bones",
        )
    };

    fn parameters(&mut self) -> Vec<Parameter<'_>> {
        let side_tip = "The character's own side to copy from";
        let axis_tip = "The axis of the bind pose that runs from one side to the other";
        vec![
            Parameter::new("Direction", side_tip, Value::Side(&mut self.from))
                .placeholder("left|right"),
            Parameter::new("Axis", axis_tip, Value::Axis(&mut self.axis)),
        ]
    }

    fn label(&self, rig: &Rig) -> String {
        let sides = Sides::new(rig, &BindPose::new(rig));
        format!(
            "Mirror {}",
            mirror_direction(&sides, self.axis.unwrap_or(sides.axis), self.from)
        )
    }

    fn effort(&self, _: usize, all: usize) -> usize {
        all * 30
    }

    fn run(&self, scene: &Scene, context: &Context) -> Result<Edited, EditError> {
        let rig = &scene.rig;
        let sides = Sides::new(rig, &BindPose::new(rig));
        let axis = self.axis.unwrap_or(sides.axis);
        let to_negative = sides.left_is_positive_on(axis) == (self.from == BodySide::Left);
        let symmetry = Symmetry::new(rig, axis);
        let (mirrored, alone) =
            symmetry.mirror(scene, context.rules, &context.targets(scene), to_negative);
        let mut edited = Edited::from(mirrored);
        if !symmetry.unpaired.is_empty() {
            let names = listed(symmetry.unpaired.iter().map(|&bone| rig.nodes.label(bone)));
            edited.remarks.push(format!("no partner for {names}"));
        }
        if alone > 0 {
            edited
                .remarks
                .push(format!("no skin across from {}", count_vertices(alone)));
        }
        Ok(edited)
    }
}

/// "Left → Right", or the signs of an axis that does not run across the body.
pub fn mirror_direction(sides: &Sides, axis: usize, from: BodySide) -> String {
    let letter = ["X", "Y", "Z"][axis];
    let name = |side| match side {
        BodySide::Left if axis == sides.axis => "Left".to_owned(),
        BodySide::Right if axis == sides.axis => "Right".to_owned(),
        BodySide::Left => format!("+{letter}"),
        BodySide::Right => format!("−{letter}"),
    };
    format!("{} → {}", name(from), name(from.other()))
}
