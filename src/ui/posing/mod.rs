//! Posing by typed numbers, test motions and morph sliders.

mod morphs;

use egui::Ui;
use glam::{EulerRot, Quat, Vec3};

use super::theme;
use super::widgets;
use super::widgets::Number;
use crate::animation::{Motion, MotionKind};
use crate::editor::{Editor, Outbox, PoseCommand};
use crate::model::{NodeId, Transform};
use crate::render::AXIS_COLOURS;

/// Dragging a Move field by one point moves the bone this share of the character's size.
const MOVE_STEP_SHARE: f32 = 1e-3;
/// A parent that is scaled to nothing counts as this, so that metres can be divided by it.
const LEAST_METRES_PER_UNIT: f32 = 1e-6;
/// The radius of the root motion's circle, in sizes of the character.
const TRAVEL_RADIUS_SIZES: f32 = 2.0;

#[derive(Default)]
pub struct PosePanel {
    /// The angles as typed. Read back from the rotation, those past 90 degrees would jump.
    typed_degrees: Vec3,
    typed_rotation: Quat,
    morphs: morphs::Morphs,
}

impl PosePanel {
    pub fn show(&mut self, ui: &mut Ui, editor: &Editor, outbox: &mut Outbox) {
        let character = &editor.character;
        egui::ScrollArea::vertical()
            .id_salt("pose")
            .auto_shrink(false)
            .show(ui, |ui| {
                match character.view.selection.bone {
                    Some(bone) => self.bone(ui, editor, bone, outbox),
                    None => {
                        ui.weak("Select a bone in the tree or the viewport to pose it.");
                    }
                }
                ui.horizontal(|ui| reset_buttons(ui, editor, outbox));
                ui.separator();
                motions(ui, editor, outbox);
                self.morphs.show(ui, editor, outbox);
            });
    }

    fn bone(&mut self, ui: &mut Ui, editor: &Editor, bone: NodeId, outbox: &mut Outbox) {
        let character = &editor.character;
        widgets::bone(ui, character, bone, ui.available_width(), theme::strong());
        let before = character
            .view
            .playback
            .spec
            .offsets
            .get(&bone)
            .copied()
            .unwrap_or(Transform::IDENTITY);
        if self.typed_rotation != before.rotation {
            self.typed_rotation = before.rotation;
            self.typed_degrees =
                Vec3::from(before.rotation.to_euler(EulerRot::XYZEx)).map(f32::to_degrees);
        }
        let parent = character.scene.rig.nodes[bone].parent;
        let metres_per_unit = parent.map_or(1.0, |parent| {
            character
                .pose()
                .world(parent)
                .x_axis
                .length()
                .max(LEAST_METRES_PER_UNIT)
        });
        let mut offset = before;
        if let Some(degrees) = vector_fields(ui, "Rotate", self.typed_degrees, |number| {
            number.steps(0.5, 1).suffix("°")
        }) {
            let [x, y, z] = degrees.to_array().map(f32::to_radians);
            offset.rotation = Quat::from_euler(EulerRot::XYZEx, x, y, z);
            self.typed_rotation = offset.rotation;
            self.typed_degrees = degrees;
        }
        let step = character.derived.size * MOVE_STEP_SHARE;
        if let Some(metres) =
            vector_fields(ui, "Move", before.translation * metres_per_unit, |number| {
                number.steps(step, 3).suffix(" m")
            })
        {
            offset.translation = metres / metres_per_unit;
        }
        if let Some(scale) = vector_fields(ui, "Scale", before.scale, |number| {
            number.steps(0.005, 3).suffix("×")
        }) {
            offset.scale = scale;
        }
        if offset != before {
            outbox.send(PoseCommand::Offset(bone, offset));
        }
    }
}

fn reset_buttons(ui: &mut Ui, editor: &Editor, outbox: &mut Outbox) {
    let character = &editor.character;
    let playback = &character.view.playback;
    let posed = character
        .view
        .selection
        .bone
        .filter(|bone| playback.spec.offsets.contains_key(bone));
    let tip = "Take back the posing of this bone";
    if widgets::button(ui, posed.is_some(), "Reset bone", tip)
        && let Some(bone) = posed
    {
        outbox.send(PoseCommand::Offset(bone, Transform::IDENTITY));
    }
    let tip = "Take back all posing, the morph sliders and the test motion";
    if widgets::button(ui, playback.is_posed_by_hand(), "Reset all", tip) {
        outbox.send(PoseCommand::ResetAll);
    }
    widgets::note(ui, "Posing is saved only by Clip > Set Key.");
}

/// Shows a field for each axis. Gives the new values if one was changed.
fn vector_fields(
    ui: &mut Ui,
    label: &str,
    before: Vec3,
    style: impl Fn(Number) -> Number,
) -> Option<Vec3> {
    let mut values = before;
    widgets::labelled(ui, label, |ui| {
        let width = (ui.available_width() - 3.0 * theme::GAP) / 3.0;
        for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
            let letter_at = ui.cursor().left_top() + egui::vec2(5.0, theme::ROW_HEIGHT / 2.0);
            style(Number::new(&format!("{label} {name}"), values[axis]))
                .width(width)
                .edit(ui, &mut values[axis]);
            ui.painter().text(
                letter_at,
                egui::Align2::LEFT_CENTER,
                name,
                theme::SMALL,
                theme::ink(AXIS_COLOURS[axis]),
            );
        }
    });
    (values != before).then_some(values)
}

fn motions(ui: &mut Ui, editor: &Editor, outbox: &mut Outbox) {
    let character = &editor.character;
    let bone = character.view.selection.bone;
    let running = character.view.playback.spec.motion;
    widgets::heading(ui, "Test motions");
    ui.horizontal(|ui| {
        for (kind, label, tip) in [
            (
                bone.map(MotionKind::Bend),
                "Bend",
                "Fold the selected bone about its hinge, like an elbow",
            ),
            (
                bone.map(MotionKind::Twist),
                "Twist",
                "Turn the selected bone about its length, like a forearm",
            ),
            (
                bone.map(MotionKind::Sweep),
                "Sweep",
                "Swing the selected bone both ways about each of its axes",
            ),
            (
                Some(MotionKind::Travel {
                    radius: character.derived.size * TRAVEL_RADIUS_SIZES,
                }),
                "Root motion",
                "Carry the whole character around in a circle. Weights that do not total 1 lag \
                 behind as it leaves the origin",
            ),
        ] {
            let is_running = kind.is_some() && kind == running.map(|motion| motion.kind);
            let chip = ui.add_enabled_ui(kind.is_some(), |ui| {
                widgets::chip(ui, is_running, label, tip)
            });
            if chip.inner {
                let motion = if is_running {
                    None
                } else {
                    kind.map(Motion::new)
                };
                outbox.send(PoseCommand::Motion(motion));
            }
        }
    });
    if let Some(motion) = running.filter(|motion| !matches!(motion.kind, MotionKind::Travel { .. }))
    {
        let reach = Number::new("How far the bone turns", motion.reach_degrees)
            .range(-180.0..=180.0)
            .steps(0.5, 0)
            .suffix("°");
        if let Some(change) = widgets::labelled(ui, "Turn by", |ui| reach.show(ui)) {
            outbox.send(PoseCommand::Motion(Some(Motion {
                reach_degrees: change.value,
                ..motion
            })));
        }
    }
}
