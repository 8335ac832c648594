//! Which vertices an operation may change: only those that the user sees and chose.

use std::sync::Arc;

use crate::animation::BodySide;
use crate::editor::selection::soft_selection::SoftSelection;
use crate::editor::view::cutaway::Drawn;
use crate::editor::{Editor, Settings};
use crate::model::{NodeId, PartId, Revision, Rig, VertexId};
use crate::ops::{ResolvedScope, Targets};
use crate::progress::Progress;
use crate::spatial::Plane;

/// About this many of the selected vertices are looked at to tell which side they are on.
const SIDE_SAMPLES: usize = 512;

/// The vertices that an operation is meant for.
#[derive(Clone, Debug, PartialEq)]
pub enum Scope {
    /// These vertices, sorted. They were named one by one, so they count even on a hidden mesh.
    Vertices(Vec<VertexId>),
    /// The selection, with its soft edge.
    Selection,
    Parts(Vec<PartId>),
    /// All that the viewport shows.
    Visible,
}

/// What an operation would change, to say before it runs.
pub struct ScopeSummary {
    pub scope: Scope,
    pub vertex_count: usize,
    pub meshes: Vec<String>,
}

/// All that decides which vertices a scope holds. A worker can take it along.
struct ScopeResolver {
    rig: Arc<Rig>,
    shown_parts: Arc<[bool]>,
    drawn: Drawn,
    selected: Arc<[VertexId]>,
    soft: Option<Arc<SoftSelection>>,
    across_seams: bool,
}

/// All that the vertices of the usual scope depend on.
#[derive(PartialEq)]
pub(in crate::editor) struct ScopeKey {
    rig: Revision,
    selection: Revision,
    soft_edge: Option<Revision>,
    shown_parts: Arc<[bool]>,
    settings: Settings,
    hidden_faces: Revision,
    /// The section plane, and the pose that it cuts.
    section: Option<(Plane, Revision)>,
    /// The isolated bone, and the state of the weights that make its territory.
    isolated: Option<(NodeId, Revision)>,
}

impl ScopeResolver {
    fn resolve(&self, scope: &Scope) -> ResolvedScope {
        let mut is_editable = self.shown_parts.to_vec();
        if let Scope::Vertices(vertices) = scope {
            for vertex in vertices {
                is_editable[vertex.part()] = true;
            }
        }
        ResolvedScope::new(&self.rig, self.targets(scope), &is_editable)
    }

    /// The vertices of a scope. Seam copies and selected vertices may still lie on hidden meshes.
    fn targets(&self, scope: &Scope) -> Targets {
        match scope {
            Scope::Vertices(vertices) => self.with_seam_copies(vertices),
            Scope::Selection => match &self.soft {
                Some(soft) => soft.targets.clone(),
                None => self.with_seam_copies(&self.selected),
            },
            Scope::Parts(parts) => self.of_shown_parts(|part| parts.contains(&part)),
            Scope::Visible if self.drawn.is_everything() => self.of_shown_parts(|_| true),
            Scope::Visible => self.of_shown_parts(|_| true).filtered(self.drawn.test()),
        }
    }

    fn with_seam_copies(&self, vertices: &[VertexId]) -> Targets {
        if self.across_seams {
            Targets::from(self.rig.weld().with_copies(vertices))
        } else {
            Targets::from(vertices.to_vec())
        }
    }

    fn of_shown_parts(&self, is_wanted: impl Fn(PartId) -> bool) -> Targets {
        let mut vertices = Vec::new();
        for part in self.rig.skinned_parts() {
            if self.shown_parts[part] && is_wanted(part) {
                vertices.extend(self.rig.vertices_of(part));
            }
        }
        Targets::from(vertices)
    }

    fn summary(&self, scope: Scope) -> ScopeSummary {
        let vertices = self.resolve(&scope).targets.vertices;
        let mut summary = ScopeSummary {
            scope,
            vertex_count: 0,
            meshes: Vec::new(),
        };
        for same_part in vertices.chunk_by(|a, b| a.part() == b.part()) {
            let part = same_part[0].part();
            if self.rig.skin_of(part).is_some() {
                summary.vertex_count += same_part.len();
                summary.meshes.push(self.rig.part_label(part));
            }
        }
        summary
    }
}

impl Editor {
    /// The selection or, without one, all that is visible.
    pub fn usual_scope(&self) -> Scope {
        if self.character.view.selection.vertices.is_empty() {
            Scope::Visible
        } else {
            Scope::Selection
        }
    }

    /// What the usual scope holds. On a large mesh it lags by a few frames.
    pub fn scope_summary(&self) -> Option<Arc<ScopeSummary>> {
        let character = &self.character;
        let cutaway = &character.view.cutaway;
        let soft = self.soft_selection();
        let key = ScopeKey {
            rig: character.scene.rig.revision,
            soft_edge: soft.as_ref().map(|soft| soft.revision),
            selection: character.view.selection.revision,
            shown_parts: character.shown_parts(),
            settings: self.settings,
            hidden_faces: cutaway.revision,
            section: cutaway
                .section
                .map(|plane| (plane, character.pose().revision)),
            isolated: self
                .isolated_bone()
                .map(|bone| (bone, character.history.state())),
        };
        let schedule = character.soon(&self.workers);
        let cache = &character.editing.scope_summary;
        cache.trailing(schedule, "Counting vertices", key, || {
            let resolver = self.scope_resolver(soft);
            let scope = self.usual_scope();
            move |_: &Progress| Some(resolver.summary(scope))
        })
    }

    pub(in crate::editor) fn resolve_scope(&self, scope: &Scope) -> Arc<ResolvedScope> {
        let soft = match scope {
            Scope::Selection => self.awaited_soft_selection(),
            _ => None,
        };
        Arc::new(self.scope_resolver(soft).resolve(scope))
    }

    fn scope_resolver(&self, soft: Option<Arc<SoftSelection>>) -> ScopeResolver {
        ScopeResolver {
            rig: self.character.scene.rig.clone(),
            shown_parts: self.character.shown_parts(),
            drawn: self.drawn(),
            selected: self.character.view.selection.vertices.clone(),
            soft,
            across_seams: self.settings.across_seams,
        }
    }

    /// The side that Mirror should copy from: that of the selection, or else of the last edit, or
    /// of the chosen bone.
    pub fn side_to_mirror_from(&self) -> BodySide {
        let character = &self.character;
        let selected = &character.view.selection.vertices;
        let samples = selected.iter().step_by(selected.len() / SIDE_SAMPLES + 1);
        character
            .side_of(samples.copied())
            .or_else(|| character.history.last_side())
            .or_else(|| self.side_of_selected_bone())
            .unwrap_or(BodySide::Left)
    }

    fn side_of_selected_bone(&self) -> Option<BodySide> {
        let derived = &self.character.derived;
        let bone = self.character.view.selection.bone?;
        let origin = derived.bind.world_from_node[bone.index()].w_axis.truncate();
        derived.sides.side_of_most([origin])
    }
}
