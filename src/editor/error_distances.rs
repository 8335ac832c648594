//! The distances that the error mode colours.

use std::sync::{Arc, Mutex, PoisonError};

use super::Editor;
use super::background::cache::BackgroundCache;
use crate::animation::{Distances, EngineView, Method, Pose, Posed};
use crate::engines::Engine;
use crate::model::{Revision, Scene};
use crate::progress::Progress;

/// What the error mode measures against.
pub enum ErrorSource<'a> {
    /// The character without the edit that is being previewed, over all the clips.
    BeforePreview,
    OtherFile(&'a str),
    TrueResult(Engine),
    OtherMethod,
}

#[derive(Default)]
pub(super) struct ErrorDistances {
    by_method: [BackgroundCache<DistancesKey, Distances>; 2],
    /// The weights as they were authored. They are kept, so that only edited rows are read again.
    authored: Arc<Mutex<Option<EngineView>>>,
}

#[derive(PartialEq)]
struct DistancesKey {
    pose: Revision,
    engine_view: Revision,
    /// Names the file that is measured against.
    reference: Revision,
}

impl Editor {
    pub fn error_source(&self) -> ErrorSource<'_> {
        if self.previewed_distances().is_some() {
            return ErrorSource::BeforePreview;
        }
        let derived = &self.character.derived;
        match (&derived.analysis.compared, derived.engine_view.engine) {
            (Some(compared), _) => ErrorSource::OtherFile(&compared.name),
            (None, Engine::GLTF) => ErrorSource::OtherMethod,
            (None, engine) => ErrorSource::TrueResult(engine),
        }
    }

    fn previewed_distances(&self) -> Option<&Arc<Distances>> {
        match &self.edit_preview()?.outcome {
            Some(Ok(preview)) => preview.distances.as_ref(),
            _ => None,
        }
    }

    /// How far each vertex is from the [`ErrorSource`]. On a large mesh the distances lag behind
    /// the pose by a few frames. Gives `None` until the first are there, and where the error is
    /// between the methods, which the GPU measures itself.
    pub fn distances(&self, method: Method) -> Option<Arc<Distances>> {
        match self.error_source() {
            ErrorSource::BeforePreview => return self.previewed_distances().cloned(),
            ErrorSource::OtherMethod => return None,
            ErrorSource::OtherFile(_) | ErrorSource::TrueResult(_) => {}
        }
        let character = &self.character;
        let analysis = &character.derived.analysis;
        let pose = character.pose();
        let key = DistancesKey {
            pose: pose.revision,
            engine_view: character.derived.engine_view.revision,
            reference: match &analysis.compared {
                Some(compared) => compared.revision,
                None => character.file.session,
            },
        };
        let schedule = character.soon(&self.workers);
        let cache = &analysis.error_distances.by_method[method as usize];
        cache.trailing(schedule, "Measuring the error", key, || {
            let engine_view = character.derived.engine_view.clone();
            let compared = analysis.compared.clone();
            let authored = analysis.error_distances.authored.clone();
            move |_: &Progress| {
                let own = Posed::new(&engine_view.scene, &pose, method);
                let other = match compared {
                    Some(compared) => compared.comparison.posed_like(&own, &pose.spec, method),
                    None => Some(true_result(&authored, engine_view.stored(), &pose, method)),
                };
                Some(Distances::between(&own, other.as_ref().unwrap_or(&own)))
            }
        })
    }
}

/// Skins the mesh with its weights as they were authored, whatever an engine makes of them.
fn true_result(
    cache: &Mutex<Option<EngineView>>,
    stored: &Scene,
    pose: &Pose,
    method: Method,
) -> Posed {
    let lock = || cache.lock().unwrap_or_else(PoisonError::into_inner);
    let earlier = lock().clone();
    let authored = match earlier {
        Some(earlier) => earlier.followed(stored),
        None => EngineView::new(Engine::AS_AUTHORED, stored),
    };
    *lock() = Some(authored.clone());
    Posed::new(&authored.scene, &authored.pose(pose.spec.clone()), method)
}
