//! Tests of opening and saving, on small files built here.

mod accessors;
mod builder;
pub mod corpus;
mod decoders;
mod disk;
mod extensions;
pub mod fbx;
mod mutations;
mod opening;
mod saving;
mod unpacking;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use builder::Builder;
use builder::{FLOAT, UNSIGNED_BYTE, UNSIGNED_SHORT, typed};
use serde_json::Value;

use super::gltf::draco;
use super::*;
use crate::model::fixtures::row;
use crate::model::{Row, SurfaceId, VertexIndex};

/// One influence more than a set holds.
const FIVE: [(u16, f32); 5] = [(0, 0.4), (1, 0.3), (2, 0.15), (3, 0.1), (4, 0.05)];

/// Sets a row to these weights, scaled to total 1 in the surface's own format.
fn edit(scene: &mut Scene, surface: SurfaceId, vertex: VertexIndex, slots: &[(u16, f32)]) {
    let influences = Arc::make_mut(&mut scene.weights[surface]);
    let row = row(slots)
        .tidied(usize::MAX)
        .normalized(influences.format())
        .unwrap();
    influences.set_row(vertex, &row);
}

/// Opens a file, edits one row, saves over it and checks that it reads back.
fn edit_file(
    path: &Path,
    surface: SurfaceId,
    vertex: VertexIndex,
    slots: &[(u16, f32)],
) -> SaveReport {
    let Opened {
        document,
        mut scene,
        ..
    } = open(path).unwrap();
    edit(&mut scene, surface, vertex, slots);
    let was_accepted = is_strictly_valid(path);
    let report = document.save(&scene, path, Overwrite::IfUnchanged).unwrap();
    assert!(
        is_strictly_valid(path) || !was_accepted,
        "Bevy's parser no longer accepts the file"
    );
    assert_same_weights(&open(path).unwrap().scene, &scene);
    report
}

fn is_strictly_valid(path: &Path) -> bool {
    ::gltf::Gltf::from_slice(&std::fs::read(path).unwrap()).is_ok()
}

fn rows(scene: &Scene) -> Vec<Vec<Row>> {
    let surfaces = scene.weights.iter();
    surfaces
        .map(|weights| {
            weights
                .vertices()
                .map(|vertex| weights.row(vertex))
                .collect()
        })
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
fn snapshot(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut files = BTreeMap::new();
    for entry in folder.read_dir().unwrap() {
        let path = entry.unwrap().path();
        let name = PathBuf::from(path.file_name().unwrap());
        if path.is_dir() {
            for (inner, bytes) in snapshot(&path) {
                files.insert(name.join(inner), bytes);
            }
        } else {
            files.insert(name, std::fs::read(&path).unwrap());
        }
    }
    files
}

fn names(folder: &Path) -> Vec<String> {
    snapshot(folder)
        .keys()
        .map(|path| path.to_string_lossy().replace('\\', "/"))
        .collect()
}

/// A textured triangle with a morph target, under a node that moves, turns and mirrors it. One of
/// its two images is missing.
pub fn badge() -> Vec<u8> {
    use base64::Engine;
    let uri = |kind: &str, bytes: &[u8]| {
        format!(
            "data:{kind};base64,{}",
            base64::engine::general_purpose::STANDARD.encode(bytes)
        )
    };
    let corners: [f32; 9] = [0.0, 0.0, 0.0, 0.1, 0.0, 0.0, 0.0, 0.1, 0.0];
    let mut png = std::io::Cursor::new(Vec::new());
    image::RgbImage::from_pixel(1, 1, [200, 30, 60].into())
        .write_to(&mut png, image::ImageFormat::Png)
        .unwrap();
    let buffer_uri = uri("application/octet-stream", bytemuck::cast_slice(&corners));
    let file = serde_json::json!({
        "asset": {"version": "2.0"},
        "extensionsUsed": ["KHR_materials_unlit"],
        "scenes": [{"nodes": [0]}],
        "nodes": [{
            "name": "Badge",
            "mesh": 0,
            "translation": [0.05, 1.3, 0.3],
            "rotation": [0.0, 0.0, 0.6, 0.8],
            "scale": [-1.0, 2.0, 1.0],
        }],
        "meshes": [{
            "primitives": [{
                "attributes": {"POSITION": 0, "TEXCOORD_0": 1},
                "targets": [{"POSITION": 0}],
                "material": 0,
            }],
            "weights": [0.5],
        }],
        "materials": [{
            "pbrMetallicRoughness": {"baseColorTexture": {"index": 1}},
            "emissiveTexture": {"index": 0},
            "extensions": {"KHR_materials_unlit": {}},
        }],
        "textures": [{"source": 0}, {"source": 1, "sampler": 0}],
        "samplers": [{"magFilter": 9728}],
        "images": [{"uri": "missing.png"}, {"uri": uri("image/png", png.get_ref())}],
        "accessors": [
            {
                "bufferView": 0, "componentType": FLOAT, "count": 3, "type": "VEC3",
                "min": [0, 0, 0], "max": [0.1f32, 0.1f32, 0],
            },
            {"bufferView": 0, "componentType": FLOAT, "count": 3, "type": "VEC2"},
        ],
        "bufferViews": [{"buffer": 0, "byteLength": 36, "byteStride": 12}],
        "buffers": [{"byteLength": 36, "uri": buffer_uri}],
    });
    file.to_string().into_bytes()
}
