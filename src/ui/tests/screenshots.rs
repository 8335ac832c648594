//! The pictures in `screenshots/` are also the reference images. `scripts/screenshots.sh` draws
//! them again.

use std::path::Path;

use egui::{Key, Modifiers};
use glam::Vec3;
use image::{RgbaImage, imageops};

use super::driver::User;
use crate::animation::{Pose, PoseSource};
use crate::editor::{Origin, PoseCommand};

pub const SIZE: [f32; 2] = [1440.0, 860.0];
/// Pictures are compared by the mean colours of blocks this wide, which hides how a driver smooths
/// edges.
const BLOCK_PX: u32 = 8;
/// Two blocks are the same if no channel differs by more than this, out of 255.
const SAME_LEVELS: u8 = 12;
const MOST_CHANGED_BLOCKS: usize = 60;

fn changed_blocks(picture: &RgbaImage, reference: &RgbaImage) -> usize {
    assert_eq!(picture.dimensions(), reference.dimensions());
    let [own, other] = [picture, reference]
        .map(|each| imageops::thumbnail(each, each.width() / BLOCK_PX, each.height() / BLOCK_PX));
    let differs = |(a, b): &(&image::Rgba<u8>, &image::Rgba<u8>)| {
        (0..3).any(|channel| a[channel].abs_diff(b[channel]) > SAME_LEVELS)
    };
    own.pixels().zip(other.pixels()).filter(differs).count()
}

pub fn matches_reference(user: &mut User, name: &str) {
    let picture = user.picture();
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("screenshots/{name}.png"));
    if std::env::var_os("RIGSCOPE_REDRAW").is_some() {
        picture.save(&path).unwrap();
    }
    let changed = changed_blocks(&picture, &image::open(&path).unwrap().into_rgba8());
    assert!(
        changed <= MOST_CHANGED_BLOCKS,
        "{name} differs in {changed} blocks. If that is meant, run scripts/screenshots.sh"
    );
}

fn show_mode(user: &mut User, mode: &str) {
    user.click("View mode");
    user.click(mode);
}

#[test]
fn the_comparison_fails_on_a_missing_character_and_on_an_empty_plot() {
    let mut user = User::start_at(Origin::Sample, SIZE);
    user.click("Shin.L");
    let plot = user.area_of("Curve plot");
    let viewport = user.app().viewport.rect;
    let whole = [plot, viewport].map(|area| user.crop(area));
    for channel in ["X", "Y", "Z"].map(|axis| format!("Channel Rotation {axis}")) {
        if user.sees(&channel) {
            user.click(&channel);
        }
    }
    for mesh in ["Body", "Shirt", "Trousers", "Boots", "Hair"] {
        user.click(&format!("Hide {mesh}"));
    }
    for (area, whole) in [plot, viewport].into_iter().zip(whole) {
        assert!(changed_blocks(&user.crop(area), &whole) > 2 * MOST_CHANGED_BLOCKS);
    }
}

#[test]
fn overview() {
    let mut user = User::start_at(Origin::FaultySample, SIZE);
    user.click("Findings tab");
    user.click("Stray weights");
    user.press(Modifiers::NONE, Key::Escape);
    user.click("Choose a clip");
    user.click("Walk");
    user.type_into("Frame number", "18");
    user.select_bone("UpperArm.R");
    user.click("Overlays");
    user.click("Coloured");
    user.press(Modifiers::NONE, Key::Escape);
    let camera = &mut user.harness.state_mut().workspace.viewport.camera;
    camera.yaw = 0.75;
    camera.pitch = 0.1;
    user.press(Modifiers::NONE, Key::Home);
    matches_reference(&mut user, "overview");
}

#[test]
fn weights_and_calculator() {
    let mut user = User::start_at(Origin::Sample, SIZE);
    user.type_into("Time", "0.3");
    user.click("Shin.L");
    show_mode(&mut user, "Weight");
    user.press(Modifiers::NONE, Key::Home);
    user.click_at(user.vertex_beside("Shin.L").1);
    matches_reference(&mut user, "weights");
    user.click("Choose a clip");
    user.click("Elbow Bend");
    user.type_into("Time", "1.1");
    user.press(Modifiers::NONE, Key::Escape);
    user.select_bone("Forearm.L");
    user.press(Modifiers::NONE, Key::Num3);
    user.press(Modifiers::NONE, Key::F);
    user.click_at(user.vertex_beside("Forearm.L").1);
    user.click("Calculator tab");
    user.press(Modifiers::NONE, Key::F);
    matches_reference(&mut user, "calculator");
}

#[test]
fn findings_and_engines() {
    let mut user = User::start_at(Origin::FaultySample, SIZE);
    user.click("Findings tab");
    user.click("Stray weights");
    user.press(Modifiers::NONE, Key::Home);
    matches_reference(&mut user, "findings");
    user.press(Modifiers::NONE, Key::Escape);
    user.click("Fix All");
    user.click("Engines");
    user.click("Try DirectXTK");
    user.click("2");
    user.click("Try DirectXTK");
    user.type_into("Time", "0.1");
    user.type_into("The distance at the top of the ramp", "200");
    user.press(Modifiers::NONE, Key::Num1);
    user.press(Modifiers::NONE, Key::Home);
    matches_reference(&mut user, "engines");
}

#[test]
fn painting() {
    let mut user = User::start_at(Origin::Sample, SIZE);
    user.choose("View", "Light Theme");
    user.click("Pin the tab");
    user.click("Smooth");
    user.select_bone("UpperArm.L");
    user.press(Modifiers::NONE, Key::F);
    user.press(Modifiers::NONE, Key::P);
    let start = user.vertex_beside("Forearm.L").1;
    user.drag(&[start, start + egui::vec2(25.0, 45.0)]);
    user.harness.hover_at(start + egui::vec2(18.0, 40.0));
    user.wait();
    matches_reference(&mut user, "painting");
}

#[test]
fn pose_lab() {
    let mut user = User::start_at(Origin::Sample, SIZE);
    user.click("Both");
    user.select_bone("Forearm.L");
    user.click("Pose tool");
    user.click("Pose tab");
    user.type_into("Rotate y", "150");
    user.press(Modifiers::NONE, Key::F);
    show_mode(&mut user, "Strain");
    matches_reference(&mut user, "pose-lab");
}

#[test]
fn reducing_bones() {
    let mut user = User::start_at(Origin::Sample, SIZE);
    user.choose("Skeleton", "Reduce Bones…");
    user.type_into("Bones to keep", "14");
    user.click("Show That Moment");
    matches_reference(&mut user, "reduce");
}

#[test]
fn editing_keys() {
    let mut user = User::start_at(Origin::Sample, SIZE);
    user.click("Shin.L");
    user.type_into("Frame number", "30");
    let plot = user.area_of("Curve plot");
    user.drag(&[
        plot.lerp_inside([0.38, 0.01]),
        plot.center(),
        plot.lerp_inside([0.44, 0.99]),
    ]);
    user.click("Cubic");
    matches_reference(&mut user, "keys");
}

#[test]
fn borrowing_with_a_pair_corrected_by_two_clicks() {
    let mut user = User::start_at(Origin::Sample, SIZE);
    let capture = user.will_choose("Stroll.glb");
    std::fs::write(capture, include_bytes!("../../../assets/sample.glb")).unwrap();
    user.choose("Clip", "Add Clips From File…");
    user.send(PoseCommand::Seek(0.3));
    assert!(user.sees("came out well"));
    user.click_at(user.vertex_beside("Shin.L").1);
    matches_reference(&mut user, "borrowing");

    let editor = &user.app().editor;
    let source = editor.edit_preview().unwrap().borrowing().unwrap().lenders[0].rig();
    let knee = source
        .bones()
        .find(|&bone| source.nodes[bone].name == "Thigh.R")
        .unwrap();
    let pose = Pose::new(
        source,
        PoseSource::Clip {
            clip: 0,
            time_secs: 0.3,
        },
    );
    let aside =
        user.app().viewport.camera.rotation() * Vec3::X * 0.5 * user.character().derived.size;
    let place = editor
        .shown_verdict()
        .unwrap()
        .world_from_source
        .transform_point3(pose.origin(knee));
    user.click_at(user.on_screen(place + aside));
    let given = &user
        .app()
        .editor
        .edit_preview()
        .unwrap()
        .borrowing()
        .unwrap()
        .given;
    assert_eq!(given.0["Thigh.L"].as_deref(), Some("Thigh.R"));
}
