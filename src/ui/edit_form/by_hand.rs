//! The typed numbers beside the viewport's handles, and the choice of a rest pose.

use egui::Ui;
use glam::Vec3;

use crate::editor::{Character, PoseCommand, State};
use crate::model::NodeId;
use crate::ops::{Anchor, RestTarget};
use crate::ui::context::PanelContext;
use crate::ui::widgets;
use crate::ui::widgets::Number;

/// Dragging a number by one point moves by this share of the character's size.
const STEP: f32 = 1e-3;

/// The bone that the user has selected since the form was last drawn.
pub fn newly_clicked(ui: &Ui, character: &Character) -> Option<NodeId> {
    let selected = character.view.selection.bone;
    let id = ui.scope_id().with("selected bone");
    let seen = ui.data(|data| data.get_temp::<Option<NodeId>>(id));
    ui.data_mut(|data| data.insert_temp(id, selected));
    selected.filter(|_| seen.is_some_and(|seen| seen != selected))
}

/// Until a place is given, the fields show where the handles stand.
pub fn place(ui: &mut Ui, place: &mut Option<Vec3>, anchor: Option<Anchor>, character: &Character) {
    let shown = anchor
        .map(|anchor| anchor.place)
        .or(*place)
        .unwrap_or_default();
    let mut typed = shown;
    for (axis, label) in ["X in metres", "Y in metres", "Z in metres"]
        .into_iter()
        .enumerate()
    {
        Number::new(label, shown[axis])
            .steps(STEP * character.derived.size, 3)
            .edit(ui, &mut typed[axis]);
    }
    if typed != shown {
        *place = Some(typed);
    }
}

pub fn turn(ui: &mut Ui, degrees: &mut Vec3) {
    for (axis, label) in ["Degrees about X", "Degrees about Y", "Degrees about Z"]
        .into_iter()
        .enumerate()
    {
        Number::new(label, degrees[axis])
            .range(-360.0..=360.0)
            .steps(0.5, 1)
            .suffix("°")
            .edit(ui, &mut degrees[axis]);
    }
}

pub fn size(ui: &mut Ui, tip: &str, factor: &mut f32) {
    Number::new(tip, *factor)
        .range(1e-4..=1e4)
        .steps(0.005 * *factor, 3)
        .suffix("×")
        .edit(ui, factor);
}

pub fn rest_pose(ui: &mut Ui, target: &mut RestTarget, cx: &mut PanelContext) {
    let playback = &cx.editor.character.view.playback;
    let id = ui.scope_id().with("pose on screen");
    let is_first_frame = ui.data(|data| data.get_temp::<RestTarget>(id)).is_none();
    // The preview shows the rest pose, so what was on screen before it is kept for the choice.
    let is_posed = playback.state() != State::Rest || !playback.spec.offsets.is_empty();
    if is_first_frame || is_posed {
        ui.data_mut(|data| data.insert_temp(id, RestTarget::Pose(playback.spec.clone())));
    }
    let on_screen = ui.data(|data| data.get_temp(id)).unwrap_or_default();
    let choices = [
        (RestTarget::T, "T-pose", "Arms level and straight"),
        (
            RestTarget::A,
            "A-pose",
            "Arms straight, and 45° below level",
        ),
        (
            RestTarget::Bind,
            "Bind pose",
            "Only the bones return to where the mesh was bound. This is exact",
        ),
        (
            on_screen,
            "Pose on screen",
            "The frame of a clip, or the pose by hand, that you last looked at",
        ),
    ];
    let mut is_chosen = is_first_frame;
    ui.horizontal_wrapped(|ui| {
        for (choice, label, tip) in choices {
            let is_current = std::mem::discriminant(target) == std::mem::discriminant(&choice);
            if widgets::chip(ui, is_current, label, tip) {
                *target = choice;
                is_chosen = true;
            }
        }
    });
    if is_chosen {
        cx.send(PoseCommand::ResetAll);
        cx.send(PoseCommand::Show(State::Rest));
    }
}
