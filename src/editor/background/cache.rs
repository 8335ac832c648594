//! Caches that remember the key that each value was built for.

use std::cell::RefCell;
use std::sync::Arc;
use std::time::Duration;

use super::job::{Job, Workers};
use crate::progress::Progress;

/// A value that is quick enough to make between two frames.
pub struct Cached<K, V>(RefCell<Option<(K, Arc<V>)>>);

impl<K, V> Default for Cached<K, V> {
    fn default() -> Self {
        Self(RefCell::new(None))
    }
}

impl<K: PartialEq, V> Cached<K, V> {
    pub fn get(&self, key: K, make: impl FnOnce() -> V) -> Arc<V> {
        if let Some((made_for, value)) = &*self.0.borrow()
            && *made_for == key
        {
            return value.clone();
        }
        let value = Arc::new(make());
        self.0.replace(Some((key, value.clone())));
        value
    }
}

/// Where and when a [`BackgroundCache`] makes its value.
#[derive(Clone, Copy)]
pub enum Schedule<'w> {
    /// At once and on this thread, which spares a small file a frame of stale numbers.
    Now,
    Background {
        workers: &'w Workers,
        delay: Duration,
    },
}

impl<'w> Schedule<'w> {
    pub fn without_delay(workers: &'w Workers) -> Self {
        Self::Background {
            workers,
            delay: Duration::ZERO,
        }
    }
}

/// A value that is made in the background.
pub struct BackgroundCache<K, V>(RefCell<CacheState<K, V>>);

struct CacheState<K, V> {
    key: Option<K>,
    job: Option<Job<V>>,
    latest: Option<Arc<V>>,
    is_current: bool,
}

impl<K, V> CacheState<K, V> {
    fn poll(&mut self) {
        let made = Job::finish(&mut self.job);
        self.keep(made);
    }

    fn keep(&mut self, made: Option<V>) {
        if let Some(value) = made {
            self.latest = Some(Arc::new(value));
            self.is_current = true;
        }
    }

    fn current(&self) -> Option<Arc<V>> {
        if self.is_current {
            self.latest.clone()
        } else {
            None
        }
    }
}

impl<K, V> Default for BackgroundCache<K, V> {
    fn default() -> Self {
        Self(RefCell::new(CacheState {
            key: None,
            job: None,
            latest: None,
            is_current: false,
        }))
    }
}

impl<K: PartialEq, V: Send + 'static> BackgroundCache<K, V> {
    /// The value for `key`, once it is there. `prepare` takes the snapshot that the work needs.
    pub fn get<Work>(
        &self,
        schedule: Schedule,
        label: &str,
        key: K,
        prepare: impl FnOnce() -> Work,
    ) -> Option<Arc<V>>
    where
        Work: FnOnce(&Progress) -> Option<V> + Send + 'static,
    {
        let state = &mut *self.0.borrow_mut();
        if state.key.as_ref() != Some(&key) {
            state.key = Some(key);
            state.job = None;
            state.is_current = false;
            match schedule {
                Schedule::Now => state.keep(prepare()(&Progress::default())),
                Schedule::Background { workers, delay } => {
                    state.job = Some(workers.spawn_after(delay, label, prepare()));
                }
            }
        }
        state.poll();
        state.current()
    }

    /// The latest value, for a key that changes on every frame. Work that has begun is allowed to
    /// finish, so the value lags a little.
    pub fn trailing<Work>(
        &self,
        schedule: Schedule,
        label: &str,
        key: K,
        prepare: impl FnOnce() -> Work,
    ) -> Option<Arc<V>>
    where
        Work: FnOnce(&Progress) -> Option<V> + Send + 'static,
    {
        self.0.borrow_mut().poll();
        if self.0.borrow().job.is_none() {
            self.get(schedule, label, key, prepare);
        }
        self.latest()
    }

    /// Waits for the value that [`Self::get`] last asked for.
    pub fn awaited(&self) -> Option<Arc<V>> {
        let state = &mut *self.0.borrow_mut();
        let made = state.job.take().and_then(Job::wait);
        state.keep(made);
        state.current()
    }

    /// Whether `latest` is for an earlier key.
    pub fn is_stale(&self) -> bool {
        !self.0.borrow().is_current
    }

    /// The last value that was made, whatever its key. It is shown until the next one is there.
    pub fn latest(&self) -> Option<Arc<V>> {
        self.0.borrow().latest.clone()
    }
}
