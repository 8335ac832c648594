//! Faults in keys and in whole clips.

pub mod clip_start;
pub mod clip_structure;
pub mod key_order;
pub mod key_spike;
pub mod key_unit;
pub mod loop_pop;
pub mod quaternion_flip;
pub mod quaternion_length;
pub mod root_motion;
