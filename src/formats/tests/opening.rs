//! Tests that odd files open, and that broken ones are refused or reported in plain words.

use serde_json::json;

use super::builder::{PNG_START, VERTICES};
use super::*;

fn opened(built: &Builder) -> Opened {
    open_bytes("test.glb", built.glb()).unwrap()
}

fn refusal(bytes: impl Into<Vec<u8>>) -> String {
    open_bytes("test.glb", bytes.into())
        .err()
        .expect("the file should be refused")
        .cause
        .to_string()
}

#[track_caller]
fn assert_mentions(text: &str, words: &str) {
    assert!(text.contains(words), "\"{words}\" is not in: {text}");
}

#[test]
fn files_as_people_save_them_give_the_clean_result() {
    let built = Builder::skinned(2).with(|built| built.json["nodes"][1]["name"] = "Fuß".into());
    let clean = opened(&built).scene;
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "My Data/Body 100%.bin", &built.bin);
    let text = built.text(Some("My%20Data/Body%20100%25.bin"));
    let glb = built.glb();
    let json_end = glb.len() - built.bin.len() - 8;
    let with_json_chunk = |json: &[u8], stated: usize| {
        [
            &glb[..12],
            &(stated as u32).to_le_bytes(),
            b"JSON",
            json,
            &glb[json_end..],
        ]
        .concat()
    };
    let bare = built.text(None) + "\n";
    let bare = if bare.len().is_multiple_of(4) {
        bare + "\n"
    } else {
        bare
    };
    let variants: [(&str, Vec<u8>); 12] = [
        ("mark.gltf", [b"\xEF\xBB\xBF", text.as_bytes()].concat()),
        ("crlf.GLTF", text.replace('\n', "\r\n").into()),
        (
            "utf16.gltf",
            [0xFEFF]
                .into_iter()
                .chain(text.encode_utf16())
                .flat_map(u16::to_le_bytes)
                .collect(),
        ),
        ("text.glb", text.clone().into()),
        ("binary.gltf", glb.clone()),
        (
            "raw.gltf",
            built.text(Some("./My Data/Body 100%.bin")).into(),
        ),
        (
            "windows.gltf",
            built.text(Some("my data\\BODY 100%.BIN")).into(),
        ),
        (
            "decimals.gltf",
            text.replace("\"count\": 6", "\"count\": 6.0")
                .replace("\"buffer\": 0", "\"buffer\": 0e0")
                .into(),
        ),
        ("unpadded.glb", with_json_chunk(bare.as_bytes(), bare.len())),
        (
            "uncounted.glb",
            with_json_chunk(format!("{bare}  ").as_bytes(), bare.len()),
        ),
        (
            "zeros.glb",
            with_json_chunk(format!("{bare}\0\0\0").as_bytes(), bare.len() + 3),
        ),
        ("trailing.glb", [&glb[..], b"\0\0\0\0\0"].concat()),
    ];
    for (name, bytes) in variants {
        let path = write(folder.path(), name, &bytes);
        let Opened {
            document,
            scene,
            warnings,
        } = open(&path).unwrap();
        assert_eq!(warnings, [""; 0], "{name}");
        assert_eq!(
            scene.rig.surfaces[0].positions, clean.rig.surfaces[0].positions,
            "{name}"
        );
        assert_eq!(
            scene.rig.nodes.label(crate::model::NodeId(1)),
            "Fuß",
            "{name}"
        );
        assert_same_weights(&scene, &clean);
        document
            .save(&scene, &path, Overwrite::IfUnchanged)
            .unwrap();
        assert!(
            std::fs::read(&path).unwrap() == bytes,
            "{name} changed without an edit"
        );
        let copy = tempfile::tempdir().unwrap();
        write(copy.path(), "My Data/Body 100%.bin", &built.bin);
        edit_file(
            &write(copy.path(), name, &bytes),
            SurfaceId(0),
            VertexIndex(1),
            &[(1, 1.0)],
        );
    }
}

#[test]
fn what_cannot_open_says_what_it_is() {
    let glb = Builder::skinned(2).glb();
    let cases: [(&[u8], &str); 12] = [
        (b"", "empty"),
        (b" \r\n", "empty"),
        (&glb[..10], "truncated"),
        (&glb[..glb.len() - 40], "truncated"),
        (br#"{"asset": {"version": "2.0"}, "nodes": ["#, "truncated"),
        (b"{\n\"asset\": NaN}", "line 2"),
        (br#"{"asset": {"version": "1.0"}}"#, "glTF 1.0"),
        (b"glTF\x01\0\0\0\x14\0\0\0\0\0\0\0\0\0\0\0", "glTF 1.0"),
        (b"Kaydara FBX Binary  \0", "FBX"),
        (b"BLENDER-v405", ".blend"),
        (
            b"version https://git-lfs.github.com/spec/v1\n",
            "git lfs pull",
        ),
        (br#"{"name": "package"}"#, "not glTF"),
    ];
    for (bytes, words) in cases {
        assert_mentions(&refusal(bytes), words);
    }
    for (node, child) in [(1, 0), (1, 1)] {
        let looped = Builder::skinned(2)
            .with(|built| built.json["nodes"][node]["children"] = json!([child]));
        assert_mentions(&refusal(looped.glb()), "cycle");
    }
}

#[test]
fn only_regular_files_at_relative_paths_are_read() {
    let folder = tempfile::tempdir().unwrap();
    let built = Builder::skinned(2);
    let real = write(folder.path(), "sub/data.bin", &built.bin);
    write(folder.path(), "short.bin", &built.bin[..8]);
    let cause = |uri: &str| {
        open(&write(folder.path(), "model.gltf", built.text(Some(uri))))
            .err()
            .unwrap()
            .cause
            .to_string()
    };
    assert_mentions(&cause("lost.bin"), "\"lost.bin\" is missing");
    assert_mentions(&cause("short.bin"), "\"short.bin\" is truncated");
    assert_mentions(&cause("sub"), "not a regular file");
    let absolute = real.to_str().unwrap();
    for uri in [
        absolute,
        &absolute.replace('/', "%2F"),
        &format!("file://{absolute}"),
        "http://localhost/a.bin",
        "\\\\host\\a.bin",
        "C:\\a.bin",
    ] {
        assert_mentions(&cause(uri), "not a relative path");
    }
}

#[test]
fn claims_past_the_limits_are_refused() {
    let refused = |change: &dyn Fn(&mut Builder)| refusal(Builder::skinned(2).with(change).glb());
    let zeros = |count: usize| json!({"componentType": FLOAT, "type": "VEC3", "count": count});
    assert_mentions(
        &refused(&|built| built.json["accessors"][0] = zeros(20_000_001)),
        "limit is 20000000",
    );
    assert_mentions(
        &refused(&|built| built.json["accessors"][2]["count"] = u64::MAX.into()),
        "limit",
    );
    assert_mentions(
        &refused(&|built| built.json["skins"][0]["joints"] = vec![0; 65_537].into()),
        "limit is 65536",
    );
    let many_sets = |built: &mut Builder| {
        for set in 0..65 {
            built.attributes()[format!("WEIGHTS_{set}")] = 2.into();
        }
    };
    assert_mentions(&refused(&many_sets), "limit is 256");
    let many_nodes = |built: &mut Builder| {
        built.json["accessors"][0] = zeros(1_000_000);
        built.json["nodes"] = vec![json!({"mesh": 0}); 21].into();
    };
    assert_mentions(&refused(&many_nodes), "placed by nodes");
    let many_targets = |built: &mut Builder| {
        built.json["accessors"][0] = zeros(1_000_000);
        built.json["meshes"][0]["primitives"][0]["targets"] =
            vec![json!({"POSITION": 0}); 400].into();
    };
    assert_mentions(&refused(&many_targets), "numbers in its accessors");
    let bomb = |built: &mut Builder| {
        built.json["bufferViews"][0]["extensions"] =
            json!({"EXT_meshopt_compression": {"count": 1u64 << 40, "byteStride": 12}})
    };
    assert_mentions(&refused(&bomb), "decompressed");
}

#[test]
fn a_hierarchy_opens_up_to_its_limit_of_depth() {
    let chain = |depth: usize| {
        let nodes: Vec<_> = (1..=depth)
            .map(|next| {
                if next < depth {
                    json!({"children": [next]})
                } else {
                    json!({})
                }
            })
            .collect();
        json!({"asset": {"version": "2.0"}, "nodes": nodes})
            .to_string()
            .into_bytes()
    };
    assert_eq!(
        open_bytes("deep.gltf", chain(10_000))
            .unwrap()
            .scene
            .rig
            .nodes
            .len(),
        10_000
    );
    assert_mentions(&refusal(chain(10_001)), "limit is 10000");
}

/// A file with a fault in its weights, joints, skin, clip, extensions and images.
fn full_of_faults() -> Builder {
    let mut built = Builder::skinned(2);
    let weights = [
        [f32::NAN, 0.5, 0.0, 0.0],
        [-0.5, 1.5, 0.0, 0.0],
        [0.0; 4],
        [0.25, 0.5, 0.0, 0.0],
        [1.0, 0.0, 0.0, 0.0],
        [1.0, 0.0, 0.0, 0.0],
    ];
    let weights = built.accessor(&weights, typed(FLOAT, "VEC4"));
    let joints = built.accessor(
        &[[0u16, 700, 0, 0]; VERTICES],
        typed(UNSIGNED_SHORT, "VEC4"),
    );
    built.attributes()["WEIGHTS_0"] = weights.into();
    built.attributes()["JOINTS_0"] = joints.into();
    built.attributes()["JOINTS_1"] = 1.into();
    let one_matrix = built.accessor(&[glam::Mat4::IDENTITY], typed(FLOAT, "MAT4"));
    built.json["skins"][0] = json!({"joints": [0, 99], "inverseBindMatrices": one_matrix});
    let input = built.accessor(&[1.0f32, 0.0], typed(FLOAT, "SCALAR"));
    let output = built.accessor(&[[7.0f32; 3], [3.0; 3]], typed(FLOAT, "VEC3"));
    built.json["animations"] = json!([{
        "samplers": [{"input": input, "output": output}],
        "channels": [{"sampler": 0, "target": {"node": 0, "path": "scale"}}],
    }]);
    built.json["extensionsRequired"] = json!(["ACME_magic"]);
    built.json["images"] = json!([
        {"uri": "lost.png"},
        {"bufferView": built.view(b"no image")},
        {"bufferView": built.view(PNG_START)},
    ]);
    built
}

#[test]
fn bad_skin_data_loads_as_stored_and_is_reported() {
    let Opened {
        scene, warnings, ..
    } = opened(&full_of_faults());
    assert_eq!(
        scene.weights[0].row(VertexIndex(3)),
        row(&[(0, 0.25), (700, 0.5)])
    );
    assert_eq!(scene.rig.clips[0].channels[0].value(0), [3.0; 3]);
    let all = warnings.join("\n");
    let expected = [
        "vertex 0 has a NaN",
        "vertex 1 has a negative",
        "vertex 2 has no weight",
        "5 more have a weight on a bone that does not",
        "JOINTS_1 has no WEIGHTS_1",
        "nodes[99]",
        "1 bind matrices for 2 bones",
        "do not increase",
        "ACME_magic",
        "lost.png",
        "image 1 is not shown",
    ];
    for words in expected {
        assert_mentions(&all, words);
    }
    assert_eq!(warnings.len(), expected.len(), "{all}");
}

#[test]
fn an_unreadable_primitive_or_clip_is_left_out_and_survives_a_save() {
    let built = Builder::skinned(2).with(|built| {
        let good = built.json["meshes"][0]["primitives"][0].clone();
        built.json["meshes"][0]["primitives"] = json!([{"attributes": {"POSITION": 40}}, good]);
        built.json["animations"] = json!([
            {
                "samplers": [{"input": "x"}],
                "channels": [{"sampler": 0, "target": {"node": 0, "path": "scale"}}],
            },
            {"name": "kept"},
        ]);
    });
    let Opened {
        scene, warnings, ..
    } = opened(&built);
    assert_eq!(
        (
            scene.rig.surfaces[0].primitives[0].file_index,
            scene.rig.clips[0].id.number()
        ),
        (1, 1)
    );
    assert_eq!(
        warnings
            .iter()
            .filter(|warning| warning.contains("left out"))
            .count(),
        2,
        "{warnings:?}"
    );
    let folder = tempfile::tempdir().unwrap();
    let path = write(folder.path(), "model.glb", built.glb());
    edit_file(&path, SurfaceId(0), VertexIndex(0), &[(1, 1.0)]);
    assert!(
        ["meshes", "animations"]
            .iter()
            .all(|&key| json_of(&path)[key] == built.json[key])
    );
}

#[test]
fn the_default_scene_decides_what_is_shown() {
    let visible = |scenes: Value, scene: Value| {
        let built = Builder::skinned(2).with(|built| {
            json::push(&mut built.json, "nodes", json!({"mesh": 0, "skin": 0}));
            built.json["scenes"] = scenes;
            built.json["scene"] = scene;
        });
        opened(&built).scene.rig.default_visibility()
    };
    let two = json!([{"nodes": [0, 2]}, {"nodes": [0, 3]}]);
    assert_eq!(visible(two.clone(), Value::Null), [true, false]);
    assert_eq!(visible(two, 1.into()), [false, true]);
    assert_eq!(visible(Value::Null, Value::Null), [true, true]);
}
