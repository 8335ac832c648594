//! Visiting, muting and repairing findings, trying engines, and comparing files.

use egui::{Key, Modifiers};
use egui_kittest::kittest::Queryable;
use glam::Vec3;

use super::driver::{User, is_like};
use crate::animation::PoseSource;
use crate::editor::Origin;
use crate::model::bone_weight;
use crate::render::Mode;

#[test]
fn a_finding_is_visited_explained_repaired_and_compared_with_before() {
    let mut user = User::start(Origin::FaultySample);
    assert_eq!(
        user.faults(),
        ["unweighted", "stray-weight", "weight-sum", "hard-boundary"]
    );
    user.click("Findings tab");
    user.click("Stray weights");
    assert!(user.sees("9 vertices of Body near Hand.L follow Thigh.R"));
    let stray = user.character().view.selection.picked.unwrap();
    let thigh = user.bone("Thigh.R");
    assert!(
        user.character().view.selection.vertices.len() == 9
            && matches!(
                user.character().view.playback.spec.base,
                PoseSource::Clip { .. }
            )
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
    assert_eq!(
        (
            bone_weight(&user.character().scene, thigh, stray),
            user.faults().len()
        ),
        (0.0, 3)
    );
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
        user.character().view.selection.vertices.len()
    });
    assert_eq!(counts, [3, 40]);
    user.click("Fix All");
    assert_eq!(
        (user.faults(), user.character().history.done()),
        (vec!["stray-weight", "hard-boundary"], 1)
    );
}

#[test]
fn an_engine_deforms_the_view_colours_its_error_and_leaves_the_data() {
    let mut user = User::start(Origin::Sample);
    user.click("Findings tab");
    user.click("Engines");
    user.click("Try DirectXTK");
    user.click("2");
    user.click("Try DirectXTK");
    assert_eq!(
        (user.faults(), user.app().viewport.options.look.mode),
        (vec!["influence-limit"; 3], Mode::Error)
    );
    user.click("Rest");
    user.click("1");
    user.click("Try DirectXTK");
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
        user.app()
            .editor
            .posed()
            .at(blended)
            .distance(user.character().scene.rig.position(blended) * share)
            < 1e-5
    );
    let place = user.on_screen(user.app().editor.posed().at(knee) + Vec3::Y * 0.1);
    let ramp = user.app().viewport.options.look.ramp().unwrap();
    assert!(is_like(user.colour_at(place), ramp.0[0]) && !user.character().has_unsaved_edits());
}

#[test]
fn a_compared_file_colours_just_where_it_differs() {
    let mut user = User::start(Origin::Sample);
    std::fs::write(
        user.will_choose("twin.glb"),
        include_bytes!("../../../assets/sample-faulty.glb"),
    )
    .unwrap();
    user.choose("File", "Compare With…");
    user.click("Select changed");
    user.click("Worst moment");
    let editor = &user.app().editor;
    let distances = user.app().editor.distances(Default::default()).unwrap();
    let apart: Vec<_> = editor
        .character
        .scene
        .rig
        .skinned_vertices()
        .filter(|vertex| distances.parts[vertex.part()][vertex.index()] > 1e-5)
        .collect();
    assert!(
        apart.len() >= 52
            && apart
                .iter()
                .all(|&vertex| editor.character.view.selection.contains(vertex))
    );
}

#[test]
fn the_findings_lead_with_one_line_and_fix_all_lists_its_judgements() {
    let mut user = User::start(Origin::FaultySample);
    user.click("Findings tab");
    assert!(user.sees("Needs repair: 2 errors") && !user.sees("The skin loses volume"));
    user.click("Fix All");
    assert!(user.sees("Fix All repaired:") && user.sees("• Stray weights (9 vertices)"));
    assert_eq!(user.harness.query_all_by_label("judgement").count(), 2);
    user.click("Engines");
    user.click("Try DirectXTK");
    user.click("2");
    user.click("Faults");
    user.click("Fix for DirectXTK");
    assert!(!user.faults().contains(&"influence-limit") && user.character().history.done() == 2);
}

#[test]
fn a_finding_a_comparison_and_the_brush_give_the_view_mode_back() {
    let mut user = User::start(Origin::FaultySample);
    let mode = |user: &User| {
        (
            user.app().viewport.options.look.mode,
            user.app().preferences.view.look.mode,
        )
    };
    let own = (Mode::Territory, Mode::Territory);
    user.click("Findings tab");
    user.click("Weights do not total 1");
    assert_eq!(mode(&user), (Mode::Strain, Mode::Territory));
    user.press(Modifiers::NONE, Key::Escape);
    assert_eq!(mode(&user), own);

    user.choose("File", "Compare With…");
    assert_eq!(mode(&user), own, "no file was chosen");
    std::fs::write(
        user.will_choose("twin.glb"),
        include_bytes!("../../../assets/sample.glb"),
    )
    .unwrap();
    user.choose("File", "Compare With…");
    assert_eq!(mode(&user).0, Mode::Error);
    user.click("Stop comparing");
    assert_eq!(
        (mode(&user), user.app().editor.message.as_str()),
        (own, "Stopped comparing with twin.glb")
    );

    user.press(Modifiers::NONE, Key::P);
    assert_eq!(mode(&user).0, Mode::Joint);
    user.press(Modifiers::NONE, Key::P);
    assert_eq!(mode(&user), own);
}

#[test]
fn a_mark_on_the_ruler_leads_to_its_finding() {
    let mut user = User::start(Origin::FaultySample);
    user.click("Mark: Vertices without weight");
    assert!(
        user.sees("3 vertices of Boots") && user.character().view.selection.vertices.len() == 3
    );
}
