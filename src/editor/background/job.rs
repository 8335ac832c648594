//! Starts jobs on other threads, and hands back their results and their failures.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, TryRecvError, channel};
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::task::Poll;
use std::time::Duration;

use super::pool::JobPool;
use crate::progress::Progress;

/// Tells the window, from any thread, that there is something new to poll for.
pub type Wake = Arc<dyn Fn() + Send + Sync>;

/// Starts the background jobs, and knows which are running.
pub struct Workers {
    pool: Arc<JobPool>,
    wake: Wake,
    started: RefCell<Vec<Weak<Activity>>>,
    failure: Arc<Mutex<Option<JobPanicked>>>,
}

/// What the status bar shows of a job. It lives for as long as the job works.
pub struct Activity {
    pub label: String,
    pub progress: Arc<Progress>,
}

/// The result of some work, once it is there. Dropping a job cancels it.
pub struct Job<T> {
    result: Receiver<T>,
    progress: Arc<Progress>,
}

#[derive(Debug, thiserror::Error)]
#[error("{label} failed through a fault in Rigscope. Your edits are intact and can be saved.")]
pub struct JobPanicked {
    label: String,
}

impl Workers {
    pub(in crate::editor) fn new(wake: impl Fn() + Send + Sync + 'static) -> Self {
        Self {
            pool: Arc::default(),
            wake: Arc::new(wake),
            started: RefCell::default(),
            failure: Arc::default(),
        }
    }

    /// `work` returns `None` if it gave up because it was cancelled.
    pub fn spawn<T: Send + 'static>(
        &self,
        label: impl Into<String>,
        work: impl FnOnce(&Progress) -> Option<T> + Send + 'static,
    ) -> Job<T> {
        self.spawn_after(Duration::ZERO, label, work)
    }

    /// Work that is cancelled during the delay never begins.
    pub fn spawn_after<T: Send + 'static>(
        &self,
        delay: Duration,
        label: impl Into<String>,
        work: impl FnOnce(&Progress) -> Option<T> + Send + 'static,
    ) -> Job<T> {
        let (sender, result) = channel();
        let progress = Arc::new(Progress::default());
        let activity = Arc::new(Activity {
            label: label.into(),
            progress: progress.clone(),
        });
        self.started.borrow_mut().push(Arc::downgrade(&activity));
        let pool = self.pool.clone();
        let wake = self.wake.clone();
        let failure = self.failure.clone();
        // The job waits out its delay on a thread of its own, so that it holds no team meanwhile.
        std::thread::spawn(move || {
            std::thread::sleep(delay);
            let run = || {
                activity.progress.is_wanted()?;
                pool.run(|| work(&activity.progress))
            };
            match catch_unwind(AssertUnwindSafe(run)) {
                Ok(Some(value)) => _ = sender.send(value),
                Ok(None) => {}
                Err(_) => {
                    let label = activity.label.clone();
                    *failure.lock().unwrap_or_else(PoisonError::into_inner) =
                        Some(JobPanicked { label });
                }
            }
            // The window must find the job ended when it wakes.
            drop(sender);
            drop(activity);
            wake();
        });
        Job { result, progress }
    }

    pub(in crate::editor) fn waker(&self) -> Wake {
        self.wake.clone()
    }

    /// The jobs that have not ended, oldest first.
    pub fn running(&self) -> Vec<Arc<Activity>> {
        let mut started = self.started.borrow_mut();
        started.retain(|activity| activity.strong_count() > 0);
        started.iter().filter_map(Weak::upgrade).collect()
    }

    /// Whether no job was started since [`Self::running`] last found none. A job that has ended
    /// already counts too, since its result may still have to be polled for.
    #[cfg(test)]
    pub(in crate::editor) fn has_stayed_idle(&self) -> bool {
        self.started.borrow().is_empty()
    }

    pub(in crate::editor) fn take_failure(&self) -> Option<JobPanicked> {
        self.failure
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .take()
    }
}

impl<T> Job<T> {
    /// Is ready with `None` if the work was cancelled or failed.
    pub fn poll(&self) -> Poll<Option<T>> {
        match self.result.try_recv() {
            Err(TryRecvError::Empty) => Poll::Pending,
            outcome => Poll::Ready(outcome.ok()),
        }
    }

    /// Blocks until the work has ended. Gives `None` if it was cancelled or failed.
    pub fn wait(self) -> Option<T> {
        self.result.recv().ok()
    }

    /// Empties the slot once its job has ended, and gives the result if there is one.
    pub fn finish(slot: &mut Option<Self>) -> Option<T> {
        let Poll::Ready(result) = slot.as_ref()?.poll() else {
            return None;
        };
        *slot = None;
        result
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        self.progress.cancel();
    }
}
