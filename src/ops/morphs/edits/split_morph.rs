//! The edit that makes a left and a right morph of one.

use super::chosen::chosen;
use crate::animation::BodySide;
use crate::model::{MorphControl, Scene};
use crate::ops::contract::{
    Context, Declaration, Edit, EditError, Edited, Flag, Parameter, Section, Subject,
};
use crate::ops::morphs::MorphError;
use crate::ops::morphs::list::edit_targets;
use crate::ops::morphs::sides::MeshSides;

const SUFFIXES: [&str; 2] = ["_L", "_R"];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct SplitMorph {
    pub morphs: Vec<String>,
}

impl Edit for SplitMorph {
    const DECLARATION: Declaration = Declaration {
        section: Some(Section::MorphList),
        flags: &[Flag::switch("split")],
        ..Declaration::new(
            Subject::Shapes,
            "Split into Left and Right",
            "Replace the morph with one for each side, with a soft middle. Together they are the \
             old shape, and they play as it did",
        )
    };

    fn parameters(&mut self) -> Vec<Parameter<'_>> {
        vec![chosen(&mut self.morphs)]
    }

    fn run(&self, scene: &Scene, _: &Context) -> Result<Edited, EditError> {
        let mut edited = Edited::from(scene.clone());
        for name in &self.morphs {
            let halves = SUFFIXES.map(|suffix| format!("{name}{suffix}"));
            if let Some(taken) = halves
                .iter()
                .find(|half| MorphControl::named(&scene.rig, half).is_some())
            {
                return Err(MorphError::NameTaken(taken.clone()).into());
            }
            let mut shares = Vec::new();
            edited.scene = edit_targets(
                &edited.scene,
                std::slice::from_ref(name),
                |list, targets| {
                    let Some(sides) = MeshSides::new(scene, list) else {
                        return;
                    };
                    for &left in targets {
                        shares.push(sides.left_share(&list.targets[left]));
                        // The right half goes at the end, so that every other target keeps its
                        // number.
                        let right = list.targets.len();
                        list.targets.push(list.targets[left].clone());
                        for ((half, side), suffix) in
                            [(left, BodySide::Left), (right, BodySide::Right)]
                                .into_iter()
                                .zip(SUFFIXES)
                        {
                            sides.keep_side(&mut list.targets[half], side);
                            list.targets[half].name += suffix;
                        }
                    }
                },
            )?;
            if !(shares.iter().any(|&share| share > 0.0) && shares.iter().any(|&share| share < 1.0))
            {
                return Err(MorphError::OneSided(name.clone()).into());
            }
            edited.lines.push(format!(
                "Split {name} into {} and {}.",
                halves[0], halves[1]
            ));
        }
        Ok(edited)
    }
}
