//! Editing keys in the plot, and borrowing clips.

use egui::{Key, Modifiers, Pos2, vec2};

use super::driver::User;
use crate::editor::{Origin, PoseCommand};
use crate::model::{Channel, Property, Transform};

fn rotations(user: &User, bone: &str) -> Channel {
    user.character().scene.rig.clips[0]
        .channel(user.bone(bone), Property::Rotation)
        .unwrap()
        .clone()
}

/// Boxes the keys in a narrow strip of the plot.
fn box_keys(user: &mut User, from_share: f32, width: f32) {
    let plot = user.area_of("Curve plot");
    let start = plot.left_top() + vec2(plot.width() * from_share, 1.0);
    user.drag(&[
        start,
        start + vec2(width / 2.0, 30.0),
        start + vec2(width, plot.height() - 2.0),
    ]);
}

#[test]
fn boxed_keys_take_a_typed_value_and_one_is_dragged_to_another_frame_as_one_step() {
    let mut user = User::start(Origin::Sample);
    user.click("Shin.L");
    let before = rotations(&user, "Shin.L");
    box_keys(&mut user, 0.5, 22.0);
    let first = user.app().panels.curves.selection.keys[0];
    user.type_into("Value of the key", "120");
    let typed = rotations(&user, "Shin.L");
    let changed = (0..before.times_secs.len())
        .filter(|&key| before.value(key) != typed.value(key))
        .count();
    assert!((1..=2).contains(&changed) && user.character().history.done() == 1);

    let plot = user.area_of("Curve plot");
    let length = user.character().scene.rig.clips[0].end_secs;
    let x = plot.left() + plot.width() * (first.time_secs / length + 0.012) / 1.024;
    // The key is now the highest of the top lane, just under its title.
    let key = (18..60)
        .map(|down| Pos2::new(x, plot.top() + down as f32))
        .find(|&at| {
            user.click_at(at + vec2(-200.0, 0.0));
            user.click_at(at);
            user.app().panels.curves.selection.keys.len() == 1
        });
    let key = key.unwrap();
    user.drag(&[key, key + vec2(30.0, 10.0), key + vec2(60.0, 25.0)]);
    let moved = user.app().panels.curves.selection.keys[0].time_secs;
    assert!(moved > first.time_secs && (moved * 30.0 - (moved * 30.0).round()).abs() < 1e-3);
    assert_eq!(
        (
            user.character().history.done(),
            user.character().view.playback.time_secs
        ),
        (2, moved)
    );
    assert_eq!(
        rotations(&user, "Shin.L").times_secs.len(),
        before.times_secs.len() - 1
    );
}

#[test]
fn set_key_writes_the_posing_into_the_clip_and_one_undo_takes_both_back() {
    let mut user = User::start(Origin::Sample);
    user.type_into("Frame number", "9");
    let head = user.bone("Head");
    let before = user.app().editor.posed();
    let offset = Transform {
        rotation: glam::Quat::from_rotation_y(1.0),
        ..Transform::IDENTITY
    };
    user.harness
        .state_mut()
        .workspace
        .outbox
        .send(PoseCommand::Offset(head, offset));
    user.wait();
    let posed = user.character().pose().world(head);
    user.press(Modifiers::NONE, Key::K);
    assert!(
        user.character().view.playback.spec.offsets.is_empty()
            && user.character().pose().world(head).abs_diff_eq(posed, 1e-5)
    );
    user.press(Modifiers::COMMAND, Key::Z);
    assert!(user.app().editor.posed().parts == before.parts);
}

#[test]
fn clips_that_are_only_tried_are_saved_once_they_are_kept() {
    let mut user = User::start(Origin::Sample);
    let lender = user.will_choose("lender.glb");
    std::fs::write(lender, include_bytes!("../../../assets/first-sample.glb")).unwrap();
    user.choose("Clip", "Add Clips From File…");
    assert!(user.sees("bones paired"));
    user.click("Only try them");
    user.click("Apply");
    let saved = user.will_choose("saved.glb");
    let clips_saved = || crate::formats::open(&saved).unwrap().scene.rig.clips.len();
    user.press(Modifiers::COMMAND, Key::S);
    user.click("OK");
    assert_eq!(
        (user.character().scene.rig.clips.len(), clips_saved()),
        (6, 3)
    );
    user.choose("Clip", "Keep Borrowed Clips");
    user.press(Modifiers::COMMAND, Key::S);
    assert_eq!(clips_saved(), 6);
}
