//! Which vertices an operation may change: only those that the user sees and chose.

use std::sync::Arc;

use super::Editor;
use crate::edit::Targets;
use crate::pose::BodySide;
use crate::scene::{Scene, VertexId};

#[derive(Clone, Debug, PartialEq)]
pub enum Scope {
    /// Sorted. They were named one by one, so they count even on a hidden mesh.
    Vertices(Vec<VertexId>),
    /// With its soft edge.
    Selection,
    Parts(Vec<usize>),
    /// All that the viewport shows.
    Visible,
}

/// The vertices of a scope, and the meshes that must stay as they are.
pub(super) struct Reach {
    pub targets: Targets,
    /// For each surface.
    is_protected: Vec<bool>,
    /// Vertices that would have been targets on hidden meshes: seam copies, or part of the selection.
    pub hidden_count: usize,
}

impl Reach {
    /// Takes back whatever an operation wrote to hidden meshes, as Mirror and Unify Seams reach beyond their targets.
    pub fn confine(&self, before: &Scene, mut after: Scene) -> Scene {
        for (surface, _) in self.is_protected.iter().enumerate().filter(|(_, is_protected)| **is_protected) {
            after.weights[surface] = before.weights[surface].clone();
        }
        after
    }
}

impl Editor {
    pub(super) fn reach(&self, scope: &Scope) -> Arc<Reach> {
        let (character, rig) = (&self.character, &self.character.scene.rig);
        let mut is_open = character.shown_parts().to_vec();
        let with_copies = |vertices: &[VertexId]| match self.settings.across_seams {
            true => Targets::from(rig.weld().with_copies(vertices)),
            false => Targets::from(vertices.to_vec()),
        };
        let of_parts = |is_wanted: &dyn Fn(usize) -> bool| {
            let mut vertices = Vec::new();
            for part in rig.skinned_parts().filter(|&part| is_wanted(part)) {
                vertices.extend(rig.vertices_of(part));
            }
            Targets::from(vertices)
        };
        let mut targets = match scope {
            Scope::Vertices(vertices) => {
                vertices.iter().for_each(|vertex| is_open[vertex.part()] = true);
                with_copies(vertices)
            }
            Scope::Selection => match self.soft_selection() {
                Some(soft) => soft.targets.clone(),
                None => with_copies(&character.selection.vertices),
            },
            Scope::Parts(parts) => of_parts(&|part| is_open[part] && parts.contains(&part)),
            Scope::Visible if self.settings.isolates => {
                of_parts(&|part| is_open[part]).filtered(character.is_shown(true))
            }
            Scope::Visible => of_parts(&|part| is_open[part]),
        };
        let count = targets.vertices.len();
        if is_open.contains(&false) {
            targets = targets.filtered(|vertex| is_open[vertex.part()]);
        }
        let mut is_protected = vec![true; rig.surfaces.len()];
        for (part, _) in rig.parts.iter().zip(is_open).filter(|(_, is_open)| *is_open) {
            is_protected[part.surface] = false;
        }
        Arc::new(Reach { hidden_count: count - targets.vertices.len(), targets, is_protected })
    }

    /// The side that Mirror should copy from: that of the selection, or else of the last edit, or of the chosen bone.
    pub fn side_to_mirror_from(&self) -> BodySide {
        const SAMPLES: usize = 512;
        let character = &self.character;
        let selected = &character.selection.vertices;
        let of_bone = || {
            character.sides.side_of_most(
                character
                    .selection
                    .bone
                    .map(|bone| character.bind.world_from_node[bone.index()].w_axis.truncate()),
            )
        };
        character
            .side_of(selected.iter().copied().step_by(selected.len() / SAMPLES + 1))
            .or_else(|| character.history.last_side())
            .or_else(of_bone)
            .unwrap_or(BodySide::Left)
    }
}
