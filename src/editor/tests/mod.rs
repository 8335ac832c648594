//! The editor, driven by commands as the window drives it. This file has what the tests share.

mod any_edit;
mod commands;
mod files;
mod jobs;
mod large;
mod locks;
mod model_changes;
mod portrait;
mod previews;
mod recovery;
mod round_trips;
mod scope;
mod structure;
mod waiting;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::*;
use crate::formats;
use crate::formats::tests::Builder;
use crate::model::fixtures::row;
use crate::model::{JointSlot, PartId, Row, VertexId, VertexIndex};

/// A wait that lasts longer than this is taken to be stuck.
const PATIENCE: Duration = Duration::from_secs(120);
const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// The moment at which a test stops waiting.
struct Deadline(Instant);

impl Deadline {
    fn from_now() -> Self {
        Self(Instant::now() + PATIENCE)
    }

    /// Panics once it has passed, and names the jobs that are still running.
    #[track_caller]
    fn check(&self, workers: &Workers) {
        if Instant::now() > self.0 {
            let running = workers.running();
            let labels: Vec<_> = running.iter().map(|job| &job.label).collect();
            panic!("gave up waiting after {PATIENCE:?}. Still running: {labels:?}");
        }
    }
}

/// Waits until every job has ended, and the editor has taken in all their results.
#[track_caller]
fn settle(editor: &mut Editor) {
    let deadline = Deadline::from_now();
    loop {
        while !editor.workers.running().is_empty() {
            deadline.check(&editor.workers);
            std::thread::yield_now();
        }
        editor.poll();
        if editor.workers.has_stayed_idle() && !editor.is_opening() {
            return;
        }
        deadline.check(&editor.workers);
    }
}

/// Waits for what happens on a thread that has no job, such as the one that watches the file.
#[track_caller]
fn until(editor: &mut Editor, happened: impl Fn(&Editor) -> bool) {
    let deadline = Deadline::from_now();
    loop {
        settle(editor);
        if happened(editor) {
            return;
        }
        deadline.check(&editor.workers);
        std::thread::sleep(POLL_INTERVAL);
    }
}

#[track_caller]
fn run(editor: &mut Editor, command: impl Into<Command>) {
    editor.apply(command);
    settle(editor);
}

fn opened(origin: Origin) -> Editor {
    let mut editor = Editor::new(None, || ());
    run(&mut editor, FileCommand::Open(origin));
    editor
}

/// An editor that keeps its unsaved edits in the folder `recovery`.
fn window(recovery: &Path, origin: Origin) -> Editor {
    let mut editor = Editor::new(Some(recovery.to_owned()), || ());
    run(&mut editor, FileCommand::Open(origin));
    editor
}

/// An editor with a small model open, and the folder and the path of that model.
fn on_disk() -> (tempfile::TempDir, PathBuf, Editor) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.glb");
    std::fs::write(&path, Builder::skinned(4).glb()).unwrap();
    (folder, path.clone(), opened(Origin::File(path)))
}

/// Saves, and closes the report of the save if there is one.
fn save_to(editor: &mut Editor, path: &Path) {
    run(editor, FileCommand::SaveAs(Some(path.to_owned())));
    match editor.prompt() {
        None => {}
        Some(Prompt::Report(..)) => run(editor, FileCommand::Answer(Answer::Cancel)),
        Some(other) => panic!("{other:?}"),
    }
}

/// The edit that sets the weight of the first joint on the first vertex.
fn set(weight: f32) -> EditCommand {
    EditCommand::SetWeight {
        vertex: VertexId::new(PartId(0), VertexIndex(0)),
        joint: JointSlot(0),
        weight,
    }
}

fn first_row(editor: &Editor) -> Row {
    editor
        .character
        .scene
        .row(VertexId::new(PartId(0), VertexIndex(0)))
}

fn first_row_on_disk(path: &Path) -> Row {
    formats::open(path)
        .unwrap()
        .scene
        .row(VertexId::new(PartId(0), VertexIndex(0)))
}
