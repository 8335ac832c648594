//! Which vertices an operation may change: only those that the user sees and chose.

use std::sync::Arc;

use crate::animation::BodySide;
use crate::editor::selection::soft_selection::SoftSelection;
use crate::editor::view::cutaway::Drawn;
use crate::editor::{Editor, Settings};
use crate::model::{NodeId, Revision, Rig, Scene, VertexId};
use crate::ops::Targets;
use crate::progress::Progress;
use crate::spatial::Plane;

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
pub(in crate::editor) struct ResolvedScope {
    pub targets: Targets,
    /// For each surface.
    is_protected: Vec<bool>,
    /// Vertices that would have been targets on hidden meshes: seam copies, or part of the
    /// selection.
    pub hidden_count: usize,
}

/// What an operation would change, to say before it runs.
pub struct ScopeSummary {
    pub scope: Scope,
    pub vertex_count: usize,
    pub meshes: Vec<String>,
}

/// All that decides the reach of a scope. A worker can take it along.
struct Chosen {
    rig: Arc<Rig>,
    shown_parts: Arc<[bool]>,
    drawn: Drawn,
    selected: Arc<[VertexId]>,
    soft: Option<Arc<SoftSelection>>,
    across_seams: bool,
}

/// All that the reach of the usual scope depends on.
#[derive(PartialEq)]
pub(in crate::editor) struct ScopeKey {
    rig: Revision,
    selection: Revision,
    soft_edge: Option<Revision>,
    shown_parts: Arc<[bool]>,
    settings: Settings,
    hidden_faces: Revision,
    /// With the pose that it cuts.
    section: Option<(Plane, Revision)>,
    /// With the weights that make its territory.
    isolated: Option<(NodeId, Revision)>,
}

impl ResolvedScope {
    /// Takes back whatever an operation wrote to hidden meshes, as Mirror and Unify Seams reach
    /// beyond their targets.
    pub fn confine(&self, before: &Scene, mut after: Scene) -> Scene {
        for (surface, _) in self
            .is_protected
            .iter()
            .enumerate()
            .filter(|(_, is_protected)| **is_protected)
        {
            after.weights[surface] = before.weights[surface].clone();
        }
        after
    }
}

impl Chosen {
    fn reach(&self, scope: &Scope) -> ResolvedScope {
        let rig = &self.rig;
        let mut is_open = self.shown_parts.to_vec();
        let with_copies = |vertices: &[VertexId]| match self.across_seams {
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
                vertices
                    .iter()
                    .for_each(|vertex| is_open[vertex.part()] = true);
                with_copies(vertices)
            }
            Scope::Selection => match &self.soft {
                Some(soft) => soft.targets.clone(),
                None => with_copies(&self.selected),
            },
            Scope::Parts(parts) => of_parts(&|part| is_open[part] && parts.contains(&part)),
            Scope::Visible if self.drawn.is_everything() => of_parts(&|part| is_open[part]),
            Scope::Visible => of_parts(&|part| is_open[part]).filtered(self.drawn.test()),
        };
        let count = targets.vertices.len();
        if is_open.contains(&false) {
            targets = targets.filtered(|vertex| is_open[vertex.part()]);
        }
        let mut is_protected = vec![true; rig.surfaces.len()];
        for (part, _) in rig
            .parts
            .iter()
            .zip(is_open)
            .filter(|(_, is_open)| *is_open)
        {
            is_protected[part.surface] = false;
        }
        ResolvedScope {
            hidden_count: count - targets.vertices.len(),
            targets,
            is_protected,
        }
    }

    fn summary(&self, scope: Scope) -> ScopeSummary {
        let reach = self.reach(&scope);
        let by_part = reach.targets.vertices.chunk_by(|a, b| a.part() == b.part());
        let skinned: Vec<_> = by_part
            .filter(|same| self.rig.skin_of(same[0].part()).is_some())
            .collect();
        ScopeSummary {
            scope,
            vertex_count: skinned.iter().map(|same| same.len()).sum(),
            meshes: skinned
                .iter()
                .map(|same| self.rig.part_label(same[0].part()))
                .collect(),
        }
    }
}

impl Editor {
    /// The selection or, without one, all that is visible.
    pub fn usual_scope(&self) -> Scope {
        if self.character.selection.vertices.is_empty() {
            Scope::Visible
        } else {
            Scope::Selection
        }
    }

    /// Of the usual scope. On a large mesh it lags by a few frames.
    pub fn scope_summary(&self) -> Option<Arc<ScopeSummary>> {
        let character = &self.character;
        let soft = self.soft_selection();
        let key = ScopeKey {
            rig: character.scene.rig.revision,
            soft_edge: soft.as_ref().map(|soft| soft.revision),
            selection: character.selection.revision,
            shown_parts: character.shown_parts(),
            settings: self.settings,
            hidden_faces: character.cutaway.revision,
            section: character
                .cutaway
                .section
                .map(|plane| (plane, character.pose().revision)),
            isolated: character
                .selection
                .bone
                .filter(|_| self.settings.isolates)
                .map(|bone| (bone, character.history.state())),
        };
        character.editing.scope_summary.trailing(
            character.soon(&self.workers),
            "Counting vertices",
            key,
            || {
                let (chosen, scope) = (self.chosen(soft), self.usual_scope());
                move |_: &Progress| Some(chosen.summary(scope))
            },
        )
    }

    pub(in crate::editor) fn reach(&self, scope: &Scope) -> Arc<ResolvedScope> {
        let soft = (*scope == Scope::Selection)
            .then(|| self.awaited_soft_selection())
            .flatten();
        Arc::new(self.chosen(soft).reach(scope))
    }

    fn chosen(&self, soft: Option<Arc<SoftSelection>>) -> Chosen {
        Chosen {
            rig: self.character.scene.rig.clone(),
            shown_parts: self.character.shown_parts(),
            drawn: self.drawn(),
            selected: self.character.selection.vertices.clone(),
            soft,
            across_seams: self.settings.across_seams,
        }
    }

    /// The side that Mirror should copy from: that of the selection, or else of the last edit, or
    /// of the chosen bone.
    pub fn side_to_mirror_from(&self) -> BodySide {
        const SAMPLES: usize = 512;
        let character = &self.character;
        let selected = &character.selection.vertices;
        let of_bone = || {
            character
                .sides
                .side_of_most(character.selection.bone.map(|bone| {
                    character.bind.world_from_node[bone.index()]
                        .w_axis
                        .truncate()
                }))
        };
        character
            .side_of(
                selected
                    .iter()
                    .copied()
                    .step_by(selected.len() / SAMPLES + 1),
            )
            .or_else(|| character.history.last_side())
            .or_else(of_bone)
            .unwrap_or(BodySide::Left)
    }
}
