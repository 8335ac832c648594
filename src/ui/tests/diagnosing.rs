use egui::{Key, Modifiers};
use glam::Vec3;

use super::driver::{User, is_like};
use crate::editor::Origin;
use crate::pose::Base;
use crate::render::Mode;
use crate::scene::bone_weight;

#[test]
fn a_finding_is_visited_explained_repaired_and_compared_with_before() {
    let mut user = User::start(Origin::FaultySample);
    assert_eq!(user.faults(), ["unweighted", "stray-weight", "weight-sum", "hard-boundary"]);
    user.click("Findings tab");
    user.click("Stray weights");
    assert!(user.sees("9 vertices near Hand.L follow Thigh.R"));
    let (stray, thigh) = (user.character().selection.picked.unwrap(), user.bone("Thigh.R"));
    assert!(
        user.character().selection.vertices.len() == 9
            && matches!(user.character().playback.spec.base, Base::Clip { .. })
    );
    let astray = user.app().editor.posed().at(stray);
    assert!(
        user.app().viewport.rect.contains(user.on_screen(astray))
            && user.app().viewport.camera.distance < 3.0
    );
    user.click("Calculator tab");
    assert!(user.sees("Its weights are to blame"));

    user.click("Findings tab");
    user.click("Remove and fill");
    assert_eq!((bone_weight(&user.character().scene, thigh, stray), user.faults().len()), (0.0, 3));
    assert!(user.app().editor.posed().at(stray).distance(astray) > 0.1);
    user.click("Before");
    assert_eq!(user.app().editor.posed().at(stray), astray);
    assert_eq!(bone_weight(&user.character().scene, thigh, stray), 0.0);
}

#[test]
fn keys_step_past_muted_findings_and_fix_all_leaves_them() {
    let mut user = User::start(Origin::FaultySample);
    user.click("Findings tab");
    user.click("Mute all of these: Stray weights");
    let counts = [0, 1].map(|_| {
        user.press(Modifiers::NONE, Key::Period);
        user.character().selection.vertices.len()
    });
    assert_eq!(counts, [3, 40]);
    user.click("Fix All");
    assert_eq!((user.faults(), user.character().history.done()), (vec!["stray-weight", "hard-boundary"], 1));
}

#[test]
fn an_engine_deforms_the_view_colours_its_error_and_leaves_the_data() {
    let mut user = User::start(Origin::Sample);
    user.click("Findings tab");
    user.click("Engines");
    user.click("Try DirectXTK 2");
    assert_eq!(
        (user.faults(), user.app().viewport.options.look.mode),
        (vec!["influence-limit"], Mode::Error)
    );
    user.click("Rest");
    user.click("Try DirectXTK 1");
    user.click("Rest");
    user.press(Modifiers::NONE, Key::Home);
    let (knee, _) = user.vertex_beside("Head");
    let blended = user
        .character()
        .scene
        .rig
        .skinned_vertices()
        .find(|&vertex| user.character().scene.row(vertex).slots()[0].weight < 0.6)
        .unwrap();
    let share = user.character().scene.row(blended).slots()[0].weight;
    assert!(
        user.app().editor.posed().at(blended).distance(user.character().scene.rig.position(blended) * share)
            < 1e-5
    );
    let (place, ramp) = (
        user.on_screen(user.app().editor.posed().at(knee) + Vec3::Y * 0.1),
        user.app().viewport.options.look.ramp().unwrap(),
    );
    assert!(is_like(user.colour_at(place), ramp.0[0]) && !user.character().has_unsaved_edits());
}

#[test]
fn a_compared_file_colours_just_where_it_differs() {
    let mut user = User::start(Origin::Sample);
    std::fs::write(user.will_choose("twin.glb"), include_bytes!("../../../assets/sample-faulty.glb"))
        .unwrap();
    user.choose("File", "Compare With…");
    user.click("Select changed");
    user.click("Worst moment");
    let (editor, distances) = (&user.app().editor, user.app().editor.distances(Default::default()).unwrap());
    let apart: Vec<_> = editor
        .character
        .scene
        .rig
        .skinned_vertices()
        .filter(|vertex| distances.parts[0][vertex.index()] > 1e-5)
        .collect();
    assert!(apart.len() >= 52 && apart.iter().all(|&vertex| editor.character.selection.contains(vertex)));
}
