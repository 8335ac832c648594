//! The edit that makes morphs part of the base shape.

use super::chosen::chosen;
use crate::model::{Scene, Surface};
use crate::ops::binding::normalize_directions;
use crate::ops::contract::{
    Context, Declaration, Edit, EditError, Edited, Flag, Parameter, Section, Subject,
};
use crate::ops::morphs::list::{MorphList, Shape, names_text, targets_named};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct BakeMorph {
    pub morphs: Vec<String>,
}

impl Edit for BakeMorph {
    const DECLARATION: Declaration = Declaration {
        section: Some(Section::MorphList),
        flags: &[Flag::switch("bake")],
        ..Declaration::new(
            Subject::Shapes,
            "Bake Morph",
            "Make the morph part of the base shape, at its default weight or else in full, and \
             delete it",
        )
    };

    fn parameters(&mut self) -> Vec<Parameter<'_>> {
        vec![chosen(&mut self.morphs)]
    }

    fn run(&self, scene: &Scene, _: &Context) -> Result<Edited, EditError> {
        let by_mesh = targets_named(&scene.rig, &self.morphs)?;
        let edited = scene.with_rig(|rig| {
            for (mesh, targets) in by_mesh {
                let mut list = MorphList::of(rig, mesh);
                for &target in &targets {
                    let mut weights = scene
                        .rig
                        .holders_of(mesh)
                        .map(|node| scene.rig.nodes[node].morph_weights[target]);
                    let weight = weights.find(|&weight| weight != 0.0).unwrap_or(1.0);
                    for (&surface, shape) in list.surfaces.iter().zip(&list.targets[target].shapes)
                    {
                        bake(&mut rig.surfaces[surface], shape, weight);
                    }
                }
                list.delete(&targets);
                list.store(rig);
            }
        });
        Ok(Edited::new(
            edited,
            vec![format!(
                "Baked {} into the base shape.",
                names_text(&self.morphs)
            )],
        ))
    }
}

fn bake(surface: &mut Surface, shape: &Shape, weight: f32) {
    for (&vertex, delta) in shape {
        surface.positions[vertex] += delta.position * weight;
        if let Some(normal) = surface.normals.get_mut(vertex.index()) {
            *normal += delta.normal * weight;
        }
        if let Some(tangent) = surface.tangents.get_mut(vertex.index()) {
            *tangent += delta.tangent.extend(0.0) * weight;
        }
    }
    normalize_directions(surface);
}
