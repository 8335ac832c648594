//! A skin: the joints that weights refer to, and their bind matrices.

use glam::Mat4;

use crate::model::{JointSlot, NodeId};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Skin {
    pub name: String,
    pub joints: Vec<NodeId>,
    /// The inverse bind matrices, one for each joint.
    pub joint_from_mesh: Vec<Mat4>,
    pub skeleton_root: SkeletonRoot,
    /// The file has the bind matrices in a buffer view with a stride, which glTF forbids.
    pub has_strided_matrices: bool,
    /// A save leaves it out. It has no joints, and no node uses it.
    pub is_removed: bool,
}

/// The node that a skin names as the top of its skeleton. It moves nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum SkeletonRoot {
    #[default]
    Unnamed,
    Node(NodeId),
    /// It names a node that does not exist.
    Missing,
}

impl Skin {
    pub fn node(&self, slot: JointSlot) -> Option<NodeId> {
        self.joints.get(slot.index()).copied()
    }

    pub fn add_joint(&mut self, joint: NodeId, joint_from_mesh: Mat4) -> JointSlot {
        self.joints.push(joint);
        self.joint_from_mesh.push(joint_from_mesh);
        JointSlot((self.joints.len() - 1) as u16)
    }

    pub fn slot(&self, node: NodeId) -> Option<JointSlot> {
        self.joints
            .iter()
            .position(|&joint| joint == node)
            .map(|slot| JointSlot(slot as u16))
    }
}
