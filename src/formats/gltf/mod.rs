//! Reads glTF into a scene, and patches the changes back into its JSON and buffers.

pub mod accessor;
pub mod asset_pack;
pub mod builder;
mod claims;
pub mod container;
pub mod draco;
pub mod import;
pub mod json;
mod json_splice;
pub mod meshopt;
mod mtoon;
mod node_references;
mod pointer;
pub mod primitives;
pub mod save;
pub mod source;
mod unmodelled;
