//! How the primitives of a mesh are drawn, and which of them share their vertices.

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::json;

pub const DRACO: &str = "KHR_draco_mesh_compression";

/// The values of a primitive's `mode`.
pub const POINTS: usize = 0;
pub const LINES: usize = 1;
pub const LINE_LOOP: usize = 2;
pub const LINE_STRIP: usize = 3;
pub const TRIANGLES: usize = 4;
pub const TRIANGLE_STRIP: usize = 5;
pub const TRIANGLE_FAN: usize = 6;

/// A primitive is a list of triangles unless it says otherwise. `None` if its mode is not a whole
/// number.
pub fn mode_of(primitive: &Value) -> Option<usize> {
    if primitive["mode"].is_null() {
        Some(TRIANGLES)
    } else {
        json::index(&primitive["mode"])
    }
}

/// The indices of a mesh's primitives, grouped where they draw from the same vertices.
pub fn group_primitives(mesh: &Value) -> Vec<Vec<usize>> {
    let mut groups: Vec<Vec<usize>> = Vec::new();
    let mut group_of = FxHashMap::default();
    for (at, primitive) in json::list(&mesh["primitives"]).iter().enumerate() {
        let vertices = [
            &primitive["attributes"],
            &primitive["targets"],
            &primitive["extensions"][DRACO],
        ];
        let group = *group_of.entry(vertices).or_insert(groups.len());
        if group == groups.len() {
            groups.push(Vec::new());
        }
        groups[group].push(at);
    }
    groups
}
