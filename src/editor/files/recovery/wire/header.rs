//! The top of a recovery file: its version, and the model that its changes are to.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::editor;
use crate::formats::{SideFile, SourceCopy};
use crate::model::Bytes;

/// The version that is written.
pub const VERSION: u32 = 3;

#[derive(Serialize, Deserialize)]
pub struct Header {
    pub version: u32,
    pub origin: Origin,
    /// The digests of the model on disk, and of each buffer beside it.
    pub contents: Vec<Digest>,
    /// The file that the changes are to, where the model was saved since it was opened.
    #[serde(default)]
    pub original: Option<Original>,
    /// The text of the [`Changes`](super::Changes), whose numbers are trusted once it matches its
    /// digest. Version 1 has neither.
    pub changes: Option<Box<RawValue>>,
    pub changes_digest: Option<Digest>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Origin {
    File(PathBuf),
    Sample,
    FaultySample,
}

impl From<editor::Origin> for Origin {
    fn from(origin: editor::Origin) -> Self {
        match origin {
            editor::Origin::File(path) => Self::File(path),
            editor::Origin::Sample => Self::Sample,
            editor::Origin::FaultySample => Self::FaultySample,
        }
    }
}

impl From<Origin> for editor::Origin {
    fn from(origin: Origin) -> Self {
        match origin {
            Origin::File(path) => Self::File(path),
            Origin::Sample => Self::Sample,
            Origin::FaultySample => Self::FaultySample,
        }
    }
}

/// A length and a CRC-32.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Digest(usize, u32);

impl Digest {
    pub fn of(bytes: &[u8]) -> Self {
        Self(bytes.len(), crc32fast::hash(bytes))
    }

    fn length(self) -> usize {
        self.0
    }
}

/// Lists what the `.original` file holds, one piece after the other.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Original {
    path: PathBuf,
    on_disk: bool,
    model: Digest,
    side_files: Vec<OriginalSideFile>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct OriginalSideFile {
    uri: String,
    relative: PathBuf,
    digest: Digest,
}

impl Original {
    /// Gives the list, and the pieces that it lists.
    pub fn of(source: SourceCopy) -> (Self, Vec<Bytes>) {
        let SourceCopy {
            path,
            on_disk,
            model,
            side_files,
        } = source;
        let mut original = Self {
            path,
            on_disk,
            model: Digest::of(&model),
            side_files: Vec::new(),
        };
        let mut pieces = vec![model];
        for SideFile {
            uri,
            relative,
            bytes,
        } in side_files
        {
            let digest = Digest::of(&bytes);
            original.side_files.push(OriginalSideFile {
                uri,
                relative,
                digest,
            });
            pieces.push(bytes);
        }
        (original, pieces)
    }

    /// Cuts the bytes of the `.original` file into their pieces. Gives `None` if one is damaged.
    pub fn read(&self, bytes: &Bytes) -> Option<SourceCopy> {
        let mut offset = 0;
        let mut next_piece = |digest: Digest| {
            let piece = bytes.slice(offset, digest.length())?;
            offset += piece.len();
            (Digest::of(&piece) == digest).then_some(piece)
        };
        let model = next_piece(self.model)?;
        let mut side_files = Vec::new();
        for file in &self.side_files {
            side_files.push(SideFile {
                uri: file.uri.clone(),
                relative: file.relative.clone(),
                bytes: next_piece(file.digest)?,
            });
        }
        Some(SourceCopy {
            path: self.path.clone(),
            on_disk: self.on_disk,
            model,
            side_files,
        })
    }
}
