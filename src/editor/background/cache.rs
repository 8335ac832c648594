//! Caches are keyed, never invalidated: each remembers the key that it was built for.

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
        if let Some((_, value)) = self
            .0
            .borrow()
            .as_ref()
            .filter(|(made_for, _)| *made_for == key)
        {
            return value.clone();
        }
        let value = Arc::new(make());
        self.0.replace(Some((key, value.clone())));
        value
    }
}

/// A value that is made in the background.
pub struct Derived<K, V>(RefCell<DerivedState<K, V>>);

struct DerivedState<K, V> {
    key: Option<K>,
    job: Option<Job<V>>,
    latest: Option<Arc<V>>,
    is_current: bool,
}

impl<K, V> DerivedState<K, V> {
    fn poll(&mut self) {
        let made = Job::finish(&mut self.job);
        self.keep(made);
    }

    fn keep(&mut self, made: Option<V>) {
        if let Some(value) = made {
            (self.latest, self.is_current) = (Some(Arc::new(value)), true);
        }
    }
}

impl<K, V> Default for Derived<K, V> {
    fn default() -> Self {
        Self(RefCell::new(DerivedState {
            key: None,
            job: None,
            latest: None,
            is_current: false,
        }))
    }
}

impl<K: PartialEq, V: Send + 'static> Derived<K, V> {
    /// The value for `key`, once it is there. `prepare` takes the snapshot that the work needs.
    /// Without `workers` the work is done at once, which spares a small file a frame of stale
    /// numbers.
    pub fn get<Work>(
        &self,
        workers: Option<(&Workers, Duration)>,
        label: &str,
        key: K,
        prepare: impl FnOnce() -> Work,
    ) -> Option<Arc<V>>
    where
        Work: FnOnce(&Progress) -> Option<V> + Send + 'static,
    {
        let state = &mut *self.0.borrow_mut();
        if state.key.as_ref() != Some(&key) {
            (state.key, state.job, state.is_current) = (Some(key), None, false);
            match workers {
                Some((workers, delay)) => {
                    state.job = Some(workers.spawn_after(delay, label, prepare()))
                }
                None => state.keep(prepare()(&Progress::default())),
            }
        }
        state.poll();
        state.latest.clone().filter(|_| state.is_current)
    }

    /// The same for a key that changes on every frame. Work that has begun is let finish, so the
    /// value lags a little.
    pub fn trailing<Work>(
        &self,
        workers: Option<(&Workers, Duration)>,
        label: &str,
        key: K,
        prepare: impl FnOnce() -> Work,
    ) -> Option<Arc<V>>
    where
        Work: FnOnce(&Progress) -> Option<V> + Send + 'static,
    {
        self.0.borrow_mut().poll();
        if self.0.borrow().job.is_none() {
            self.get(workers, label, key, prepare);
        }
        self.latest()
    }

    /// Waits for the value that [`Self::get`] last asked for.
    pub fn awaited(&self) -> Option<Arc<V>> {
        let state = &mut *self.0.borrow_mut();
        let made = state.job.take().and_then(Job::wait);
        state.keep(made);
        state.latest.clone().filter(|_| state.is_current)
    }

    /// Whether `latest` is for an earlier key.
    pub fn is_stale(&self) -> bool {
        !self.0.borrow().is_current
    }

    /// The last value that was made, whatever its key: something to show meanwhile.
    pub fn latest(&self) -> Option<Arc<V>> {
        self.0.borrow().latest.clone()
    }
}
