//! The Skeleton menu. Each edit opens a preview.

use egui::{Key, Modifiers};

use super::{Menu, action, has_bone};
use crate::ops::Rework;
use crate::ops::skeleton::{NameRule, SkeletonEdit};
use crate::ui::preview;
use crate::ui::workspace::Workspace;

#[rustfmt::skip]
pub const SKELETON: Menu = &[
    &[
        action("Apply Scale…", preview::APPLY_SCALE_TIP, |app| propose(app, SkeletonEdit::ApplyScale)).when(has_skin),
        action("Merge Duplicate Skeletons…", preview::MERGE_TIP, |app| propose(app, SkeletonEdit::MergeDuplicates))
            .when(has_skin),
        action("Turn Right Side Out…", preview::TURN_OUT_TIP, |app| propose(app, Rework::TurnRightSideOut)).when(has_skin),
    ],
    &[
        action("Drop Unused Bones…", preview::DROP_UNUSED_TIP, drop_unused).when(has_skin),
        action("Remove Bone…", preview::REMOVE_TIP, remove).when(|app| has_skin(app) && has_bone(app)),
        action("Reduce Bones…", preview::REDUCE_TIP, reduce).when(has_skin),
    ],
    &[
        action("Rename Bone", "Give the selected bone another name in the file", rename_bone)
            .key(Modifiers::NONE, Key::F2).when(has_bone),
        action("Rename Bones…", preview::RENAME_TIP, rename_bones).when(has_skin),
    ],
];

fn has_skin(app: &Workspace) -> bool {
    !app.editor.character.scene.rig.skins.is_empty()
}

fn propose(app: &mut Workspace, rework: impl Into<Rework>) {
    app.split().1.propose(rework);
}

fn drop_unused(app: &mut Workspace) {
    propose(
        app,
        SkeletonEdit::DropUnused {
            keep: Default::default(),
        },
    );
}

fn remove(app: &mut Workspace) {
    propose(
        app,
        SkeletonEdit::Remove(app.editor.character.view.selection.bones().collect()),
    );
}

fn reduce(app: &mut Workspace) {
    let character = &app.editor.character;
    let count = (character.scene.rig.bones().count() * 2).div_ceil(3);
    propose(
        app,
        SkeletonEdit::Reduce {
            count,
            keep: Default::default(),
        },
    );
}

fn rename_bones(app: &mut Workspace) {
    propose(
        app,
        SkeletonEdit::RenameByRule(NameRule {
            strips_prefix: true,
            ..NameRule::default()
        }),
    );
}

fn rename_bone(app: &mut Workspace) {
    let character = &app.editor.character;
    if let Some(bone) = character.view.selection.bone {
        app.panels.outliner.rename_bone(bone, &character.scene.rig);
    }
}
