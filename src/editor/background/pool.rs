//! The threads on which background jobs do their parallel work.
//!
//! All jobs draw on one [`JobPool`], which is apart from rayon's global pool, so the window's own
//! parallel work never queues behind theirs. It lends each job a team of threads for as long as the
//! job runs. Two jobs must not share a rayon pool, for these reasons:
//!
//! - `install` occupies a thread, so a few long jobs would keep a save from starting.
//! - A thread that waits inside a parallel loop steals other work. A save could so pick up a long
//!   job, and could not go on until that had ended.
//! - A thread that waits inside the initialiser of a `OnceLock`, such as the rig's weld, could
//!   steal a job that needs the same value. It would then wait for itself for ever.

use std::sync::{Mutex, MutexGuard, PoisonError};

use rayon::{ThreadPool, ThreadPoolBuilder};

/// An edit starts about this many jobs at once. Teams beyond these end with their job.
const MOST_IDLE_TEAMS: usize = 8;

/// Teams of threads that are made once and serve one job after another.
#[derive(Default)]
pub struct JobPool {
    idle_teams: Mutex<Vec<ThreadPool>>,
}

impl JobPool {
    /// Runs `work` on a team that no other job uses meanwhile. A team is made only if all are busy.
    pub fn run<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        let idle = self.idle_teams().pop();
        let Some(team) = idle.or_else(|| ThreadPoolBuilder::new().build().ok()) else {
            // The system gives no more threads, so the work shares those of the window.
            return work();
        };
        let result = team.install(work);
        let mut idle_teams = self.idle_teams();
        if idle_teams.len() < MOST_IDLE_TEAMS {
            idle_teams.push(team);
        }
        result
    }

    fn idle_teams(&self) -> MutexGuard<'_, Vec<ThreadPool>> {
        self.idle_teams
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }
}
