use glam::{Mat4, Quat, Vec3};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::model::Property;

/// Names a node for as long as its file is open. The nodes of the file have their index in it, as
/// it was opened.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct NodeId(pub u32);

impl NodeId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Transform {
    pub translation: Vec3,
    pub rotation: Quat,
    pub scale: Vec3,
}

impl Transform {
    pub const IDENTITY: Self = Self {
        translation: Vec3::ZERO,
        rotation: Quat::IDENTITY,
        scale: Vec3::ONE,
    };

    pub fn matrix(&self) -> Mat4 {
        Mat4::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }

    /// Those of one key of a channel on this property.
    pub fn numbers(&self, property: Property) -> Vec<f32> {
        match property {
            Property::Rotation => self.rotation.to_array().to_vec(),
            Property::Scale => self.scale.to_array().to_vec(),
            _ => self.translation.to_array().to_vec(),
        }
    }

    /// Where `inner` lies in this one's parent. Exact only if this one's scale is even.
    pub fn then(&self, inner: &Self) -> Self {
        Self {
            translation: self.translation + self.rotation * (self.scale * inner.translation),
            rotation: self.rotation * inner.rotation,
            scale: self.scale * inner.scale,
        }
    }
}

/// Where a node lies in its parent. A matrix is kept whole because it may hold shear.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Local {
    Parts(Transform),
    Matrix(Mat4),
}

impl Local {
    pub fn parent_from_node(&self) -> Mat4 {
        match self {
            Self::Parts(transform) => transform.matrix(),
            Self::Matrix(matrix) => *matrix,
        }
    }

    /// Whether [`Self::parts`] is the same transform, as it is for any without shear.
    pub fn has_parts(&self) -> bool {
        let matrix = self.parent_from_node();
        let largest = [0, 1, 2]
            .map(|axis| matrix.col(axis).length())
            .into_iter()
            .fold(0.0, f32::max);
        self.parts().matrix().abs_diff_eq(matrix, largest * 1e-5)
    }

    /// The nearest translation, rotation and scale.
    pub fn parts(&self) -> Transform {
        match self {
            Self::Parts(transform) => *transform,
            Self::Matrix(matrix) => {
                let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
                let rotation = Some(rotation.normalize())
                    .filter(|q| q.is_finite())
                    .unwrap_or(Quat::IDENTITY);
                Transform {
                    translation,
                    rotation,
                    scale,
                }
            }
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Node {
    /// As in the file: may be empty or shared with other nodes.
    pub name: String,
    pub parent: Option<NodeId>,
    /// Its rotation is normalized.
    pub rest: Local,
    /// The rotation as the file has it, where that is not of unit length. Engines use it as it is.
    pub raw_rotation: Option<Quat>,
    /// False where `KHR_node_visibility` hides it, and so all below it.
    pub is_visible: bool,
    pub in_default_scene: bool,
    /// The file gives it a matrix that is the identity, or is unreadable, beside the transform in
    /// `rest`.
    pub has_idle_matrix: bool,
    /// The file lacks it: it fills the slot of a joint whose node does not exist.
    pub is_stand_in: bool,
    pub mesh: Option<usize>,
    pub skin: Option<usize>,
    /// One for each morph target of the mesh.
    pub morph_weights: Vec<f32>,
    /// The node that its mesh was moved from. What a VRM says of the mesh follows it here.
    #[serde(default)]
    pub mesh_from: Option<NodeId>,
    /// The scale that was baked out of it. A save scales the offsets that a VRM gives in its space
    /// by this.
    #[serde(default, deserialize_with = "even_or_by_axis")]
    pub baked_scale: Option<Vec3>,
    /// A save leaves it out. Nothing refers to it, and it has no parent.
    #[serde(default)]
    pub is_removed: bool,
}

/// Recovery files of version 2 have one number for all three axes.
fn even_or_by_axis<'de, D: serde::Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<Vec3>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Scale {
        Even(f32),
        ByAxis(Vec3),
    }
    Ok(Option::deserialize(deserializer)?.map(|scale| match scale {
        Scale::Even(factor) => Vec3::splat(factor),
        Scale::ByAxis(factors) => factors,
    }))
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
            is_removed: false,
        }
    }

    /// What is left in its place. The name stays, for messages.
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
        let mut depths = vec![u32::MAX; nodes.len()];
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
        if let Some(unreached) = ids().find(|id| depths[id.index()] == u32::MAX) {
            // It may only hang below the cycle; this many steps up is certainly on it.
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

    /// Depth first, so every parent comes before its children.
    pub fn parents_first(&self) -> &[NodeId] {
        &self.order
    }

    pub fn children(&self, id: NodeId) -> &[NodeId] {
        &self.children[id.index()]
    }

    pub fn depth(&self, id: NodeId) -> u32 {
        self.depths[id.index()]
    }

    /// From the node itself up to its root.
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
