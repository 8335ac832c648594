//! Tests that a strict loader accepts what a save writes.

use serde_json::json;

use super::corpus::{models, validate};
use super::*;
use crate::animation::{Method, Pose, PoseSource, Posed};
use crate::checks;
use crate::checks::{Tier, diagnose};
use crate::engines::Engine;
use crate::progress::Progress;

fn refusals(scene: &Scene, engine: &str) -> Vec<String> {
    let findings = diagnose(scene, Engine::parse(engine).unwrap(), &Progress::default()).unwrap();
    findings
        .into_iter()
        .filter(|finding| finding.check.code == "engine-refuses")
        .map(|finding| finding.message)
        .collect()
}

fn fix_for(engine: &str, input: &Path, output: &Path) -> Scene {
    let Opened {
        document, scene, ..
    } = open(input).unwrap();
    let plan = checks::repairable(Tier::Safe).for_engine(Engine::parse(engine).unwrap());
    let fixed = checks::fix(&scene, &Default::default(), &plan, &Progress::default()).unwrap();
    document
        .save(&fixed.scene, output, Overwrite::Always)
        .unwrap();
    open(output).unwrap().scene
}

/// A skinned mesh with a second influence set, and an accessor after it.
fn two_sets() -> Builder {
    Builder::skinned(8).with(|built| {
        let joints = built.accessor(
            &[[2u8, 0, 0, 0]; builder::VERTICES],
            typed(UNSIGNED_BYTE, "VEC4"),
        );
        let weights = built.accessor(
            &[[0.25f32, 0.0, 0.0, 0.0]; builder::VERTICES],
            typed(FLOAT, "VEC4"),
        );
        let uvs = built.accessor(&[[0f32; 2]; builder::VERTICES], typed(FLOAT, "VEC2"));
        let attributes = built.attributes();
        attributes["JOINTS_1"] = joints.into();
        attributes["WEIGHTS_1"] = weights.into();
        attributes["TEXCOORD_0"] = uvs.into();
    })
}

#[test]
fn the_stubs_of_a_removed_set_pass_a_strict_loader_and_a_second_save_keeps_every_byte() {
    let folder = tempfile::tempdir().unwrap();
    let input = write(folder.path(), "in.glb", two_sets().glb());
    let output = folder.path().join("out.glb");
    assert_eq!(fix_for("bevy", &input, &output).weights[0].width(), 4);
    assert_eq!(
        json_of(&output)["accessors"][3]["name"],
        "vacant (Rigscope)"
    );
    assert_eq!(validate(std::slice::from_ref(&output)), [json!({})]);
    let again = folder.path().join("again.glb");
    fix_for("bevy", &output, &again);
    assert_eq!(
        std::fs::read(&output).unwrap(),
        std::fs::read(&again).unwrap()
    );
    edit_file(
        &output,
        SurfaceId(0),
        VertexIndex(0),
        &[(0, 1.0), (1, 1.0), (2, 1.0), (3, 1.0), (4, 1.0)],
    );
    assert_eq!(
        (
            json::list(&json_of(&output)["accessors"]).len(),
            validate(&[output])
        ),
        (6, vec![json!({})])
    );
}

#[test]
fn a_stub_that_the_first_release_wrote_opens_and_the_next_save_mends_it() {
    let folder = tempfile::tempdir().unwrap();
    let built = two_sets().with(|built| {
        for (name, at) in [("JOINTS_1", 3), ("WEIGHTS_1", 4)] {
            json::remove(built.attributes(), name);
            built.json["accessors"][at] = json!({
                "name": "vacant (Rigscope)", "componentType": FLOAT, "count": 1, "type": "SCALAR",
            });
            built.json["bufferViews"][at] =
                json!({"name": "vacant (Rigscope)", "buffer": 0, "byteLength": 1});
        }
    });
    let path = write(folder.path(), "old.glb", built.glb());
    let Opened {
        document, scene, ..
    } = open(&path).unwrap();
    assert_eq!(
        refusals(&scene, "bevy"),
        ["The file has accessors without data, which Bevy cannot load"]
    );
    let notes = document
        .save(&scene, &path, Overwrite::IfUnchanged)
        .unwrap()
        .notes;
    assert!(
        notes[0].starts_with("mended 2 unused accessors"),
        "{notes:?}"
    );
    assert_same_weights(&open(&path).unwrap().scene, &scene);
    assert_eq!(validate(&[path]), [json!({})]);
}

#[test]
fn meshopt_and_an_accessor_of_zeros_are_stored_plainly_for_bevy() {
    let folder = tempfile::tempdir().unwrap();
    let built = Builder::skinned(2)
        .compressed("EXT_meshopt_compression")
        .with(|built| {
            let zeros = json::push(
                &mut built.json,
                "accessors",
                json!({"componentType": FLOAT, "type": "VEC2", "count": builder::VERTICES}),
            );
            built.attributes()["TEXCOORD_0"] = zeros.into();
        });
    let input = write(folder.path(), "in.glb", built.glb());
    let before = open(&input).unwrap().scene;
    assert_eq!(
        ["threejs", "godot", "bevy"].map(|engine| refusals(&before, engine).len()),
        [0, 1, 2]
    );
    for name in ["out.glb", "out.gltf"] {
        let output = folder.path().join(name);
        assert_same_weights(&fix_for("bevy", &input, &output), &before);
        assert_eq!(validate(&[output]), [json!({})]);
    }
}

#[test]
fn bevy_refuses_what_its_parser_does_and_filament_what_it_aborts_on() {
    let refused = |engine, built: Builder| {
        refusals(&open_bytes("in.glb", built.glb()).unwrap().scene, engine).concat()
    };
    let unbounded =
        Builder::skinned(2).with(|built| _ = json::remove(&mut built.json["accessors"][0], "min"));
    assert!(refused("bevy", unbounded).contains("POSITION\"].min"));
    let requiring = |name: &str| {
        Builder::skinned(2).with(|built| built.json["extensionsRequired"] = json!([name]))
    };
    assert!(
        refused("bevy", requiring("KHR_materials_variants"))
            .contains("requires KHR_materials_variants")
    );
    assert_eq!(refused("bevy", requiring("KHR_texture_transform")), "");
    assert_eq!(
        [256, 257].map(|joints| refused("filament", Builder::skinned(joints)).contains("aborts")),
        [false, true]
    );
    assert_eq!(refused("bevy", Builder::skinned(257)), "");
}

#[test]
#[ignore = "needs the corpus and the Khronos validator"]
fn every_compressed_file_is_refused_by_bevy_and_godot_and_poses_the_same_once_stored_plainly() {
    let folder = tempfile::tempdir().unwrap();
    let mut files = Vec::new();
    let folders = ["characters", "derived", "edge-cases"];
    for path in folders.into_iter().flat_map(models) {
        let before = open(&path).unwrap().scene;
        let is_compressed = !json::list(&json_of(&path)["extensionsRequired"]).is_empty();
        for engine in ["bevy", "godot"] {
            let mut causes = refusals(&before, engine);
            causes.retain(|cause| !cause.contains("JPEG") && !cause.contains("fans"));
            assert_eq!(!causes.is_empty(), is_compressed, "{path:?}: {causes:?}");
        }
        if !is_compressed {
            continue;
        }
        let output = folder.path().join(format!("{}.glb", files.len()));
        let after = fix_for("bevy", &path, &output);
        assert_eq!(refusals(&after, "bevy"), [""; 0], "{path:?}");
        let source = before
            .rig
            .clips
            .first()
            .map_or(PoseSource::Rest, |clip| PoseSource::Clip {
                clip: 0,
                time_secs: clip.end_secs / 2.0,
            });
        let [old, new] = [&before, &after].map(|scene| {
            let view = crate::animation::EngineView::new(Engine::AS_AUTHORED, scene);
            Posed::new(&view.scene, &Pose::new(&scene.rig, source), Method::Lbs)
        });
        let size = old.bounds(&before.rig.default_visibility()).size();
        assert!(
            before
                .rig
                .vertices()
                .all(|vertex| old.at(vertex).distance(new.at(vertex)) <= 1e-5 * size),
            "{path:?}"
        );
        files.extend([path, output]);
    }
    assert_eq!(files.len(), 2 * 8);
    for (files, reports) in files.chunks(2).zip(validate(&files).chunks(2)) {
        let is_old = |(code, count): (&String, &Value)| {
            code != "GLTF_CRATE_REJECTS" && count.as_u64() <= reports[0][code].as_u64()
        };
        assert!(
            json::members(&reports[1]).all(is_old),
            "{:?}: {reports:?}",
            files[0]
        );
    }
}

#[test]
fn an_output_is_refused_a_name_that_promises_another_format_or_belongs_to_the_model() {
    let folder = tempfile::tempdir().unwrap();
    let texture = write(folder.path(), "Texture.png", builder::PNG_START);
    let model = Builder::skinned(2)
        .with(|built| built.json["images"] = json!([{"uri": "Texture.png"}]))
        .separate(folder.path());
    let Opened {
        document, scene, ..
    } = open(&model).unwrap();
    let before = snapshot(folder.path());
    for name in [
        folder.path().join("x.fbx"),
        folder.path().join("x.PNG"),
        "-".into(),
    ] {
        assert!(
            document.save(&scene, &name, Overwrite::Always).is_err(),
            "{name:?}"
        );
    }
    for name in [
        texture,
        model,
        folder.path().join("data.bin"),
        folder.path().join("x.jpg"),
        "-".into(),
    ] {
        assert!(document.check_export(&name, "png").is_err(), "{name:?}");
    }
    assert!(snapshot(folder.path()) == before);
    assert_eq!(
        document.check_export(&folder.path().join("tmp.a8Kq"), "png"),
        Ok(())
    );
}
