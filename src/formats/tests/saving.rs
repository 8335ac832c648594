//! Tests that a save writes edited weights, and disturbs as little else as it can.

use proptest::prelude::*;
use serde_json::json;

use super::builder::VERTICES;
use super::*;
use crate::model::fixtures::seeded;

fn on_disk(built: &Builder) -> (tempfile::TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = write(folder.path(), "model.glb", built.glb());
    (folder, path)
}

fn size(path: &Path) -> u64 {
    path.metadata().unwrap().len()
}

/// Adds a second mesh on the first one's accessors, or on others that read the same bytes.
fn with_twin(built: Builder, alias: bool) -> Builder {
    built.with(|built| {
        let mut mesh = built.json["meshes"][0].clone();
        if alias {
            for name in ["JOINTS_0", "WEIGHTS_0"] {
                let reference = &mut mesh["primitives"][0]["attributes"][name];
                let same_bytes = built.json["accessors"][json::index(reference).unwrap()].clone();
                *reference = json::push(&mut built.json, "accessors", same_bytes).into();
            }
        }
        json::push(&mut built.json, "meshes", mesh);
        json::push(&mut built.json, "nodes", json!({"mesh": 1, "skin": 0}));
    })
}

fn with_byte_weights(built: Builder) -> Builder {
    built.with(|built| {
        let declared = json!({"componentType": UNSIGNED_BYTE, "type": "VEC4", "normalized": true});
        built.attributes()["WEIGHTS_0"] = built
            .accessor(&[[128u8, 127, 0, 0]; VERTICES], declared)
            .into();
    })
}

#[test]
fn an_edit_that_fits_changes_only_its_bytes_and_the_bounds() {
    let built =
        Builder::skinned(3).with(|built| built.json["extras"] = json!({"z": 1, "a": [1.5e300]}));
    let folder = tempfile::tempdir().unwrap();
    let path = built.separate(folder.path());
    assert!(
        edit_file(&path, SurfaceId(0), VertexIndex(4), &[(1, 0.25), (2, 0.75)])
            .notes
            .is_empty()
    );
    let expected = built.with(|built| {
        built.bin[72 + 4 * 4..][..4].copy_from_slice(&[2, 1, 0, 0]);
        built.bin[96 + 4 * 16..][..8].copy_from_slice(bytemuck::cast_slice(&[0.75f32, 0.25]));
        built.json["accessors"][2]["min"][1] = 0.25.into();
        built.json["accessors"][2]["max"][0] = 0.75.into();
    });
    assert_eq!(
        std::fs::read_to_string(&path).unwrap(),
        expected.text(Some("data.bin"))
    );
    assert_eq!(
        std::fs::read(folder.path().join("data.bin")).unwrap(),
        expected.bin
    );
    assert_eq!(names(folder.path()), ["data.bin", "model.gltf"]);
}

#[test]
fn interleaved_and_sparse_weights_are_patched_where_they_lie() {
    for built in [
        Builder::skinned(3).interleaved(),
        Builder::skinned(3).sparse(),
        with_byte_weights(Builder::skinned(3)),
    ] {
        let (_folder, path) = on_disk(&built);
        let before = json_of(&path);
        edit_file(&path, SurfaceId(0), VertexIndex(2), &[(2, 0.7), (1, 0.3)]);
        assert_eq!(json_of(&path), before);
    }
    let (_folder, path) = on_disk(&Builder::skinned(3).sparse());
    assert!(
        edit_file(&path, SurfaceId(0), VertexIndex(3), &[(2, 1.0)]).notes[0].contains("sparse")
    );
}

#[test]
fn a_set_comes_and_goes_without_a_trace() {
    let built = with_byte_weights(Builder::skinned(5));
    let (_folder, path) = on_disk(&built);
    edit_file(&path, SurfaceId(0), VertexIndex(1), &FIVE);
    let wide = json_of(&path);
    let added = &wide["accessors"]
        [json::index(&wide["meshes"][0]["primitives"][0]["attributes"]["WEIGHTS_1"]).unwrap()];
    assert_eq!(
        (&added["componentType"], &added["normalized"]),
        (&json!(UNSIGNED_BYTE), &json!(true))
    );
    edit_file(
        &path,
        SurfaceId(0),
        VertexIndex(1),
        &[(0, 128.0), (1, 127.0)],
    );
    assert!(std::fs::read(&path).unwrap() == built.glb());
}

#[test]
fn a_joint_above_255_widens_the_type() {
    let (_folder, path) = on_disk(&Builder::skinned(300));
    assert!(
        edit_file(&path, SurfaceId(0), VertexIndex(0), &[(299, 1.0)]).notes[0].contains("widened")
    );
    let saved = json_of(&path);
    assert_eq!(
        (
            &saved["accessors"][1]["componentType"],
            json::list(&saved["accessors"]).len()
        ),
        (&json!(UNSIGNED_SHORT), 3)
    );
    assert_eq!(saved["buffers"][0]["byteLength"], VERTICES * (12 + 8 + 16));
}

#[test]
fn an_edit_never_reaches_another_user_of_the_same_data() {
    for alias in [false, true] {
        let (_folder, path) = on_disk(&with_twin(Builder::skinned(3), alias));
        edit_file(&path, SurfaceId(1), VertexIndex(0), &[(2, 1.0)]);
        assert_eq!(
            open(&path).unwrap().scene.weights[0].row(VertexIndex(0)),
            row(&[(0, 0.5), (1, 0.5)])
        );
        assert!(
            edit_file(&path, SurfaceId(0), VertexIndex(1), &[(2, 1.0)])
                .notes
                .is_empty()
        );
    }
}

#[test]
fn users_of_the_same_data_that_are_edited_alike_go_on_sharing_it() {
    let (_folder, path) = on_disk(&with_twin(Builder::skinned(2), false));
    let Opened {
        document,
        mut scene,
        ..
    } = open(&path).unwrap();
    let before = json_of(&path);
    for surface in SurfaceId::all(2) {
        edit(&mut scene, surface, VertexIndex(1), &[(0, 1.0), (1, 3.0)]);
    }
    assert!(
        document
            .save(&scene, &path, Overwrite::Always)
            .unwrap()
            .notes
            .is_empty()
    );
    assert_same_weights(&open(&path).unwrap().scene, &scene);
    assert!(
        ["meshes", "buffers"]
            .iter()
            .all(|&key| json_of(&path)[key] == before[key])
    );
}

#[test]
fn primitives_of_one_mesh_on_the_same_vertices_are_edited_as_one() {
    let built = Builder::skinned(5).with(|built| {
        let primitive = built.json["meshes"][0]["primitives"][0].clone();
        json::push(&mut built.json["meshes"][0], "primitives", primitive);
    });
    let (_folder, path) = on_disk(&built);
    edit_file(&path, SurfaceId(0), VertexIndex(0), &FIVE);
    let primitives = &json_of(&path)["meshes"][0]["primitives"];
    assert_eq!(
        (&primitives[0], &primitives[1]["attributes"]["WEIGHTS_1"]),
        (&primitives[1], &json!(4))
    );
}

#[test]
fn meshopt_data_stays_compressed_in_its_own_version() {
    for (name, header) in [
        ("EXT_meshopt_compression", 0xA0),
        ("KHR_meshopt_compression", 0xA1),
    ] {
        let (_folder, path) = on_disk(&Builder::skinned(5).compressed(name));
        assert!(
            edit_file(&path, SurfaceId(0), VertexIndex(3), &FIVE)
                .notes
                .iter()
                .any(|note| note.contains("meshopt"))
        );
        let source = Source::read(&path).unwrap();
        for accessor in 1..5 {
            let view = &source.json["bufferViews"]
                [json::index(&source.json["accessors"][accessor]["bufferView"]).unwrap()];
            assert_eq!(
                source.buffers[0].bytes
                    [json::index(&view["extensions"][name]["byteOffset"]).unwrap()],
                header
            );
        }
    }
}

#[test]
fn repeated_saves_do_not_grow_the_file() {
    for built in [
        Builder::skinned(5),
        Builder::skinned(5).compressed("EXT_meshopt_compression"),
    ] {
        let (_folder, path) = on_disk(&with_twin(built, false));
        let round = || {
            // The two meshes are edited out of step, so that what one mesh frees is never at the
            // end of the file.
            for (surface, slots) in [
                (0, &FIVE[..]),
                (1, &FIVE[..]),
                (0, &FIVE[..2]),
                (0, &FIVE[..]),
                (1, &FIVE[..1]),
                (0, &FIVE[..3]),
            ] {
                edit_file(&path, SurfaceId(surface), VertexIndex(2), slots);
            }
            size(&path)
        };
        let sizes: Vec<u64> = (0..6).map(|_| round()).collect();
        assert!(sizes[2..].iter().all(|&size| size <= sizes[1]), "{sizes:?}");
    }
}

#[test]
fn data_of_unknown_extensions_keeps_its_index_and_bytes() {
    let built = Builder::skinned(300).with(|built| {
        let view = built.view(b"private");
        built.json["extensions"] =
            json!({"ACME": {"blob": view, "raw": built.json["bufferViews"][view].clone()}});
    });
    let (_folder, path) = on_disk(&built);
    edit_file(&path, SurfaceId(0), VertexIndex(0), &[(299, 1.0)]);
    let source = Source::read(&path).unwrap();
    let acme = &source.json["extensions"]["ACME"];
    assert_eq!(
        &*source.view(json::index(&acme["blob"]).unwrap()).unwrap(),
        b"private"
    );
    assert!(
        source.buffers[0].bytes[json::index(&acme["raw"]["byteOffset"]).unwrap()..]
            .starts_with(b"private")
    );
}

/// A row to set. The surface's number wraps round if the file has fewer.
#[derive(Debug)]
struct RowEdit {
    surface_number: usize,
    vertex: VertexIndex,
    slots: Vec<(u16, f32)>,
}

fn any_row_edit() -> impl Strategy<Value = RowEdit> {
    let slots = prop::collection::vec((0..300u16, 0.01f32..1.0), 1..10);
    (0..2usize, 0..VERTICES, slots).prop_map(|(surface_number, vertex, slots)| RowEdit {
        surface_number,
        vertex: VertexIndex::new(vertex),
        slots,
    })
}

proptest! {
    #![proptest_config(seeded(96))]
    #[test]
    fn any_edits_survive_any_saves(
        storage in 0..5,
        twin in prop::option::of(any::<bool>()),
        embedded: bool,
        saves in prop::collection::vec(
            (any::<bool>(), prop::collection::vec(any_row_edit(), 0..4)),
            1..5,
        ),
    ) {
        let plain = Builder::skinned(300);
        let mut built = match storage {
            0 => plain,
            1 => with_byte_weights(plain),
            2 => plain.interleaved(),
            3 => plain.sparse(),
            _ => plain.compressed("KHR_meshopt_compression"),
        };
        if let Some(alias) = twin {
            built = with_twin(built, alias);
        }
        let folder = tempfile::tempdir().unwrap();
        let path = if embedded {
            write(folder.path(), "first.gltf", built.embedded())
        } else {
            built.separate(folder.path())
        };
        let Opened { mut document, mut scene, .. } = open(&path).unwrap();
        for (as_glb, edits) in saves {
            for RowEdit { surface_number, vertex, slots } in edits {
                let surface = SurfaceId::new(surface_number % scene.weights.len());
                edit(&mut scene, surface, vertex, &slots);
            }
            let path = folder.path().join(if as_glb { "model.glb" } else { "model.gltf" });
            document.save(&scene, &path, Overwrite::IfUnchanged).unwrap();
            let reopened = open(&path).unwrap().scene;
            assert_same_weights(&reopened, &scene);
            prop_assert_eq!(&reopened.rig.surfaces[0].positions, &scene.rig.surfaces[0].positions);
            prop_assert_eq!(reopened.weights[0].format(), scene.weights[0].format());
            document = document.after_save(&path).unwrap();
        }
    }
}
