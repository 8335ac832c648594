use crate::model::ClipId;

/// Data that the character needs and that is missing from the file, or unreadable. No repair can
/// bring it back.
#[derive(Clone, Debug, PartialEq)]
pub struct Defect {
    pub kind: DefectKind,
    pub message: String,
}

/// The numbers are those of skins.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DefectKind {
    Skin(Option<usize>),
    /// Too few, or not stored as glTF demands.
    MissingBindMatrices(usize),
    NonFiniteBindMatrix(usize),
    /// One that could not be read, and so is not in the rig.
    Clip(ClipId),
}
