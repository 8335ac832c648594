//! A VRM's map from the parts of a human body to nodes.

use crate::model::NodeId;

#[derive(Clone, Debug, PartialEq)]
pub struct HumanoidBone {
    /// The part of the body as VRM spells it, such as `leftUpperArm`.
    pub role: String,
    /// `None` if the file names a node that does not exist.
    pub node: Option<NodeId>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Humanoid {
    /// VRM 0 requires more bones than VRM 1.
    pub is_version_0: bool,
    pub bones: Vec<HumanoidBone>,
}

impl Humanoid {
    pub fn node_of(&self, role: &str) -> Option<NodeId> {
        self.bones.iter().find(|bone| bone.role == role)?.node
    }
}
