//! The faults of normals and of morph targets.

mod lists;
pub mod morph_empty;
pub mod morph_normals;
pub mod morph_tears;
pub mod morph_twins;
pub mod normals;
