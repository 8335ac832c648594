//! Ways in which a file may store sound data against glTF's rules. The data was read all the same.
//!
//! A flaw is part of the value that it belongs to. An edit clears it, and the save then sees that
//! the value changed.

/// How the keys of a sampler break glTF's rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyFlaw {
    ValueType,
    TimeType,
    NoTimeBounds,
    Strided,
    /// Only a sampler that nothing plays can have this flaw.
    NoKeys,
}

/// Why a channel that Rigscope does not play can have no effect anywhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnplayedReason {
    NoTarget,
    NoSuchNode,
    NoSuchMorph,
    NoSampler,
}

/// How the joints or the weights of a surface break glTF's rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WeightFlaw {
    JointType,
    NotNormalized,
}
