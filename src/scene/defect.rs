use super::NodeId;

/// A fault of the file that the rig no longer shows, because importing had to work round it.
#[derive(Clone, Debug, PartialEq)]
pub struct Defect {
    pub kind: DefectKind,
    pub effect: Effect,
    /// The nodes that it moves, where it concerns only some.
    pub nodes: Vec<NodeId>,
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
}

/// What a defect does to the character.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// It breaks a rule of glTF, but the data is whole and has one meaning.
    RuleOnly,
    /// The data is whole, but loaders may read it in different ways.
    Ambiguous,
    /// Data that the character needs is missing or unreadable.
    DataLost,
}
