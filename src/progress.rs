//! How far slow work has got, and whether it is still wanted.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

/// The state that slow work shares with whoever waits for it.
#[derive(Default)]
pub struct Progress {
    thousandths: AtomicU32,
    cancelled: AtomicBool,
}

impl Progress {
    /// Records how much is done. Returns `None` once the work is no longer wanted, so that `?` ends
    /// it.
    pub fn reached(&self, done: usize, total: usize) -> Option<()> {
        self.thousandths
            .store((done * 1000 / total.max(1)) as u32, Relaxed);
        self.is_wanted()
    }

    /// Returns `None` once the work has been cancelled, so that `?` ends it.
    pub fn is_wanted(&self) -> Option<()> {
        (!self.cancelled.load(Relaxed)).then_some(())
    }

    /// How much is done, from 0 to 1.
    pub fn share(&self) -> f32 {
        self.thousandths.load(Relaxed) as f32 / 1000.0
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }
}
