//! The selection with an edge that fades out.

use std::sync::Arc;

use crate::animation::Posed;
use crate::editor::Editor;
use crate::model::{Revision, VertexId};
use crate::ops::{Targets, softened};
use crate::progress::Progress;

pub struct SoftSelection {
    pub targets: Targets,
    pub revision: Revision,
    pub marks: (Arc<[VertexId]>, Arc<[f32]>),
}

impl Editor {
    /// Measured on the pose that was shown when the selection or its softness last changed. `None`
    /// without softness, and while that of a large mesh is worked out.
    pub fn soft_selection(&self) -> Option<Arc<SoftSelection>> {
        let (character, radius) = (
            &self.character,
            self.settings.softness? * self.character.size,
        );
        let key = (character.selection.revision, radius);
        character.analysis.soft.get(
            character.soon(&self.workers),
            "Softening the selection",
            key,
            || {
                let (scene, pose, method) = (
                    character.view.scene.clone(),
                    character.pose(),
                    self.settings.method,
                );
                let vertices = character.selection.vertices.clone();
                move |_: &Progress| {
                    let targets = softened(
                        scene.rig.weld(),
                        &Posed::new(&scene, &pose, method),
                        &vertices,
                        radius,
                    );
                    let strengths = (0..targets.vertices.len())
                        .map(|at| targets.strength(at))
                        .collect();
                    Some(SoftSelection {
                        marks: (targets.vertices[..].into(), strengths),
                        targets,
                        revision: Revision::next(),
                    })
                }
            },
        )
    }

    /// For an edit, which must not fall on the hard selection because it came early.
    pub(in crate::editor) fn awaited_soft_selection(&self) -> Option<Arc<SoftSelection>> {
        self.settings.softness?;
        self.soft_selection()
            .or_else(|| self.character.analysis.soft.awaited())
    }
}
