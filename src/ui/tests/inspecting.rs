//! Opening a character, picking its bones and vertices, and reading their weights.

use egui::{Key, Modifiers, vec2};
use egui_kittest::kittest::Queryable;
use glam::Vec3;

use super::driver::{User, is_like};
use crate::editor::Origin;
use crate::formats;
use crate::model::{PartId, Territories, bone_weight};

#[test]
fn a_rigger_opens_isolates_edits_renormalizes_plots_calculates_and_saves() {
    let mut user = User::start(Origin::Sample);
    let path = user.will_choose("hero.glb");
    std::fs::write(&path, include_bytes!("../../../assets/sample-faulty.glb")).unwrap();
    user.choose("File", "Open…");
    assert_eq!(user.character().file.handle().path(), Some(&*path));

    let head = user.vertex_beside("Head").1 - vec2(0.0, 18.0);
    let shin = user.bone("Shin.L");
    let head_hue = user
        .character()
        .derived
        .hues
        .colour(user.bone("Head"))
        .unwrap();
    assert!(is_like(user.colour_at(head), head_hue));
    user.type_into("Filter bones", "shin");
    user.click("Shin.L");
    assert_eq!(user.character().view.selection.bone, Some(shin));
    assert!(
        is_like(user.colour_at(head), Vec3::ONE),
        "the rest is greyed"
    );

    let (vertex, knee) = user.vertex_beside("Shin.L");
    user.click_at(knee);
    let picked = user.character().view.selection.picked.unwrap();
    assert!(
        user.character()
            .scene
            .rig
            .weld()
            .with_copies(&[vertex])
            .contains(&picked)
    );
    assert!(user.sees(&format!("Row of vertex {}", picked.index())));
    user.type_into("Weight of Shin.L", "0.125");
    assert_eq!(bone_weight(&user.character().scene, shin, picked), 0.125);
    user.press(Modifiers::COMMAND, Key::Z);
    assert!(!user.character().has_unsaved_edits());
    user.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z);
    assert_eq!(Territories::count(&user.character().scene).bad_sums, 43);
    user.click("All visible");

    assert!(user.sees("Channel Rotation X"));
    let plot = user.place_of("Ruler");
    user.drag(&[plot - vec2(200.0, 0.0), plot - vec2(100.0, 0.0), plot]);
    let share =
        user.character().view.playback.time_secs / user.character().scene.rig.clips[0].end_secs;
    assert!((share - 0.5).abs() < 0.05, "{share}");

    user.click("Calculator tab");
    let [x, y, z] = user.app().editor.posed().at(picked).to_array();
    assert!(
        user.sees(&format!("Sum: {x:.4} {y:.4} {z:.4}"))
            && user.sees("Share of Shin.L")
            && !user.sees("Inverse bind")
    );
    user.click("Matrices of Shin.L");
    user.harness.run_steps(20);
    assert!(user.sees("Inverse bind"));
    user.click("Scratch");
    assert!(user.sees("Result           0.0000    1.0000    0.0000"));

    user.press(Modifiers::COMMAND, Key::S);
    let saved = formats::open(&path).unwrap().scene;
    assert_eq!(
        (
            bone_weight(&saved, shin, picked),
            Territories::count(&saved).bad_sums
        ),
        (0.125, 0)
    );
}

#[test]
fn dragging_a_weight_recolours_the_mesh_at_once_and_escape_takes_it_back() {
    let mut user = User::start(Origin::Sample);
    let (_, knee) = user.vertex_beside("Shin.L");
    user.click_at(knee);
    user.press(Modifiers::NONE, Key::F);
    let picked = user.character().view.selection.picked.unwrap();
    let area = user.app().viewport.rect;
    let view = |user: &mut User| {
        image::imageops::crop_imm(
            &user.picture(),
            area.center().x as u32 - 40,
            area.center().y as u32 - 40,
            80,
            80,
        )
        .to_image()
    };
    let row = user.character().scene.row(picked);
    let before = view(&mut user);
    let field = user.place_of("Weight of Shin.L");
    let way = if bone_weight(&user.character().scene, user.bone("Shin.L"), picked) > 0.5 {
        -1.0
    } else {
        1.0
    };
    user.button(field, true);
    for x in [20.0, 60.0, 110.0] {
        user.harness.hover_at(field + vec2(x * way, 0.0));
    }
    user.wait();
    assert!(user.character().scene.row(picked) != row && view(&mut user) != before);
    user.press(Modifiers::NONE, Key::Escape);
    user.button(field, false);
    user.wait();
    assert!(user.character().scene.row(picked) == row && view(&mut user) == before);
    assert_eq!(user.character().history.undo_label(), None);
}

#[test]
fn bones_are_picked_in_the_viewport_and_walked_with_the_keys() {
    let mut user = User::start(Origin::Sample);
    let knee = user.on_screen(user.character().pose().origin(user.bone("Shin.R")));
    user.click_at(knee);
    assert_eq!(
        user.character().view.selection.bone,
        Some(user.bone("Shin.R"))
    );
    user.click("Thigh.R");
    user.press(Modifiers::NONE, Key::ArrowDown);
    user.press(Modifiers::NONE, Key::ArrowDown);
    assert_eq!(
        user.character().view.selection.bone,
        Some(user.bone("Foot.R"))
    );
}

#[test]
fn opening_asks_first_and_a_bad_file_leaves_the_edits() {
    let mut user = User::start(Origin::FaultySample);
    user.click("All visible");
    std::fs::write(user.will_choose("hero.fbx"), "Kaydara FBX Binary").unwrap();
    user.press(Modifiers::COMMAND, Key::O);
    user.click("Don't Save");
    assert!(user.sees("the FBX file is"));
    user.click("OK");
    assert!(user.character().has_unsaved_edits() && user.app().editor.prompt().is_none());
}

#[test]
fn an_idle_window_does_not_repaint() {
    let mut user = User::start(Origin::Sample);
    user.click("Spine");
    user.harness.run_steps(60);
    assert_eq!(user.harness.run(), 1);
}

#[test]
fn the_table_sorts_by_its_headers_and_keeps_its_columns() {
    let mut user = User::start(Origin::FaultySample);
    user.click("Sort by the sum of the weights");
    let scene = user.character().scene.clone();
    let unweighted = scene
        .rig
        .skinned_vertices()
        .find(|&vertex| scene.row(vertex).total() == 0.0)
        .unwrap();
    assert!(user.sees(&format!("Row of vertex {}", unweighted.index())));

    user.click("Shin.L");
    user.click("Sort by the weight of the selected bone");
    let column = user
        .area_of("Sort by the weight of the selected bone")
        .x_range();
    let cells: Vec<_> = user
        .harness
        .query_all_by_label_contains("Shin.L on vertex")
        .map(|cell| cell.rect().x_range())
        .collect();
    assert!(
        cells.len() > 5
            && cells
                .iter()
                .all(|cell| (cell.min - column.min).abs() < 1.0
                    && (cell.max - column.max).abs() < 1.0)
    );
}

#[test]
fn a_right_click_offers_what_can_be_done_to_a_bone_a_mesh_or_a_clip() {
    let mut user = User::start(Origin::Sample);
    user.right_click("Shin.L");
    user.click("Select the Opposite Bone");
    assert_eq!(
        user.character().view.selection.bone,
        Some(user.bone("Shin.R"))
    );
    user.right_click("Solo Shirt");
    user.click("Hide It");
    assert_eq!(
        *user.character().view.visible,
        [true, false, true, true, true]
    );
    user.click("Clips");
    user.type_into("Filter the clip list", "twist");
    assert!(!user.sees("Clip Walk"));
    user.right_click("Clip Forearm Twist");
    user.click("Play It");
    assert!(user.character().view.playback.clip == 2 && user.character().view.playback.playing);
}

#[test]
#[ignore = "needs the corpus"]
fn the_table_opens_on_skinned_rows_though_the_first_mesh_is_rigid() {
    let user = User::start_on_corpus("characters/kaykit-knight.glb");
    assert!(user.character().scene.rig.skin_of(PartId(0)).is_none() && user.sees(" on vertex 0"));
}

#[test]
fn an_fbx_is_saved_as_a_glb_and_a_report_is_exported() {
    let mut user = User::start(Origin::Sample);
    let fbx = user.will_choose("arm.fbx");
    std::fs::write(&fbx, crate::formats::tests::fbx::ARM).unwrap();
    user.press(Modifiers::COMMAND, Key::O);
    assert_eq!(
        (
            user.character().has_unsaved_edits(),
            user.character().file.handle().name_to_save()
        ),
        (false, "arm.glb".to_owned())
    );
    let report = user.will_choose("arm.html");
    user.choose("File", "Export Report…");
    assert!(
        std::fs::read_to_string(report)
            .unwrap()
            .contains("weight-sum")
    );
    let glb = user.will_choose("arm.glb");
    user.press(Modifiers::COMMAND, Key::S);
    assert!(std::fs::read(glb).unwrap().starts_with(b"glTF"));
    assert_eq!(
        std::fs::read_to_string(fbx).unwrap(),
        crate::formats::tests::fbx::ARM
    );
}
