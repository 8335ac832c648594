//! Background jobs share their threads, but never wait for one another or take the window down.

use std::collections::HashSet;
use std::sync::{RwLock, mpsc};
use std::thread::ThreadId;

use rayon::prelude::*;

use super::*;

#[test]
fn a_job_that_panics_is_reported_and_the_file_still_saves() {
    let (_folder, path, mut editor) = on_disk();
    editor.apply(set(0.75));
    let _job = editor
        .workers
        .spawn::<()>("Testing", |_| panic!("on purpose"));
    settle(&mut editor);
    assert!(editor.message.starts_with("Testing failed"));
    run(&mut editor, FileCommand::Save);
    assert_eq!(first_row_on_disk(&path), first_row(&editor));
}

/// The threads that a new job has for its parallel work.
fn threads_of_a_job(workers: &Workers) -> HashSet<ThreadId> {
    let (sender, received) = mpsc::channel();
    let _job = workers.spawn("Listing threads", move |_| {
        sender
            .send(rayon::broadcast(|_| std::thread::current().id()))
            .ok()
    });
    HashSet::from_iter(received.recv_timeout(PATIENCE).unwrap())
}

#[test]
fn one_job_after_another_runs_on_the_same_threads_and_not_on_those_of_the_window() {
    let workers = Workers::new(|| ());
    let first = threads_of_a_job(&workers);
    let deadline = Deadline::from_now();
    while !workers.running().is_empty() {
        deadline.check(&workers);
        std::thread::yield_now();
    }
    assert_eq!(threads_of_a_job(&workers), first);
    let of_the_window: HashSet<ThreadId> = (0..1000)
        .into_par_iter()
        .map(|_| std::thread::current().id())
        .collect();
    assert!(first.is_disjoint(&of_the_window));
}

#[test]
fn a_save_does_not_wait_for_long_jobs_that_keep_all_their_threads_busy() {
    let (_folder, path, mut editor) = on_disk();
    let gate = Arc::new(RwLock::new(()));
    let closed = gate.write().unwrap();
    let (sender, begun) = mpsc::channel();
    let mut long_jobs = Vec::new();
    for _ in 0..3 {
        let gate = gate.clone();
        let sender = sender.clone();
        long_jobs.push(editor.workers.spawn("Blocking", move |_| {
            sender.send(()).ok()?;
            rayon::broadcast(|_| drop(gate.read()));
            Some(())
        }));
        begun.recv_timeout(PATIENCE).unwrap();
    }

    editor.apply(set(0.75));
    editor.apply(FileCommand::Save);
    let deadline = Deadline::from_now();
    while editor.character.has_unsaved_edits() {
        deadline.check(&editor.workers);
        std::thread::sleep(POLL_INTERVAL);
        editor.poll();
    }
    assert_eq!(first_row_on_disk(&path), first_row(&editor));
    assert!(long_jobs.iter().all(|job| job.poll().is_pending()));
    drop(closed);
}
