//! The pictures in `screenshots/`. `scripts/screenshots.sh` names the folder to keep them in.

use egui::{Key, Modifiers};

use super::driver::User;
use crate::editor::Origin;

const SIZE: [f32; 2] = [1440.0, 860.0];

fn keep(user: &mut User, name: &str) {
    let picture = user.picture();
    let colours: std::collections::HashSet<_> = picture.pixels().collect();
    assert!(colours.len() > 1000, "{name} shows no character");
    if let Some(folder) = std::env::var_os("RIGSCOPE_SCREENSHOTS") {
        picture.save(std::path::Path::new(&folder).join(format!("{name}.png"))).unwrap();
    }
}

fn show_mode(user: &mut User, mode: &str) {
    user.click("View mode");
    user.click(mode);
}

#[test]
fn weights_and_calculator() {
    let mut user = User::start_at(Origin::Sample, SIZE);
    user.type_into("Time", "0.3");
    user.click("Shin.L");
    show_mode(&mut user, "Joint");
    user.press(Modifiers::NONE, Key::Home);
    user.click_at(user.vertex_beside("Shin.L").1);
    keep(&mut user, "weights");
    user.click("Choose a clip");
    user.click("Elbow Bend");
    user.type_into("Time", "1.1");
    user.click("Forearm.L");
    user.press(Modifiers::NONE, Key::Num3);
    user.click_at(user.vertex_beside("Forearm.L").1);
    user.click("Calculator tab");
    user.press(Modifiers::NONE, Key::F);
    keep(&mut user, "calculator");
}

#[test]
fn findings_and_engines() {
    let mut user = User::start_at(Origin::FaultySample, SIZE);
    user.click("Findings tab");
    user.click("Stray weights");
    user.press(Modifiers::NONE, Key::Home);
    keep(&mut user, "findings");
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
    keep(&mut user, "engines");
}

#[test]
fn painting() {
    let mut user = User::start_at(Origin::Sample, SIZE);
    user.choose("View", "Light Theme");
    user.click("UpperArm.L");
    user.press(Modifiers::NONE, Key::F);
    user.press(Modifiers::NONE, Key::P);
    let start = user.vertex_beside("Forearm.L").1;
    user.drag(&[start, start + egui::vec2(25.0, 45.0)]);
    user.harness.hover_at(start + egui::vec2(18.0, 40.0));
    user.wait();
    keep(&mut user, "painting");
}

#[test]
fn pose_lab() {
    let mut user = User::start_at(Origin::Sample, SIZE);
    user.click("Both");
    user.click("Forearm.L");
    user.click("Pose tab");
    user.type_into("Rotate y", "150");
    user.press(Modifiers::NONE, Key::F);
    show_mode(&mut user, "Strain");
    keep(&mut user, "pose-lab");
}
