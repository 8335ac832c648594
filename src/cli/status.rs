//! The exit statuses.

/// How a command that could run ended.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Done = 0,
    Found = 1,
    Failed = 2,
}
