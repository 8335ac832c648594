//! Searches of the posed skin by place: nearest points, rays, depth and seams between skins.

mod closest;
mod depth_map;
mod pick;
mod posed_tree;
mod stitches;
mod tree;

pub use closest::{Closest, closest_shares};
pub use depth_map::DepthMap;
pub use pick::{Hit, Plane, Ray, pick};
pub use posed_tree::{MOST_TIES, PosedTree};
pub use stitches::stitches;
pub use tree::TriangleTree;
