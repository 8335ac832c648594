//! The distances that the error mode colours.

use std::sync::{Arc, Mutex, PoisonError};

use super::Editor;
use super::background::cache::Derived;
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
pub(super) struct Errors {
    /// For each method. By the pose, the weights and what they are measured against.
    distances: [Derived<[Revision; 3], Distances>; 2],
    /// Kept, so that only edited rows are read again.
    truth: Arc<Mutex<Option<EngineView>>>,
}

impl Editor {
    pub fn error_source(&self) -> ErrorSource<'_> {
        match (
            &self.character.analysis.compared,
            self.character.view.engine,
        ) {
            _ if self.previewed_distances().is_some() => ErrorSource::BeforePreview,
            (Some(compared), _) => ErrorSource::OtherFile(&compared.name),
            (None, Engine::GLTF) => ErrorSource::OtherMethod,
            (None, engine) => ErrorSource::TrueResult(engine),
        }
    }

    fn previewed_distances(&self) -> Option<&Arc<Distances>> {
        self.proposal()?
            .outcome
            .as_ref()?
            .as_ref()
            .ok()?
            .distances
            .as_ref()
    }

    /// `None` where the error is between the methods, which the GPU measures itself, and until the
    /// first are there. On a large mesh they lag behind the pose by a few frames.
    pub fn distances(&self, method: Method) -> Option<Arc<Distances>> {
        match self.error_source() {
            ErrorSource::BeforePreview => return self.previewed_distances().cloned(),
            ErrorSource::OtherMethod => return None,
            ErrorSource::OtherFile(_) | ErrorSource::TrueResult(_) => {}
        }
        let (character, analysis, pose) = (
            &self.character,
            &self.character.analysis,
            self.character.pose(),
        );
        let reference = analysis
            .compared
            .as_ref()
            .map_or(character.session, |compared| compared.revision);
        let key = [pose.revision, character.view.revision, reference];
        analysis.errors.distances[method as usize].trailing(
            character.soon(&self.workers),
            "Measuring the error",
            key,
            || {
                let (view, compared, truth) = (
                    character.view.clone(),
                    analysis.compared.clone(),
                    analysis.errors.truth.clone(),
                );
                move |_: &Progress| {
                    let own = Posed::new(&view.scene, &pose, method);
                    let other = match compared {
                        Some(compared) => compared.comparison.posed_like(&own, &pose.spec, method),
                        None => Some(true_result(&truth, view.stored(), &pose, method)),
                    };
                    Some(Distances::between(&own, other.as_ref().unwrap_or(&own)))
                }
            },
        )
    }
}

fn true_result(
    kept: &Mutex<Option<EngineView>>,
    stored: &Scene,
    pose: &Pose,
    method: Method,
) -> Posed {
    let kept = || kept.lock().unwrap_or_else(PoisonError::into_inner);
    let earlier = kept().clone();
    let truth = earlier.map_or_else(
        || EngineView::new(Engine::AS_AUTHORED, stored),
        |truth| truth.followed(stored),
    );
    *kept() = Some(truth.clone());
    Posed::new(&truth.scene, &truth.pose(pose.spec.clone()), method)
}
