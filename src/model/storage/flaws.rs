//! Ways in which a file may store sound data against glTF's rules. The data was read all the same.
//!
//! A flaw is part of the value that it belongs to. An edit clears it, and the save then sees that
//! the value changed.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum KeyFlaw {
    ValueType,
    TimeType,
    NoTimeBounds,
    Strided,
    /// Only of a sampler that nothing plays.
    NoKeys,
}

/// Why a channel that Rigscope does not play can have no effect anywhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[expect(clippy::enum_variant_names, reason = "recovery files hold these names")]
pub enum Idleness {
    NoTarget,
    NoSuchNode,
    NoSuchMorph,
    NoSampler,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum WeightFlaw {
    JointType,
    NotNormalized,
}
