//! The system's own file dialog.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::{Chooser, Many, NoDialog, Question};

/// rfd gives the same answer for "cancelled" and "no dialog to show", but nobody cancels this fast.
const FASTEST_CANCEL: Duration = Duration::from_millis(150);

/// `template` holds what every dialog shares, such as the window that it must stay in front of.
pub fn chooser(template: rfd::AsyncFileDialog) -> Chooser {
    let template = Mutex::new(template);
    Arc::new(move |question| {
        let dialog = template
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .clone();
        ask(dialog, question)
    })
}

fn ask(dialog: rfd::AsyncFileDialog, question: &Question) -> Result<Vec<PathBuf>, NoDialog> {
    let kind = match question.extensions[..] {
        [only] => only.to_uppercase(),
        _ => "Models".to_owned(),
    };
    let mut dialog = dialog
        .set_title(&question.title)
        .add_filter(kind, &question.extensions);
    // macOS joins all filters into one list of extensions, and would take the star for one.
    if !cfg!(target_os = "macos") {
        dialog = dialog.add_filter("All files", &["*"]);
    }
    if let Some(folder) = &question.folder {
        dialog = dialog.set_directory(folder);
    }
    let asked = Instant::now();
    let alone = |file| vec![file];
    let chosen = match (&question.name, question.many) {
        (Some(name), _) => pollster::block_on(dialog.set_file_name(name).save_file()).map(alone),
        (None, Some(Many::Files)) => pollster::block_on(dialog.pick_files()),
        (None, Some(Many::Folder)) => pollster::block_on(dialog.pick_folder()).map(alone),
        (None, None) => pollster::block_on(dialog.pick_file()).map(alone),
    };
    if chosen.is_none() && cfg!(target_os = "linux") && asked.elapsed() < FASTEST_CANCEL {
        return Err(NoDialog);
    }
    Ok(chosen
        .into_iter()
        .flatten()
        .map(|file| file.path().to_owned())
        .collect())
}
