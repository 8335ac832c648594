//! The vertices, materials and morph targets of meshes.

pub mod bytes;
pub mod material;
pub mod morph_controls;
pub mod surface;
