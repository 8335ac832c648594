use std::collections::BTreeMap;

use glam::Quat;

use super::{NodeId, Rig};

/// A fault of the file that the rig no longer shows, because importing had to work round it.
#[derive(Clone, Debug, PartialEq)]
pub struct Defect {
    pub kind: DefectKind,
    pub message: String,
}

/// The numbers are the file's own indices.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DefectKind {
    Skin(Option<usize>),
    /// Too few, or not stored as glTF demands.
    MissingBindMatrices(usize),
    NonFiniteBindMatrix(usize),
    Clip(Option<usize>),
    KeyOrder(usize),
    /// With the rotation as the file has it. The node holds it normalized.
    RestRotationLength(NodeId, Quat),
}

impl Rig {
    /// The nodes' own rotations that are not of unit length, as the file has them.
    pub fn non_unit_rotations(&self) -> BTreeMap<NodeId, Quat> {
        let stored = |defect: &Defect| match defect.kind {
            DefectKind::RestRotationLength(node, rotation) => Some((node, rotation)),
            _ => None,
        };
        self.defects.iter().filter_map(stored).collect()
    }
}
