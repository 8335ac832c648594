//! Checks the sizes that a file's JSON claims against the limits, before anything is allocated for
//! them.

use rustc_hash::FxHashSet;
use serde_json::Value;

use super::json::{index, list, members};
use super::meshopt;
use super::primitives::{
    LINE_LOOP, LINE_STRIP, TRIANGLE_FAN, TRIANGLE_STRIP, group_primitives, mode_of,
};
use crate::formats::ReadResult;
use crate::formats::limits::{
    MAX_DECODED_NUMBERS, MAX_FILE_BYTES, MAX_INDICES, MAX_INFLUENCES, MAX_JOINTS, MAX_PLACED,
    MAX_VERTICES, within,
};
use crate::model::SET_WIDTH;

/// A strip, fan or loop becomes at most this many indices for each that it lists.
const MAX_UNROLLED_GROWTH: usize = 3;

#[derive(Default)]
struct MeshSize {
    vertices: usize,
    indices: usize,
    primitives_and_targets: usize,
    /// The numbers in its attributes and morph targets.
    numbers: usize,
}

pub fn check(root: &Value) -> ReadResult<()> {
    let mut meshes = Vec::new();
    for (at, mesh) in list(&root["meshes"]).iter().enumerate() {
        meshes.push(mesh_size(root, at, mesh)?);
    }
    check_mesh_totals(root, &meshes)?;

    let mut numbers = total(meshes.iter().map(|mesh| mesh.numbers));
    for (at, skin) in list(&root["skins"]).iter().enumerate() {
        let joint_count = list(&skin["joints"]).len();
        within(&format!("bones in skin {at}"), joint_count, MAX_JOINTS)?;
        numbers = numbers.saturating_add(numbers_in(root, &skin["inverseBindMatrices"]));
    }
    numbers = numbers.saturating_add(numbers_in_keys(root));
    within("numbers in its accessors", numbers, MAX_DECODED_NUMBERS)?;

    let unpacked = list(&root["bufferViews"])
        .iter()
        .filter_map(meshopt::unpacked_size);
    within("bytes once decompressed", total(unpacked), MAX_FILE_BYTES)
}

/// Fails if a vertex has too many influences.
fn mesh_size(root: &Value, at: usize, mesh: &Value) -> ReadResult<MeshSize> {
    let mut size = MeshSize::default();
    for group in group_primitives(mesh) {
        let first = &mesh["primitives"][group[0]];
        let attributes = &first["attributes"];
        let targets = list(&first["targets"]);
        let sets = members(attributes)
            .filter(|(name, _)| name.starts_with("WEIGHTS_"))
            .count();
        within(
            &format!("influences on a vertex of mesh {at}"),
            sets * SET_WIDTH,
            MAX_INFLUENCES,
        )?;

        let vertex_count = element_count(root, &attributes["POSITION"]);
        size.vertices = size.vertices.saturating_add(vertex_count);
        for (_, accessor) in members(attributes).chain(targets.iter().flat_map(members)) {
            size.numbers = size.numbers.saturating_add(numbers_in(root, accessor));
        }
        for &primitive in &group {
            let indices = index_count(root, &mesh["primitives"][primitive], vertex_count);
            size.indices = size.indices.saturating_add(indices);
        }
        size.primitives_and_targets += group.len() + targets.len();
    }
    Ok(size)
}

/// Counts each mesh once as the file stores it, and then once for every node that places it.
fn check_mesh_totals(root: &Value, meshes: &[MeshSize]) -> ReadResult<()> {
    let check = |what: &str, limit: usize, count: fn(&MeshSize) -> usize| {
        within(
            &format!("{what} in the file"),
            total(meshes.iter().map(count)),
            limit,
        )?;
        let placed = list(&root["nodes"])
            .iter()
            .filter_map(|node| meshes.get(index(&node["mesh"])?));
        within(
            &format!("{what} placed by nodes"),
            total(placed.map(count)),
            limit,
        )
    };
    check("vertices", MAX_VERTICES, |mesh| mesh.vertices)?;
    check("indices", MAX_INDICES, |mesh| mesh.indices)?;
    check("primitives and morph targets", MAX_PLACED, |mesh| {
        mesh.primitives_and_targets
    })
}

/// The most indices that a primitive can have as a plain list.
fn index_count(root: &Value, primitive: &Value, vertex_count: usize) -> usize {
    let listed = if primitive["indices"].is_null() {
        vertex_count
    } else {
        element_count(root, &primitive["indices"])
    };
    match mode_of(primitive) {
        Some(LINE_LOOP | LINE_STRIP | TRIANGLE_STRIP | TRIANGLE_FAN) => {
            listed.saturating_mul(MAX_UNROLLED_GROWTH)
        }
        _ => listed,
    }
}

/// Clips share their decoded keys, so each accessor counts once.
fn numbers_in_keys(root: &Value) -> usize {
    let mut seen = FxHashSet::default();
    let accessors = list(&root["animations"])
        .iter()
        .flat_map(|clip| list(&clip["samplers"]))
        .flat_map(|sampler| [&sampler["input"], &sampler["output"]])
        .filter(|accessor| seen.insert(index(accessor)));
    total(accessors.map(|accessor| numbers_in(root, accessor)))
}

fn element_count(root: &Value, accessor: &Value) -> usize {
    index(accessor)
        .and_then(|at| index(&root["accessors"][at]["count"]))
        .unwrap_or(0)
}

fn numbers_in(root: &Value, accessor: &Value) -> usize {
    let width = match index(accessor).and_then(|at| root["accessors"][at]["type"].as_str()) {
        Some("SCALAR") => 1,
        Some("VEC2") => 2,
        Some("VEC3") => 3,
        Some("MAT4") => 16,
        _ => 4,
    };
    element_count(root, accessor).saturating_mul(width)
}

fn total(counts: impl Iterator<Item = usize>) -> usize {
    counts.fold(0, usize::saturating_add)
}
