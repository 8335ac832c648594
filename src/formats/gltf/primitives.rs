//! Which primitives of a mesh draw from the same vertices.

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::json;

pub const DRACO: &str = "KHR_draco_mesh_compression";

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
