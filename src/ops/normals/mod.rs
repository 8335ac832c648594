//! Normals and tangents: judging them against their surface, and working them out again.

pub(super) mod by_angle;
mod faults;
pub(super) mod smoothing;
mod splitting;
pub(super) mod tangents;

pub use faults::{NormalFault, mend_normals, normal_fault};
pub use smoothing::{Smoothing, vertex_normals};
