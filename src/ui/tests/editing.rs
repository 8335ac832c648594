//! Painting, selecting, operations, the sheet and renaming.

use egui::{Key, Modifiers, Pos2, vec2};

use super::driver::User;
use crate::editor::Origin;
use crate::model::{Scene, Territories, bone_weight};
use crate::ops::Delta;
use crate::ui::viewport::Shape;

/// Paints down the left shin in this many pointer moves. Also gives the scene from before.
fn stroke(steps: usize, is_symmetric: bool) -> (User, Scene) {
    let mut user = User::start(Origin::Sample);
    let before = user.character().scene.clone();
    user.click("Thigh.L");
    user.press(Modifiers::NONE, Key::P);
    if is_symmetric {
        user.press(Modifiers::NONE, Key::X);
    }
    let start = user.vertex_beside("Shin.L").1 + vec2(-3.0, 25.0);
    user.drag(
        &(0..=steps)
            .map(|step| start + vec2(0.0, 36.0 * step as f32 / steps as f32))
            .collect::<Vec<Pos2>>(),
    );
    (user, before)
}

#[test]
fn a_stroke_is_one_undo_step_and_the_same_at_any_frame_rate() {
    let (mut user, before) = stroke(12, false);
    let (slow, _) = stroke(1, false);
    let scene = user.character().scene.clone();
    let thigh = user.bone("Thigh.L");
    let gains: Vec<f32> = scene
        .rig
        .skinned_vertices()
        .map(|vertex| bone_weight(&scene, thigh, vertex) - bone_weight(&before, thigh, vertex))
        .filter(|&gain| gain != 0.0)
        .collect();
    assert!(
        gains.len() > 20
            && gains.iter().all(|gain| (0.0..=0.3001).contains(gain))
            && gains.iter().any(|&gain| gain > 0.25)
    );
    assert!(scene.rig.skinned_vertices().all(|vertex| {
        scene
            .row(vertex)
            .distance(&slow.character().scene.row(vertex))
            < 1e-4
    }));
    assert_eq!(
        (
            Territories::count(&scene).bad_sums,
            user.character().history.labels().collect::<Vec<_>>()
        ),
        (0, vec!["Paint Thigh.L: Add"])
    );
    user.press(Modifiers::COMMAND, Key::Z);
    assert!(Delta::between(&before, &user.character().scene).is_empty());
}

#[test]
fn symmetry_paints_the_opposite_bone() {
    let (user, before) = stroke(3, true);
    let gain = |name| {
        before
            .rig
            .skinned_vertices()
            .map(|vertex| {
                bone_weight(&user.character().scene, user.bone(name), vertex)
                    - bone_weight(&before, user.bone(name), vertex)
            })
            .sum::<f32>()
    };
    assert!(gain("Thigh.L") > 1.0 && (gain("Thigh.R") / gain("Thigh.L") - 1.0).abs() < 0.05);
}

/// Drags round the left knee, and gives the number of vertices that are then selected.
fn select_knee(user: &mut User) -> usize {
    let knee = user.on_screen(user.character().pose().origin(user.bone("Shin.L")));
    let outline = [
        [-22.0, -8.0],
        [0.0, -8.0],
        [22.0, -8.0],
        [22.0, 8.0],
        [-22.0, 8.0],
    ];
    let outline = outline.map(|offset| knee + offset.into());
    // A box ends at the corner opposite its start, and a lasso goes on round the last corner.
    let is_box = user.app().viewport.options.tool.shape == Shape::Box;
    user.drag(if is_box { &outline[..4] } else { &outline });
    user.character().view.selection.vertices.len()
}

#[test]
fn box_and_lasso_agree_and_through_takes_the_back_too() {
    let mut user = User::start(Origin::Sample);
    let boxed = select_knee(&mut user);
    user.press(Modifiers::NONE, Key::Q);
    assert!(boxed > 20 && select_knee(&mut user) == boxed);
    user.press(Modifiers::NONE, Key::T);
    let through = select_knee(&mut user);
    user.press(Modifiers::NONE, Key::G);
    assert!(through > boxed * 3 / 2 && user.character().view.selection.vertices.len() > through);
}

#[test]
fn changing_a_parameter_redoes_the_operation_in_the_same_step() {
    let mut user = User::start(Origin::Sample);
    let lightest = |user: &User| {
        user.character()
            .scene
            .rig
            .skinned_vertices()
            .flat_map(|vertex| {
                user.character()
                    .scene
                    .row(vertex)
                    .used()
                    .collect::<Vec<_>>()
            })
            .map(|each| each.weight)
            .fold(1.0, f32::min)
    };
    user.click("Operations tab");
    user.click("Prune");
    assert!(user.sees(
        "Works on all that is visible: 29,591 vertices of Body, Shirt, Trousers and 2 more."
    ));
    user.click("Apply Prune");
    user.type_into("Prune the weights below this", "0.3");
    assert!(lightest(&user) >= 0.3);
    user.type_into("Prune the weights below this", "0.1");
    assert!((0.1..0.11).contains(&lightest(&user)));
    user.click("History");
    assert_eq!(
        user.character().history.labels().collect::<Vec<_>>(),
        ["Prune below 0.100"]
    );
    user.click("As opened");
    assert!(!user.character().has_unsaved_edits());
}

#[test]
fn the_sheet_sets_swept_cells_respects_a_locked_column_and_exports() {
    let mut user = User::start(Origin::Sample);
    select_knee(&mut user);
    user.click("Sheet");
    let vertices = user.character().view.selection.vertices.clone();
    let shin = user.bone("Shin.L");
    let cell = |user: &User, row: usize| {
        user.place_of(&format!(
            "Cell of Shin.L on vertex {}",
            vertices[row].index()
        ))
    };
    user.drag(&[0, 1, 2, 2].map(|row| cell(&user, row)));
    let weights = |user: &User| {
        [0, 1, 2, 3].map(|row| bone_weight(&user.character().scene, shin, vertices[row]))
    };
    let untouched = weights(&user)[3];
    user.press(Modifiers::NONE, Key::Period);
    user.harness.event(egui::Event::Text(".5".to_owned()));
    user.press(Modifiers::NONE, Key::Enter);
    assert_eq!(weights(&user), [0.5, 0.5, 0.5, untouched]);
    user.type_into("The number for the chosen cells", "0.25");
    user.click("Set");
    assert_eq!(weights(&user), [0.25, 0.25, 0.25, untouched]);
    user.click("Lock Shin.L");
    user.click("Add");
    assert_eq!(weights(&user), [0.25, 0.25, 0.25, untouched]);
    let path = user.will_choose("weights.csv");
    user.click("Export CSV…");
    let text = std::fs::read_to_string(path).unwrap();
    assert!(
        text.starts_with(&format!(
            "mesh,vertex,Thigh.L,Shin.L\nTrousers,{},0.75,0.25\n",
            vertices[0].index()
        )) && text.lines().count() == vertices.len() + 1
    );
}

#[test]
fn weights_come_across_from_a_clean_file() {
    let mut user = User::start(Origin::FaultySample);
    std::fs::write(
        user.will_choose("clean.glb"),
        include_bytes!("../../../assets/sample.glb"),
    )
    .unwrap();
    user.choose("Weights", "Transfer from File…");
    assert!(user.sees("Copied the weights of 29,591 vertices"));
    user.click("OK");
    assert!(user.faults().is_empty());
}

#[test]
fn a_bone_is_renamed_in_its_row_as_one_undo_step() {
    let mut user = User::start(Origin::Sample);
    let thigh = user.bone("Thigh.L");
    user.click("Thigh.L");
    user.press(Modifiers::NONE, Key::F2);
    user.type_text("UpperLeg.L");
    assert_eq!(user.character().scene.rig.nodes.label(thigh), "UpperLeg.L");
    user.press(Modifiers::COMMAND, Key::Z);
    assert!(user.sees("Thigh.L") && !user.character().has_unsaved_edits());
}
