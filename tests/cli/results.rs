//! Runs an edit into a folder of its own, and measures the file that it wrote.

use std::collections::BTreeMap;

use glam::Vec3;

use super::model::{Model, assert_valid, index};
use super::*;

pub struct Written {
    pub path: PathBuf,
    pub report: Value,
    _folder: tempfile::TempDir,
}

/// Runs a command on a file, and has the Khronos validator pass the result.
#[track_caller]
pub fn edited(command: &str, file: &Path, flags: &str) -> Written {
    let written = edited_unjudged(command, file, flags);
    assert_valid(&written.path);
    written
}

/// For a published file that the validator refuses as it is.
#[track_caller]
pub fn edited_unjudged(command: &str, file: &Path, flags: &str) -> Written {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(file.file_name().unwrap());
    let words = format!("{command} {{}} -o {{}} --json {flags}");
    let report = rigscope(&words, &[&file, &path]).exits(0).json();
    Written {
        path,
        report,
        _folder: folder,
    }
}

pub fn point(value: &Value) -> Vec3 {
    serde_json::from_value(value.clone()).unwrap()
}

/// The places of the vertices of each mesh, by the mesh's index.
pub fn posed_meshes(file: &Path, flags: &str) -> BTreeMap<usize, Vec<Vec3>> {
    let report = rigscope(&format!("pose {{}} --json {flags}"), &[&file])
        .exits(0)
        .json();
    let mut meshes = BTreeMap::<usize, Vec<Vec3>>::new();
    for primitive in list(&report["primitives"]) {
        let places = list(&primitive["positions"]).iter().map(point);
        meshes
            .entry(index(&primitive["mesh"]))
            .or_default()
            .extend(places);
    }
    meshes
}

pub fn posed(file: &Path, flags: &str) -> Vec<Vec3> {
    posed_meshes(file, flags).into_values().flatten().collect()
}

#[track_caller]
pub fn furthest(one: &[Vec3], other: &[Vec3]) -> f32 {
    assert_eq!(one.len(), other.len());
    one.iter()
        .zip(other)
        .map(|(a, b)| a.distance(*b))
        .fold(0.0, f32::max)
}

/// How far apart two files put a vertex at most, in one pose.
#[track_caller]
pub fn apart(one: &Path, other: &Path, flags: &str) -> f32 {
    furthest(&posed(one, flags), &posed(other, flags))
}

/// Where a node rests, worked out from the JSON alone.
pub fn resting_place(file: &Path, name: &str) -> Vec3 {
    let model = Model::read(file);
    let nodes = list(&model.json["nodes"]);
    let mut place = Vec3::ZERO;
    let mut next = Some(model.node_index(name));
    while let Some(at) = next {
        let node = &nodes[at];
        let turn: glam::Quat = serde_json::from_value(node["rotation"].clone()).unwrap_or_default();
        place = node.get("translation").map_or(Vec3::ZERO, point)
            + turn * (node.get("scale").map_or(Vec3::ONE, point) * place);
        next = nodes.iter().position(|parent| {
            parent
                .get("children")
                .is_some_and(|children| list(children).contains(&at.into()))
        });
    }
    place
}
