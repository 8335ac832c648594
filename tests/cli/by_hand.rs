//! Moving joints, adding and reparenting bones, placing props, and changing the rest pose.

use glam::Vec3;

use super::model::{Model, ask_peer, assert_alike, findings};
use super::results::*;
use super::*;

const MID_WALK: &str = "--clip Walk --time 0.37";

fn sample() -> PathBuf {
    in_project("assets/sample.glb")
}

fn middle(points: &[Vec3]) -> Vec3 {
    points.iter().sum::<Vec3>() / points.len() as f32
}

#[test]
fn a_moved_joint_leaves_the_resting_skin_and_its_children_and_bends_elsewhere() {
    let moved = edited(
        "skeleton",
        &sample(),
        "--move-joint Shin.L=0.11,0.47,0.02 --mirror",
    );
    for (bone, x) in [("Shin.L", 0.11), ("Shin.R", -0.11)] {
        assert!(resting_place(&moved.path, bone).distance(Vec3::new(x, 0.47, 0.02)) < 1e-5);
    }
    let [before, after] = [&sample(), &moved.path].map(|file| resting_place(file, "Foot.L"));
    assert!(before.distance(after) < 1e-5);
    assert!(apart(&sample(), &moved.path, "") < 1e-5);
    assert!(apart(&sample(), &moved.path, "--bind") < 1e-5);
    assert!(apart(&sample(), &moved.path, MID_WALK) > 0.01);
}

#[test]
fn a_snapped_joint_goes_to_the_middle_of_its_limb() {
    let knee = resting_place(&sample(), "Shin.L");
    let flags = format!(
        "--snap --move-joint Shin.L={},{},{}",
        knee.x + 0.04,
        knee.y,
        knee.z
    );
    let snapped = edited("skeleton", &sample(), &flags);
    assert!((resting_place(&snapped.path, "Shin.L").x - knee.x).abs() < 0.01);
}

#[test]
fn a_joint_that_is_moved_off_is_named_and_comes_back() {
    for (bone, shift) in [("Shin.R", Vec3::Y * 0.2), ("Forearm.L", Vec3::Z * 0.15)] {
        let right = resting_place(&sample(), bone);
        let Vec3 { x, y, z } = right + shift;
        let wrong = edited(
            "skeleton",
            &sample(),
            &format!("--force --move-joint {bone}={x},{y},{z}"),
        );
        let found = findings(&wrong.path, "gltf", "joint-misplaced");
        assert!(
            found.len() == 1 && found[0]["message"].as_str().unwrap().contains(bone),
            "{found:?}"
        );
        let mended = edited("fix", &wrong.path, "--only joint-misplaced");
        assert!(resting_place(&mended.path, bone).distance(right) < 0.02 * 1.8);
    }
}

#[test]
#[ignore = "needs the corpus"]
fn the_knee_at_the_ankle_comes_back_within_two_percent_of_the_height() {
    let mended = edited(
        "fix",
        &corpus("reports/knee-at-ankle.glb"),
        "--only joint-misplaced",
    );
    let clean = corpus("reports/root-motion-clean.glb");
    let [found, right] = [&mended.path, &clean].map(|file| resting_place(file, "LeftLeg"));
    assert!(found.distance(right) < 0.02 * 1.8, "{found}");
    assert!(apart(&mended.path, &clean, MID_WALK) < 0.02 * 1.8);
}

#[test]
fn added_and_reparented_bones_change_no_motion() {
    let flags = "--add-root --add-bone Socket=Hand.R@-0.62,1.05,0.03 --reparent Foot.L=Hips \
         --reparent Shoulder.R=Thigh.L";
    let changed = edited("skeleton", &sample(), flags);
    assert_eq!(changed.report["bones_after"], 53);
    assert!(resting_place(&changed.path, "Socket").distance(Vec3::new(-0.62, 1.05, 0.03)) < 1e-5);
    let model = Model::read(&changed.path);
    assert!(list(&model.node("Hips")["children"]).contains(&model.node_index("Foot.L").into()));
    for moment in [
        "",
        MID_WALK,
        "--clip Walk --time 1.21",
        "--clip 1 --time 0.8",
    ] {
        assert!(apart(&sample(), &changed.path, moment) < 1e-3, "{moment}");
    }
    let words = "skeleton assets/sample.glb --dry-run --reparent Spine=Head";
    assert!(rigscope(words, &[]).exits(2).errors().contains("Head"));
}

#[test]
fn a_prop_changes_hands_without_a_jump_and_becomes_skinned_and_rigid_again() {
    let held = edited(
        "place",
        &sample(),
        "--add tests/fixtures/tube.glb --on Hand.R --scale 0.1",
    );
    let prop = |file: &Path, flags| posed_meshes(file, flags).pop_last().unwrap().1;
    let hand = resting_place(&sample(), "Hand.R");
    assert!(middle(&prop(&held.path, "")).distance(hand) < 0.25);
    let nodes = Model::read(&held.path).json["nodes"].clone();
    let holder = list(&nodes)
        .iter()
        .rfind(|node| node.get("mesh").is_some())
        .unwrap();
    let node = format!("--node {}", holder["name"].as_str().unwrap());

    let passed = edited("place", &held.path, &format!("{node} --on Head"));
    assert!(furthest(&prop(&held.path, ""), &prop(&passed.path, "")) < 1e-5);
    assert!(furthest(&prop(&held.path, MID_WALK), &prop(&passed.path, MID_WALK)) > 0.02);

    let skinned = edited("place", &held.path, &format!("{node} --skinned"));
    let rigid = edited("place", &skinned.path, &format!("{node} --rigid"));
    for file in [&skinned.path, &rigid.path] {
        assert!(furthest(&prop(&held.path, MID_WALK), &prop(file, MID_WALK)) < 1e-4);
    }
}

#[test]
#[ignore = "needs the corpus"]
fn the_sword_that_hovers_ends_in_the_hand() {
    let adrift = corpus("reports/prop-adrift.glb");
    assert_eq!(
        findings(&adrift, "gltf", "prop-adrift")[0]["severity"],
        "info"
    );
    let mended = edited("fix", &adrift, "--only prop-adrift");
    assert!(findings(&mended.path, "gltf", "prop-adrift").is_empty());
    let sword = middle(&posed_meshes(&mended.path, "")[&1]);
    assert!(
        (sword.y - resting_place(&adrift, "RightHand").y).abs() < 0.1,
        "{sword}"
    );
}

/// The RMS distance between two files' skins over a clip, as a share of the first one's size.
fn rms_share(one: &Path, other: &Path) -> f32 {
    let size = rigscope::geometry::Bounds::of(posed(one, "")).diagonal();
    let squares: Vec<f32> = [0.13, 0.41, 0.77]
        .into_iter()
        .flat_map(|time| {
            let [one, other] =
                [one, other].map(|file| posed(file, &format!("--clip 0 --time {time}")));
            one.into_iter()
                .zip(other)
                .map(|(a, b)| a.distance_squared(b))
        })
        .collect();
    (squares.iter().sum::<f32>() / squares.len() as f32).sqrt() / size
}

#[test]
fn a_t_pose_levels_the_arms_and_the_clips_play_as_before() {
    let raised = edited("skeleton", &sample(), "--rest-pose t");
    let [shoulder, wrist] = ["UpperArm.L", "Hand.L"].map(|bone| resting_place(&raised.path, bone));
    assert!((wrist - shoulder).angle_between(Vec3::X).to_degrees() < 1.0);
    assert!(furthest(&posed(&raised.path, ""), &posed(&raised.path, "--bind")) < 1e-4);
    assert!(rms_share(&sample(), &raised.path) < 0.003);
}

#[test]
#[ignore = "needs the corpus"]
fn between_a_and_t_the_humanoids_keep_their_clips_within_three_thousandths() {
    for name in [
        "mannequin",
        "cesium-man",
        "kaykit-knight",
        "platformer-player",
    ] {
        let file = corpus(&format!("characters/{name}.glb"));
        for pose in ["a", "t"] {
            let changed = edited_unjudged("skeleton", &file, &format!("--rest-pose {pose}"));
            let share = rms_share(&file, &changed.path);
            assert!(share < 0.003, "{name} in {pose}: {share}");
        }
    }
}

#[test]
fn nodes_that_left_the_bind_pose_return_to_it_exactly() {
    let folder = tempfile::tempdir().unwrap();
    let mut model = Model::sample();
    let arm = model.node_index("UpperArm.L");
    model.json["nodes"][arm]["rotation"] = serde_json::json!([0.6, 0.0, 0.0, 0.8]);
    let posed_file = model.write(folder.path().join("posed.glb"));
    assert_eq!(findings(&posed_file, "gltf", "bind-pose-differs").len(), 1);
    let returned = edited("fix", &posed_file, "--only bind-pose-differs");
    assert!(apart(&sample(), &returned.path, "") < 1e-5);
    assert!(apart(&posed_file, &returned.path, MID_WALK) < 1e-5);
}

#[test]
#[ignore = "needs the corpus"]
fn a_vrms_map_is_filled_again_and_its_springs_stay_through_a_moved_joint() {
    let avatar = corpus("characters/godette.vrm");
    let before = ask_peer("three-vrm-load.mjs", &[&avatar]).remove(0);
    let folder = tempfile::tempdir().unwrap();
    let mut model = Model::read(&avatar);
    let roles = &mut model.json["extensions"]["VRM"]["humanoid"]["humanBones"];
    roles
        .as_array_mut()
        .unwrap()
        .retain(|role| !role["bone"].as_str().unwrap().contains("Leg"));
    let legless = model.write(folder.path().join("legless.vrm"));
    let filled = edited_unjudged("fix", &legless, "--only humanoid-map");
    let after = ask_peer("three-vrm-load.mjs", &[&filled.path]).remove(0);
    assert_eq!(after["springs"], before["springs"]);
    for (role, bone) in before["humanoid"].as_object().unwrap() {
        assert_eq!(&after["humanoid"][role], bone, "{role}");
    }

    let head = before["humanoid"]["head"].as_str().unwrap();
    let Vec3 { x, y, z } = resting_place(&avatar, head) + Vec3::Y * 0.03;
    let flags = format!("--add-root --move-joint {head}={x},{y},{z}");
    let moved = edited_unjudged("skeleton", &avatar, &flags);
    let played = ask_peer("three-vrm-play.mjs", &[&avatar, &moved.path]);
    assert_alike(&played[1], &played[0], 1e-3);
}
