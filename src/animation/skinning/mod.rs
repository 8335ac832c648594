//! Moves vertices by posed bones, and bounds the result.

pub mod deform;
pub mod extent;
pub mod hull;
pub mod mesh_skeleton;
pub mod posed;
