//! Work on other threads.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, TryRecvError, channel};
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::task::Poll;
use std::time::Duration;

use crate::progress::Progress;

pub struct Workers {
    wake: Arc<dyn Fn() + Send + Sync>,
    started: RefCell<Vec<Weak<Activity>>>,
    failure: Arc<Mutex<Option<String>>>,
}

/// Lives as long as its thread works.
pub struct Activity {
    pub label: String,
    pub progress: Arc<Progress>,
}

/// Dropping a job cancels it.
pub struct Job<T> {
    result: Receiver<T>,
    progress: Arc<Progress>,
}

impl Workers {
    pub(in crate::editor) fn new(wake: impl Fn() + Send + Sync + 'static) -> Self {
        Self {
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
        let (wake, failure) = (self.wake.clone(), self.failure.clone());
        std::thread::spawn(move || {
            // A pool of its own, or the window's parallel work would queue behind this job's.
            let work = || work(&activity.progress);
            let in_pool = || match rayon::ThreadPoolBuilder::new().build() {
                Ok(pool) => pool.install(work),
                Err(_) => work(),
            };
            std::thread::sleep(delay);
            match catch_unwind(AssertUnwindSafe(|| {
                activity.progress.is_wanted().and_then(|()| in_pool())
            })) {
                Ok(value) => value.into_iter().for_each(|value| _ = sender.send(value)),
                Err(_) => {
                    let message = format!(
                        "{} failed through a fault in Rigscope. Your edits are intact and can \
                         be saved.",
                        activity.label
                    );
                    *failure.lock().unwrap_or_else(PoisonError::into_inner) = Some(message);
                }
            }
            drop((sender, activity));
            wake();
        });
        Job { result, progress }
    }

    pub(in crate::editor) fn waker(&self) -> Arc<dyn Fn() + Send + Sync> {
        self.wake.clone()
    }

    /// Oldest first.
    pub fn running(&self) -> Vec<Arc<Activity>> {
        self.started
            .borrow_mut()
            .retain(|activity| activity.strong_count() > 0);
        self.started
            .borrow()
            .iter()
            .filter_map(Weak::upgrade)
            .collect()
    }

    pub(in crate::editor) fn take_failure(&self) -> Option<String> {
        self.failure
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .take()
    }
}

impl<T> Job<T> {
    /// Ready with `None` if the work was cancelled or failed.
    pub fn poll(&self) -> Poll<Option<T>> {
        match self.result.try_recv() {
            Err(TryRecvError::Empty) => Poll::Pending,
            outcome => Poll::Ready(outcome.ok()),
        }
    }

    /// `None` if the work was cancelled or failed.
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
