//! The Skeleton menu.

use egui::Key;

use super::action::{Menu, PLAIN, action, edits, has_bone};
use crate::ops::Section;
use crate::ui::workspace::Workspace;

pub const SKELETON: Menu = &[
    &[edits(Section::SkeletonRepairs)],
    &[edits(Section::FewerBones)],
    &[
        action(
            "Rename Bone",
            "Give the selected bone another name in the file",
            rename_bone,
        )
        .key(PLAIN, Key::F2)
        .when(has_bone),
        edits(Section::BoneNames),
    ],
];

fn rename_bone(app: &mut Workspace) {
    let character = &app.editor.character;
    if let Some(bone) = character.view.selection.bone {
        app.panels.outliner.rename_bone(bone, &character.scene.rig);
    }
}
