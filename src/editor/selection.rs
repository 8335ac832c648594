//! The one selection that every panel shares.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::scene::{NodeId, Revision, VertexId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Combine {
    Replace,
    Add,
    Remove,
}

pub enum SelectCommand {
    Bone(Option<NodeId>),
    /// A further bone whose curves are plotted.
    ToggleCompanion(NodeId),
    /// The first becomes the picked vertex.
    Vertices(Vec<VertexId>, Combine),
    Clear,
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
}

impl Selection {
    pub fn contains(&self, vertex: VertexId) -> bool {
        self.vertices.binary_search(&vertex).is_ok()
    }

    pub fn bones(&self) -> impl Iterator<Item = NodeId> {
        self.bone.into_iter().chain(self.companions.iter().copied())
    }

    pub(super) fn apply(&mut self, command: SelectCommand) {
        match command {
            SelectCommand::Bone(bone) => (self.bone, self.companions) = (bone, BTreeSet::new()),
            SelectCommand::ToggleCompanion(bone) if self.bone.is_none() => self.bone = Some(bone),
            SelectCommand::ToggleCompanion(bone) if self.bone == Some(bone) => {
                self.bone = self.companions.pop_first()
            }
            SelectCommand::ToggleCompanion(bone) => {
                _ = self.companions.remove(&bone) || self.companions.insert(bone)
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
        self.picked = candidates.into_iter().flatten().find(|&vertex| self.contains(vertex));
    }
}
