//! How large a file may be. Claims are checked on the JSON alone, before anything is allocated for
//! them.

use rustc_hash::FxHashSet;
use serde_json::Value;

use super::Reading;
use super::gltf::json::{index, list, members};
use super::gltf::meshopt;
use super::gltf::primitives::group_primitives;

pub const MAX_FILE_BYTES: usize = 2 << 30;
pub const MAX_VERTICES: usize = 20_000_000;
pub const MAX_INDICES: usize = 12 * MAX_VERTICES;
pub const MAX_JOINTS: usize = 65_536;
pub const MAX_INFLUENCES: usize = 256;
pub const MAX_DEPTH: usize = 10_000;
/// Four bytes each. An accessor counts every time that it is decoded, so that a small file cannot
/// claim one large one many times over.
const MAX_DECODED_NUMBERS: usize = 1 << 30;
/// Primitives times the nodes that place them, and likewise morph weights.
const MAX_PLACED: usize = 4_000_000;

pub fn within(what: &str, count: usize, limit: usize) -> Reading<()> {
    if count > limit {
        return Err(format!(
            "{what}: {count}, and Rigscope's limit is {limit}. Split or reduce the model"
        ));
    }
    Ok(())
}

pub fn check_claims(root: &Value) -> Reading<()> {
    let count = |accessor: &Value| {
        index(accessor)
            .and_then(|at| index(&root["accessors"][at]["count"]))
            .unwrap_or(0)
    };
    let numbers = |accessor: &Value| {
        let width = match index(accessor).and_then(|at| root["accessors"][at]["type"].as_str()) {
            Some("SCALAR") => 1,
            Some("VEC2") => 2,
            Some("VEC3") => 3,
            Some("MAT4") => 16,
            _ => 4,
        };
        count(accessor).saturating_mul(width)
    };
    let mut decoded = Vec::new();
    let mut per_mesh = Vec::new();
    for (at, mesh) in list(&root["meshes"]).iter().enumerate() {
        let (mut vertices, mut indices, mut placed) = (0usize, 0usize, 0);
        for group in group_primitives(mesh) {
            let first = &mesh["primitives"][group[0]];
            let sets = members(&first["attributes"])
                .filter(|(name, _)| name.starts_with("WEIGHTS_"))
                .count();
            within(
                &format!("influences on a vertex of mesh {at}"),
                sets * 4,
                MAX_INFLUENCES,
            )?;
            let own_vertices = count(&first["attributes"]["POSITION"]);
            vertices = vertices.saturating_add(own_vertices);
            let attribute_lists = [&first["attributes"]]
                .into_iter()
                .chain(list(&first["targets"]));
            decoded.extend(
                attribute_lists
                    .flat_map(members)
                    .map(|(_, accessor)| numbers(accessor)),
            );
            for primitive in group.iter().map(|&each| &mesh["primitives"][each]) {
                let listed = if primitive["indices"].is_null() {
                    own_vertices
                } else {
                    count(&primitive["indices"])
                };
                let unrolled = if matches!(index(&primitive["mode"]), Some(2 | 3 | 5 | 6)) {
                    3
                } else {
                    1
                };
                indices = indices.saturating_add(listed.saturating_mul(unrolled));
            }
            placed += group.len() + list(&first["targets"]).len();
        }
        per_mesh.push([vertices, indices, placed]);
    }
    let placed_meshes = || {
        list(&root["nodes"])
            .iter()
            .filter_map(|node| per_mesh.get(index(&node["mesh"])?))
    };
    let kinds = [
        ("vertices", MAX_VERTICES),
        ("indices", MAX_INDICES),
        ("primitives and morph targets", MAX_PLACED),
    ];
    for (kind, (what, limit)) in kinds.into_iter().enumerate() {
        within(
            &format!("{what} in the file"),
            total(per_mesh.iter().map(|mesh| mesh[kind])),
            limit,
        )?;
        within(
            &format!("{what} placed by nodes"),
            total(placed_meshes().map(|mesh| mesh[kind])),
            limit,
        )?;
    }
    for (at, skin) in list(&root["skins"]).iter().enumerate() {
        within(
            &format!("bones in skin {at}"),
            list(&skin["joints"]).len(),
            MAX_JOINTS,
        )?;
        decoded.push(numbers(&skin["inverseBindMatrices"]));
    }
    // Clips share their decoded keys, so each accessor counts once.
    let samplers = list(&root["animations"])
        .iter()
        .flat_map(|clip| list(&clip["samplers"]));
    let mut seen = FxHashSet::default();
    let keys = samplers.flat_map(|sampler| [&sampler["input"], &sampler["output"]]);
    decoded.extend(
        keys.filter(|accessor| seen.insert(index(accessor)))
            .map(numbers),
    );
    within(
        "numbers in its accessors",
        total(decoded),
        MAX_DECODED_NUMBERS,
    )?;
    let unpacked = list(&root["bufferViews"])
        .iter()
        .filter_map(meshopt::unpacked_size);
    within("bytes once decompressed", total(unpacked), MAX_FILE_BYTES)
}

fn total(counts: impl IntoIterator<Item = usize>) -> usize {
    counts.into_iter().fold(0, usize::saturating_add)
}
