//! Shows that slow work is going on: on standard error, and only if that is a terminal.

use std::io::IsTerminal;
use std::sync::LazyLock;
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish};

use crate::progress::Progress;

const TICK: Duration = Duration::from_millis(100);
/// A command that is done sooner shows nothing.
const QUIET: Duration = Duration::from_millis(500);

static FIRST_STEP: LazyLock<Instant> = LazyLock::new(Instant::now);

/// `work` must print nothing.
pub fn during<T>(step: &str, work: impl FnOnce(&Progress) -> T) -> T {
    let progress = &Progress::default();
    if !std::io::stderr().is_terminal() {
        return work(progress);
    }
    LazyLock::force(&FIRST_STEP);
    std::thread::scope(|scope| {
        let (_working, ended) = channel();
        scope.spawn(move || spin(step, progress, &ended));
        work(progress)
    })
}

fn spin(step: &str, progress: &Progress, ended: &Receiver<()>) {
    let mut spinner = None;
    while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
        if FIRST_STEP.elapsed() < QUIET {
            continue;
        }
        let spinner = spinner.get_or_insert_with(|| {
            ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear)
        });
        let percent = progress.share() * 100.0;
        spinner.set_message(if percent > 0.0 {
            format!("{step}: {percent:.0}%")
        } else {
            step.to_owned()
        });
        spinner.tick();
    }
}

/// One file shows how far its own work is. Several show how many are done, each time that `work`
/// calls `one_done`.
pub fn over_files<T>(
    step: &str,
    count: usize,
    work: impl FnOnce(&Progress, &(dyn Fn() + Sync)) -> T,
) -> T {
    if count <= 1 {
        return during(step, |progress| work(progress, &|| ()));
    }
    let bar = ProgressBar::new(count as u64).with_finish(ProgressFinish::AndClear);
    bar.tick();
    work(&Progress::default(), &|| bar.inc(1))
}
