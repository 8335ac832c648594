//! The plot of a bone's curves, its ruler and its ghost.

use egui::{Event, Key, Modifiers, Rect, vec2};
use glam::{Quat, Vec3};
use serde_json::json;

use super::driver::{User, is_like};
use crate::editor::Origin;
use crate::formats::tests::Builder;
use crate::render::AXIS_COLOURS;
use crate::ui::preferences::Folders;

/// Opens a model whose second bone turns about x by these degrees at 30 frames a second, and
/// travels 150 units along z.
fn start_with_keys(degrees: &[f32]) -> User {
    let built = Builder::skinned(2).with(|built| {
        let times: Vec<f32> = (0..degrees.len())
            .map(|frame| frame as f32 / 30.0)
            .collect();
        let input = built.accessor(
            &times,
            json!({"componentType": 5126, "type": "SCALAR", "min": [0], "max": [times.last()]}),
        );
        let turns: Vec<[f32; 4]> = degrees
            .iter()
            .map(|turn| Quat::from_rotation_x(turn.to_radians()).to_array())
            .collect();
        let travel: Vec<[f32; 3]> = (0..times.len())
            .map(|key| [0.0, 0.0, 150.0 * key as f32 / times.len() as f32])
            .collect();
        let turns = built.accessor(&turns, json!({"componentType": 5126, "type": "VEC4"}));
        let travel = built.accessor(&travel, json!({"componentType": 5126, "type": "VEC3"}));
        built.json["nodes"][1]["name"] = "Arm".into();
        built.json["animations"] = json!([{
            "channels": [
                {"sampler": 0, "target": {"node": 1, "path": "rotation"}},
                {"sampler": 1, "target": {"node": 1, "path": "translation"}},
            ],
            "samplers": [{"input": input, "output": turns}, {"input": input, "output": travel}],
        }]);
    });
    let mut user = User::start(Origin::Sample);
    std::fs::write(user.will_choose("keys.glb"), built.glb()).unwrap();
    user.choose("File", "Open…");
    user
}

/// How many rows of pixels the red curve spans.
fn height_of_x_curve(user: &mut User, lane: Rect) -> usize {
    let picture = user.picture();
    let is_red = |x: u32, y: u32| {
        let colour = Vec3::from_slice(&picture.get_pixel(x, y).0.map(f32::from));
        colour.x > 120.0 && is_like(colour, AXIS_COLOURS[0].lerp(Vec3::ONE, 0.12))
    };
    (lane.top() as u32..lane.bottom() as u32)
        .filter(|&y| (lane.left() as u32..lane.right() as u32).any(|x| is_red(x, y)))
        .count()
}

#[test]
fn a_pop_of_one_key_in_ten_minutes_fills_its_lane_beside_large_translations() {
    let mut degrees = vec![0.0; 18_000];
    degrees[11_111] = 69.0;
    let mut user = start_with_keys(&degrees);
    user.click("Motion of Arm");
    assert!(
        user.sees("Channel Rotation X")
            && user.sees("4 constant channels")
            && !user.sees("Channel Rotation Y")
    );
    let lane = user.area_of("Lane: Rotation, in degrees");
    assert!(height_of_x_curve(&mut user, lane) > 55);

    user.harness.hover_at(lane.left_center() + vec2(20.0, 0.0));
    user.harness.event(Event::Zoom(4.0));
    user.wait();
    assert!(
        height_of_x_curve(&mut user, lane) < 8,
        "the pop is out of view"
    );
    user.click("Fit");
    user.press(Modifiers::COMMAND, Key::Space);
    let lane = user.area_of("Lane: Rotation, in degrees");
    assert!(height_of_x_curve(&mut user, lane) > 250);
}

#[test]
fn the_ruler_lands_on_whole_frames_and_raw_values_are_kept_for_the_next_start() {
    let home = tempfile::tempdir().unwrap();
    let start = || {
        User::start_with(
            Some(Origin::Sample),
            [1280.0, 720.0],
            Folders::inside(home.path()),
        )
    };
    let mut user = start();
    user.click("Hips");
    user.click_at(user.place_of("Ruler") + vec2(4.0, 0.0));
    assert_eq!(user.character().view.playback.time_secs, 1.2);
    user.type_into("Frame number", "12");
    assert_eq!(user.character().view.playback.time_secs, 0.4);
    assert!(user.sees("Lane: Translation, in metres"));
    user.click("Raw");

    let mut user = start();
    user.click("Hips");
    assert!(user.sees("Lane: Rotation, as a quaternion"));
}

#[test]
fn another_clip_shows_as_a_ghost_in_the_plot_and_the_viewport() {
    let mut user = User::start(Origin::Sample);
    user.select_bone("Forearm.L");
    user.type_into("Time", "0.2");
    let areas = [
        user.area_of("Curve plot"),
        user.app().viewport.rect.shrink2(vec2(215.0, 0.0)),
    ];
    let crops = |user: &mut User| areas.map(|area| user.crop(area));
    let before = crops(&mut user);
    user.click("Ghost");
    user.click("Ghost: Elbow Bend");
    let after = crops(&mut user);
    assert!(before[0] != after[0] && before[1] != after[1]);
}
