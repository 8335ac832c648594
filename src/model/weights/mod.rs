//! Which bones move each vertex, as the file stores it.

pub mod block;
pub mod format;
pub mod influences;
pub mod row;
