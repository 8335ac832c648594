//! Makes the record of a window's unsaved edits, and restores the edits from one.

use std::io;

use super::wire::{Changes, Digest, FirstVersionEdits, Header, Original, VERSION};
use crate::editor::{Origin, Unsaved};
use crate::formats::{ChangeSet, Document, OpenError, Opened};
use crate::model::{Bytes, Scene};

#[derive(Debug, thiserror::Error)]
pub enum RestoreError {
    #[error("the file has changed since they were made, and they could land on the wrong vertices")]
    FileChanged,
    #[error("their recovery file is damaged")]
    Damaged,
    #[error(transparent)]
    Original(#[from] OpenError),
}

/// What the `.json` file is to hold, and the pieces of the `.original` file if it needs one.
pub fn header_for(unsaved: &Unsaved) -> io::Result<(Header, Vec<Bytes>)> {
    let Unsaved {
        origin,
        file,
        scene,
    } = unsaved;
    let document = &file.0;
    let changes = ChangeSet::between(document.stored(), scene).map_err(io::Error::other)?;
    let changes = serde_json::value::to_raw_value(&Changes::from(changes))?;
    let (original, pieces) = document.original_in_memory().map(Original::of).unzip();
    let header = Header {
        version: VERSION,
        origin: origin.clone().into(),
        contents: digests_of(document),
        original,
        changes_digest: Some(Digest::of(changes.get().as_bytes())),
        changes: Some(changes),
    };
    Ok((header, pieces.unwrap_or_default()))
}

fn digests_of(document: &Document) -> Vec<Digest> {
    document.contents().map(Digest::of).collect()
}

/// A recovery file that has been read.
pub struct Record {
    pub origin: Origin,
    header: Header,
    /// The edits of a file of version 1, which has them beside its header.
    first_version: Option<FirstVersionEdits>,
}

impl Record {
    /// Gives `None` if the text is unreadable, or of a later release.
    pub fn parse(text: &[u8]) -> Option<Self> {
        let header: Header = serde_json::from_slice(text).ok()?;
        let first_version = match header.version {
            ..=1 => Some(serde_json::from_slice(text).ok()?),
            2..=VERSION => None,
            _ => return None,
        };
        Some(Self {
            origin: header.origin.clone().into(),
            header,
            first_version,
        })
    }

    /// Takes the model as it is on disk. Gives the file that the work began with, and the scene
    /// with the edits.
    pub fn restore(
        &self,
        on_disk: Opened,
        original_bytes: Bytes,
    ) -> Result<(Opened, Scene), RestoreError> {
        if digests_of(&on_disk.document) != self.header.contents {
            return Err(RestoreError::FileChanged);
        }
        let opened = match &self.header.original {
            Some(original) => {
                let source = original
                    .read(&original_bytes)
                    .ok_or(RestoreError::Damaged)?;
                on_disk.document.resume(source)?
            }
            None => on_disk,
        };
        let scene = self
            .applied_to(&opened.document)
            .ok_or(RestoreError::Damaged)?;
        Ok((opened, scene))
    }

    fn applied_to(&self, document: &Document) -> Option<Scene> {
        if let Some(edits) = &self.first_version {
            return edits.applied_to(document);
        }
        let text = self.header.changes.as_ref()?.get();
        if self.header.changes_digest != Some(Digest::of(text.as_bytes())) {
            return None;
        }
        let changes: Changes = serde_json::from_str(text).ok()?;
        Some(changes.applied_to(document.stored()))
    }
}
