//! Posing by hand, and playing clips.

use egui::{Key, Modifiers, vec2};
use serde_json::json;

use super::driver::User;
use crate::editor::Origin;
use crate::formats::tests::Builder;
use crate::model::bone_weight;

#[test]
fn a_joint_turns_by_numbers_and_by_gizmo_and_posing_is_no_edit() {
    let mut user = User::start(Origin::Sample);
    let hand = |user: &User| user.character().pose().origin(user.bone("Hand.L"));
    let at_rest = hand(&user);
    user.select_bone("Forearm.L");
    user.click("Pose tab");
    user.type_into("Rotate x", "90");
    let elbow = user.character().pose().origin(user.bone("Forearm.L"));
    assert!((hand(&user) - elbow).dot(at_rest - elbow).abs() < 1e-3);
    user.click("Reset bone");
    assert_eq!(hand(&user), at_rest);

    user.click("Weights tab");
    user.click("Pose tool");
    user.click("Move");
    let world = user.character().pose().world(user.bone("Forearm.L"));
    let centre = user.on_screen(elbow);
    let axis = world.y_axis.truncate();
    let way = (user.on_screen(elbow + axis * 0.01) - centre).normalized();
    user.drag(&[
        centre + way * 40.0,
        centre + way * 55.0,
        centre + way * 70.0,
    ]);
    assert!((hand(&user) - at_rest).normalize().dot(axis) > 0.999);
    assert!(!user.character().has_unsaved_edits());
}

#[test]
fn side_by_side_the_methods_differ_only_once_the_forearm_twists() {
    let mut user = User::start(Origin::Sample);
    user.click("Both");
    let differing_pixels = |user: &mut User| {
        let picture = user.picture();
        let pane = user.app().viewport.rect;
        let wrist =
            user.on_screen(user.character().pose().origin(user.bone("Hand.L"))) - vec2(30.0, 30.0);
        let places =
            (0..60).flat_map(|x| (0..60).map(move |y| (wrist.x as u32 + x, wrist.y as u32 + y)));
        places
            .filter(|&(x, y)| {
                picture.get_pixel(x, y)[1]
                    .abs_diff(picture.get_pixel(x + pane.width() as u32, y)[1])
                    > 30
            })
            .count()
    };
    user.press(Modifiers::NONE, Key::Home);
    let at_rest = differing_pixels(&mut user);
    user.select_bone("Hand.L");
    user.click("Pose tab");
    user.type_into("Rotate y", "170");
    user.press(Modifiers::NONE, Key::Escape);
    assert!(differing_pixels(&mut user) > at_rest + 15);
}

#[test]
fn tried_weights_edit_nothing_until_they_are_applied_as_one_step() {
    let mut user = User::start(Origin::Sample);
    user.click_at(user.vertex_beside("Shin.L").1);
    user.click("Calculator tab");
    user.type_into("Try a weight for Shin.L", "0.25");
    assert!(!user.character().has_unsaved_edits());
    user.click("Apply");
    let character = user.character();
    assert_eq!(
        bone_weight(
            &character.scene,
            user.bone("Shin.L"),
            character.view.selection.picked.unwrap()
        ),
        0.25
    );
    user.press(Modifiers::COMMAND, Key::Z);
    assert!(!user.character().has_unsaved_edits());
}

#[test]
fn the_transport_plays_steps_and_changes_clip() {
    let mut user = User::start(Origin::Sample);
    user.click("Choose a clip");
    user.click("Elbow Bend");
    user.click("Next key");
    let character = user.character();
    assert_eq!(
        Some(character.view.playback.time_secs),
        character.scene.rig.clips[1].neighbouring_key(0.0, true)
    );
    let stepped = character.view.playback.time_secs;
    user.press(Modifiers::NONE, Key::Space);
    user.press(Modifiers::NONE, Key::Space);
    assert!(
        user.character().view.playback.time_secs > stepped
            && !user.character().view.playback.playing
    );
}

#[test]
fn one_of_many_clips_is_chosen_by_typing_part_of_its_name() {
    let built = Builder::skinned(2).with(|built| {
        let input = built.accessor(
            &[0.0f32],
            json!({"componentType": 5126, "type": "SCALAR", "min": [0], "max": [0]}),
        );
        let output = built.accessor(
            &[[0.0f32; 3]],
            json!({"componentType": 5126, "type": "VEC3"}),
        );
        let clip = |at| {
            json!({
                "name": format!("Take {at}"),
                "channels": [{"sampler": 0, "target": {"node": 1, "path": "translation"}}],
                "samplers": [{"input": input, "output": output}],
            })
        };
        built.json["animations"] = (0..200).map(clip).collect();
    });
    let path = tempfile::NamedTempFile::with_suffix(".glb")
        .unwrap()
        .into_temp_path();
    std::fs::write(&path, built.glb()).unwrap();
    let mut user = User::start(Origin::File(path.to_path_buf()));
    user.click("Choose a clip");
    user.type_into("Filter clips", "KE 173");
    assert_eq!(user.character().view.playback.clip, 173);
    assert!(!user.sees("Filter clips"));
    user.click("Choose a clip");
    user.click("Take 2");
    assert_eq!(user.character().view.playback.clip, 2);
}

#[test]
fn posing_is_mirrored_and_undone_in_turn_with_the_edits() {
    let mut user = User::start(Origin::FaultySample);
    let hands = |user: &User| {
        ["Hand.L", "Hand.R"].map(|hand| user.character().pose().origin(user.bone(hand)))
    };
    let at_rest = hands(&user);
    user.press(Modifiers::SHIFT, Key::N);
    user.select_bone("Forearm.L");
    user.click("Pose tool");
    user.click("Both sides");
    user.click("Pose tab");
    user.type_into("Rotate x", "70");
    user.type_into("Rotate z", "25");
    let posed @ [left, right] = hands(&user);
    assert!(left.distance(at_rest[0]) > 0.2 && left.with_x(-left.x).distance(right) < 1e-5);

    for _ in 0..2 {
        user.press(Modifiers::COMMAND, Key::Z);
    }
    assert!(hands(&user) == at_rest && user.character().has_unsaved_edits());
    user.press(Modifiers::COMMAND, Key::Z);
    assert!(!user.character().has_unsaved_edits());
    for _ in 0..3 {
        user.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z);
    }
    assert!(hands(&user) == posed && user.character().has_unsaved_edits());
}

#[test]
fn the_pose_handles_stay_while_painting_beside_a_pinned_table() {
    let mut user = User::start(Origin::Sample);
    user.click("Pin the tab");
    user.click("Shin.L");
    user.click("Pose tool");
    user.click("Move");
    user.click("Paint tool");
    assert!(user.sees("Apply Normalize") && user.sees("Sort by vertex"));
    let world = user.character().pose().world(user.bone("Shin.L"));
    let knee = user.on_screen(world.w_axis.truncate());
    let way = (user.on_screen(world.transform_point3(glam::Vec3::X * 0.01)) - knee).normalized();
    user.drag(&[knee + way * 40.0, knee + way * 50.0, knee + way * 60.0]);
    assert!(
        user.character().view.playback.is_posed_by_hand() && !user.character().has_unsaved_edits()
    );
    let thigh = user.on_screen(user.character().pose().origin(user.bone("Thigh.R")));
    user.drag(&[thigh, thigh + vec2(0.0, 15.0)]);
    assert!(user.character().has_unsaved_edits());
}

#[test]
#[ignore = "needs the corpus"]
fn a_vrm_expression_moves_all_of_its_morphs_and_the_filter_narrows_the_list() {
    let mut user = User::start_on_corpus("characters/godette.vrm");
    user.click("Pose tab");
    user.type_into("Filter morphs", "angry");
    assert!(!user.sees("Expression Joy"));
    user.type_into("Expression Angry", "1");
    assert_eq!(user.character().view.playback.spec.morph_weights.len(), 4);
}
