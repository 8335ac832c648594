//! Pure stages from a rig and a moment to posed vertices. Nothing here changes the scene.

mod bind;
mod engine_view;
mod evaluate;
mod playback;
mod sides;
mod skinning;

pub use playback::play::Playhead;
pub use skinning::deform::apply;

pub use bind::{BindPose, affine};
pub use engine_view::EngineView;
pub use evaluate::{Pose, PoseSource, PoseSpec};
pub use playback::clip_reach::ClipReach;
pub use playback::moments::{clip_times, damage_moments, most_moments, sweeps, worst_of};
pub use playback::motion::{Motion, MotionKind};
pub use playback::sample::Span;
pub use sides::{BodySide, Sides};
pub use skinning::deform::{Deformer, Distances, Method, Posed};
pub use skinning::dual::DualJoint;
pub use skinning::extent::{bone_segments, character_size, framing_points};
pub use skinning::hull::clip_bounds;
pub use skinning::mesh_skeleton::MeshSkeleton;
