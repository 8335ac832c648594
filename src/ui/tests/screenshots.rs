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
    user.press(Modifiers::NONE, Key::Home);
    keep(&mut user, "territory");
    user.click("Shin.L");
    show_mode(&mut user, "Joint");
    user.click_at(user.vertex_beside("Shin.L").1);
    keep(&mut user, "weights");
    user.click("Calculator tab");
    user.press(Modifiers::NONE, Key::F);
    keep(&mut user, "calculator");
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
