//! The edits on real characters, judged from the saved files.

use std::path::{Path, PathBuf};

use super::*;
use crate::animation::{BindPose, Sides};
use crate::checks;
use crate::checks::Plan;
use crate::engines::Engine;
use crate::formats;
use crate::formats::tests::corpus::{ask_peer, assert_three_js_agrees, corpus, models, validate};
use crate::formats::{Opened, Overwrite};
use crate::ops::EditError;
use crate::ops::Rules;
use crate::ops::skeleton::edits::{ApplyScale, DropUnused, MergeDuplicates, Reduce, RemoveBones};

fn open(name: &str) -> Opened {
    formats::open(&corpus().join(name)).unwrap()
}

/// Saves the scene and opens it again.
fn through_file(opened: &Opened, scene: &Scene, path: &Path) -> Scene {
    opened
        .document
        .save(scene, path, Overwrite::Always)
        .unwrap();
    formats::open(path).unwrap().scene
}

fn reopened(name: &str, edit: impl FnOnce(&Scene) -> Scene) -> Scene {
    let opened = open(name);
    through_file(
        &opened,
        &edit(&opened.scene),
        &tempfile::NamedTempFile::with_suffix(".glb")
            .unwrap()
            .into_temp_path(),
    )
}

fn cured(scene: &Scene, code: &str) -> Scene {
    checks::fix(
        scene,
        &Rules::default(),
        &Plan::only(|each| each == code),
        &Progress::default(),
    )
    .unwrap()
    .scene
}

fn count_of(scene: &Scene, code: &str) -> usize {
    let findings = checks::diagnose(scene, Engine::GLTF, &Progress::default()).unwrap();
    findings
        .iter()
        .filter(|finding| finding.check.code == code)
        .count()
}

/// An edited character that was saved and opened again.
struct Save {
    /// The place of its original among the sources.
    source: usize,
    path: PathBuf,
    scene: Scene,
}

#[test]
#[ignore = "needs the corpus, the Khronos validator and three.js"]
fn every_edit_leaves_every_character_valid_and_the_lossless_ones_move_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let sources = [
        models("characters"),
        vec![corpus().join("reports/mannequin-centimetres.glb")],
    ]
    .concat();
    let mut saves: Vec<Save> = Vec::new();
    for (source, path) in sources.iter().enumerate() {
        let opened = formats::open(path).unwrap();
        // Sums are mended first, because three.js rescales them, and so does a save of Draco.
        let scene = &cured(&opened.scene, "weight-sum");
        let rig = &scene.rig;
        let inner = rig
            .bones()
            .filter(|&bone| rig.parent_bone(bone).is_some())
            .nth(rig.bones().count() / 3);
        let keep = BTreeSet::new;
        let count = (rig.bones().count() * 3).div_ceil(4);
        let edits: [(AnyEdit, bool); 5] = [
            (ApplyScale.into(), true),
            (DropUnused { keep: keep() }.into(), true),
            (MergeDuplicates.into(), true),
            (
                RemoveBones {
                    bones: Vec::from_iter(inner),
                }
                .into(),
                false,
            ),
            (
                Reduce {
                    count,
                    keep: keep(),
                }
                .into(),
                false,
            ),
        ];
        let is_too_few =
            |error: &EditError| matches!(error.refusal(), Some(SkeletonError::TooFew { .. }));
        for (edit, is_lossless) in edits {
            let edited = match make(scene, edit.clone()) {
                Ok(changed) if changed.scene.rig.revision == rig.revision => continue,
                Ok(changed) => changed.scene,
                Err(EditError::Missing { .. }) if inner.is_none() => continue,
                Err(error) if is_too_few(&error) && rig.humanoid.is_some() => continue,
                Err(error) => panic!("{path:?}: {error}"),
            };
            let out = folder.path().join(format!("{}.glb", saves.len()));
            let saved = through_file(&opened, &edited, &out);
            let moved = errors(if is_lossless { scene } else { &edited }, &saved).worst;
            assert!(moved < 1e-4, "{edit:?} moves {path:?} by {moved}");
            if edit.is::<ApplyScale>() {
                let rest = Pose::new(&saved.rig, PoseSource::Rest);
                assert!(
                    saved
                        .rig
                        .bones()
                        .all(|bone| (rest.world(bone).x_axis.length() - 1.0).abs() < 1e-3),
                    "{path:?}"
                );
            }
            saves.push(Save {
                source,
                path: out,
                scene: saved,
            });
        }
    }
    let files: Vec<PathBuf> = saves.iter().map(|save| save.path.clone()).collect();
    let before = validate(&sources);
    for (save, report) in saves.iter().zip(validate(&files)) {
        let codes = report.as_object().unwrap().keys();
        assert!(
            codes
                .clone()
                .all(|code| !before[save.source][code].is_null()),
            "{:?}: {report}",
            sources[save.source]
        );
    }
    // three.js cannot decode Draco here.
    let was_draco = |save: &Save| save.scene.rig.surfaces.iter().any(|each| each.was_draco);
    let decodable = saves.into_iter().filter(|save| !was_draco(save));
    assert_three_js_agrees(&Vec::from_iter(
        decodable.map(|save| (save.path, save.scene)),
    ));
}

#[test]
#[ignore = "needs the corpus"]
fn at_24_bones_the_error_is_no_worse_than_the_documented_one() {
    for (name, percent) in [("horse", 0.38), ("dragon", 0.25)] {
        let name = format!("characters/{name}.glb");
        let scene = open(&name).scene;
        let edit = Reduce {
            count: 24,
            keep: BTreeSet::new(),
        };
        let edited = run(&scene, edit.clone());
        let reduced = reopened(&name, |scene| run(scene, edit));
        let error = errors(&scene, &reduced).rms * 100.0;
        let sides = Sides::new(&scene.rig, &BindPose::new(&scene.rig));
        let is_lopsided = |bone: &NodeId| {
            sides.partners[bone.index()].is_some_and(|partner| !edited.rig.is_bone(partner))
        };
        let lopsided = edited.rig.bones().filter(is_lopsided).count();
        let faults = ["seam-split", "stray-weight", "noisy-weights"]
            .map(|code| (count_of(&scene, code), count_of(&reduced, code)));
        println!(
            "{name}: {error:.3}% RMS, {lopsided} bones without their opposite, faults before \
             and after {faults:?}"
        );
        assert_eq!(reduced.rig.bones().count(), 24);
        assert!(error <= percent * 1.15);
        assert!(lopsided <= 3);
        let (split_before, split_after) = faults[0];
        assert!(split_after <= split_before);
    }
}

#[test]
#[ignore = "needs the corpus"]
fn at_24_bones_a_humanoid_keeps_its_spine_neck_head_and_whole_limbs() {
    // `*` stands for each side.
    let unreal = "pelvis spine_01 spine_02 spine_03 neck_01 head upperarm_* lowerarm_* hand_* \
         thigh_* calf_* foot_*";
    let cases = [
        (
            "mannequin",
            "pelvis spine_01 spine_02 neck_01 head upperarm.* lowerarm.* hand.* thigh.* calf.* \
             foot.*",
            ["l", "r"],
        ),
        (
            "farmer-gltfpack",
            "Hips Abdomen Torso Chest Neck Head UpperArm.* LowerArm.* Wrist.* UpperLeg.* \
             LowerLeg.* Foot.*",
            ["L", "R"],
        ),
        (
            "orc-meshopt",
            "Hips Abdomen Torso Neck Head UpperArm.* LowerArm.* UpperLeg.* LowerLeg.* Foot.*",
            ["L", "R"],
        ),
        (
            "valid-avatar-meshopt",
            "Hips Spine Spine1 Spine2 Neck Head *Arm *ForeArm *Hand *UpLeg *Leg *Foot",
            ["Left", "Right"],
        ),
        ("human-male", unreal, ["l", "r"]),
        ("sintel", unreal, ["l", "r"]),
    ];
    let mut faults = Vec::new();
    for (name, body, sides) in cases {
        let scene = open(&format!("characters/{name}.glb")).scene;
        let reduced = run(
            &scene,
            Reduce {
                count: 24,
                keep: BTreeSet::new(),
            },
        );
        let kept = Vec::from_iter(
            reduced
                .rig
                .bones()
                .map(|bone| reduced.rig.nodes[bone].name.clone()),
        );
        let wanted = body
            .split(' ')
            .flat_map(|bone| sides.map(|side| bone.replace('*', side)));
        faults.extend(
            wanted
                .filter(|bone| !kept.contains(bone))
                .map(|bone| format!("{name} lost {bone}")),
        );
        let error = errors(&scene, &reduced).rms * 100.0;
        println!("{name}: {error:.3}% RMS");
        if error >= 0.36 {
            faults.push(format!("{name} is off by {error}%"));
        }
    }
    assert_eq!(faults, [""; 0]);
}

#[test]
#[ignore = "needs the corpus"]
fn the_reported_files_become_their_twins() {
    let metres = reopened("reports/mannequin-centimetres.glb", |scene| {
        cured(scene, "joint-scale")
    });
    let rest = Pose::new(&metres.rig, PoseSource::Rest);
    assert!((rest.world(NodeId(0)).x_axis.length() - 1.0).abs() < 1e-4);
    assert!(errors(&open("reports/mannequin-centimetres.glb").scene, &metres).worst < 1e-4);

    let merged = reopened("reports/second-skeleton.glb", |scene| {
        cured(scene, "duplicate-skeleton")
    });
    let twin = open("reports/second-skeleton-clean.glb").scene;
    assert_eq!(merged.rig.nodes.len(), twin.rig.nodes.len());
    assert_eq!(merged.rig.skins.len(), 1);
    assert!(errors(&twin, &merged).worst < 1e-6);

    let dropped = reopened("reports/too-many-joints.glb", |scene| {
        cured(scene, "unused-joint")
    });
    assert_eq!(dropped.rig.skins[0].joints.len(), 114);
    assert_eq!(dropped.rig.nodes.len(), 116);
    assert_eq!(
        errors(&open("reports/too-many-joints.glb").scene, &dropped).worst,
        0.0
    );

    for first in ["unweighted", "unused-joint", "stray-weight"] {
        let filled = reopened("reports/neutral-bone.glb", |scene| {
            cured(&cured(scene, first), "unweighted")
        });
        assert_eq!(filled.rig.skins[0].joints.len(), 19);
    }

    let turned = reopened("reports/mirrored-inside-out.glb", |scene| {
        cured(scene, "inside-out")
    });
    for pad in &turned.rig.surfaces[1..] {
        let corners = pad
            .triangles()
            .map(|corners| corners.map(|corner| pad.positions[corner as usize]));
        let litres: f32 = corners
            .map(|[a, b, c]| a.dot(b.cross(c)) / 6.0 * 1000.0)
            .sum();
        assert!((litres - 2.25).abs() < 0.01, "{litres}");
    }
    assert_eq!(count_of(&turned, "inside-out"), 0);
}

#[test]
#[ignore = "needs the corpus and three-vrm"]
fn three_vrm_finds_the_same_humanoid_and_springs_after_bones_have_gone() {
    let folder = tempfile::tempdir().unwrap();
    let opened = open("characters/godette.vrm");
    let count = opened
        .scene
        .rig
        .bones()
        .filter(|bone| opened.scene.rig.pins.by_node.contains_key(bone))
        .count()
        + 1;
    let reduced = run(
        &opened.scene,
        Reduce {
            count,
            keep: BTreeSet::new(),
        },
    );
    let path = folder.path().join("reduced.vrm");
    assert!(through_file(&opened, &reduced, &path).rig.nodes.len() < opened.scene.rig.nodes.len());
    let answers = ask_peer(
        "three-vrm-load.mjs",
        &[corpus().join("characters/godette.vrm"), path],
    );
    assert!(answers[0]["humanoid"].as_object().unwrap().len() >= 15);
    assert!(answers[0]["springs"][0].is_array());
    assert_eq!(answers[0], answers[1]);
}
