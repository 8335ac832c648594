//! The findings and edits on published characters, and on the files from public reports.

use glam::Mat4;

use super::*;
use crate::animation::{BindPose, character_size};
use crate::formats;
use crate::formats::Overwrite;
use crate::formats::tests::corpus::{corpus, models};
use crate::model::{Local, Transform};
use crate::ops::clips::edits::{CloseLoop, PlayInPlace, RescaleKeys, Simplify};

fn open(name: &str) -> Scene {
    formats::open(&corpus().join(name)).unwrap().scene
}

fn size_of(scene: &Scene) -> f32 {
    character_size(&scene.rig, &BindPose::new(&scene.rig))
}

fn borrowed(lender: &Scene, scene: &Scene) -> Scene {
    let bare = scene.with_rig(|rig| rig.clips.clear());
    let borrowing = Borrowing::new(vec![("other.glb".to_owned(), lender.clone())], &bare);
    make(&bare, borrowing).unwrap().scene
}

#[test]
#[ignore = "needs the corpus"]
fn the_reported_clips_are_found_and_become_their_twins() {
    for (name, code, change) in [
        ("applied-scale", "key-unit", AnyEdit::from(RescaleKeys)),
        ("root-motion", "root-motion", PlayInPlace.into()),
    ] {
        let faulty = open(&format!("reports/{name}.glb"));
        let twin = open(&format!("reports/{name}-clean.glb"));
        assert_eq!(codes(&faulty), [code]);
        assert_eq!(codes(&twin), [""; 0]);
        assert!(worst_difference(&twin, &changed(&faulty, change), 0, 61) < 1e-5);
    }
    let open_end = open("reports/loop-open-end.glb");
    assert_eq!(
        motion_findings(&open_end)[0].damage_mm().map(f64::round),
        Some(295.0)
    );
    let closed = changed(&open_end, CloseLoop);
    assert!(furthest(&points(&closed, 0, 0.0), &points(&closed, 0, 9.0)) < 1e-5);
}

#[test]
#[ignore = "needs the corpus"]
fn the_published_clips_get_no_warning_but_for_their_true_pops() {
    let mut warnings = Vec::new();
    for path in models("characters") {
        let scene = formats::open(&path).unwrap().scene;
        let found = motion_findings(&scene)
            .into_iter()
            .filter(|finding| finding.severity > Severity::Info);
        warnings.extend(found.map(|finding| finding.sentence(&scene.rig)));
    }
    assert_eq!(
        warnings,
        ["Foot.R jumps by 169° for one key, 450 mm off at 1.20 s of Roll."]
    );
}

/// The same character without clips, in another unit, with every bone's axes turned at random.
fn with_turned_axes(scene: &Scene) -> Scene {
    let rig = &scene.rig;
    let change = |node: NodeId| {
        let turn = Quat::from_scaled_axis(Vec3::from(
            [1.3, 2.9, 4.7].map(|rate| 2.0 * (rate * (node.0 + 1) as f32).sin()),
        ));
        if rig.is_bone(node) {
            Mat4::from_scale_rotation_translation(Vec3::splat(0.01), turn, Vec3::ZERO)
        } else {
            Mat4::IDENTITY
        }
    };
    scene.with_rig(|turned| {
        turned.edit_nodes(|nodes| {
            for (id, node) in rig.nodes.iter() {
                let above = node
                    .parent
                    .map_or(Mat4::IDENTITY, |parent| change(parent).inverse());
                nodes[id.index()].rest = Local::Parts(
                    Local::Matrix(above * node.rest.parent_from_node() * change(id)).parts(),
                );
            }
        });
        for skin in turned.skins.iter_mut() {
            for (&joint, matrix) in skin.joints.iter().zip(&mut skin.joint_from_mesh) {
                *matrix = change(joint).inverse() * *matrix;
            }
        }
    })
}

#[test]
#[ignore = "needs the corpus"]
fn clips_survive_a_copy_of_their_character_whose_bone_axes_are_turned_at_random() {
    for name in [
        "cesium-man",
        "dragon",
        "farmer-gltfpack",
        "fox",
        "fox-49-joints",
        "horse",
        "kaykit-knight",
        "mannequin",
        "orc-meshopt",
        "platformer-player",
        "wolf-gltfpack",
    ] {
        let scene = open(&format!("characters/{name}.glb"));
        let retargeted = borrowed(&scene, &with_turned_axes(&scene));
        assert_eq!(retargeted.rig.clips.len(), scene.rig.clips.len());
        let worst = (0..scene.rig.clips.len())
            .map(|clip| worst_difference(&scene, &retargeted, clip, 7))
            .fold(0.0, f32::max)
            / size_of(&scene);
        println!("{name}: {:.3}%", worst * 100.0);
        // Its thighs stretch by a third along one axis, which no key can do along other axes.
        let limit = if name == "mannequin" { 0.02 } else { 0.005 };
        assert!(worst < limit, "{name}: {worst}");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn a_clip_made_for_a_t_pose_plays_the_same_on_an_a_pose() {
    let scene = open("reports/root-motion-clean.glb");
    let rig = &scene.rig;
    let lowered = |name: &str, sign: f32| {
        let bone = rig
            .bones()
            .find(|&bone| rig.nodes[bone].name == name)
            .unwrap();
        let rest = Pose::new(rig, PoseSource::Rest);
        let (_, frame, _) = rest.world(bone).to_scale_rotation_translation();
        let offset = Transform {
            rotation: frame.inverse() * Quat::from_rotation_z(0.8 * sign) * frame,
            ..Transform::IDENTITY
        };
        (bone, offset)
    };
    let offsets = [lowered("LeftArm", -1.0), lowered("RightArm", 1.0)].into();
    let pose = Pose::new(
        rig,
        crate::animation::PoseSpec {
            offsets,
            ..Default::default()
        },
    );
    let a_posed = scene.with_rig(|rig| {
        rig.edit_nodes(|nodes| {
            for (node, local) in nodes.iter_mut().zip(&pose.locals) {
                node.rest = *local;
            }
        });
        rig.skins[0].joint_from_mesh = rig.skins[0]
            .joints
            .iter()
            .map(|&joint| pose.world(joint).inverse())
            .collect();
    });
    let retargeted = borrowed(&scene, &a_posed);
    for time_secs in [0.0, 0.31, 0.77] {
        let [one, other] = [&scene, &retargeted]
            .map(|scene| Pose::new(&scene.rig, PoseSource::Clip { clip: 0, time_secs }));
        for bone in rig.bones() {
            assert!(one.origin(bone).distance(other.origin(bone)) < 1e-3);
            // Where a limb points says nothing of its roll, and these arms are slightly bent.
            assert!(one.world(bone).abs_diff_eq(other.world(bone), 0.04));
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn a_walk_goes_to_a_vrm_that_faces_the_other_way_with_its_limbs_and_hips_in_step() {
    let walker = open("reports/root-motion.glb");
    let avatar = borrowed(&walker, &open("characters/godette.vrm"));
    let of_avatar = |role| avatar.rig.humanoid.as_ref().unwrap().node_of(role).unwrap();
    let of_walker = |name| {
        walker
            .rig
            .bones()
            .find(|&bone| walker.rig.nodes[bone].name == name)
            .unwrap()
    };
    let [own, other] = [&avatar, &walker].map(|scene| {
        Pose::new(
            &scene.rig,
            PoseSource::Clip {
                clip: 0,
                time_secs: 0.8,
            },
        )
    });
    for (roles, names) in [
        (["leftUpperLeg", "leftLowerLeg"], ["LeftUpLeg", "LeftLeg"]),
        (
            ["rightLowerArm", "rightHand"],
            ["RightForeArm", "RightHand"],
        ),
    ] {
        let way = (own.origin(of_avatar(roles[1])) - own.origin(of_avatar(roles[0]))).normalize();
        let expected =
            (other.origin(of_walker(names[1])) - other.origin(of_walker(names[0]))).normalize();
        assert!(
            way.angle_between(expected * Vec3::new(-1.0, 1.0, -1.0))
                .to_degrees()
                < 5.0,
            "{way} for {expected}"
        );
    }
    assert!((-1.3..-0.5).contains(&own.origin(of_avatar("hips")).z));
}

#[test]
#[ignore = "needs the corpus"]
fn simplified_characters_are_smaller_and_within_the_distance_on_every_vertex() {
    for name in [
        "cesium-man",
        "emoji-heart",
        "fox",
        "horse",
        "mannequin",
        "robot-expressive",
        "wolf-gltfpack",
    ] {
        let path = corpus().join(format!("characters/{name}.glb"));
        let opened = formats::open(&path).unwrap();
        let metres = 1e-3 * size_of(&opened.scene);
        let out = tempfile::NamedTempFile::with_suffix(".glb")
            .unwrap()
            .into_temp_path();
        let simplified = changed(
            &opened.scene,
            Simplify {
                millimetres: metres * 1000.0,
            },
        );
        opened
            .document
            .save(&simplified, &out, Overwrite::Always)
            .unwrap();
        let saved = formats::open(&out).unwrap().scene;
        for (at, clip) in opened.scene.rig.clips.iter().enumerate() {
            let worst = worst_difference(&opened.scene, &saved, at, 23);
            assert!(worst <= metres, "{name}");
            assert_eq!(saved.rig.clips[at].end_secs, clip.end_secs, "{name}");
        }
        // gltfpack has stored the wolf's keys in fewer bits than Simplify writes.
        let is_smaller = out.metadata().unwrap().len() < path.metadata().unwrap().len();
        assert_eq!(is_smaller, name != "wolf-gltfpack", "{name}");
    }
}
