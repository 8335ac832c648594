//! The result of an edit that says what it did.

use crate::model::Scene;

pub struct Changed {
    pub scene: Scene,
    /// Whole sentences.
    pub lines: Vec<String>,
}

impl Changed {
    pub fn nothing(scene: &Scene, why: &str) -> Self {
        Self {
            scene: scene.clone(),
            lines: vec![why.to_owned()],
        }
    }

    pub(super) fn headed(mut self, line: String) -> Self {
        self.lines.insert(0, line);
        self
    }
}
