//! A scene as an engine sees it, kept in step with the edits of the stored one.

use std::sync::Arc;

use crate::animation::{Pose, PoseSpec};
use crate::engines::Engine;
use crate::model::{Revision, Scene, SurfaceId, VertexIndex};

/// A scene with the weights that an engine makes of the stored ones.
#[derive(Clone)]
pub struct EngineView {
    pub engine: Engine,
    pub scene: Scene,
    pub revision: Revision,
    stored: Scene,
}

impl EngineView {
    pub fn new(engine: Engine, stored: &Scene) -> Self {
        let mut view = Self {
            engine,
            scene: stored.clone(),
            stored: stored.clone(),
            revision: Revision::next(),
        };
        if engine != Engine::GLTF {
            for (surface, influences) in SurfaceId::enumerate(&stored.weights) {
                let vertices: Vec<VertexIndex> = influences.vertices().collect();
                view.read(surface, &vertices);
            }
        }
        view
    }

    /// The view of a later state of the same file. Only the rows that changed are read again.
    pub fn followed(&self, stored: &Scene) -> Self {
        if self.engine == Engine::GLTF || !stored.has_weights_shaped_like(&self.stored) {
            return Self::new(self.engine, stored);
        }
        let mut view = Self {
            engine: self.engine,
            scene: Scene {
                rig: stored.rig.clone(),
                ..self.scene.clone()
            },
            stored: stored.clone(),
            revision: Revision::next(),
        };
        let pairs = stored.weights.iter().zip(&self.stored.weights);
        for (surface, (now, before)) in SurfaceId::enumerate(pairs) {
            if !Arc::ptr_eq(now, before) {
                view.read(surface, &now.rows_unlike(before));
            }
        }
        view
    }

    /// A pose as the engine plays it.
    pub fn pose(&self, spec: impl Into<PoseSpec>) -> Pose {
        Pose::in_engine(&self.scene.rig, spec, self.engine)
    }

    pub fn stored(&self) -> &Scene {
        &self.stored
    }

    /// Gives these vertices the weights that the engine makes of their stored ones.
    fn read(&mut self, surface: SurfaceId, vertices: &[VertexIndex]) {
        let stored = &self.stored.weights[surface];
        let engine = self.engine;
        let read = |&vertex: &VertexIndex| Some(engine.read(&stored.row(vertex), stored.format()));
        Arc::make_mut(&mut self.scene.weights[surface]).rewrite(vertices, |&vertex| vertex, read);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::fixtures::{row, set_row, tube, tube_vertex};

    #[test]
    fn a_view_follows_edits_and_leaves_the_data_alone() {
        let mut scene = tube(2);
        let vertex = tube_vertex(0, 1);
        let view = EngineView::new(Engine::THREE_JS, &scene);
        set_row(&mut scene, vertex, &[(1, 0.5)]);
        assert_eq!(
            (view.followed(&scene).scene.row(vertex), scene.row(vertex)),
            (row(&[(1, 1.0)]), row(&[(1, 0.5)]))
        );
    }
}
