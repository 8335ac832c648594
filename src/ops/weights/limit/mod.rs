//! Fits each vertex to fewer influences, so that its motion changes least.

pub mod errors;
pub mod fit;
pub mod pose_samples;
mod products;
pub mod subset;
mod vertex;
