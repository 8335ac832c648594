//! Notices when the open file is exported again.
//!
//! It polls, since exporters replace files in every way there is, often on network drives that send
//! no events.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Weak};
use std::time::{Duration, SystemTime};

use crate::editor::background::job::Wake;
use crate::formats::Document;

const POLL_INTERVAL: Duration = Duration::from_millis(400);

/// Watches a document's files on a thread of its own, which ends when this is dropped.
#[derive(Default)]
pub struct Watch {
    changed: Arc<AtomicBool>,
}

impl Watch {
    pub fn new(document: &Arc<Document>, wake: Wake) -> Self {
        let watch = Self::default();
        let files = document.files();
        let document = Arc::downgrade(document);
        let changed = Arc::downgrade(&watch.changed);
        std::thread::spawn(move || watch_files(&files, &document, &changed, &wake));
        watch
    }

    pub fn take_change(&self) -> bool {
        self.changed.swap(false, Relaxed)
    }
}

/// What tells one version of a file from the next without reading it.
#[derive(Clone, PartialEq)]
struct Stamp {
    length: u64,
    modified: Option<SystemTime>,
}

/// Gives `None` while any of the files is missing.
fn stamps(files: &[PathBuf]) -> Option<Vec<Stamp>> {
    let stamp = |file: &PathBuf| {
        let metadata = file.metadata().ok()?;
        Some(Stamp {
            length: metadata.len(),
            modified: metadata.modified().ok(),
        })
    };
    files.iter().map(stamp).collect()
}

fn watch_files(
    files: &[PathBuf],
    document: &Weak<Document>,
    changed: &Weak<AtomicBool>,
    wake: &Wake,
) {
    // Nothing counts as seen at first, since the file may have changed between its reading and now.
    let mut seen = None;
    let mut previous = stamps(files);
    while changed.strong_count() > 0 {
        std::thread::sleep(POLL_INTERVAL);
        let now = stamps(files);
        // The files must all be there and have held still, or half an export could be read.
        let has_settled = now.is_some() && now == previous;
        if has_settled && now != seen {
            seen.clone_from(&now);
            if document
                .upgrade()
                .is_some_and(|document| document.changed_on_disk())
            {
                if let Some(changed) = changed.upgrade() {
                    changed.store(true, Relaxed);
                }
                wake();
            }
        }
        previous = now;
    }
}
