//! The list of morphs, and the territory of the selected one.

use std::sync::Arc;

use super::Character;
use crate::animation::Distances;
use crate::editor::background::cache::Cached;
use crate::inspect::{MorphFacts, morph_distances};
use crate::model::Revision;

#[derive(Default)]
pub(super) struct MorphCaches {
    facts: Cached<Revision, Vec<MorphFacts>>,
    distances: Cached<(Revision, String), Distances>,
}

impl Character {
    pub fn morphs(&self) -> Arc<Vec<MorphFacts>> {
        let rig = &self.scene.rig;
        self.derived
            .caches
            .morphs
            .facts
            .get(rig.revision, || MorphFacts::all(rig))
    }

    pub fn selected_morph(&self) -> Option<MorphFacts> {
        let name = self.view.selection.morph.as_ref()?;
        self.morphs()
            .iter()
            .find(|facts| facts.control.name == *name)
            .cloned()
    }

    /// How far the selected morph moves each vertex at full weight.
    pub fn morph_distances(&self) -> Option<Arc<Distances>> {
        let control = self.selected_morph()?.control;
        let rig = &self.scene.rig;
        let key = (rig.revision, control.name.clone());
        Some(
            self.derived
                .caches
                .morphs
                .distances
                .get(key, || morph_distances(rig, &control)),
        )
    }
}
