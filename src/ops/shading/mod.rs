//! The edits of normals and tangents, one a file. The normals of morphs follow them.

mod recompute_normals;
mod recompute_tangents;
mod renewal;
mod smooth_by_angle;

pub use recompute_normals::RecomputeNormals;
pub use recompute_tangents::RecomputeTangents;
pub use smooth_by_angle::SmoothByAngle;
