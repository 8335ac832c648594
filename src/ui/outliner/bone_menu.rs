//! What a right click on a bone offers. The click has made it the selected bone.

use egui::Ui;

use super::renaming;
use super::renaming::Renaming;
use crate::editor::{Combine, Command, PoseCommand, Reselect, SelectCommand};
use crate::model::{NodeId, Transform};
use crate::ops::Edit;
use crate::ops::MoveJoint;
use crate::ops::Named;
use crate::ops::props::{Place, Prop};
use crate::ops::skeleton::edits::{AddBone, RemoveBones, Reparent};
use crate::ui::context::{PanelContext, ViewCommand};
use crate::ui::dialogs::Purpose;
use crate::ui::theme;
use crate::ui::widgets;
use crate::ui::widgets::button;

pub fn show(ui: &mut Ui, bone: NodeId, renaming: &mut Renaming, cx: &mut PanelContext) {
    let character = &cx.editor.character;
    ui.set_width(210.0);
    widgets::bone(ui, character, bone, 200.0, theme::strong());
    ui.separator();
    view_items(ui, cx);
    ui.separator();
    selection_items(ui, bone, cx);
    ui.separator();
    lock_and_pose_items(ui, bone, cx);
    ui.separator();
    by_hand_items(ui, bone, cx);
    ui.separator();
    skeleton_items(ui, bone, renaming, cx);
}

fn by_hand_items(ui: &mut Ui, bone: NodeId, cx: &mut PanelContext) {
    let rig = &cx.editor.character.scene.rig;
    let has_skin = !rig.skins.is_empty();
    if button(
        ui,
        has_skin,
        "Move Its Joint…",
        MoveJoint::DECLARATION.sentence,
    ) {
        cx.propose(MoveJoint {
            bone: Some(bone),
            ..MoveJoint::default()
        });
    }
    if button(
        ui,
        has_skin,
        "Hang It Elsewhere…",
        Reparent::DECLARATION.sentence,
    ) {
        cx.propose(Reparent {
            node: Some(bone),
            parent: None,
        });
    }
    if button(
        ui,
        true,
        "Place It as a Socket…",
        "Move, turn and scale it, with all that hangs from it",
    ) {
        cx.propose(Place::of(Prop::Node(bone), rig.nodes[bone].parent));
    }
    if button(
        ui,
        has_skin,
        "Add a Bone Under It…",
        AddBone::DECLARATION.sentence,
    ) {
        cx.propose(AddBone {
            parent: Some(bone),
            ..AddBone::default()
        });
    }
    if button(
        ui,
        true,
        "Add a Prop on It…",
        "Bring in the meshes of another file, and hang them from this bone",
    ) {
        cx.view(ViewCommand::OpenDialog(Purpose::add_prop(Some(bone))));
    }
}

fn view_items(ui: &mut Ui, cx: &mut PanelContext) {
    if button(
        ui,
        true,
        "Frame It",
        "Fill the view with what this bone moves",
    ) {
        cx.send(SelectCommand::Vertices(Vec::new(), Combine::Replace));
        cx.view(ViewCommand::FrameSelection);
    }
    let isolation = if cx.editor.settings.isolates {
        "Show the Rest Again"
    } else {
        "Hide All Else"
    };
    if button(
        ui,
        true,
        isolation,
        "Hide what the selected bone does not move, or show it again",
    ) {
        cx.view(ViewCommand::ToggleIsolation);
    }
}

fn selection_items(ui: &mut Ui, bone: NodeId, cx: &mut PanelContext) {
    let character = &cx.editor.character;
    if button(
        ui,
        true,
        "Select Its Vertices",
        "Select every vertex that this bone moves",
    ) {
        cx.send(Reselect::WeightRange(f32::MIN, f32::MAX));
    }
    if button(
        ui,
        true,
        "Select Where It Is Strongest",
        "Select the vertices on which it has the largest weight",
    ) {
        cx.send(Reselect::Led);
    }
    let partner = character.derived.sides.partners[bone.index()];
    if button(
        ui,
        partner.is_some(),
        "Select the Opposite Bone",
        "Go to the same bone on the other side",
    ) {
        cx.send(SelectCommand::Bone(partner));
    }
}

fn lock_and_pose_items(ui: &mut Ui, bone: NodeId, cx: &mut PanelContext) {
    let character = &cx.editor.character;
    let rig = &character.scene.rig;
    let locking = if character.locked.contains(&bone) {
        "Unlock Its Weights"
    } else {
        "Lock Its Weights"
    };
    if button(
        ui,
        true,
        locking,
        "No edit changes the weights of a locked bone",
    ) {
        cx.send(Command::Lock(&character.locked ^ &[bone].into()));
    }
    if button(
        ui,
        true,
        "Lock All but Its Neighbours",
        "Leave only this bone and those joined to it free to trade weight",
    ) {
        let is_free = |other| {
            other == bone
                || rig.parent_bone(bone) == Some(other)
                || rig.parent_bone(other) == Some(bone)
        };
        cx.send(Command::Lock(
            rig.bones().filter(|&other| !is_free(other)).collect(),
        ));
    }
    let is_posed = character.view.playback.spec.offsets.contains_key(&bone);
    if button(
        ui,
        is_posed,
        "Reset Its Pose",
        "Take back the posing of this bone",
    ) {
        cx.send(PoseCommand::Offset(bone, Transform::IDENTITY));
    }
}

fn skeleton_items(ui: &mut Ui, bone: NodeId, renaming: &mut Renaming, cx: &mut PanelContext) {
    let rig = &cx.editor.character.scene.rig;
    if button(
        ui,
        !rig.skins.is_empty(),
        "Remove It…",
        RemoveBones::DECLARATION.sentence,
    ) {
        cx.propose(RemoveBones { bones: vec![bone] });
    }
    let is_below = |other: &NodeId| rig.nodes.lineage(*other).skip(1).any(|above| above == bone);
    let below: Vec<NodeId> = rig.bones().filter(is_below).collect();
    if button(
        ui,
        !rig.skins.is_empty() && !below.is_empty(),
        "Remove All Below It…",
        "Give this bone the weights of every bone below it",
    ) {
        cx.propose(RemoveBones { bones: below });
    }
    if button(ui, true, "Rename It", renaming::TIP) {
        renaming.begin(Named::Bone(bone), rig);
    }
    if button(
        ui,
        true,
        "Copy Its Name",
        "Copy the name as the file has it",
    ) {
        ui.ctx().copy_text(rig.nodes[bone].name.clone());
    }
}
