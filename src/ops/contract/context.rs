//! What an edit is told besides its parameters.

use std::borrow::Cow;

use super::rules::Rules;
use super::scope::ResolvedScope;
use super::targets::Targets;
use crate::model::{ClipId, Scene};
use crate::progress::Progress;

/// Measures the file that a scene would be saved as, in bytes.
type FileSize<'a> = &'a (dyn Fn(&Scene) -> Option<usize> + Sync);

#[derive(Clone, Copy)]
pub struct Context<'a> {
    /// The locked bones, the cap on influences, and whether weights must total 1.
    pub rules: &'a Rules,
    /// Takes the share that is done, and says whether the edit was cancelled.
    pub progress: &'a Progress,
    /// The vertices that an edit of weights may change. `None` stands for all.
    pub vertices: Option<&'a ResolvedScope>,
    /// The clips that an edit of clips may change. `None` stands for all.
    pub clips: Option<&'a [ClipId]>,
    pub file_size: FileSize<'a>,
}

impl<'a> Context<'a> {
    /// A context whose scope is the whole character, and which knows of no file.
    pub fn new(rules: &'a Rules, progress: &'a Progress) -> Self {
        Self {
            rules,
            progress,
            vertices: None,
            clips: None,
            file_size: &|_| None,
        }
    }

    pub fn within(self, vertices: &'a ResolvedScope) -> Self {
        Self {
            vertices: Some(vertices),
            ..self
        }
    }

    /// The vertices in scope, each with its strength.
    pub fn targets(&self, scene: &Scene) -> Cow<'a, Targets> {
        match self.vertices {
            Some(scope) => Cow::Borrowed(&scope.targets),
            None => Cow::Owned(Targets::everything(scene)),
        }
    }
}
