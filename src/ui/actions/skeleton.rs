//! The Skeleton menu.

use egui::Key;

use super::action::{Menu, PLAIN, action, edits, has_bone};
use crate::model::NodeId;
use crate::ops::props::{Place, Prop};
use crate::ops::{Edit, Section};
use crate::ui::dialogs::Purpose;
use crate::ui::workspace::Workspace;

const ADD_PROP_TIP: &str =
    "Bring in the meshes of another file, with their materials, and put them in the right hand";

pub const SKELETON: Menu = &[
    &[edits(Section::ByHand)],
    &[
        action("Add Prop…", ADD_PROP_TIP, |app| {
            app.dialogs.ask(Purpose::add_prop(None), &app.editor)
        }),
        action("Place Prop…", Place::DECLARATION.sentence, place_prop)
            .when(|app| chosen_prop(app).is_some()),
    ],
    &[edits(Section::RestPose)],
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

/// The rigid mesh of the picked vertex, or else the first that hangs from a bone.
fn chosen_prop(app: &Workspace) -> Option<NodeId> {
    let character = &app.editor.character;
    let rig = &character.scene.rig;
    let picked = character
        .view
        .selection
        .picked
        .map(|vertex| &rig.parts[vertex.part()]);
    let hanging = rig
        .parts
        .iter()
        .filter(|part| rig.parent_bone(part.node).is_some());
    picked
        .into_iter()
        .chain(hanging)
        .find(|part| part.skin.is_none())
        .map(|part| part.node)
}

fn place_prop(app: &mut Workspace) {
    if let Some(node) = chosen_prop(app) {
        let parent = app.editor.character.scene.rig.nodes[node].parent;
        app.split().1.propose(Place::of(Prop::Node(node), parent));
    }
}
