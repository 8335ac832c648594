use egui::{Key, Modifiers, vec2};
use serde_json::json;

use super::driver::User;
use crate::document::tests::Builder;
use crate::editor::Origin;
use crate::scene::bone_weight;

#[test]
fn a_joint_turns_by_numbers_and_by_gizmo_and_posing_is_no_edit() {
    let mut user = User::start(Origin::Sample);
    let hand = |user: &User| user.character().pose().origin(user.bone("Hand.L"));
    let at_rest = hand(&user);
    user.click("Forearm.L");
    user.click("Pose tab");
    user.type_into("Rotate x", "90");
    let elbow = user.character().pose().origin(user.bone("Forearm.L"));
    assert!((hand(&user) - elbow).dot(at_rest - elbow).abs() < 1e-3);
    user.click("Reset joint");
    assert_eq!(hand(&user), at_rest);

    user.click("Move");
    let world = user.character().pose().world(user.bone("Forearm.L"));
    let (centre, axis) = (user.on_screen(elbow), world.y_axis.truncate());
    let way = (user.on_screen(elbow + axis * 0.01) - centre).normalized();
    user.drag(&[centre + way * 40.0, centre + way * 55.0, centre + way * 70.0]);
    assert!((hand(&user) - at_rest).normalize().dot(axis) > 0.999);
    assert!(!user.character().has_unsaved_edits());
}

#[test]
fn side_by_side_the_methods_differ_only_once_the_forearm_twists() {
    let mut user = User::start(Origin::Sample);
    user.click("Both");
    let differing_pixels = |user: &mut User| {
        let (picture, pane) = (user.picture(), user.app().viewport.rect);
        let wrist = user.on_screen(user.character().pose().origin(user.bone("Hand.L"))) - vec2(30.0, 30.0);
        let places = (0..60).flat_map(|x| (0..60).map(move |y| (wrist.x as u32 + x, wrist.y as u32 + y)));
        places
            .filter(|&(x, y)| {
                picture.get_pixel(x, y)[1].abs_diff(picture.get_pixel(x + pane.width() as u32, y)[1]) > 30
            })
            .count()
    };
    user.press(Modifiers::NONE, Key::Home);
    let at_rest = differing_pixels(&mut user);
    user.click("Hand.L");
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
    assert_eq!(bone_weight(&character.scene, user.bone("Shin.L"), character.selection.picked.unwrap()), 0.25);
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
    assert_eq!(Some(character.playback.time_secs), character.scene.rig.clips[1].neighbouring_key(0.0, true));
    let stepped = character.playback.time_secs;
    [Key::Space, Key::Space].into_iter().for_each(|key| user.press(Modifiers::NONE, key));
    assert!(user.character().playback.time_secs > stepped && !user.character().playback.playing);
}

#[test]
fn one_of_many_clips_is_chosen_by_typing_part_of_its_name() {
    let built = Builder::skinned(2).with(|built| {
        let input = built
            .accessor(&[0.0f32], json!({"componentType": 5126, "type": "SCALAR", "min": [0], "max": [0]}));
        let output = built.accessor(&[[0.0f32; 3]], json!({"componentType": 5126, "type": "VEC3"}));
        let clip = |at| {
            json!({
                "name": format!("Take {at}"),
                "channels": [{"sampler": 0, "target": {"node": 1, "path": "translation"}}],
                "samplers": [{"input": input, "output": output}],
            })
        };
        built.json["animations"] = (0..200).map(clip).collect();
    });
    let path = tempfile::NamedTempFile::with_suffix(".glb").unwrap().into_temp_path();
    std::fs::write(&path, built.glb()).unwrap();
    let mut user = User::start(Origin::File(path.to_path_buf()));
    user.click("Choose a clip");
    user.type_into("Filter clips", "KE 173");
    assert_eq!(user.character().playback.clip, 173);
    assert!(!user.sees("Filter clips"));
    user.click("Choose a clip");
    user.click("Take 2");
    assert_eq!(user.character().playback.clip, 2);
}
