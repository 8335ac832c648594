//! Hiding, cutting through and facing the character in the viewport.

use egui::{Key, Modifiers, Pos2, vec2};
use glam::Vec3;

use super::driver::{User, is_like};
use crate::editor::Origin;
use crate::model::PartId;
use crate::render::{Bones, Mode, mesh_colour};

/// Seen from the front in mesh colours, with the point on the screen where the chest is.
fn facing_the_chest() -> (User, Pos2) {
    let mut user = User::start(Origin::Sample);
    let look = &mut user.harness.state_mut().workspace.viewport.options.look;
    look.bones = Bones::Hidden;
    look.mode = Mode::Mesh;
    user.press(Modifiers::NONE, Key::Num1);
    let chest = user.on_screen(Vec3::new(0.05, 1.25, 0.1));
    (user, chest)
}

fn depth_of_pick(user: &mut User, at: Pos2) -> f32 {
    user.click_at(at);
    user.app()
        .editor
        .posed()
        .at(user.character().view.selection.picked.unwrap())
        .z
}

#[test]
fn hidden_faces_and_a_section_let_a_click_reach_the_far_side() {
    let (mut user, chest) = facing_the_chest();
    assert!(
        is_like(user.colour_at(chest), mesh_colour(PartId(1)))
            && depth_of_pick(&mut user, chest) > 0.05
    );
    let whole = user.colour_at(chest + vec2(6.0, 12.0));
    user.drag(&[chest - vec2(18.0, 18.0), chest, chest + vec2(18.0, 18.0)]);
    user.click("Hide faces");
    assert!(
        user.colour_at(chest + vec2(6.0, 12.0)) != whole && depth_of_pick(&mut user, chest) < -0.05
    );
    user.click("Reveal");
    assert!(depth_of_pick(&mut user, chest) > 0.05);

    user.press(Modifiers::NONE, Key::Escape);
    user.press(Modifiers::NONE, Key::C);
    assert!(
        user.colour_at(chest + vec2(6.0, 12.0)) != whole && depth_of_pick(&mut user, chest) < -0.05
    );
    assert!(!user.character().has_unsaved_edits());
}

#[test]
fn x_ray_selects_through() {
    let (mut user, chest) = facing_the_chest();
    let counts = [0, 1].map(|_| {
        user.drag(&[chest - vec2(10.0, 10.0), chest, chest + vec2(10.0, 10.0)]);
        user.click("X-ray");
        user.character().view.selection.vertices.len()
    });
    assert!(counts[1] > counts[0] * 3 / 2, "{counts:?}");
}

#[test]
fn while_comparing_a_selected_bone_greys_nothing() {
    let (mut user, _) = facing_the_chest();
    std::fs::write(
        user.will_choose("twin.glb"),
        include_bytes!("../../../assets/sample-faulty.glb"),
    )
    .unwrap();
    user.choose("File", "Compare With…");
    let area = user.app().viewport.rect.shrink2(vec2(225.0, 0.0));
    let before = user.crop(area);
    user.click("Shin.L");
    assert!(user.crop(area) == before);
}

#[test]
#[ignore = "needs the corpus"]
fn a_vrm_0_opens_facing_the_camera_and_key_1_agrees() {
    let mut user = User::start_on_corpus("characters/godette.vrm");
    assert!(
        user.character().scene.rig.faces_backward && user.app().viewport.camera.backward().z < -0.8
    );
    user.press(Modifiers::NONE, Key::Num1);
    assert!(
        user.app()
            .viewport
            .camera
            .backward()
            .abs_diff_eq(Vec3::NEG_Z, 1e-5)
    );
}
