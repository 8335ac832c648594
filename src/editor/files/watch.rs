//! Notices when the open file is exported again.
//!
//! It polls, since exporters replace files in every way there is, often on network drives that send
//! no events.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use crate::formats::Document;

const INTERVAL: Duration = Duration::from_millis(400);

/// Its thread ends when this is dropped.
#[derive(Default)]
pub struct Watch {
    changed: Arc<AtomicBool>,
}

impl Watch {
    pub fn new(document: &Arc<Document>, wake: Arc<dyn Fn() + Send + Sync>) -> Self {
        let watch = Self::default();
        let (files, document, changed) = (
            document.files(),
            Arc::downgrade(document),
            Arc::downgrade(&watch.changed),
        );
        let stamps = move || {
            files
                .iter()
                .map(|file| {
                    file.metadata()
                        .ok()
                        .map(|meta| (meta.len(), meta.modified().ok()))
                })
                .collect::<Option<Vec<_>>>()
        };
        std::thread::spawn(move || {
            // Nothing counts as seen at first, since the file may have changed between its reading
            // and now.
            let (mut seen, mut previous) = (None, stamps());
            while changed.strong_count() > 0 {
                std::thread::sleep(INTERVAL);
                let now = stamps();
                // Only once the files are all there and have held still, so as not to read half an
                // export.
                if now.is_some() && now == previous && now != seen {
                    seen.clone_from(&now);
                    if document
                        .upgrade()
                        .is_some_and(|document| document.changed_on_disk())
                    {
                        changed
                            .upgrade()
                            .into_iter()
                            .for_each(|changed| changed.store(true, Relaxed));
                        wake();
                    }
                }
                previous = now;
            }
        });
        watch
    }

    pub fn take_change(&self) -> bool {
        self.changed.swap(false, Relaxed)
    }
}
