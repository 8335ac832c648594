//! Has the Khronos validator and three.js judge saves of real files. `scripts/test.sh` installs
//! both.

use std::process::Command;

use super::*;
use crate::animation::{Method, Pose, PoseSource, Posed};
use crate::model::{ImageSource, PartId, Rig};

pub fn corpus() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/corpus")
}

/// The models below a folder of the corpus.
pub fn models(folder: &str) -> Vec<PathBuf> {
    let mut found = Vec::new();
    let mut folders = vec![corpus().join(folder)];
    while let Some(folder) = folders.pop() {
        for entry in folder.read_dir().unwrap() {
            let path = entry.unwrap().path();
            match path.extension().and_then(|extension| extension.to_str()) {
                Some("glb" | "gltf" | "vrm") => found.push(path),
                _ if path.is_dir() => folders.push(path),
                _ => {}
            }
        }
    }
    found.sort();
    assert!(!found.is_empty(), "no models in {folder}");
    found
}

/// One JSON value for each file, from a script in `tests/peers`.
pub fn ask_peer(script: &str, files: &[PathBuf]) -> Vec<Value> {
    let script = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/peers")
        .join(script);
    let output = Command::new("node")
        .arg(script)
        .args(files)
        .output()
        .expect("node should be installed");
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    let answers: Vec<Value> = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(answers.len(), files.len());
    answers
}

/// For each file, how many errors of each code the Khronos validator finds. A file that the `gltf`
/// crate rejects, as Bevy then does, also gets the code `GLTF_CRATE_REJECTS`.
pub fn validate(files: &[PathBuf]) -> Vec<Value> {
    let mut reports = ask_peer("validate.mjs", files);
    for (file, report) in files.iter().zip(&mut reports) {
        if ::gltf::Gltf::from_slice(&std::fs::read(file).unwrap()).is_err() {
            report["GLTF_CRATE_REJECTS"] = 1.into();
        }
    }
    reports
}

/// Moves weight at a few vertices of every skinned surface; `widen` gives one of them six
/// influences.
fn edit_everywhere(scene: &mut Scene, widen: bool) {
    let rig = scene.rig.clone();
    for surface in rig.surface_ids() {
        let vertices = rig.surfaces[surface].vertex_count();
        let skins = rig
            .parts
            .iter()
            .filter(|part| part.surface == surface)
            .filter_map(|part| part.skin);
        let Some(joints) = skins.map(|skin| rig.skins[skin].joints.len() as u16).min() else {
            continue;
        };
        for vertex in [0, vertices / 2, vertices - 1] {
            let count = if widen && vertex == 0 { 6 } else { 2 };
            let slots: Vec<(u16, f32)> = (1..=count)
                .map(|step| ((joints * 6 - step) % joints, f32::from(step)))
                .collect();
            edit(scene, surface, VertexIndex::new(vertex), &slots);
        }
    }
}

fn skinned_models() -> Vec<(PathBuf, Opened)> {
    let all = [
        "characters",
        "derived",
        "edge-cases",
        "faults",
        "asset-generator",
    ]
    .into_iter()
    .flat_map(models);
    let opened = all.map(|path| (path.clone(), open(&path).unwrap()));
    opened
        .filter(|(_, opened)| opened.scene.rig.skinned_vertices().next().is_some())
        .collect()
}

fn rescaled(scene: &Scene) -> Scene {
    crate::ops::renormalize(
        scene,
        &Default::default(),
        &crate::ops::Targets::everything(scene).vertices,
    )
    .0
}

fn out_path(folder: &Path, case: &str, name: &std::ffi::OsStr) -> PathBuf {
    std::fs::create_dir_all(folder.join(case)).unwrap();
    folder.join(case).join(name)
}

#[test]
#[ignore = "needs the corpus"]
fn every_file_is_saved_byte_for_byte_without_edits_or_is_refused_with_a_cause() {
    let folder = tempfile::tempdir().unwrap();
    for (at, path) in models("").into_iter().enumerate() {
        match open(&path) {
            Ok(Opened {
                document, scene, ..
            }) => {
                let copy = out_path(folder.path(), &at.to_string(), path.file_name().unwrap());
                document
                    .save(&scene, &copy, Overwrite::IfUnchanged)
                    .unwrap();
                for (name, bytes) in snapshot(copy.parent().unwrap()) {
                    assert!(
                        std::fs::read(path.with_file_name(&name)).unwrap() == bytes,
                        "{name:?} of {path:?}"
                    );
                }
            }
            Err(error) => {
                assert!(
                    path.starts_with(corpus().join("validator"))
                        && error.cause.to_string().len() > 20,
                    "{error}"
                )
            }
        }
    }
}

#[track_caller]
fn assert_all_but_weights_kept(before: &Opened, after: &Opened, name: &Path) {
    let old = &before.scene.rig;
    let new = &after.scene.rig;
    let content = |rig: &Rig| {
        let mut surfaces = rig.surfaces.clone();
        for surface in surfaces.iter_mut() {
            surface.was_draco = false;
        }
        format!("{:?}", (surfaces, &rig.skins, &rig.clips))
    };
    assert!(content(old) == content(new), "{name:?}");
    let storage = [
        "accessors",
        "bufferViews",
        "buffers",
        "meshes",
        "images",
        "extensionsUsed",
        "extensionsRequired",
    ];
    for (key, value) in json::members(&before.document.original.json)
        .filter(|(key, _)| !storage.contains(&key.as_str()))
    {
        assert!(
            after.document.original.json[key] == *value,
            "{key} of {name:?}"
        );
    }
    for (old, new) in old.images.iter().zip(&new.images) {
        assert_eq!(old.source.is_some(), new.source.is_some(), "{name:?}");
        if let (Some(ImageSource::Embedded(old)), Some(ImageSource::Embedded(new))) =
            (&old.source, &new.source)
        {
            assert!(**old == **new, "an image of {name:?}");
        }
    }
}

/// A save rescales the rows that Draco's rounding had left slightly off, so those need only be
/// close.
#[track_caller]
fn assert_weights_read_back(saved: &Scene, edited: &Scene, is_draco: bool, path: &Path) {
    let saved_rows = rows(saved).concat();
    let edited_rows = rows(edited).concat();
    for (saved, edited) in saved_rows.iter().zip(&edited_rows) {
        let rescaled = is_draco
            && edited
                .used()
                .all(|each| (saved.weight_of(each.joint) - each.weight).abs() < 0.01);
        assert!(
            saved == edited || rescaled,
            "{path:?}: {saved:?} for {edited:?}"
        );
    }
}

#[test]
#[ignore = "needs the corpus and the Khronos validator"]
fn edits_read_back_and_add_no_validator_error() {
    let folder = tempfile::tempdir().unwrap();
    let mut files = Vec::new();
    for (at, (path, mut opened)) in skinned_models().into_iter().enumerate() {
        let is_draco = opened.document.extensions().any(|name| name == draco::NAME);
        let converted = if opened.document.original.container.is_glb {
            "other.gltf"
        } else {
            "other.glb"
        };
        files.push(path.clone());
        for (widen, name) in [
            (false, path.file_name().unwrap()),
            (true, converted.as_ref()),
        ] {
            edit_everywhere(&mut opened.scene, widen);
            let out = out_path(folder.path(), &at.to_string(), name);
            opened
                .document
                .save(&opened.scene, &out, Overwrite::IfUnchanged)
                .unwrap();
            let saved = open(&out).unwrap();
            assert_all_but_weights_kept(&opened, &saved, &path);
            assert_weights_read_back(&saved.scene, &opened.scene, is_draco, &path);
            files.push(out);
        }
    }
    let reports = validate(&files);
    for (files, reports) in files.chunks(3).zip(reports.chunks(3)) {
        // The validator counts a bad sum once for each set, so after widening only the kinds
        // compare.
        let kinds = json::members(&reports[2]).map(|(code, _)| (code, Some(1)));
        let counts = json::members(&reports[1]).map(|(code, count)| (code, count.as_u64()));
        for (code, count) in counts.chain(kinds) {
            assert!(
                count <= reports[0][code].as_u64(),
                "{code} is new in a save of {:?}: {reports:?}",
                files[0]
            );
        }
    }
}

#[test]
#[ignore = "needs the corpus and the Khronos validator"]
fn renormalizing_the_robot_clears_its_752_errors() {
    let original = corpus().join("characters/robot-expressive.glb");
    let folder = tempfile::tempdir().unwrap();
    let Opened {
        document,
        mut scene,
        ..
    } = open(&original).unwrap();
    scene = rescaled(&scene);
    let fixed = folder.path().join("robot.glb");
    document
        .save(&scene, &fixed, Overwrite::IfUnchanged)
        .unwrap();
    let reports = validate(&[original, fixed]);
    assert_eq!(reports[0]["ACCESSOR_WEIGHTS_NON_NORMALIZED"], 752);
    assert!(
        json::members(&reports[1])
            .all(|(code, _)| !code.contains("WEIGHTS") && !code.contains("JOINTS")),
        "{reports:?}"
    );
}

#[test]
#[ignore = "needs the corpus and three.js"]
fn three_js_poses_saved_characters_as_rigscope_does() {
    let folder = tempfile::tempdir().unwrap();
    let mut saves = Vec::new();
    for (at, path) in models("characters").into_iter().enumerate() {
        let Opened {
            document,
            mut scene,
            ..
        } = open(&path).unwrap();
        scene = rescaled(&scene);
        edit_everywhere(&mut scene, false);
        let out = folder.path().join(format!("{at}.glb"));
        document.save(&scene, &out, Overwrite::IfUnchanged).unwrap();
        saves.push((out, scene));
    }
    assert_three_js_agrees(&saves);
}

/// Checks that three.js poses each GLB as we pose the scene that it should hold.
pub fn assert_three_js_agrees(saves: &[(PathBuf, Scene)]) {
    let files: Vec<PathBuf> = saves.iter().map(|(path, _)| path.clone()).collect();
    for ((path, scene), answer) in saves.iter().zip(ask_peer("three-pose.mjs", &files)) {
        let rig = &scene.rig;
        let source = json::number(&answer["time"]).map_or(PoseSource::Rest, |time_secs| {
            PoseSource::Clip { clip: 0, time_secs }
        });
        let posed = Posed::new(scene, &Pose::new(rig, source), Method::Lbs);
        let tolerance = 1e-4 * posed.bounds(&rig.default_visibility()).diagonal();
        assert!(json::list(&answer["points"]).len() >= 3, "{path:?}");
        for point in json::list(&answer["points"]) {
            let [node, primitive, vertex, x, y, z] = json::numbers(point).unwrap();
            let draws = |part: PartId| {
                rig.surface_of(part)
                    .primitives
                    .iter()
                    .any(|each| each.file_index == primitive as usize)
            };
            let part = rig
                .part_ids()
                .find(|&part| rig.parts[part].node.0 == node as u32 && draws(part))
                .unwrap();
            let distance = posed.parts[part][vertex as usize].distance(glam::vec3(x, y, z));
            assert!(
                distance <= tolerance,
                "{path:?}: {point} is {distance} away"
            );
        }
    }
}

#[test]
fn the_sample_is_valid_gltf_and_its_twin_has_only_bad_sums() {
    let assets = Path::new(env!("CARGO_MANIFEST_DIR")).join("assets");
    let reports = validate(&["sample.glb", "sample-faulty.glb"].map(|name| assets.join(name)));
    assert_eq!(
        reports,
        [
            serde_json::json!({}),
            serde_json::json!({"ACCESSOR_WEIGHTS_NON_NORMALIZED": 43})
        ]
    );
}
