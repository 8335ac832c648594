//! Pure stages from a rig and a moment to posed vertices. Nothing here changes the scene.

mod bind;
mod dual;
mod engine_view;
mod evaluate;
mod matrices;
mod node_states;
mod playback;
mod sides;
mod skinning;

pub use bind::BindPose;
pub use dual::DualJoint;
pub use engine_view::EngineView;
pub use evaluate::Pose;
pub use matrices::{affine, apply};
pub use playback::clip_reach::ClipReach;
pub use playback::moments::{clip_times, damage_moments, pose_budget, sweeps, worst_of};
pub use playback::motion::{Motion, MotionKind};
pub use playback::play::Playhead;
pub use playback::sample::Span;
pub use playback::spec::{PoseSource, PoseSpec};
pub use sides::{BodySide, Sides, opposite_names};
pub use skinning::deform::{Deformer, Method};
pub use skinning::extent::{
    bone_segments, character_size, floor_height, framing_points, rest_bounds,
};
pub use skinning::hull::clip_bounds;
pub use skinning::mesh_skeleton::MeshSkeleton;
pub use skinning::posed::{Distances, Posed};
