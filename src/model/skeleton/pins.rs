//! What else in the file depends on a node, so that it must not be deleted.

use std::collections::BTreeMap;

use crate::model::NodeId;

/// The reason why a node must stay.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pin {
    Humanoid,
    Spring,
    Constraint,
    /// It is a camera or a light.
    Device,
    /// An extension hides it or names its mesh. Where it stands does not matter to that.
    Display,
    /// Another extension names it, or a channel that Rigscope does not play.
    Other,
}

impl Pin {
    /// Completes a sentence about one node or several that ends in "because".
    pub fn reason(self) -> &'static str {
        match self {
            Self::Humanoid => "of the VRM's humanoid map",
            Self::Spring => "of the VRM's spring bones",
            Self::Constraint => "of a constraint",
            Self::Device => "of a camera or light",
            Self::Display => "of an extension that shows, hides or morphs its mesh",
            Self::Other => "of an extension or a channel that Rigscope does not play",
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Pins {
    pub by_node: BTreeMap<NodeId, Pin>,
    /// An extension that Rigscope does not know. It may name anything by its index, so nothing in
    /// the file can be renumbered.
    pub unknown_extension: Option<String>,
}

impl Pins {
    /// Whether something in the file would move with the node, such as a light or a collider.
    pub fn depends_on_place_of(&self, node: NodeId) -> bool {
        self.by_node
            .get(&node)
            .is_some_and(|&pin| pin != Pin::Display)
    }
}
