//! The nodes, the skins over them, and what else in the file depends on them.

pub mod constraint;
pub mod hierarchy;
pub mod humanoid;
pub mod pins;
pub mod skin;
pub mod transform;
