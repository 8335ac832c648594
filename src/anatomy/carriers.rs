//! Which node carries which in the body. That is the hierarchy, but for a limb or a foot that the
//! file hangs elsewhere, as Rigify and IK rigs do.

use glam::{Mat4, Quat, Vec3};

use crate::model::{Local, NodeId, Rig};

#[derive(Clone)]
pub struct Carriers {
    of_node: Vec<Option<NodeId>>,
    /// Every node comes after its carrier.
    order: Vec<NodeId>,
}

impl Carriers {
    /// The carriers must form no circle.
    pub fn new(of_node: Vec<Option<NodeId>>) -> Self {
        let mut carried = vec![Vec::new(); of_node.len()];
        let mut order = Vec::new();
        for (node, carrier) in NodeId::all(of_node.len()).zip(&of_node) {
            match carrier {
                Some(carrier) => carried[carrier.index()].push(node),
                None => order.push(node),
            }
        }
        let mut done = 0;
        while let Some(&node) = order.get(done) {
            order.append(&mut carried[node.index()]);
            done += 1;
        }
        Self { of_node, order }
    }

    pub fn of_hierarchy(rig: &Rig) -> Self {
        Self::new(rig.nodes.iter().map(|(_, node)| node.parent).collect())
    }

    /// The same, but that each of these nodes has another carrier.
    pub fn with(&self, changes: impl IntoIterator<Item = (NodeId, NodeId)>) -> Self {
        let mut of_node = self.of_node.clone();
        for (node, carrier) in changes {
            of_node[node.index()] = Some(carrier);
        }
        Self::new(of_node)
    }

    pub fn of(&self, node: NodeId) -> Option<NodeId> {
        self.of_node[node.index()]
    }

    pub fn order(&self) -> &[NodeId] {
        &self.order
    }

    /// The node itself, and then each that carries it.
    pub fn lineage(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(node), |&node| self.of(node))
    }

    /// The node itself and all that it carries.
    pub fn below(&self, top: NodeId) -> Vec<NodeId> {
        let mut is_below = vec![false; self.of_node.len()];
        let mut nodes = Vec::new();
        for &node in &self.order {
            if node == top
                || self
                    .of(node)
                    .is_some_and(|carrier| is_below[carrier.index()])
            {
                is_below[node.index()] = true;
                nodes.push(node);
            }
        }
        nodes
    }

    /// Turns the nodes of a pose, and keeps each on its carrier. `turn_of` gets a node with its
    /// carrier's turn, and gives its own. Turns are in the world.
    pub fn turned(
        &self,
        pose: &[Mat4],
        mut turn_of: impl FnMut(NodeId, Quat) -> Quat,
    ) -> Vec<Mat4> {
        let mut turns = vec![Quat::IDENTITY; pose.len()];
        let mut turned = pose.to_vec();
        for &node in &self.order {
            let origin = origin_in(pose, node);
            let mut place = origin;
            let mut inherited = Quat::IDENTITY;
            if let Some(carrier) = self.of(node) {
                inherited = turns[carrier.index()];
                place =
                    origin_in(&turned, carrier) + inherited * (origin - origin_in(pose, carrier));
            }
            let turn = turn_of(node, inherited).normalize();
            turns[node.index()] = turn;
            turned[node.index()] =
                Mat4::from_rotation_translation(turn, place - turn * origin) * pose[node.index()];
        }
        turned
    }
}

/// `pose` has the world matrix of each node.
pub fn origin_in(pose: &[Mat4], node: NodeId) -> Vec3 {
    pose[node.index()].w_axis.truncate()
}

pub fn rotation_in(pose: &[Mat4], node: NodeId) -> Quat {
    Local::Matrix(pose[node.index()]).parts().rotation
}

pub fn turned_about(pivot: Vec3, turn: Quat) -> Mat4 {
    Mat4::from_rotation_translation(turn, pivot - turn * pivot)
}
