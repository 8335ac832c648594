//! Stamps that tell a cache whether what it was made from has changed.

use std::sync::atomic::{AtomicU64, Ordering};

/// Names one state of something. All come from one counter that never resets, so a cache keyed on a
/// revision can never mistake a new file for an old one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Revision(u64);

impl Revision {
    pub fn next() -> Self {
        static COUNTER: AtomicU64 = AtomicU64::new(0);
        Self(COUNTER.fetch_add(1, Ordering::Relaxed))
    }
}

impl Default for Revision {
    fn default() -> Self {
        Self::next()
    }
}
