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
    /// The vertices and their strengths, in the form that the viewport draws.
    pub marks: (Arc<[VertexId]>, Arc<[f32]>),
}

impl SoftSelection {
    fn new(targets: Targets) -> Self {
        let strengths = (0..targets.vertices.len())
            .map(|at| targets.strength(at))
            .collect();
        Self {
            marks: (targets.vertices[..].into(), strengths),
            targets,
            revision: Revision::next(),
        }
    }
}

impl Editor {
    /// The soft selection, measured on the pose that was shown when the selection or its softness
    /// last changed. There is none without softness, or while that of a large mesh is worked out.
    pub fn soft_selection(&self) -> Option<Arc<SoftSelection>> {
        let character = &self.character;
        let radius = self.settings.softness? * character.derived.size;
        let key = (character.view.selection.revision, radius);
        let schedule = character.soon(&self.workers);
        let cache = &character.derived.analysis.soft_selection;
        cache.get(schedule, "Softening the selection", key, || {
            let scene = character.derived.engine_view.scene.clone();
            let pose = character.pose();
            let method = self.settings.method;
            let vertices = character.view.selection.vertices.clone();
            move |_: &Progress| {
                let weld = scene.rig.weld();
                let posed = Posed::new(&scene, &pose, method);
                Some(SoftSelection::new(softened(
                    weld, &posed, &vertices, radius,
                )))
            }
        })
    }

    /// Waits for the soft selection, since an edit that comes early must not fall on the hard one.
    pub(in crate::editor) fn awaited_soft_selection(&self) -> Option<Arc<SoftSelection>> {
        self.settings.softness?;
        let cache = &self.character.derived.analysis.soft_selection;
        self.soft_selection().or_else(|| cache.awaited())
    }
}
