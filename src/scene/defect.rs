use super::NodeId;

/// A fault of the file that the rig no longer shows, because importing had to work round it.
#[derive(Clone, Debug, PartialEq)]
pub struct Defect {
    pub kind: DefectKind,
    pub message: String,
}

/// The numbers are the file's own indices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DefectKind {
    Skin(Option<usize>),
    /// Too few, or not stored as glTF demands.
    MissingBindMatrices(usize),
    NonFiniteBindMatrix(usize),
    Clip(Option<usize>),
    KeyOrder(usize),
    RestRotationLength(NodeId),
}
