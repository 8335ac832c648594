//! Draws the form of any edit from its parameters.

mod bone_count;
mod by_hand;
mod frame;
mod humanoid;

use egui::{ComboBox, TextEdit, Ui};

use super::context::PanelContext;
use super::widgets::{Number, choice, labelled};
use super::{theme, widgets};
use crate::animation::{BodySide, Sides};
use crate::editor::{Character, Command, Editor};
use crate::model::{Clip, NodeId, sorted_set};
use crate::ops::morphs::names_text;
use crate::ops::weights::edits::mirror_direction;
use crate::ops::{AnyEdit, Control, Limits, Parameter, Picking, Value};
use crate::text::grouped;

/// The width of a number that has a unit of several letters after it.
const WIDE_NUMBER: f32 = 78.0;

/// Fills in the parameters that follow the window's selection and clipboard.
pub fn take_selection(edit: &mut AnyEdit, editor: &Editor) {
    let selection = &editor.character.view.selection;
    for parameter in edit.parameters() {
        match parameter.value {
            Value::SelectedBone { bone, .. } => *bone = selection.bone,
            Value::SelectedBones(bones) => *bones = selection.bones().collect(),
            Value::Morphs(names) => *names = Vec::from_iter(selection.morph.clone()),
            Value::SelectedVertices(vertices) => *vertices = selection.vertices.clone(),
            Value::Node(node) if parameter.picking == Picking::AtStart => *node = selection.bone,
            Value::CopiedWeights(weights) => {
                *weights = editor.copied_weights().cloned().unwrap_or_default()
            }
            _ => {}
        }
    }
}

/// Whether a click on the character gives the edit a bone.
pub fn takes_clicked_bones(edit: &AnyEdit) -> bool {
    edit.clone()
        .parameters()
        .iter()
        .any(|parameter| parameter.picking == Picking::ByClick)
}

/// `clip` is the one whose frames the times are shown in.
pub fn show(ui: &mut Ui, edit: &mut AnyEdit, clip: Option<&Clip>, cx: &mut PanelContext) {
    let character = &cx.editor.character;
    let sides = &character.derived.sides;
    let axis = chosen_axis(edit).unwrap_or(sides.axis);
    let anchor = cx
        .editor
        .edit_preview()
        .and_then(|preview| preview.anchor(&character.scene.rig));
    let clicked = by_hand::newly_clicked(ui, character);
    for Parameter {
        label,
        tip,
        note,
        value,
        picking,
        ..
    } in edit.parameters()
    {
        let line = Line { label, note };
        match value {
            Value::Number {
                number,
                limits,
                control,
            } => line.show(ui, |ui| number_control(ui, tip, number, limits, control)),
            Value::Count { count, most } => {
                line.show(ui, |ui| widgets::count(ui, tip, count, most))
            }
            Value::Switch(is_on) => widgets::check(ui, is_on, label, tip),
            Value::Either {
                is_first,
                ways: [first, second],
            } => line.show(ui, |ui| {
                choice(
                    ui,
                    is_first,
                    &[(true, first.0, first.1), (false, second.0, second.1)],
                );
            }),
            Value::Text(text) => line.show(ui, |ui| {
                ui.add(TextEdit::singleline(text).desired_width(f32::INFINITY))
                    .accessible_name(label)
                    .on_hover_text(tip);
            }),
            Value::ClipTime { secs, end } => {
                if let Some(clip) = clip {
                    line.show(ui, |ui| frame::slider(ui, label, clip, secs, end));
                }
            }
            Value::Side(side) => line.show(ui, |ui| side_choice(ui, side, sides, axis)),
            Value::Axis(own) => line.show(ui, |ui| {
                let mut axis = axis;
                if choice(
                    ui,
                    &mut axis,
                    &[(0, "X", tip), (1, "Y", tip), (2, "Z", tip)],
                ) {
                    *own = Some(axis);
                }
            }),
            Value::Bone(bone) => line.show(ui, |ui| {
                let bones = character.scene.rig.bones().collect();
                node_menu(ui, tip, bone, ("Choose a bone", bones), character);
            }),
            Value::Node(node) => line.show(ui, |ui| {
                if picking == Picking::ByClick && clicked.is_some() {
                    *node = clicked;
                }
                // A node that the edit itself adds cannot be chosen.
                let rig = cx
                    .editor
                    .edit_preview()
                    .map_or(&character.scene.rig, |preview| &preview.before.rig);
                node_menu(
                    ui,
                    tip,
                    node,
                    ("Choose a node", rig.present_nodes().collect()),
                    character,
                );
            }),
            Value::SelectedBone { bone, without } => {
                line.show(ui, |ui| bone_name(ui, *bone, without, character))
            }
            Value::BoneCount(count) => {
                if let Some(preview) = cx.editor.edit_preview() {
                    bone_count::show(ui, label, tip, count, preview);
                }
            }
            Value::CopiedWeights(_) => line.show(ui, |ui| {
                let has_pick = character.view.selection.picked.is_some();
                if widgets::button(ui, has_pick, "Copy the picked vertex", tip) {
                    cx.send(Command::CopyWeights);
                }
            }),
            Value::Place(place) => line.show(ui, |ui| by_hand::place(ui, place, anchor, character)),
            Value::Turn(degrees) => line.show(ui, |ui| by_hand::turn(ui, degrees)),
            Value::Size(factor) => line.show(ui, |ui| by_hand::size(ui, tip, factor)),
            Value::RestPose(target) => by_hand::rest_pose(ui, target, cx),
            Value::Roles(changes) => humanoid::show(ui, changes, clicked, character),
            Value::Morphs(names) if names.is_empty() => {}
            Value::Morphs(names) => line.show(ui, |ui| {
                _ = widgets::name(ui, &names_text(names), ui.available_width(), theme::text())
            }),
            Value::SelectedVertices(vertices) => {
                line.show(ui, |ui| _ = ui.label(grouped(vertices.len())))
            }
            Value::Mesh { node, without } => line.show(ui, |ui| {
                let holders = sorted_set(
                    character
                        .scene
                        .rig
                        .parts
                        .iter()
                        .map(|part| part.node)
                        .collect(),
                );
                node_menu(ui, tip, node, (without, holders), character);
            }),
            // The edit's heading names these already.
            Value::SelectedBones(_) | Value::KeptBones(_) | Value::NewNames(_) => {}
        }
    }
}

/// The words before and after a control.
struct Line {
    label: &'static str,
    note: &'static str,
}

impl Line {
    fn show(self, ui: &mut Ui, control: impl FnOnce(&mut Ui)) {
        labelled(ui, self.label, |ui| {
            control(ui);
            if !self.note.is_empty() {
                ui.weak(self.note);
            }
        });
    }
}

fn chosen_axis(edit: &mut AnyEdit) -> Option<usize> {
    edit.parameters()
        .into_iter()
        .find_map(|parameter| match parameter.value {
            Value::Axis(axis) => *axis,
            _ => None,
        })
}

fn number_control(ui: &mut Ui, tip: &str, value: &mut f32, limits: Limits, control: Control) {
    let (least, most) = limits.ends();
    match control {
        Control::Slider {
            least,
            most,
            step,
            decimals,
            unit,
        } => {
            let mut number = Number::new(tip, *value)
                .range(least..=most)
                .steps(step, decimals)
                .suffix(unit);
            if unit.chars().count() > 1 {
                number = number.width(WIDE_NUMBER);
            }
            widgets::slide(ui, number, value, true);
        }
        Control::Field {
            step,
            decimals,
            unit,
        } => Number::new(tip, *value)
            .range(least..=most)
            .steps(step, decimals)
            .suffix(unit)
            .edit(ui, value),
        Control::Percent => widgets::percent(ui, tip, value, least * 100.0..=most * 100.0),
    }
}

fn side_choice(ui: &mut Ui, side: &mut BodySide, sides: &Sides, axis: usize) {
    let tip = "The sides are the character's own. It starts from the side that you selected, or \
         edited last";
    let from_left = mirror_direction(sides, axis, BodySide::Left);
    let from_right = mirror_direction(sides, axis, BodySide::Right);
    choice(
        ui,
        side,
        &[
            (BodySide::Left, &from_left, tip),
            (BodySide::Right, &from_right, tip),
        ],
    );
}

/// The offered nodes come with the words that stand in the menu while none is chosen.
fn node_menu(
    ui: &mut Ui,
    tip: &str,
    chosen: &mut Option<NodeId>,
    (prompt, offered): (&str, Vec<NodeId>),
    character: &Character,
) {
    let names = &character.derived.names;
    // An edit may have removed the bone since it was chosen.
    *chosen = chosen.filter(|node| offered.contains(node));
    let menu = ComboBox::from_id_salt(tip)
        .width(ui.available_width() - 10.0)
        .truncate()
        .selected_text(chosen.map_or(prompt, |bone| names.of(bone)));
    let menu = menu.show_ui(ui, |ui| {
        for bone in offered {
            ui.selectable_value(chosen, Some(bone), names.of(bone));
        }
    });
    menu.response.accessible_name(tip).on_hover_text(tip);
}

fn bone_name(ui: &mut Ui, bone: Option<NodeId>, without: &str, character: &Character) {
    match bone {
        Some(bone) => widgets::bone(ui, character, bone, ui.available_width(), theme::text()),
        None => ui.weak(without),
    };
}
