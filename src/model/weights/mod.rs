//! Which bones move each vertex, as the file stores it.

pub mod influences;
pub mod row;
pub mod territory;
