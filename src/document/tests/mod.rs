//! Tests of opening and saving, on small files built here.

mod accessors;
mod builder;
pub mod corpus;
mod disk;
mod extensions;
mod mutations;
mod opening;
mod saving;
mod unpacking;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use builder::Builder;
use serde_json::Value;

use super::*;
use crate::scene::fixtures::row;

/// Sets a row to these weights, scaled to total 1 in the surface's own format.
fn edit(scene: &mut Scene, surface: usize, vertex: usize, slots: &[(u16, f32)]) {
    let influences = Arc::make_mut(&mut scene.weights[surface]);
    let row = row(slots).tidied(usize::MAX).normalized(influences.format()).unwrap();
    influences.set_row(vertex, &row);
}

/// Opens a file, edits one row, saves over it and checks that it reads back.
fn edit_file(path: &Path, surface: usize, vertex: usize, slots: &[(u16, f32)]) -> SaveReport {
    let Opened { document, mut scene, .. } = open(path).unwrap();
    edit(&mut scene, surface, vertex, slots);
    let was_accepted = is_strictly_valid(path);
    let report = document.save(&scene, path, Overwrite::IfUnchanged).unwrap();
    assert!(is_strictly_valid(path) || !was_accepted, "Bevy's parser no longer accepts the file");
    assert_same_weights(&open(path).unwrap().scene, &scene);
    report
}

fn is_strictly_valid(path: &Path) -> bool {
    gltf::Gltf::from_slice(&std::fs::read(path).unwrap()).is_ok()
}

fn rows(scene: &Scene) -> Vec<Vec<crate::scene::Row>> {
    scene
        .weights
        .iter()
        .map(|each| (0..each.vertex_count()).map(|vertex| each.row(vertex)).collect())
        .collect()
}

#[track_caller]
fn assert_same_weights(actual: &Scene, expected: &Scene) {
    assert!(rows(actual) == rows(expected), "the weights differ");
}

fn json_of(path: &Path) -> Value {
    Source::read(path).unwrap().json
}

fn write(folder: &Path, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
    let path = folder.join(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(&path, bytes).unwrap();
    path
}

/// Every file below a folder, with its bytes.
fn snapshot(folder: &Path) -> std::collections::BTreeMap<PathBuf, Vec<u8>> {
    let entries = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let files = entries.flat_map(|path| match path.is_dir() {
        true => snapshot(&path)
            .into_iter()
            .map(|(inner, bytes)| (Path::new(path.file_name().unwrap()).join(inner), bytes))
            .collect(),
        false => vec![(path.file_name().unwrap().into(), std::fs::read(&path).unwrap())],
    });
    files.collect()
}

fn names(folder: &Path) -> Vec<String> {
    snapshot(folder).keys().map(|path| path.to_string_lossy().replace('\\', "/")).collect()
}
