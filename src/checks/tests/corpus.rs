//! Tests against the corpus: its planted faults, the validator's reports and real characters.

use serde_json::Value;

use super::*;
use crate::animation::{Pose, damage_moments};
use crate::formats::Overwrite;
use crate::formats::tests::corpus::{corpus, models, validate};
use crate::model::{Row, VertexId, sorted_set};
use crate::ops::{Delta, LimitErrors, Targets, fit_limit, top_limit};

pub(super) fn open(path: &str) -> Scene {
    formats::open(&corpus().join(path)).unwrap().scene
}

pub(super) fn read_json(path: &std::path::Path) -> Value {
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

/// The vertices of one planted fault, from their list in a truth file.
pub(super) fn planted_site(indices: &Value) -> Vec<VertexId> {
    let vertex = |index: &Value| vertex_of(0, index.as_u64().unwrap() as usize);
    indices.as_array().unwrap().iter().map(vertex).collect()
}

pub(super) fn mean_distance(one: &Scene, other: &Scene, vertices: &[VertexId]) -> f32 {
    let moments = damage_moments(&one.rig);
    let at = |spec: &crate::animation::PoseSpec| {
        let poses = [one, other].map(|scene| Pose::new(&scene.rig, spec.clone()));
        vertices
            .iter()
            .map(|&vertex| {
                poses[0]
                    .place(one, vertex)
                    .distance(poses[1].place(other, vertex))
            })
            .sum::<f32>()
    };
    moments.iter().map(at).sum::<f32>() / (moments.len() * vertices.len()) as f32
}

#[test]
#[ignore = "needs the corpus and the Khronos validator"]
fn planted_faults_are_found_told_apart_by_diff_and_repaired() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["dragon", "horse", "human-male", "mannequin"] {
        let truth = read_json(&corpus().join(format!("faults/{name}-planted.truth.json")));
        let clean = open(&format!("characters/{name}.glb"));
        let planted = formats::open(&corpus().join(format!("faults/{name}-planted.glb"))).unwrap();
        // The mannequin is published with its normals turned.
        assert_eq!(
            faults(&clean),
            Vec::from_iter((name == "mannequin").then_some("normals"))
        );
        let found = findings(&planted.scene);
        let mut all = Vec::new();
        for (code, sites) in truth["faults"].as_object().unwrap() {
            for site in sites.as_array().unwrap().iter().map(planted_site) {
                let names_it = |finding: &Finding| {
                    finding.check.code == code
                        && finding.vertices().any(|vertex| site.contains(&vertex))
                };
                assert!(found.iter().any(names_it), "{name}: {code} {site:?}");
                all.extend(site);
            }
        }
        let all = sorted_set(all);
        // A split seam lists every copy, of which one was changed.
        let altered: Vec<_> = all
            .iter()
            .copied()
            .filter(|&vertex| clean.row(vertex) != planted.scene.row(vertex))
            .collect();
        assert_eq!(
            Comparison::new(&clean, &planted.scene)
                .differences(&clean, &Progress::default())
                .unwrap()
                .changed,
            altered
        );

        let path = folder.path().join("fixed.glb");
        planted
            .document
            .save(
                &fixed(&planted.scene, repairable(Tier::All)),
                &path,
                Overwrite::Always,
            )
            .unwrap();
        let repaired = formats::open(&path).unwrap().scene;
        let left =
            mean_distance(&clean, &repaired, &all) / mean_distance(&clean, &planted.scene, &all);
        println!("{name}: {:.3}% of the error is left", left * 100.0);
        assert!(
            left <= 0.003
                && Delta::between(&repaired, &fixed(&repaired, repairable(Tier::All))).is_empty()
        );
        assert!(
            clean
                .rig
                .skinned_vertices()
                .all(|vertex| all.contains(&vertex) || repaired.row(vertex) == clean.row(vertex))
        );
        assert_eq!(validate(&[path]), [serde_json::json!({})]);
    }
}

#[test]
#[ignore = "needs the corpus"]
fn a_soft_stroke_of_the_arm_on_the_belly_is_stray() {
    let clean = open("characters/human-male.glb");
    let arm = clean
        .rig
        .bones()
        .find(|&bone| clean.rig.nodes.label(bone) == "upperarm_l")
        .unwrap();
    let belly = glam::vec3(0.08, 1.19, 0.09);
    let share = |vertex| 0.4 - 4.0 * clean.rig.position(vertex).distance(belly);
    let painted: Vec<_> = clean
        .rig
        .skinned_vertices()
        .filter(|&vertex| share(vertex) > 0.02)
        .collect();
    let scene = clean.with_rows(&painted, |_, vertex| {
        let arm = Row::rigid(clean.rig.skins[0].slot(arm)?);
        Row::mix([
            (&clean.row(vertex), 1.0 - share(vertex)),
            (&arm, share(vertex)),
        ])
        .normalized(Default::default())
    });
    let found: Vec<_> = with_code(&scene, "stray-weight")
        .iter()
        .flat_map(Finding::vertices)
        .collect();
    assert!(2 * found.len() > painted.len() && found.iter().all(|vertex| painted.contains(vertex)));
}

#[test]
#[ignore = "needs the corpus"]
fn the_broken_foxes_get_their_causes_and_pose_like_the_fox_again() {
    let fox = open("characters/fox.glb");
    let path = tempfile::NamedTempFile::with_suffix(".glb")
        .unwrap()
        .into_temp_path();
    for cause in ["transposed", "not-inverted", "permuted", "unit-scale"] {
        let broken = formats::open(&corpus().join(format!("faults/fox-bind-{cause}.glb"))).unwrap();
        assert_eq!(serde_json::json!(findings(&broken.scene)[0].cause), cause);
        broken
            .document
            .save(
                &fixed(&broken.scene, repairable(Tier::All)),
                &path,
                Overwrite::Always,
            )
            .unwrap();
        assert!(
            mean_distance(
                &fox,
                &formats::open(&path).unwrap().scene,
                &Targets::everything(&fox).vertices
            ) < 1e-4
        );
    }
}

#[test]
#[ignore = "needs the corpus and the Khronos validator"]
fn real_characters_raise_few_alarms_and_stay_valid_after_fix_all() {
    let folder = tempfile::tempdir().unwrap();
    let mut files = Vec::new();
    let mut stray = 0;
    let mut all = 0;
    let paths = models("characters").into_iter().chain(models("derived"));
    for (at, path) in paths.enumerate() {
        let formats::Opened {
            document, scene, ..
        } = formats::open(&path).unwrap();
        assert!(!faults(&scene).contains(&"bind-matrix"), "{path:?}");
        stray += with_code(&scene, "stray-weight")
            .iter()
            .map(|finding| finding.vertices().count())
            .sum::<usize>();
        all += scene.rig.skinned_vertices().count();
        let out = folder.path().join(format!("{at}.glb"));
        document
            .save(
                &fixed(&scene, repairable(Tier::All)),
                &out,
                Overwrite::Always,
            )
            .unwrap();
        let saved = formats::open(&out).unwrap().scene;
        assert!(
            Delta::between(&saved, &fixed(&saved, repairable(Tier::All))).is_empty(),
            "{path:?}"
        );
        files.extend([path, out]);
    }
    println!("{stray} of {all} vertices are called stray");
    assert!(stray <= 8);
    for (files, reports) in files.chunks(2).zip(validate(&files).chunks(2)) {
        assert!(
            reports[1]
                .as_object()
                .unwrap()
                .iter()
                .all(|(code, count)| count.as_u64() <= reports[0][code].as_u64()),
            "{:?}: {reports:?}",
            files[0]
        );
    }
}

/// The code of the check that must report one of the validator's errors, if any must.
fn counterpart(code: &str, pointer: &str) -> Option<&'static str> {
    Some(match code {
        "ACCESSOR_JOINTS_INDEX_OOB" => "joint-range",
        "ACCESSOR_JOINTS_INDEX_DUPLICATE" => "joint-duplicate",
        "ACCESSOR_WEIGHTS_NEGATIVE" => "weight-invalid",
        "ACCESSOR_WEIGHTS_NON_NORMALIZED" => "weight-sum",
        "ACCESSOR_INVALID_IBM" => "bind-matrix",
        _ if code.starts_with("ACCESSOR_ANIMATION_INPUT") => "key-order",
        _ if code.ends_with("NON_NORMALIZED_QUATERNION") => "quaternion-length",
        _ if pointer.contains("skin") || code.contains("SKIN") || code.contains("JOINTS") => {
            "skin-structure"
        }
        _ if pointer.starts_with("/animations") => "clip-structure",
        _ => return None,
    })
}

#[test]
#[ignore = "needs the corpus"]
fn each_skin_weight_and_key_error_of_the_validator_has_its_counterpart() {
    let mut matched = 0;
    for path in models("validator") {
        let report = read_json(&path.with_extension("gltf.report.json"));
        let errors = report["issues"]["messages"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|message| message["severity"] == 0);
        for error in errors {
            let pointer = error["pointer"].as_str().unwrap_or_default();
            let Some(code) = counterpart(error["code"].as_str().unwrap(), pointer) else {
                continue;
            };
            assert!(
                faults(&formats::open(&path).unwrap().scene).contains(&code),
                "{path:?} lacks {code}"
            );
            matched += 1;
        }
    }
    println!("{matched} errors have their counterpart");
    assert!(matched > 40);
}

#[test]
#[ignore = "needs the corpus"]
fn an_optimizer_makes_only_small_differences() {
    let horse = open("characters/horse.glb");
    let comparison = Comparison::new(&horse, &open("derived/horse-khr-meshopt.glb"));
    let found = comparison
        .differences(&horse, &Progress::default())
        .unwrap();
    assert!(
        comparison.by_position
            && found.lone_vertices == [0, 0]
            && found.changed.is_empty()
            && found.worst_metres < 0.005
    );
}

#[test]
#[ignore = "needs the corpus"]
fn fitting_four_influences_beats_the_largest_four_also_on_clips_it_has_not_seen() {
    for (name, least_gain) in [("horse-8", 1.7), ("dragon-12", 4.0)] {
        let scene = open(&format!("derived/{name}-influences.glb"));
        let rules = Rules::default();
        let everything = Targets::everything(&scene).vertices;
        let weld = scene.rig.weld();
        let fit =
            |scene: &Scene| fit_limit(scene, &rules, &everything, 4, &Progress::default()).unwrap();
        let gain = |truth: &Scene, fitted: &Scene| {
            let [fit, top] = LimitErrors::of(
                truth,
                &everything,
                4,
                [fitted, &top_limit(truth, &rules, &everything, 4)],
            );
            top.rms_mm / fit.rms_mm
        };
        let half =
            |parity| scene.with_rig(|rig| rig.clips.retain(|clip| clip.id.number() % 2 == parity));
        let fitted = fit(&scene);
        let unseen = [0, 1].map(|parity| gain(&half(parity), &fit(&half(1 - parity))));
        let is_speck = |point| {
            fitted.row(weld.vertex(point)).used().any(|each| {
                weld.neighbours(point)
                    .iter()
                    .all(|&other| fitted.row(weld.vertex(other)).weight_of(each.joint) == 0.0)
            })
        };
        let specks = weld.all().filter(|&point| is_speck(point)).count();
        println!(
            "{name}: {:.2} times smaller, {unseen:.2?} on unseen clips, {specks} specks",
            gain(&scene, &fitted)
        );
        assert!(
            gain(&scene, &fitted) >= least_gain
                && unseen.iter().all(|&gain| gain > 1.0)
                && specks * 1000 < weld.len()
        );
        assert!(weld.all().all(|point| {
            weld.copies(point).iter().all(|&copy| {
                fitted.row(copy) == fitted.row(weld.vertex(point))
                    && fitted.row(copy).slots().len() <= 4
            })
        }));
    }
}
