//! The one selection that every panel shares.

pub mod sheet;
pub mod soft_selection;
pub mod table;

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Editor;
use super::background::job::Job;
use crate::model::{NodeId, Revision, VertexId, bone_weight, dominant_bone};
use crate::ops;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Combine {
    Replace,
    Add,
    Remove,
}

pub type Search = Box<dyn FnOnce() -> Vec<VertexId> + Send>;

pub enum SelectCommand {
    Bone(Option<NodeId>),
    /// A further bone whose curves are plotted.
    ToggleCompanion(NodeId),
    /// The first becomes the picked vertex.
    Vertices(Vec<VertexId>, Combine),
    Clear,
}

/// A selection of vertices that is made from the present one, or from the weights.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reselect {
    All,
    Invert,
    Grow,
    Shrink,
    Connected,
    BadSums,
    /// Where the selected bone has the largest weight.
    Led,
    /// Where it has some weight, within these limits.
    WeightRange(f32, f32),
}

impl Editor {
    pub(super) fn select_found(&mut self, search: Search, combine: Combine) {
        if self.character.is_small() {
            return self.character.selection.combine(search(), combine);
        }
        self.character.selection.search = Some(
            self.workers
                .spawn("Selecting", move |_| Some((search(), combine))),
        );
    }

    /// With nothing selected an operation takes all that is visible, so a search that finds nothing
    /// keeps the selection.
    pub(super) fn reselect(&mut self, how: Reselect) {
        let vertices = self.reselected(how);
        if vertices.is_empty() && how != Reselect::Invert {
            self.message =
                "That would select no visible vertex, so the selection stays as it was".to_owned();
            return;
        }
        let selection = &mut self.character.selection;
        let picked = selection.picked;
        selection.combine(vertices, Combine::Replace);
        selection.picked = picked
            .filter(|&picked| selection.contains(picked))
            .or(selection.picked);
    }

    fn reselected(&self, how: Reselect) -> Vec<VertexId> {
        let (scene, selection) = (&self.character.scene, &self.character.selection);
        let all_where = |wanted: &dyn Fn(VertexId) -> bool| {
            scene
                .rig
                .vertices()
                .filter(|&vertex| wanted(vertex))
                .collect()
        };
        // A mesh without a skin has no welded surface to walk, and counts as one piece.
        let mut rigid: Vec<VertexId> = selection.vertices.to_vec();
        rigid.retain(|vertex| scene.rig.skin_of(vertex.part()).is_none());
        let rigid_pieces = rigid
            .chunk_by(|a, b| a.part() == b.part())
            .flat_map(|same| scene.rig.vertices_of(same[0].part()));
        let mut vertices: Vec<VertexId> = match how {
            Reselect::All => all_where(&|_| true),
            Reselect::Invert => all_where(&|vertex| !selection.contains(vertex)),
            Reselect::Grow => [
                ops::grown(scene.rig.weld(), &selection.vertices),
                rigid.clone(),
            ]
            .concat(),
            Reselect::Shrink => ops::shrunk(scene.rig.weld(), &selection.vertices),
            Reselect::Connected => ops::connected(scene.rig.weld(), &selection.vertices)
                .into_iter()
                .chain(rigid_pieces)
                .collect(),
            Reselect::BadSums => all_where(&|vertex| scene.has_bad_sum(vertex)),
            Reselect::Led => all_where(&|vertex| {
                selection.bone.is_some() && dominant_bone(scene, vertex) == selection.bone
            }),
            Reselect::WeightRange(low, high) => all_where(&|vertex| {
                selection
                    .bone
                    .map(|bone| bone_weight(scene, bone, vertex))
                    .is_some_and(|weight| weight != 0.0 && (low..=high).contains(&weight))
            }),
        };
        let (parts, drawn) = (self.character.shown_parts(), self.drawn());
        let is_drawn = drawn.test();
        vertices.retain(|&vertex| parts[vertex.part()] && is_drawn(vertex));
        vertices
    }
}

#[derive(Default)]
pub struct Selection {
    pub bone: Option<NodeId>,
    pub companions: BTreeSet<NodeId>,
    /// Sorted, each once.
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
            SelectCommand::Bone(bone) => (self.bone, self.companions) = (bone, BTreeSet::new()),
            SelectCommand::ToggleCompanion(bone) if self.bone.is_none() => self.bone = Some(bone),
            SelectCommand::ToggleCompanion(bone) if self.bone == Some(bone) => {
                self.bone = self.companions.pop_first()
            }
            SelectCommand::ToggleCompanion(bone) => {
                if !self.companions.remove(&bone) {
                    self.companions.insert(bone);
                }
            }
            SelectCommand::Vertices(vertices, combine) => self.combine(vertices, combine),
            SelectCommand::Clear => *self = Self::default(),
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
        (self.vertices, self.revision) = (vertices.into(), Revision::next());
        let candidates = [first, self.picked, self.vertices.first().copied()];
        self.picked = candidates
            .into_iter()
            .flatten()
            .find(|&vertex| self.contains(vertex));
    }
}
