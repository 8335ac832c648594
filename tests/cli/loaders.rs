//! What Bevy, Godot and Unity's glTFast cannot load or play is named, and `fix --engine` cures it.

use serde_json::json;

use super::model::*;
use super::*;

/// Asserts that the file has one such finding, and none once it is fixed. Gives the fixed file.
#[track_caller]
fn cured(model: &Model, engine: &str, code: &str, words: &str) -> Model {
    let folder = tempfile::tempdir().unwrap();
    let input = model.write(folder.path().join("in.glb"));
    let found = findings(&input, engine, code);
    assert!(
        found.len() == 1 && found[0]["message"].as_str().unwrap().contains(words),
        "{found:?}"
    );
    assert_eq!(findings(&input, "gltf", code), [Value::Null; 0]);

    let out = folder.path().join("out.glb");
    rigscope("fix {} -o {} --engine {}", &[&input, &out, &engine]).exits(0);
    assert_eq!(findings(&out, engine, code), [Value::Null; 0]);
    assert_valid(&out);
    let [before, after] = [&input, &out].map(|file| {
        let posed = rigscope("pose {} --clip 0 --time 0.3 --json", &[file])
            .exits(0)
            .json();
        posed["primitives"].clone()
    });
    assert_alike(&after, &before, 1e-5);
    Model::read(&out)
}

#[test]
fn a_jpeg_becomes_a_png_for_bevy() {
    let mut model = Model::sample();
    let texture = model.add_texture(
        &image::RgbImage::from_pixel(8, 8, [90; 3].into()),
        image::ImageFormat::Jpeg,
    );
    let fixed = cured(&model, "bevy", "engine-refuses", "JPEG");
    assert_eq!(fixed.json["images"][0]["mimeType"], "image/png");
    assert_eq!(
        fixed.picture(&json!({"index": texture})).get_pixel(3, 3).0,
        [90, 90, 90, 255]
    );
}

#[test]
fn fans_and_loops_become_lists_for_bevy_and_godot() {
    let mut model = Model::sample();
    let positions = model.add_floats(&[
        [9.0, 0.0, 0.0],
        [9.1, 0.0, 0.0],
        [9.1, 0.1, 0.0],
        [9.0, 0.1, 0.0],
    ]);
    let primitives =
        [6, 2].map(|mode| json!({"attributes": {"POSITION": positions}, "mode": mode}));
    let mesh = model.push("meshes", json!({"primitives": primitives}));
    model.add_node(None, json!({"name": "Sign", "mesh": mesh}));
    for engine in ["bevy", "godot"] {
        let fixed = cured(&model, engine, "engine-refuses", "fans");
        let listed = |primitive: &Value| {
            let view = &fixed.at("accessors", &primitive["indices"])["bufferView"];
            let indices: Vec<u16> = bytemuck::pod_collect_to_vec(fixed.view(view));
            (primitive["mode"].as_u64().unwrap_or(4), indices)
        };
        let primitives = &fixed.mesh_of("Sign")["primitives"];
        assert_eq!(listed(&primitives[0]), (4, vec![1, 2, 0, 2, 3, 0]));
        assert_eq!(listed(&primitives[1]), (1, vec![0, 1, 1, 2, 2, 3, 3, 0]));
    }
}

#[test]
fn siblings_of_one_name_are_told_apart_for_bevy_where_a_clip_moves_them() {
    let mut model = Model::sample();
    for name in ["Thigh.L", "Thigh.R"] {
        let node = model.node_index(name);
        model.json["nodes"][node]["name"] = "Thigh".into();
    }
    for _ in 0..2 {
        model.add_node(Some("Head"), json!({"name": "Socket"}));
    }
    let fixed = cured(&model, "bevy", "engine-confuses", "Thigh");
    let count = |name: &str| {
        list(&fixed.json["nodes"])
            .iter()
            .filter(|node| node["name"] == name)
            .count()
    };
    assert_eq!([count("Thigh"), count("Socket")], [1, 2]);
}

#[test]
fn an_extension_that_the_engine_does_not_know_is_no_longer_required() {
    let mut model = Model::sample();
    model.json["materials"][0]["extensions"] =
        json!({"KHR_materials_sheen": {"sheenRoughnessFactor": 0.5}});
    model.use_extension("KHR_materials_sheen");
    model.push("extensionsRequired", "KHR_materials_sheen".into());
    for engine in ["godot", "unity", "bevy"] {
        let fixed = cured(&model, engine, "engine-refuses", "KHR_materials_sheen");
        assert!(fixed.json["extensionsRequired"].is_null());
        assert_eq!(fixed.json["materials"], model.json["materials"]);
    }
}

#[test]
fn an_extension_that_holds_data_stays_required() {
    let folder = tempfile::tempdir().unwrap();
    let mut model = Model::sample();
    model.json["bufferViews"][0]["extensions"] = json!({"ACME_squeeze": {}});
    model.use_extension("ACME_squeeze");
    model.push("extensionsRequired", "ACME_squeeze".into());
    let input = model.write(folder.path().join("in.glb"));
    rigscope("fix {} -o {} --engine godot", &[&input, &input]).exits(0);
    assert_eq!(findings(&input, "godot", "engine-refuses").len(), 1);
}

#[test]
fn a_required_webp_becomes_a_png_for_unity() {
    let mut model = Model::sample();
    let texture = model.add_texture(&image::RgbImage::new(2, 2), image::ImageFormat::WebP);
    model.json["textures"][texture] = json!({"extensions": {"EXT_texture_webp": {"source": 0}}});
    model.use_extension("EXT_texture_webp");
    model.push("extensionsRequired", "EXT_texture_webp".into());
    assert_eq!(
        cured(&model, "unity", "engine-refuses", "WebP").json["images"][0]["mimeType"],
        "image/png"
    );
}

#[test]
#[ignore = "needs the corpus"]
fn the_khr_form_of_meshopt_is_taken_out_for_unity() {
    let folder = tempfile::tempdir().unwrap();
    let input = corpus("derived/horse-khr-meshopt.glb");
    let out = folder.path().join("out.glb");
    assert_eq!(findings(&input, "unity", "engine-refuses").len(), 1);
    rigscope("fix {} -o {} --engine unity", &[&input, &out]).exits(0);
    assert!(
        !Model::read(&out)
            .json
            .to_string()
            .contains("meshopt_compression")
    );
}

#[test]
fn sparse_weights_are_stored_in_full_for_unity_and_sparse_morphs_stay() {
    let mut model = Model::sample();
    let attributes = model.mesh_of("Hair")["primitives"][0]["attributes"].clone();
    model.json["accessors"][index(&attributes["WEIGHTS_0"])]["sparse"] =
        model.sparse_element(2, &[1.0, 0.0, 0.0, 0.0]);
    let count = model.at("accessors", &attributes["POSITION"])["count"].clone();
    let sparse = model.sparse_element(0, &[0.0; 3]);
    let morph = json!({
        "componentType": 5126,
        "type": "VEC3",
        "count": count,
        "min": [0, 0, 0],
        "max": [0, 0, 0],
        "sparse": sparse,
    });
    model.json["meshes"][4]["primitives"][0]["targets"] =
        json!([{"POSITION": model.push("accessors", morph)}]);
    let fixed = cured(&model, "unity", "engine-refuses", "sparse");
    let primitive = &fixed.mesh_of("Hair")["primitives"][0];
    assert!(fixed.at("accessors", &primitive["attributes"]["WEIGHTS_0"])["sparse"].is_null());
    assert!(fixed.at("accessors", &primitive["targets"][0]["POSITION"])["sparse"].is_object());
}

#[test]
fn pointers_become_plain_channels_for_unity() {
    let mut model = Model::sample();
    let target = &mut model.json["animations"][0]["channels"][0]["target"];
    let pointer = format!(
        "/nodes/{}/{}",
        target["node"],
        target["path"].as_str().unwrap()
    );
    *target =
        json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": pointer}}});
    model.use_extension("KHR_animation_pointer");
    cured(&model, "unity", "engine-ignores", "KHR_animation_pointer");
    model.push("extensionsRequired", "KHR_animation_pointer".into());
    cured(&model, "unity", "engine-refuses", "KHR_animation_pointer");
}

#[test]
fn a_wide_turn_runs_unevenly_in_unity_until_it_has_more_keys() {
    let folder = tempfile::tempdir().unwrap();
    let mut model = Model::sample();
    let [sine, cosine] = [80f32.to_radians().sin(), 80f32.to_radians().cos()];
    let sampler = json!({
        "input": model.add_floats(&[[0.0], [1.0]]),
        "output": model.add_floats(&[[0.0, 0.0, 0.0, 1.0], [0.0, sine, 0.0, cosine]]),
    });
    let channel = json!({"sampler": 0, "target": {"node": 0, "path": "rotation"}});
    model.json["animations"] =
        json!([{"name": "Spin", "samplers": [sampler], "channels": [channel]}]);
    let degrees_turned = |file: &Path| {
        let bearing = |time: &str| {
            let posed = rigscope(
                "pose {} --clip 0 --time {} --engine unity --json",
                &[&file, &time],
            )
            .json();
            let place = &posed["primitives"][3]["positions"][0];
            let hips = &model.node("Hips")["translation"];
            let offset = |axis: usize| place[axis].as_f64().unwrap() - hips[axis].as_f64().unwrap();
            offset(0).atan2(offset(2)).to_degrees()
        };
        (bearing("0.25") - bearing("0")).rem_euclid(360.0)
    };
    // A quarter of the way, the blend is (0.25 sin 80°, 0.75 + 0.25 cos 80°), which turns by 34.48°
    // and not by 40°.
    assert!((degrees_turned(&model.write(folder.path().join("in.glb"))) - 34.48).abs() < 0.01);
    let fixed = cured(&model, "unity", "engine-blends", "Hips");
    assert!((degrees_turned(&fixed.write(folder.path().join("out.glb"))) - 40.0).abs() < 0.05);
}
