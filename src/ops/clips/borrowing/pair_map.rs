//! Pairs of bones that the user chose, by name, so that they can be saved and used on other files.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::model::{NodeId, Rig};

const VERSION: u32 = 1;

/// For each bone of the character, the bone of the other file that it follows, or none.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PairMap(pub BTreeMap<String, Option<String>>);

#[derive(Debug, thiserror::Error)]
pub enum PairMapError {
    #[error("it is not a map of bones: {0}")]
    Form(#[from] serde_json::Error),
    #[error("it is a map of version {0}, from a later Rigscope")]
    Version(u32),
    #[error(
        "it has over {} bytes, which no map of bones does",
        PairMap::MOST_BYTES
    )]
    TooLarge,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    pairs: BTreeMap<String, Option<String>>,
}

impl PairMap {
    pub const MOST_BYTES: usize = 16 << 20;

    /// Has a bone of the character follow one of the other file, or none.
    pub fn pair(&mut self, (own, bone): (&Rig, NodeId), (other, driver): (&Rig, Option<NodeId>)) {
        let driver = driver.map(|driver| other.nodes.label(driver).to_owned());
        self.0.insert(own.nodes.label(bone).to_owned(), driver);
    }

    pub fn from_json(bytes: &[u8]) -> Result<Self, PairMapError> {
        if bytes.len() > Self::MOST_BYTES {
            return Err(PairMapError::TooLarge);
        }
        let (text, ..) = encoding_rs::UTF_8.decode(bytes);
        match serde_json::from_str(&text)? {
            Stored {
                version: VERSION,
                pairs,
            } => Ok(Self(pairs)),
            Stored { version, .. } => Err(PairMapError::Version(version)),
        }
    }

    pub fn to_json(&self) -> String {
        let stored = Stored {
            version: VERSION,
            pairs: self.0.clone(),
        };
        format!("{:#}\n", serde_json::json!(stored))
    }
}
