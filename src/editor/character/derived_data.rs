//! What is worked out from the scene, and the refresh that keeps it up to date.

use std::sync::Arc;

use super::Character;
use super::bounds::BoundsCaches;
use super::picking::PickIndex;
use super::tables::TableCaches;
use super::textures::TextureDecoding;
use crate::animation::{BindPose, EngineView, Pose, PoseSpec, Sides, floor_height, rest_bounds};
use crate::editor::analysis::Analysis;
use crate::editor::background::cache::{BackgroundCache, Cached};
use crate::editor::background::job::Workers;
use crate::editor::view::skinned::Skinned;
use crate::engines::Engine;
use crate::inspect::{Hues, ShortNames};
use crate::model::{FrameGrid, Revision, Rig, Scene, Textures, WeightsRevision};
use crate::progress::Progress;

/// All that follows from the scene and from the user's view of it.
pub struct DerivedData {
    /// What the viewport draws: the weights as the engine reads them, and from before the last step
    /// if that is shown.
    pub engine_view: EngineView,
    engine_view_key: EngineViewKey,
    /// The rig that the fields below, and the user's selection, refer to.
    pub(super) followed: Arc<Rig>,
    /// Changes when a node, a part or a clip comes or goes.
    pub layout: Revision,
    pub hues: Arc<Hues>,
    pub names: ShortNames,
    pub bind: Arc<BindPose>,
    pub sides: Sides,
    /// The diagonal of the character at rest.
    pub size: f32,
    pub floor_height: f32,
    pub vertex_count: usize,
    pub textures: Textures,
    pub analysis: Analysis,
    pub(super) caches: Caches,
}

/// What the engine's view was made from.
#[derive(Clone, Copy, PartialEq)]
struct EngineViewKey {
    weights: WeightsRevision,
    rig: Revision,
    /// The state of the history, while the one before it is shown.
    before: Option<Revision>,
}

/// What is made only when it is asked for. All of it is dropped when the layout changes.
#[derive(Default)]
pub(super) struct Caches {
    pub morphs: super::morphs::MorphCaches,
    pub pose: Cached<(PoseSpec, Revision, Engine), Pose>,
    /// There is one for each method, since both can be on screen side by side.
    pub skinned: [Skinned; 2],
    pub frames: Cached<(Revision, usize), FrameGrid>,
    /// The view for an engine that was just chosen.
    next_engine_view: BackgroundCache<Engine, EngineView>,
    pub pick_index: PickIndex,
    pub bounds: BoundsCaches,
    pub tables: TableCaches,
    pub decoding: TextureDecoding,
}

impl DerivedData {
    pub(super) fn new(scene: &Scene) -> Self {
        let rig = &scene.rig;
        let bind = BindPose::new(rig);
        let engine_view = EngineView::new(Engine::GLTF, scene);
        let at_rest = rest_bounds(&engine_view.scene);
        Self {
            size: at_rest.size(),
            floor_height: floor_height(&at_rest),
            engine_view,
            engine_view_key: EngineViewKey {
                weights: scene.weights_revision(),
                rig: rig.revision,
                before: None,
            },
            followed: rig.clone(),
            layout: Revision::next(),
            hues: Arc::new(Hues::assign(rig)),
            names: ShortNames::new(rig),
            sides: Sides::new(rig, &bind),
            bind: Arc::new(bind),
            vertex_count: rig.vertex_count(),
            textures: Textures::default(),
            analysis: Analysis::default(),
            caches: Caches::default(),
        }
    }

    /// Has the viewport draw `shown`, for the engine of `switched` if there is one.
    fn show(&mut self, shown: &Scene, switched: Option<&EngineView>) {
        let last = &self.engine_view.scene.rig;
        let is_rebound = shown.rig.binding != last.binding || !shown.rig.nodes.is_same(&last.nodes);
        let keeps_geometry =
            shown.rig.surfaces.is_same(&last.surfaces) && shown.rig.parts.is_same(&last.parts);
        if !keeps_geometry {
            self.caches.pick_index.forget_tree();
        }
        self.engine_view = switched.unwrap_or(&self.engine_view).followed(shown);
        if is_rebound {
            self.bind = Arc::new(BindPose::new(&shown.rig));
            self.sides = Sides::new(&shown.rig, &self.bind);
            let at_rest = rest_bounds(&self.engine_view.scene);
            self.size = at_rest.size();
            self.floor_height = floor_height(&at_rest);
        }
    }
}

impl Character {
    /// Brings all that follows from the scene up to date. A large mesh keeps its engine until the
    /// weights have been read for the new one.
    pub(in crate::editor) fn refresh(&mut self, engine: Engine, workers: &Workers) {
        if self.derived.followed.revision != self.scene.rig.revision {
            self.follow_rig();
        }
        let key = EngineViewKey {
            weights: self.scene.weights_revision(),
            rig: self.scene.rig.revision,
            before: self.view.shows_before.then(|| self.history.state()),
        };
        let switched = self.view_for_other_engine(engine, workers);
        if key == self.derived.engine_view_key && switched.is_none() {
            return;
        }
        self.derived.engine_view_key = key;
        let shown = if self.view.shows_before {
            self.history.before_last_step(&self.scene)
        } else {
            self.scene.clone()
        };
        self.derived.show(&shown, switched.as_deref());
    }

    fn view_for_other_engine(
        &mut self,
        engine: Engine,
        workers: &Workers,
    ) -> Option<Arc<EngineView>> {
        if self.derived.engine_view.engine == engine {
            self.derived.caches.next_engine_view = BackgroundCache::default();
            return None;
        }
        let cache = &self.derived.caches.next_engine_view;
        cache.get(self.soon(workers), "Switching the engine", engine, || {
            let stored = self.derived.engine_view.stored().clone();
            move |_: &Progress| Some(EngineView::new(engine, &stored))
        })
    }
}
