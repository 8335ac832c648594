//! What a user meets every day: the tour, preferences, menus, the palette and rescued edits.

use egui::{Event, Key, Modifiers};

use super::driver::User;
use crate::editor::Origin;
use crate::formats;
use crate::model::Territories;
use crate::render::Mode;
use crate::ui::preferences::Folders;

const SIZE: [f32; 2] = [1280.0, 720.0];

#[test]
fn the_first_start_leads_through_the_faulty_sample_and_the_next_remembers() {
    let home = tempfile::tempdir().unwrap();
    let mut user = User::start_with(None, SIZE, Folders::inside(home.path()));
    let saved = user.will_choose("mended.glb");
    for (step, control) in [
        ("Find", "Findings tab"),
        ("See", "Stray weights"),
        ("Fix", "Fix All"),
    ] {
        assert!(user.sees(&format!("of 4: {step}")));
        user.click(control);
    }
    assert!(user.sees("4 of 4: Save"));
    user.press(Modifiers::COMMAND, Key::S);
    user.press(Modifiers::NONE, Key::M);
    user.press(Modifiers::COMMAND, Key::P);
    user.harness.event(Event::Text("light them".to_owned()));
    user.press(Modifiers::NONE, Key::Enter);

    let mut again = User::start_with(None, SIZE, Folders::inside(home.path()));
    assert!(again.app().tour.is_none() && again.character().file.origin == Origin::Sample);
    assert!(
        again.app().viewport.options.look.mode == Mode::Blend
            && again.colour_at(egui::pos2(900.0, 10.0)).min_element() > 0.8
    );
    again.click("File");
    again.click("Open Recent");
    again.click("mended.glb");
    assert_eq!(
        (again.character().file.handle().path(), again.faults()),
        (Some(&*saved), vec!["hard-boundary"])
    );
}

#[test]
fn after_the_gpu_is_lost_the_edits_can_still_be_saved() {
    let mut user = User::start(Origin::FaultySample);
    user.click("All visible");
    user.rescue.fail("the GPU device was lost".to_owned());
    user.harness.step();
    assert!(
        user.harness.output().viewport_output[&egui::ViewportId::ROOT]
            .commands
            .contains(&egui::ViewportCommand::Close)
    );
    let path = user.will_choose("rescued.glb");
    assert!(
        user.rescue
            .save_edits(user.rescue.cause().unwrap(), &user.chooser)
            .to_string()
            .contains("Your edits are saved in")
    );
    assert_eq!(
        Territories::count(&formats::open(&path).unwrap().scene).bad_sums,
        0
    );
}

/// The driver has the harness fail on any control without a label.
#[test]
fn every_page_has_its_labels_and_stays_inside_a_small_window() {
    let mut user = User::start(Origin::FaultySample);
    user.click("Shin.L");
    user.click_at(user.vertex_beside("Shin.L").1);
    let width = user.app().viewport.rect.width();
    for control in [
        "Sheet",
        "Calculator tab",
        "Scratch",
        "Findings tab",
        "Engines",
        "Compare",
        "Operations tab",
        "Prune",
        "Limit",
        "Smooth",
        "Mirror",
        "Move weight",
        "Make rigid",
        "Paste",
        "Transfer",
        "History",
        "Pose tab",
        "Paint tool",
        "Pose tool",
        "Clips",
        "Raw",
    ] {
        user.click(control);
        assert_eq!(
            user.app().viewport.rect.width(),
            width,
            "{control} widens its panel"
        );
    }
    user.press(Modifiers::NONE, Key::F1);
    assert!(user.sees("Frame Selection"));
}

#[test]
fn escape_closes_a_menu_and_keeps_the_selection_and_another_file_opens_in_the_chosen_mode() {
    let mut user = User::start(Origin::Sample);
    user.click("Shin.L");
    user.click("View");
    user.press(Modifiers::NONE, Key::Escape);
    assert!(!user.sees("Frame All") && user.character().view.selection.bone.is_some());
    user.harness
        .state_mut()
        .workspace
        .viewport
        .options
        .look
        .mode = crate::render::Mode::Strain;
    user.choose("Help", "Take the Tour");
    assert_eq!(
        user.app().viewport.options.look.mode,
        crate::render::Mode::Strain
    );
}

#[test]
fn keys_typed_in_the_same_frame_as_the_palettes_go_to_the_palette() {
    let mut user = User::start(Origin::Sample);
    let key = |key, modifiers| egui::Event::Key {
        key,
        physical_key: None,
        pressed: true,
        repeat: false,
        modifiers,
    };
    let events = &mut user.harness.input_mut().events;
    events.push(key(Key::P, Modifiers::COMMAND));
    for letter in "light theme".chars() {
        events.extend([
            key(
                Key::from_name(&letter.to_string()).unwrap(),
                Modifiers::NONE,
            ),
            egui::Event::Text(letter.to_string()),
        ]);
    }
    events.push(key(Key::Enter, Modifiers::NONE));
    user.wait();
    let options = &user.app().viewport.options;
    assert!(
        user.app().preferences.light_theme && !options.look.hide_others && !options.tool.through
    );
}

#[test]
fn edits_are_saved_by_a_typed_path_when_their_folder_is_gone_and_no_dialog_shows() {
    let home = tempfile::tempdir().unwrap();
    let folder = home.path().join("assets");
    std::fs::create_dir(&folder).unwrap();
    std::fs::write(
        folder.join("hero.glb"),
        include_bytes!("../../../assets/sample-faulty.glb"),
    )
    .unwrap();
    let mut user = User::start(Origin::File(folder.join("hero.glb")));
    let no_dialog: crate::ui::dialogs::Chooser =
        std::sync::Arc::new(|_| Err(crate::ui::dialogs::NoDialog));
    user.harness.state_mut().workspace.dialogs =
        crate::ui::dialogs::Dialogs::new(no_dialog, user.harness.ctx.clone());
    user.press(Modifiers::SHIFT, Key::N);
    std::fs::rename(&folder, home.path().join("renamed")).unwrap();
    user.press(Modifiers::COMMAND, Key::S);
    user.click("Save As…");
    let advice = "You can type the path here instead.";
    assert!(user.sees(&format!("{} {advice}", crate::ui::dialogs::NoDialog)));
    user.click("Save");
    assert!(home.path().join("hero.glb").exists() && !user.character().has_unsaved_edits());
}
