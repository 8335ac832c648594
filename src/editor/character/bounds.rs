//! The boxes round the character: as it is posed, as it is bound, and over a whole clip.

use std::sync::Arc;

use glam::Vec3;

use super::Character;
use crate::animation;
use crate::animation::{Method, Posed};
use crate::editor::background::cache::{BackgroundCache, Cached};
use crate::editor::background::job::Workers;
use crate::engines::Engine;
use crate::geometry::Bounds;
use crate::model::Revision;
use crate::progress::Progress;

#[derive(Default)]
pub(super) struct BoundsCaches {
    current: BackgroundCache<CurrentBoundsKey, Bounds>,
    /// The key is the state of the history and the parts that are switched on.
    bind: Cached<(Revision, Arc<[bool]>), Bounds>,
    clip: BackgroundCache<ClipBoundsKey, Bounds>,
}

#[derive(PartialEq)]
struct CurrentBoundsKey {
    pose: Revision,
    engine_view: Revision,
    method: Method,
    visible: Arc<[bool]>,
}

#[derive(PartialEq)]
struct ClipBoundsKey {
    history: Revision,
    engine: Engine,
    clip: usize,
    method: Method,
    visible: Arc<[bool]>,
}

impl Character {
    /// The points that the camera must see to frame the character.
    pub fn framing_points(&self, posed: &Posed) -> Vec<Vec3> {
        animation::framing_points(&self.scene, &self.pose(), posed, &self.shown_parts())
    }

    /// The box round the pose that is shown. On a large mesh it lags by a few frames.
    pub fn current_bounds(&self, workers: &Workers, method: Method) -> Option<Bounds> {
        let engine_view = &self.derived.engine_view;
        let pose = self.pose();
        let visible = self.shown_parts();
        let key = CurrentBoundsKey {
            pose: pose.revision,
            engine_view: engine_view.revision,
            method,
            visible: visible.clone(),
        };
        let cache = &self.derived.caches.bounds.current;
        let bounds = cache.trailing(self.soon(workers), "Measuring the box", key, || {
            let scene = engine_view.scene.clone();
            move |_: &Progress| Some(Posed::new(&scene, &pose, method).bounds(&visible))
        });
        bounds.map(|bounds| *bounds)
    }

    /// The box round the vertices as they are stored.
    pub fn bind_bounds(&self) -> Bounds {
        let visible = &self.view.visible;
        let key = (self.history.state(), visible.clone());
        let cache = &self.derived.caches.bounds.bind;
        *cache.get(key, || Posed::unskinned(&self.scene.rig).bounds(visible))
    }

    /// The box round every pose of the chosen clip, once it is worked out.
    pub fn clip_bounds(&self, workers: &Workers, method: Method) -> Option<Bounds> {
        let clip = self.chosen_clip()?;
        let key = ClipBoundsKey {
            history: self.history.state(),
            engine: self.derived.engine_view.engine,
            clip,
            method,
            visible: self.view.visible.clone(),
        };
        let cache = &self.derived.caches.bounds.clip;
        let bounds = cache.get(self.later(workers), "Measuring the clip", key, || {
            let engine_view = self.derived.engine_view.clone();
            let visible = self.view.visible.clone();
            move |progress: &Progress| {
                let clips = clip..clip + 1;
                let parts =
                    animation::clip_bounds(&engine_view, clips, method, &visible, progress)?;
                Some(parts.into_iter().fold(Bounds::EMPTY, Bounds::union))
            }
        });
        bounds.map(|bounds| *bounds)
    }
}
