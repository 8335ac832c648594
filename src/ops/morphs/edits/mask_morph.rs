//! The edit that confines morphs to some vertices.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::chosen::chosen;
use crate::model::{Scene, SurfaceId, VertexId, VertexIndex};
use crate::ops::contract::{
    Context, Declaration, Edit, EditError, Edited, Flag, Parameter, Section, Subject, Value,
};
use crate::ops::morphs::list::{edit_targets, names_text};
use crate::text::count_vertices;

#[derive(Clone, Debug, PartialEq)]
pub struct MaskMorph {
    pub morphs: Vec<String>,
    pub vertices: Arc<[VertexId]>,
    pub keeps_them: bool,
}

impl Default for MaskMorph {
    fn default() -> Self {
        Self {
            morphs: Vec::new(),
            vertices: Arc::default(),
            keeps_them: true,
        }
    }
}

impl Edit for MaskMorph {
    const DECLARATION: Declaration = Declaration {
        section: Some(Section::ChangeMorph),
        flags: &[Flag::with_value("mask", "MESH:RANGES", "Face:0-120,300")],
        ..Declaration::new(
            Subject::Shapes,
            "Mask Morph",
            "Have the morph move only the selected vertices, or all but those",
        )
    };

    fn parameters(&mut self) -> Vec<Parameter<'_>> {
        vec![
            chosen(&mut self.morphs),
            Parameter::new("Vertices", "", Value::SelectedVertices(&mut self.vertices))
                .placeholder("MESH:RANGES")
                .required("Select some vertices first"),
            Parameter::new(
                "Move",
                "",
                Value::Either {
                    is_first: &mut self.keeps_them,
                    ways: [
                        ("Only these", "The selected vertices keep the morph"),
                        ("All but these", "The selected vertices lose the morph"),
                    ],
                },
            ),
        ]
    }

    fn run(&self, scene: &Scene, _: &Context) -> Result<Edited, EditError> {
        let rig = &*scene.rig;
        // The copies of a vertex go with it, so that no seam opens.
        let key = |surface: SurfaceId, vertex: VertexIndex| {
            (
                rig.surfaces[surface].mesh,
                rig.surfaces[surface].positions[vertex]
                    .to_array()
                    .map(f32::to_bits),
            )
        };
        let selected: FxHashSet<_> = self
            .vertices
            .iter()
            .map(|vertex| key(rig.parts[vertex.part()].surface, vertex.in_surface()))
            .collect();
        let edited = edit_targets(scene, &self.morphs, |list, targets| {
            for &target in targets {
                list.targets[target].scale(|place, vertex| {
                    f32::from(
                        selected.contains(&key(list.surfaces[place], vertex)) == self.keeps_them,
                    )
                });
            }
        })?;
        let which = if self.keeps_them { "only" } else { "none of" };
        Ok(Edited::new(
            edited,
            vec![format!(
                "{} can move {which} the {} now.",
                names_text(&self.morphs),
                count_vertices(self.vertices.len())
            )],
        ))
    }
}
