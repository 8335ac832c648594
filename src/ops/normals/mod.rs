//! Normals and tangents: judging them against their surface, and working them out again.

mod by_angle;
pub mod edits;
mod faults;
mod smoothing;
mod splitting;
mod tangents;

pub use faults::{NormalFault, mend_normals, normal_fault};
pub use smoothing::{Smoothing, vertex_normals};
