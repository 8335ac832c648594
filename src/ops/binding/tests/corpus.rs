//! Published characters bound again and compared with their own weights, and the files from public
//! reports.

use super::*;
use crate::animation::{BindPose, PoseSpec, character_size, damage_moments};
use crate::formats;
use crate::formats::Overwrite;
use crate::formats::tests::corpus::{corpus, models, validate};
use crate::model::bone_weight;
use crate::ops::skeleton::edits::RemoveBones;
use crate::ops::skeleton::weighted_bones;

fn open(name: &str) -> Scene {
    formats::open(&corpus().join(name)).unwrap().scene
}

/// Poses spread evenly over the clips, or else the generated sweeps.
fn moments(scene: &Scene) -> Vec<PoseSpec> {
    const COUNT: usize = 48;
    let clips = &scene.rig.clips;
    let played = |step: usize| {
        let clip = step * clips.len() / COUNT;
        let share = ((step as f32 + 0.5) * clips.len() as f32 / COUNT as f32).fract();
        PoseSource::Clip {
            clip,
            time_secs: clips[clip].start_secs + share * clips[clip].length_secs(),
        }
        .into()
    };
    let sweeps = damage_moments(&scene.rig);
    if sweeps.iter().any(|spec| spec.motion.is_some()) {
        sweeps
    } else {
        (0..COUNT).map(played).collect()
    }
}

struct Likeness {
    /// The mean distance, as a percentage of the size.
    error: f32,
    /// The 99.9th percentile of the edges' stretch, over the original's.
    stretch: f32,
}

fn likeness(original: &Scene, rebound: &Scene) -> Likeness {
    let rig = &original.rig;
    let weld = rig.weld();
    let bind = Posed::unskinned(rig);
    let size = character_size(rig, &BindPose::new(rig));
    let edges = weld.all().flat_map(|point| {
        weld.neighbours(point)
            .iter()
            .filter(move |&&other| other < point)
            .map(move |&other| [point, other])
    });
    let edges: Vec<[VertexId; 2]> = edges
        .map(|edge| edge.map(|point| weld.vertex(point)))
        .collect();
    let mut distances = Vec::new();
    let mut stretches = [Vec::new(), Vec::new()];
    for spec in moments(original) {
        let posed = [original, rebound]
            .map(|scene| Posed::new(scene, &Pose::new(&scene.rig, spec.clone()), Method::Lbs));
        distances.extend(
            rig.skinned_vertices()
                .map(|vertex| f64::from(posed[0].at(vertex).distance(posed[1].at(vertex)))),
        );
        for (posed, stretches) in posed.iter().zip(&mut stretches) {
            stretches.extend(edges.iter().map(|&[a, b]| {
                posed.at(a).distance(posed.at(b)) / bind.at(a).distance(bind.at(b))
            }));
        }
    }
    let [own, other] = stretches.map(|mut all| {
        let rank = all.len() * 999 / 1000;
        *all.select_nth_unstable_by(rank, f32::total_cmp).1
    });
    Likeness {
        error: (distances.iter().sum::<f64>() / distances.len() as f64) as f32 / size * 100.0,
        stretch: other / own,
    }
}

/// Clears every weight and binds again: to the bones that had weight, or else to those that binding
/// chooses.
fn rebound(scene: &Scene, is_told_bones: bool) -> Scene {
    let weighted = weighted_bones(scene);
    let bones = is_told_bones.then(|| {
        scene
            .rig
            .bones()
            .filter(|bone| weighted[bone.index()])
            .collect()
    });
    let blank = without_weights(scene);
    let rebound = bound(
        &blank,
        Binding {
            bones,
            ..of_all_meshes(scene, WeightSource::Bones)
        },
    );
    let weld = rebound.rig.weld();
    for vertex in rebound.rig.skinned_vertices() {
        assert!(
            !rebound.has_bad_sum(vertex) && (1..=4).contains(&rebound.row(vertex).used().count())
        );
        assert!(
            rebound
                .row(vertex)
                .distance(&rebound.row(weld.vertex(weld.point(vertex).unwrap())))
                < 0.005
        );
    }
    rebound
}

fn median(mut values: Vec<f32>) -> f32 {
    values.sort_by(f32::total_cmp);
    values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
}

#[test]
#[ignore = "needs the corpus"]
fn characters_bound_from_their_bones_come_close_to_their_own_weights() {
    let ten = [
        "cesium-man.glb",
        "fox.glb",
        "kaykit-knight.glb",
        "mannequin.glb",
        "platformer-player.glb",
        "pumpkin-knight",
        "dragon.glb",
        "horse.glb",
        "stag.gltf",
        "farmer-gltfpack.glb",
    ];
    let mut errors_of_ten = Vec::new();
    let mut other_errors = Vec::new();
    let mut worst_stretch = 0.0f32;
    for path in models("characters") {
        let scene = formats::open(&path).unwrap().scene;
        let is_of_ten = ten.iter().any(|name| {
            path.to_string_lossy()
                .contains(&format!("characters/{name}"))
        });
        let told = likeness(&scene, &rebound(&scene, true));
        let untold = likeness(&scene, &rebound(&scene, false)).error;
        println!(
            "{}: {:.3}%, {:.2} times the stretch; {untold:.3}% on bones of its own choice",
            path.file_name().unwrap().display(),
            told.error,
            told.stretch
        );
        if is_of_ten {
            errors_of_ten.push(told.error);
            worst_stretch = worst_stretch.max(told.stretch);
        } else {
            other_errors.push(told.error);
        }
    }
    assert_eq!(errors_of_ten.len(), ten.len());
    let ten = median(errors_of_ten);
    let others = median(other_errors);
    println!(
        "The median is {ten:.3}% on the ten, and {others:.3}% on the others. Stretch: \
         {worst_stretch:.2}"
    );
    assert!(ten < 0.105 && others < 0.085 && worst_stretch < 1.2);
}

#[test]
#[ignore = "needs the corpus"]
fn a_character_of_rigid_blocks_is_bound_as_its_maker_bound_it() {
    let scene = open("characters/kenney-soldier/character-soldier.glb");
    for source in [WeightSource::Auto, WeightSource::Bones] {
        let blank = without_weights(&scene);
        let rebound = bound(&blank, of_all_meshes(&scene, source));
        let unlike = scene
            .rig
            .vertices()
            .filter(|&vertex| rebound.tidy_row(vertex) != scene.tidy_row(vertex));
        assert_eq!(unlike.count(), 0, "from {source:?}");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn an_eye_bone_takes_its_eyeball_and_nothing_else_even_without_a_name() {
    let named = open("characters/valid-avatar-meshopt.glb");
    let bone = |name: &str| {
        named
            .rig
            .bones()
            .find(|&bone| named.rig.nodes[bone].name == name)
            .unwrap()
    };
    let eyes = ["LeftEye", "RightEye"].map(bone);
    let ends = Vec::from_iter(
        named
            .rig
            .bones()
            .filter(|&bone| named.rig.nodes[bone].name.contains("Eye_end")),
    );
    let unnamed = make(&named, RemoveBones { bones: ends }).unwrap().scene;
    let unnamed = unnamed.with_rig(|rig| {
        rig.edit_nodes(|nodes| {
            for eye in eyes {
                nodes[eye.index()].name = format!("bone {}", eye.0);
            }
        })
    });
    for (scene, source) in [
        (&named, WeightSource::Auto),
        (&named, WeightSource::Bones),
        (&unnamed, WeightSource::Auto),
    ] {
        let blank = without_weights(scene);
        let rebound = bound(&blank, of_all_meshes(scene, source));
        for (eye, mesh) in eyes.into_iter().zip(["h_L_eye", "h_R_eye"]) {
            for vertex in scene.rig.skinned_vertices() {
                let label = scene.rig.part_label(vertex.part());
                assert_eq!(
                    bone_weight(&rebound, eye, vertex),
                    f32::from(label == mesh),
                    "{label}, from {source:?}"
                );
            }
        }
    }
}

#[test]
#[ignore = "needs the corpus and the Khronos validator"]
fn a_body_that_lost_its_skin_is_found_and_becomes_like_its_twin() {
    let opened = formats::open(&corpus().join("reports/skin-dropped.glb")).unwrap();
    assert_eq!(
        with_code(&opened.scene, "unbound-mesh")[0].severity,
        Severity::Warning
    );
    let out = tempfile::NamedTempFile::with_suffix(".glb")
        .unwrap()
        .into_temp_path();
    opened
        .document
        .save(
            &bound(&opened.scene, Binding::of(BindScope::Unbound)),
            &out,
            Overwrite::Always,
        )
        .unwrap();
    let error = likeness(
        &open("reports/skin-dropped-clean.glb"),
        &formats::open(&out).unwrap().scene,
    )
    .error;
    println!("{error:.3}%");
    assert!(error < 0.1);
    assert_eq!(validate(&[out.to_path_buf()]), [serde_json::json!({})]);
}

#[test]
#[ignore = "needs the corpus"]
fn the_jacket_is_poked_through_until_it_follows_the_body() {
    let scene = open("reports/jacket-pokes.glb");
    let found = with_code(&scene, "poke-through");
    println!("{}", found[0].sentence(&scene.rig));
    assert_eq!((found.len(), found[0].severity), (1, Severity::Warning));
    // A dense sampling of the posed jacket puts the furthest vertex 18 to 21 mm from it.
    assert!((18.0..=21.0).contains(&found[0].damage_mm().unwrap()));
    assert!(with_code(&scene, "stray-weight").is_empty());
    let cured = make(&scene, found[0].edit.clone().unwrap()).unwrap().scene;
    assert!(
        with_code(&cured, "poke-through").is_empty()
            && with_code(&open("reports/jacket-pokes-clean.glb"), "poke-through").is_empty()
    );
}

#[test]
#[ignore = "needs the corpus"]
fn no_published_file_is_warned_of_an_unbound_mesh_or_of_poking() {
    let mut warnings = Vec::new();
    for path in ["characters", "derived", "edge-cases", "asset-generator"]
        .into_iter()
        .flat_map(models)
    {
        let Ok(formats::Opened { scene, .. }) = formats::open(&path) else {
            continue;
        };
        let findings = diagnose(&scene, Engine::GLTF, &Progress::default()).unwrap();
        for finding in findings
            .iter()
            .filter(|finding| ["unbound-mesh", "poke-through"].contains(&finding.check.code))
        {
            let line = format!(
                "{}: {}",
                path.file_name().unwrap().display(),
                finding.sentence(&scene.rig)
            );
            println!("{:?} {line}", finding.severity);
            if finding.severity > Severity::Info {
                warnings.push(line);
            }
        }
    }
    assert_eq!(warnings, [""; 0]);
}
