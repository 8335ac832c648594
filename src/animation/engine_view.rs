use std::sync::Arc;

use crate::animation::{Pose, PoseSpec};
use crate::engines::Engine;
use crate::model::{Revision, Scene};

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
        for (surface, influences) in stored
            .weights
            .iter()
            .enumerate()
            .filter(|_| engine != Engine::GLTF)
        {
            view.read(
                surface,
                &(0..influences.vertex_count() as u32).collect::<Vec<_>>(),
            );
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
        for (surface, (now, before)) in stored
            .weights
            .iter()
            .zip(&self.stored.weights)
            .enumerate()
            .filter(|(_, (now, before))| !Arc::ptr_eq(now, before))
        {
            view.read(surface, &now.rows_unlike(before));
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

    fn read(&mut self, surface: usize, vertices: &[u32]) {
        let (stored, engine) = (&self.stored.weights[surface], self.engine);
        let read = |&vertex: &u32| Some(engine.read(&stored.row(vertex as usize), stored.format()));
        Arc::make_mut(&mut self.scene.weights[surface]).rewrite(
            vertices,
            |&vertex| vertex as usize,
            read,
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::fixtures::{row, set_row, tube, tube_vertex};

    #[test]
    fn a_view_follows_edits_and_leaves_the_data_alone() {
        let (mut scene, vertex) = (tube(2), tube_vertex(0, 1));
        let view = EngineView::new(Engine::THREE_JS, &scene);
        set_row(&mut scene, vertex, &[(1, 0.5)]);
        assert_eq!(
            (view.followed(&scene).scene.row(vertex), scene.row(vertex)),
            (row(&[(1, 1.0)]), row(&[(1, 0.5)]))
        );
    }
}
