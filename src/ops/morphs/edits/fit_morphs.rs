//! The edit that brings every mesh under an engine's limit on morph targets.

use crate::inspect::MorphFacts;
use crate::model::Scene;
use crate::ops::contract::{Context, Declaration, Edit, EditError, Edited, Subject};
use crate::ops::morphs::list::{MorphList, names_text};

#[derive(Clone, Debug, PartialEq)]
pub struct FitMorphs {
    pub most: usize,
}

impl Edit for FitMorphs {
    const DECLARATION: Declaration = Declaration::new(
        Subject::Other,
        "Fit the Morph Limit",
        "Delete the empty morphs, then those that nothing uses, and then those that move least",
    );

    fn run(&self, scene: &Scene, _: &Context) -> Result<Edited, EditError> {
        let before = &*scene.rig;
        let used: Vec<MorphFacts> = MorphFacts::all(before)
            .into_iter()
            .filter(MorphFacts::is_used)
            .collect();
        let mut lines = Vec::new();
        let edited = scene.with_rig(|rig| {
            for mesh in before
                .mesh_ids()
                .filter(|&mesh| before.meshes[mesh].morph_names.len() > self.most)
            {
                let mut list = MorphList::of(rig, mesh);
                let worth = |&target: &usize| {
                    let movement: f32 = list.targets[target]
                        .deltas()
                        .map(|delta| delta.position.length())
                        .sum();
                    let mut bindings = used.iter().flat_map(|facts| &facts.control.bindings);
                    let is_used = bindings.any(|each| {
                        before.nodes[each.node].mesh == Some(mesh) && each.target == target
                    });
                    (is_used && movement > 0.0, movement.abs().to_bits())
                };
                let mut deleted: Vec<usize> = (0..list.targets.len()).collect();
                deleted.sort_by_cached_key(worth);
                deleted.truncate(list.targets.len() - self.most);
                deleted.sort_unstable();
                let names: Vec<String> = deleted
                    .iter()
                    .map(|&target| list.targets[target].name.clone())
                    .collect();
                lines.push(format!("Deleted {} from mesh {mesh}.", names_text(&names)));
                list.delete(&deleted);
                list.store(rig);
            }
        });
        Ok(Edited::new(edited, lines))
    }
}
