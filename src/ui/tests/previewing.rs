//! The edits of a whole rig, which show their result before they are applied.

use egui::{Key, Modifiers};

use super::driver::User;
use crate::editor::{EditCommand, Origin};
use crate::ops::weights::edits::MoveWeight;
use crate::render::Mode;

fn bone_count(user: &User) -> usize {
    user.character().scene.rig.bones().count()
}

#[test]
fn reducing_is_previewed_in_colour_at_any_count_and_is_one_step() {
    let mut user = User::start(Origin::Sample);
    let all = bone_count(&user);
    let mode = user.app().viewport.options.look.mode;
    user.choose("Skeleton", "Reduce Bones…");
    user.type_into("Bones to keep", "12");
    assert_eq!(
        (bone_count(&user), user.app().viewport.options.look.mode),
        (12, Mode::Error)
    );
    assert!(user.sees("The worst vertex moves"));
    user.click("Apply");
    assert_eq!(
        (
            user.character().history.labels().len(),
            user.app().viewport.options.look.mode
        ),
        (1, mode)
    );
    user.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(bone_count(&user), all);
}

#[test]
fn a_cancelled_preview_leaves_no_trace_and_what_was_undone_can_still_be_redone() {
    let mut user = User::start(Origin::Sample);
    let all = bone_count(&user);
    user.right_click("Shin.L");
    user.click("Remove It…");
    user.click("Apply");
    user.press(Modifiers::COMMAND, Key::Z);
    user.choose("Skeleton", "Reduce Bones…");
    user.press(Modifiers::NONE, Key::Escape);
    assert_eq!(
        (bone_count(&user), user.character().has_unsaved_edits()),
        (all, false)
    );
    user.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z);
    assert_eq!(bone_count(&user), all - 1);
}

#[test]
fn binding_again_is_previewed_with_its_bones_and_is_one_step() {
    let mut user = User::start(Origin::Sample);
    user.choose("Weights", "Bind…");
    assert!(user.sees("The worst vertex moves") && user.sees("Bound "));
    user.click("Apply");
    assert_eq!(
        (
            user.character().history.labels().len(),
            user.character().has_unsaved_edits()
        ),
        (1, true)
    );
    user.press(Modifiers::COMMAND, Key::Z);
    assert!(!user.character().has_unsaved_edits());
}

#[test]
fn an_edit_without_a_preview_is_judged_too() {
    let mut user = User::start(Origin::Sample);
    let [from, to] = ["Shin.L", "Hand.R"].map(|name| Some(user.bone(name)));
    user.send(EditCommand::Make(
        MoveWeight {
            from,
            to,
            share: 1.0,
        }
        .into(),
    ));
    let harm = user.app().editor.harm_of_last_step().unwrap();
    assert!(
        harm.contains("harms the skin") && harm.contains("Hand.R"),
        "{harm}"
    );
    user.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(user.app().editor.harm_of_last_step(), None);
}
