//! The one selection that every panel shares.

pub mod reselect;
pub mod sheet;
pub mod soft_selection;
pub mod table;

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Editor;
use super::background::job::Job;
use crate::model::{NodeId, Revision, VertexId};

/// How new vertices join those that are selected.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Combine {
    Replace,
    Add,
    Remove,
}

/// Finds the vertices to select, such as those inside a lasso.
pub type Search = Box<dyn FnOnce() -> Vec<VertexId> + Send>;

pub enum SelectCommand {
    Bone(Option<NodeId>),
    /// Adds or removes a further bone whose curves are plotted.
    ToggleCompanion(NodeId),
    /// The first of them becomes the picked vertex.
    Vertices(Vec<VertexId>, Combine),
    /// Selects a morph by its name. No bone stays selected beside it.
    Morph(Option<String>),
    Clear,
}

impl Editor {
    pub(super) fn select_found(&mut self, search: Search, combine: Combine) {
        if self.character.is_small() {
            self.character.view.selection.combine(search(), combine);
        } else {
            let job = self
                .workers
                .spawn("Selecting", move |_| Some((search(), combine)));
            self.character.view.selection.search = Some(job);
        }
    }
}

/// The selected bones and vertices.
#[derive(Default)]
pub struct Selection {
    pub bone: Option<NodeId>,
    pub companions: BTreeSet<NodeId>,
    pub morph: Option<String>,
    /// They are sorted, and none is listed twice.
    pub vertices: Arc<[VertexId]>,
    /// The one of `vertices` that the calculator follows.
    pub picked: Option<VertexId>,
    /// Changes with `vertices`.
    pub revision: Revision,
    search: Option<Job<(Vec<VertexId>, Combine)>>,
}

impl Selection {
    pub fn contains(&self, vertex: VertexId) -> bool {
        self.vertices.binary_search(&vertex).is_ok()
    }

    pub fn bones(&self) -> impl Iterator<Item = NodeId> {
        self.bone.into_iter().chain(self.companions.iter().copied())
    }

    pub(super) fn poll_search(&mut self) {
        if let Some((found, combine)) = Job::finish(&mut self.search) {
            self.combine(found, combine);
        }
    }

    /// An edit that follows a drag at once must fall on what the drag selected.
    pub(super) fn await_search(&mut self) {
        if let Some((found, combine)) = self.search.take().and_then(Job::wait) {
            self.combine(found, combine);
        }
    }

    pub(super) fn clear_vertices(&mut self) {
        self.search = None;
        self.combine(Vec::new(), Combine::Replace);
    }

    pub(super) fn apply(&mut self, command: SelectCommand) {
        match command {
            SelectCommand::Bone(bone) => {
                self.bone = bone;
                self.companions.clear();
                self.morph.take_if(|_| bone.is_some());
            }
            SelectCommand::Morph(name) => {
                if name.is_some() {
                    self.apply(SelectCommand::Bone(None));
                }
                self.morph = name;
            }
            SelectCommand::ToggleCompanion(bone) => self.toggle_companion(bone),
            SelectCommand::Vertices(vertices, combine) => self.combine(vertices, combine),
            SelectCommand::Clear => *self = Self::default(),
        }
    }

    fn toggle_companion(&mut self, bone: NodeId) {
        if self.bone.is_none() {
            self.bone = Some(bone);
        } else if self.bone == Some(bone) {
            self.bone = self.companions.pop_first();
        } else if !self.companions.remove(&bone) {
            self.companions.insert(bone);
        }
    }

    fn combine(&mut self, mut vertices: Vec<VertexId>, combine: Combine) {
        let first = vertices.first().copied();
        if combine == Combine::Add {
            vertices.extend(self.vertices.iter());
        }
        vertices.sort();
        vertices.dedup();
        if combine == Combine::Remove {
            vertices = self
                .vertices
                .iter()
                .copied()
                .filter(|vertex| vertices.binary_search(vertex).is_err())
                .collect();
        }
        self.vertices = vertices.into();
        self.revision = Revision::next();
        let candidates = [first, self.picked, self.vertices.first().copied()];
        self.picked = candidates
            .into_iter()
            .flatten()
            .find(|&vertex| self.contains(vertex));
    }
}
