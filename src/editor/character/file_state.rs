//! The file that a character was read from.

use std::sync::Arc;

use crate::editor::{OpenFile, Origin};
use crate::formats::Document;
use crate::model::Revision;

/// The open file, and how far the edits have been saved to it.
pub struct FileState {
    pub(in crate::editor) document: Arc<Document>,
    pub origin: Origin,
    /// What was wrong or left out, though the file opened.
    pub warnings: Vec<String>,
    /// The state of the history that the file on disk holds.
    pub(in crate::editor) saved: Revision,
    /// Names the file across reloads, so that the window can keep its camera.
    pub session: Revision,
}

impl FileState {
    /// `unedited` is the state of the history before any edit.
    pub(super) fn new(
        origin: Origin,
        document: Document,
        warnings: Vec<String>,
        unedited: Revision,
    ) -> Self {
        // After a save, the file on disk is no longer the one that the history starts from.
        let saved = if document.has_other_file_than_opened() {
            Revision::next()
        } else {
            unedited
        };
        Self {
            origin: document
                .path()
                .map_or(origin, |path| Origin::File(path.to_owned())),
            document: Arc::new(document),
            warnings,
            saved,
            session: Revision::next(),
        }
    }

    /// What the window may know of the file.
    pub fn handle(&self) -> OpenFile {
        OpenFile(self.document.clone())
    }
}
