//! The nodes of a rig, and the forest that their parents make.

use glam::{Quat, Vec3};
use rustc_hash::FxHashMap;

use crate::model::{Local, MeshId, NodeId, SkinId, Transform};

#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    /// The name in the file, which may be empty or shared with other nodes.
    pub name: String,
    pub parent: Option<NodeId>,
    /// The node's own transform, with its rotation normalized.
    pub rest: Local,
    /// The rotation as the file has it, where that is not of unit length. Engines use it as it is.
    pub raw_rotation: Option<Quat>,
    /// False where `KHR_node_visibility` hides it, and so all below it.
    pub is_visible: bool,
    pub in_default_scene: bool,
    /// The file gives it a matrix that is the identity, or is unreadable, beside the transform in
    /// `rest`.
    pub has_idle_matrix: bool,
    /// The node is not in the file. It fills the slot of a joint whose node does not exist.
    pub is_stand_in: bool,
    pub mesh: Option<MeshId>,
    pub skin: Option<SkinId>,
    /// The default weight of each morph target of the mesh.
    pub morph_weights: Vec<f32>,
    /// The node that its mesh was moved from. What a VRM says of the mesh follows it here.
    pub mesh_from: Option<NodeId>,
    /// The scale that was baked out of it. A save scales the offsets that a VRM gives in its space
    /// by this.
    pub baked_scale: Option<Vec3>,
    /// How far its pivot was moved, in its own space. A save takes this off those offsets, once it
    /// has scaled them.
    pub pivot_shift: Vec3,
    /// A save leaves it out. Nothing refers to it, and it has no parent.
    pub is_removed: bool,
}

impl Node {
    pub fn named(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            parent: None,
            rest: Local::Parts(Transform::IDENTITY),
            raw_rotation: None,
            is_visible: true,
            in_default_scene: true,
            has_idle_matrix: false,
            is_stand_in: false,
            mesh: None,
            skin: None,
            morph_weights: Vec::new(),
            mesh_from: None,
            baked_scale: None,
            pivot_shift: Vec3::ZERO,
            is_removed: false,
        }
    }

    /// Gives it another transform of its own, in place of whatever the file had.
    pub fn set_rest(&mut self, rest: Local) {
        self.rest = rest;
        self.raw_rotation = None;
        self.has_idle_matrix = false;
    }

    /// The placeholder that is left when this node is removed. It keeps the name, for messages.
    pub fn removed(&self) -> Self {
        Self {
            is_removed: true,
            in_default_scene: false,
            ..Self::named(&self.name)
        }
    }
}

/// A forest of nodes.
#[derive(Clone)]
pub struct Hierarchy {
    nodes: Vec<Node>,
    children: Vec<Vec<NodeId>>,
    depths: Vec<u32>,
    order: Vec<NodeId>,
    labels: Vec<String>,
}

impl Hierarchy {
    /// Fails with a node that is its own ancestor.
    pub fn new(nodes: Vec<Node>) -> Result<Self, NodeId> {
        const UNREACHED: u32 = u32::MAX;
        let ids = || (0..nodes.len() as u32).map(NodeId);
        let mut children = vec![Vec::new(); nodes.len()];
        let mut stack = Vec::new();
        for id in ids() {
            match nodes[id.index()].parent {
                Some(parent) => children[parent.index()].push(id),
                None => stack.push((id, 0)),
            }
        }
        stack.reverse();
        let mut depths = vec![UNREACHED; nodes.len()];
        let mut order = Vec::with_capacity(nodes.len());
        while let Some((id, depth)) = stack.pop() {
            depths[id.index()] = depth;
            order.push(id);
            stack.extend(
                children[id.index()]
                    .iter()
                    .rev()
                    .map(|&child| (child, depth + 1)),
            );
        }
        if let Some(unreached) = ids().find(|id| depths[id.index()] == UNREACHED) {
            // The node may only hang below the cycle. One step up for every node is sure to end on
            // it.
            return Err(ids().fold(unreached, |id, _| nodes[id.index()].parent.unwrap_or(id)));
        }
        Ok(Self {
            labels: unique_labels(&nodes),
            nodes,
            children,
            depths,
            order,
        })
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    pub fn as_slice(&self) -> &[Node] {
        &self.nodes
    }

    pub fn has_stand_in(&self) -> bool {
        self.nodes.last().is_some_and(|node| node.is_stand_in)
    }

    pub fn iter(&self) -> impl Iterator<Item = (NodeId, &Node)> {
        self.nodes
            .iter()
            .enumerate()
            .map(|(index, node)| (NodeId(index as u32), node))
    }

    /// All nodes in depth-first order, so that every parent comes before its children.
    pub fn parents_first(&self) -> &[NodeId] {
        &self.order
    }

    pub fn children(&self, id: NodeId) -> &[NodeId] {
        &self.children[id.index()]
    }

    pub fn depth(&self, id: NodeId) -> u32 {
        self.depths[id.index()]
    }

    /// The node itself and then each of its ancestors, up to its root.
    pub fn lineage(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(id), |&id| self[id].parent)
    }

    pub fn root_of(&self, id: NodeId) -> NodeId {
        self.lineage(id).last().unwrap_or(id)
    }

    /// The lowest node that all of these are, or hang under.
    pub fn common_ancestor(&self, nodes: impl IntoIterator<Item = NodeId>) -> Option<NodeId> {
        let mut nodes = nodes.into_iter();
        let first = nodes.next()?;
        nodes.try_fold(first, |mut common, mut other| {
            while common != other {
                if self.depth(common) >= self.depth(other) {
                    common = self[common].parent?;
                } else {
                    other = self[other].parent?;
                }
            }
            Some(common)
        })
    }

    /// A name that tells this node from every other.
    pub fn label(&self, id: NodeId) -> &str {
        &self.labels[id.index()]
    }
}

impl std::ops::Index<NodeId> for Hierarchy {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.index()]
    }
}

fn unique_labels(nodes: &[Node]) -> Vec<String> {
    let mut uses = FxHashMap::<&str, u32>::default();
    for node in nodes.iter().filter(|node| !node.is_removed) {
        *uses.entry(&node.name).or_default() += 1;
    }
    let label = |(index, node): (usize, &Node)| {
        if node.name.trim().is_empty() {
            format!("node {index}")
        } else if !node.is_removed && uses[node.name.as_str()] > 1 {
            format!("{} #{index}", node.name)
        } else {
            node.name.clone()
        }
    };
    nodes.iter().enumerate().map(label).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn nodes(spec: &[(&str, Option<u32>)]) -> Vec<Node> {
        spec.iter()
            .map(|&(name, parent)| Node {
                parent: parent.map(NodeId),
                ..Node::named(name)
            })
            .collect()
    }

    #[test]
    fn parents_come_first_whatever_the_file_order() {
        let tree = Hierarchy::new(nodes(&[
            ("hand", Some(2)),
            ("root", None),
            ("arm", Some(1)),
        ]))
        .unwrap();
        assert_eq!(tree.parents_first(), [NodeId(1), NodeId(2), NodeId(0)]);
        assert_eq!(tree.depth(NodeId(0)), 2);
    }

    #[test]
    fn a_cycle_is_named_by_a_node_on_it() {
        let result = Hierarchy::new(nodes(&[("below", Some(1)), ("self", Some(1))]));
        assert_eq!(result.err(), Some(NodeId(1)));
    }

    #[test]
    fn unnamed_and_same_named_nodes_get_their_index() {
        let tree = Hierarchy::new(nodes(&[
            ("", None),
            ("Bone", None),
            ("Bone", None),
            ("腰", None),
        ]))
        .unwrap();
        let labels: Vec<_> = tree.iter().map(|(id, _)| tree.label(id)).collect();
        assert_eq!(labels, ["node 0", "Bone #1", "Bone #2", "腰"]);
    }
}
