//! The edit that carries a morph to the other side.

use super::chosen::chosen;
use crate::animation::opposite_names;
use crate::model::Scene;
use crate::ops::contract::{
    Context, Declaration, Edit, EditError, Edited, Flag, Parameter, Section, Subject,
};
use crate::ops::morphs::list::edit_targets;
use crate::ops::morphs::sides::MeshSides;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct MirrorMorph {
    pub morphs: Vec<String>,
}

impl Edit for MirrorMorph {
    const DECLARATION: Declaration = Declaration {
        section: Some(Section::ChangeMorph),
        flags: &[Flag::switch("mirror")],
        ..Declaration::new(
            Subject::Shapes,
            "Mirror Morph",
            "Make the morph of the other side its mirror image. One whose name has no side is \
             mirrored in place",
        )
    };

    fn parameters(&mut self) -> Vec<Parameter<'_>> {
        vec![chosen(&mut self.morphs)]
    }

    fn run(&self, scene: &Scene, _: &Context) -> Result<Edited, EditError> {
        let mut edited = Edited::from(scene.clone());
        for name in &self.morphs {
            let opposite = |name: &str| opposite_names(name).pop().map(|opposite| opposite.name);
            let before = edited.scene.clone();
            edited.scene = edit_targets(&before, std::slice::from_ref(name), |list, targets| {
                let Some(sides) = MeshSides::new(&before, list) else {
                    return;
                };
                for &own in targets {
                    let shapes = sides.mirrored(&list.targets[own]);
                    let has_normals = list.targets[own].has_normals();
                    let image = match opposite(&list.targets[own].name) {
                        Some(other) => list.place_of(&other).unwrap_or_else(|| list.add(other)),
                        None => own,
                    };
                    list.targets[image].shapes = shapes;
                    if has_normals {
                        list.renew_normals(&before.rig, &[image]);
                    }
                }
            })?;
            edited.lines.push(match opposite(name) {
                Some(other) => format!("{other} is the mirror image of {name} now."),
                None => format!("Mirrored {name}."),
            });
        }
        Ok(edited)
    }
}
