//! Pure stages from a rig and a moment to posed vertices. Nothing here changes the scene.

mod bind;
mod curves;
mod deform;
mod depth_map;
mod dual;
mod evaluate;
mod explain;
mod explain_text;
mod extent;
mod motion; mod engine; mod moments; mod mesh_skeleton; mod tree; mod hull; mod strain;
mod pick;
mod sample;

pub use bind::BindPose;
pub use curves::{Curve, CurveForm, thin};
pub use deform::{Deformer, Distances, Method, Posed};
pub use depth_map::DepthMap;
pub use dual::DualJoint;
pub use evaluate::{Base, Pose, PoseSpec};
pub use explain::{KeyBlend, Link, Term, Working, chain};
pub use explain_text::{format_matrix, format_numbers, working_text};
pub use extent::{bone_segments, framing_points};
pub use engine::{ENGINES, Engine, EngineView, Keeps, Rescales};
pub use hull::clip_bounds;
pub use mesh_skeleton::MeshSkeleton;
pub use moments::{clip_times, damage_moments, sweeps, worst_of};
pub use strain::{Strain, strain_over_clip};
pub use tree::{Closest, Probe, TriangleTree};
pub use motion::{Motion, MotionKind};
pub use pick::{Hit, Ray, pick};
