//! The trunk and the limbs of a body, however they were found.

use glam::Vec3;

use super::limb::Limb;
use crate::model::NodeId;

/// Each chain runs from the hips outward.
pub(super) struct Layout {
    pub is_four_legged: bool,
    pub hips: NodeId,
    pub spine: Vec<NodeId>,
    pub neck: Vec<NodeId>,
    pub head: Option<NodeId>,
    pub tail: Vec<NodeId>,
    /// The left and the right leg, and then the arms.
    pub limbs: Vec<Limb>,
    pub left: Vec3,
}
