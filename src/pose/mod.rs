//! Pure stages from a rig and a moment to posed vertices. Nothing here changes the scene.

mod activity;
mod bind;
mod clip_reach;
mod constraints;
mod curves;
mod deform;
mod depth_map;
mod dual;
mod engine;
mod evaluate;
mod explain;
mod explain_text;
mod extent;
mod hull;
mod mesh_skeleton;
mod moments;
mod motion;
mod movement;
mod pick;
mod play;
mod plot_space;
mod sample;
mod sides;
mod stitches;
mod strain;
mod trail;
mod tree;

pub use activity::{Activity, BoneActivity};
pub use bind::{BindPose, affine};
pub use clip_reach::ClipReach;
pub use curves::{Curve, CurveForm};
pub use deform::{Deformer, Distances, Method, Posed};
pub use depth_map::DepthMap;
pub use dual::DualJoint;
pub use engine::{
    BeyondLimit, ENGINES, Engine, EngineView, JointLimit, Keeps, Rescales, Rotations, Unweighted,
};
pub use evaluate::{Base, Pose, PoseSpec};
pub use explain::{KeyBlend, Link, Term, Working, chain};
pub use explain_text::{format_matrix, format_numbers, working_text};
pub use extent::{bone_segments, character_size, framing_points};
pub use hull::clip_bounds;
pub use mesh_skeleton::MeshSkeleton;
pub use moments::{clip_times, damage_moments, most_moments, sweeps, worst_of};
pub use motion::{Motion, MotionKind};
pub use movement::{Juxtaposition, Movement};
pub use pick::{Hit, Plane, Ray, pick};
pub use plot_space::PlotSpace;
pub use sample::Span;
pub use sides::{BodySide, Sides};
pub use stitches::stitches;
pub use strain::{Strain, strain_over_clip};
pub use trail::Trail;
pub use tree::{Closest, MOST_TIES, Probe, TriangleTree};
