//! Vertices, materials and morph targets, and the surface that they weld into.

pub mod bytes;
pub mod material;
pub mod morph_controls;
pub mod surface;
pub mod weld;
