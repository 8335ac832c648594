//! Work on other threads, and the caches of its results.

pub mod cache;
pub mod job;
mod pool;
