//! What the user has taken out of the view to reach what lies behind. It cannot be picked, and
//! operations leave it alone.

use std::sync::Arc;

use crate::animation::{Method, Pose, Posed};
use crate::editor::Editor;
use crate::model::{NodeId, Revision, Scene, VertexId, moves_vertex, sorted_set};
use crate::spatial::Plane;
use crate::text::count_vertices;

pub enum CutawayCommand {
    /// Hides the faces whose corners are all selected or already hidden.
    HideSelected,
    RevealFaces,
    Section(Option<Plane>),
}

#[derive(Clone, Default)]
pub struct Cutaway {
    pub section: Option<Plane>,
    /// The hidden vertices, sorted. A face is hidden if all of its corners are.
    pub hidden: Arc<[VertexId]>,
    /// Changes with `hidden`.
    pub revision: Revision,
}

impl Cutaway {
    pub fn hides(&self, vertex: VertexId) -> bool {
        self.hidden.binary_search(&vertex).is_ok()
    }

    /// Whether a vertex is drawn, wherever it lies. While a bone is `isolated`, only its territory
    /// is.
    pub fn spares(&self, scene: &Scene, isolated: Option<NodeId>, vertex: VertexId) -> bool {
        !self.hides(vertex) && isolated.is_none_or(|bone| moves_vertex(scene, bone, vertex))
    }

    pub fn is_empty(&self) -> bool {
        self.section.is_none() && self.hidden.is_empty()
    }

    fn set_hidden(&mut self, hidden: Vec<VertexId>) {
        self.hidden = hidden.into();
        self.revision = Revision::next();
    }
}

/// What the viewport draws of the visible meshes at one moment. A worker can take it along.
pub struct Drawn {
    pub scene: Scene,
    pub pose: Arc<Pose>,
    pub cutaway: Cutaway,
    pub isolated: Option<NodeId>,
}

impl Drawn {
    pub fn is_everything(&self) -> bool {
        self.cutaway.is_empty() && self.isolated.is_none()
    }

    /// Tells whether a vertex is drawn. Under a section plane, making it skins the mesh.
    pub fn test(&self) -> impl Fn(VertexId) -> bool + Sync + use<'_> {
        let section = self
            .cutaway
            .section
            .map(|plane| (plane, Posed::new(&self.scene, &self.pose, Method::Lbs)));
        move |vertex| {
            self.cutaway.spares(&self.scene, self.isolated, vertex)
                && section
                    .as_ref()
                    .is_none_or(|(plane, posed)| plane.keeps(posed.at(vertex)))
        }
    }
}

impl Editor {
    /// The selected bone, while the viewport hides all that it does not move.
    pub(in crate::editor) fn isolated_bone(&self) -> Option<NodeId> {
        if self.settings.isolates {
            self.character.view.selection.bone
        } else {
            None
        }
    }

    pub(in crate::editor) fn drawn(&self) -> Drawn {
        let character = &self.character;
        Drawn {
            scene: character.derived.engine_view.scene.clone(),
            pose: character.pose(),
            cutaway: character.view.cutaway.clone(),
            isolated: self.isolated_bone(),
        }
    }

    pub(in crate::editor) fn cut_away(&mut self, command: CutawayCommand) {
        let view = &mut self.character.view;
        match command {
            CutawayCommand::Section(plane) => view.cutaway.section = plane,
            CutawayCommand::RevealFaces => view.cutaway.set_hidden(Vec::new()),
            CutawayCommand::HideSelected => {
                let selected = view.selection.vertices.clone();
                let copies = self.character.scene.rig.weld().with_copies(&selected);
                let hidden = sorted_set([&view.cutaway.hidden[..], &selected, &copies].concat());
                view.cutaway.set_hidden(hidden);
                view.selection.clear_vertices();
                self.message = format!("Hid the faces of {}", count_vertices(selected.len()));
            }
        }
    }
}
