//! Clips of one body on another, measured on every vertex and joint.

use super::*;
use crate::anatomy::Anatomy;
use crate::animation::BindPose;
use crate::animation::rest_bounds;
use crate::formats;
use crate::formats::tests::corpus::corpus;
use crate::geometry::Bounds;
use crate::ops::Edited;

const HUMANOIDS: [&str; 12] = [
    "characters/cesium-man.glb",
    "characters/farmer-gltfpack.glb",
    "characters/godette.vrm",
    "characters/human-female.glb",
    "characters/kaykit-knight.glb",
    "characters/mannequin.glb",
    "characters/orc-meshopt.glb",
    "characters/platformer-player.glb",
    "characters/valid-avatar-meshopt.glb",
    "fbx/maya_kenney_character_7700_binary.fbx",
    "reports/bones-unnamed.glb",
    "reports/rigify-stretch.glb",
];

fn open(name: &str) -> Scene {
    formats::open(&corpus().join(name)).unwrap().scene
}

fn only(scene: &Scene, clips: &[&str]) -> Scene {
    scene.with_rig(|rig| rig.clips.retain(|clip| clips.contains(&clip.name.as_str())))
}

fn borrowed(source: &Scene, target: &Scene) -> Result<Edited, EditError> {
    let bare = only(target, &[]);
    make(
        &bare,
        Borrowing::new(vec![("other.glb".to_owned(), source.clone())], &bare),
    )
}

/// The lowest vertex of the soles at each of some times, over the character's height.
fn lowest(scene: &Scene, clip: usize) -> Vec<f32> {
    let rest = rest_bounds(scene);
    let played = &scene.rig.clips[clip];
    let bind = BindPose::new(&scene.rig);
    let modelled = Bounds::of(
        scene
            .rig
            .skinned_vertices()
            .map(|vertex| bind.place(&scene.rig, vertex)),
    );
    // An ape's knuckles and its club hang nearly as low as its feet.
    let top_of_soles = modelled.min.y + 0.02 * (modelled.max.y - modelled.min.y);
    let is_sole = |&vertex: &_| bind.place(&scene.rig, vertex).y < top_of_soles;
    let soles: Vec<_> = scene.rig.skinned_vertices().filter(is_sole).collect();
    let at = |step: usize| {
        let time_secs = played.start_secs + played.length_secs() * step as f32 / 12.0;
        let pose = Pose::new(&scene.rig, PoseSource::Clip { clip, time_secs });
        let heights = soles.iter().map(|&vertex| pose.place(scene, vertex).y);
        (heights.fold(f32::INFINITY, f32::min) - rest.min.y) / (rest.max.y - rest.min.y)
    };
    (0..12).map(at).collect()
}

#[test]
#[ignore = "needs the corpus"]
fn a_walk_a_run_and_an_idle_keep_their_soles_and_limbs_on_every_humanoid() {
    let source = only(
        &open("characters/farmer-gltfpack.glb"),
        &["Idle", "Run", "Walk"],
    );
    for name in HUMANOIDS {
        let edited = borrowed(&source, &open(name)).unwrap();
        for (clip, verdict) in edited.verdicts.iter().enumerate() {
            let soles = lowest(&source, clip)
                .into_iter()
                .zip(lowest(&edited.scene, clip));
            let worst = soles
                .map(|(theirs, ours)| (theirs - ours).abs())
                .fold(0.0, f32::max);
            println!(
                "{name}: {:.2}% {}",
                worst * 100.0,
                verdict.sentence(&edited.scene.rig)
            );
            let fit = verdict.fit.unwrap();
            // Their legs are under a third of their height, so they bend more to lift a foot clear.
            let has_short_legs = ["knight", "orc", "platformer"]
                .iter()
                .any(|each| name.contains(each));
            let most_degrees = if has_short_legs { 7.0 } else { 5.0 };
            assert!(worst < 0.01 && fit.limb_degrees < most_degrees, "{name}");
            assert!(fit.slide_percent < fit.source_slide_percent + 1.0, "{name}");
            // In the walk, the orc's arms and club reach well below its soles.
            if !name.contains("orc") {
                assert!(fit.sunk_percent < 1.5, "{name}: {fit:?}");
            } else if source.rig.clips[clip].name.contains("Walk") {
                assert!(
                    verdict
                        .sentence(&edited.scene.rig)
                        .contains("into the floor")
                        && !verdict.good
                );
            }
            let channels = &edited.scene.rig.clips[clip].channels;
            assert!(
                name.contains("farmer")
                    || channels.iter().all(|each| each.property != Property::Scale)
            );
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn a_clip_without_a_skin_or_onto_numbered_bones_is_the_clean_walk() {
    let clean = open("reports/root-motion-clean.glb");
    let skinless = open("reports/clip-without-skin.glb");
    let numbered = open("reports/bones-unnamed.glb");
    for (source, target, metres) in [
        (&skinless, &clean, 1e-3),
        (&clean, &numbered, 1e-3),
        (&skinless, &numbered, 0.03),
    ] {
        let worst = worst_difference(&clean, &borrowed(source, target).unwrap().scene, 0, 24);
        println!("{worst}");
        assert!(worst < metres);
    }
}

#[test]
#[ignore = "needs the corpus"]
fn four_legs_pair_with_four_and_not_with_two() {
    let horse = only(&open("characters/horse.glb"), &["Walk"]);
    for name in [
        "fox.glb",
        "fox-49-joints.glb",
        "wolf-gltfpack.glb",
        "stag.gltf",
        "dragon.glb",
    ] {
        let animal = open(&format!("characters/{name}"));
        assert!(Anatomy::of(&animal).unwrap().is_four_legged, "{name}");
        let edited = borrowed(&horse, &animal).unwrap();
        println!("{name}: {:?}", edited.lines);
        assert!(
            edited.verdicts[0].fit.unwrap().floor_percent < 2.0,
            "{name}"
        );
    }
    let refusal = borrowed(&horse, &open("characters/mannequin.glb"))
        .err()
        .unwrap();
    assert!(matches!(
        refusal.refusal(),
        Some(ClipError::OtherKind {
            theirs: 4,
            ours: 2,
            ..
        })
    ));
}

#[test]
#[ignore = "needs the corpus"]
fn a_jump_leaves_the_floor_and_a_walk_travels_on_the_root() {
    let jump = only(&open("characters/orc-meshopt.glb"), &["Jump"]);
    let human = open("characters/human-male.glb");
    let [theirs, ours] = [&jump, &borrowed(&jump, &human).unwrap().scene]
        .map(|scene| lowest(scene, 0).into_iter().fold(0.0, f32::max));
    assert!(
        ours > 0.03 && (ours - theirs).abs() < 0.01,
        "{ours} for {theirs}"
    );

    let walker = borrowed(&open("reports/root-motion.glb"), &human)
        .unwrap()
        .scene;
    let root = walker.rig.bones().next().unwrap();
    let travel = Pose::new(
        &walker.rig,
        PoseSource::Clip {
            clip: 0,
            time_secs: 9.0,
        },
    )
    .origin(root);
    assert!(travel.abs_diff_eq(Vec3::Z * 1.4, 0.05), "{travel}");
}
