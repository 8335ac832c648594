//! Searches of the posed skin by place: nearest points, rays, depth and seams between skins.

mod depth_map;
mod pick;
pub mod stitches;
mod tree;

pub use depth_map::DepthMap;
pub use pick::{Hit, Plane, Ray, pick};
pub use stitches::stitches;
pub use tree::{Closest, MOST_TIES, PosedTree, TriangleTree};
