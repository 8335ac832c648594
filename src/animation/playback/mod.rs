//! The values of channels and generated motions at a time, and the choice of times.

pub mod clip_reach;
pub mod constraints;
pub mod moments;
pub mod motion;
pub mod play;
pub mod sample;
pub mod spec;
