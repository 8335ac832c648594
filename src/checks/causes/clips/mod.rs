//! Faults in keys and in whole clips.

pub mod clip_start;
pub mod clip_structure;
pub mod clip_turned;
pub mod foot_slide;
pub mod ik_unbaked;
pub mod jitter;
pub mod key_order;
pub mod key_spike;
pub mod key_unit;
pub mod loop_pop;
pub mod off_floor;
pub mod pose_leak;
pub mod quaternion_flip;
pub mod quaternion_length;
pub mod root_motion;
pub mod split_clip;
