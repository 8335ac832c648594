//! File > Export Report: the page on the character as it is now, with its edits.

use std::path::Path;
use std::sync::Arc;

use super::dialogs::{Purpose, WriteError};
use crate::editor::{Editor, Mute, write_whole};
use crate::progress::Progress;
use crate::report::{Request, Subject};

/// A file that is being compared with stands in for the result of Fix All.
pub fn purpose(editor: &Editor) -> Purpose {
    let character = &editor.character;
    let muted = character.derived.analysis.muted.clone();
    let edits = if character.has_unsaved_edits() {
        ", with unsaved edits"
    } else {
        ""
    };
    let request = Request {
        subject: Subject {
            name: format!("{}{edits}", character.file.handle().name()),
            scene: character.diagnosed_scene(),
            warnings: character.file.warnings.clone(),
        },
        after: character
            .derived
            .analysis
            .compared
            .as_ref()
            .map(|compared| Subject {
                name: compared.name.clone(),
                scene: compared.comparison.other.clone(),
                warnings: Vec::new(),
            }),
        engine: editor.settings.engine,
        is_accepted: Arc::new(move |finding| Mute::covers(&muted, finding)),
    };
    let write = move |path: &Path| {
        let page = request
            .page(&Progress::default())
            .ok_or(WriteError::ReportCancelled)?;
        write_whole(path, page.html.as_bytes()).map_err(WriteError::Io)
    };
    Purpose::Export {
        extension: "html",
        write: Box::new(write),
    }
}
