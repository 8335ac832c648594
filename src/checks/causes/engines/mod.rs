//! What the chosen engine refuses, ignores or plays differently.

pub mod engine_blends;
pub mod engine_confuses;
pub mod engine_ignores;
pub mod engine_refuses;
pub mod influence_limit;
pub mod joint_limit;
pub mod root_weight;
