//! The picked vertex's influences in full, and the buttons that normalize.

use egui::{Panel, RichText, Ui};

use crate::editor::{Command, EditCommand, Editor, Outbox, Scope, SelectCommand};
use crate::inspect::{MorphShare, morph_shares};
use crate::model::{Influence, JointSlot, Skin, VertexId};
use crate::ops::Edit as _;
use crate::ops::weights::edits::Normalize;
use crate::text::{counted, length_text};
use crate::ui::theme;
use crate::ui::widgets;
use crate::ui::widgets::{Change, Icon, Number};

/// What a new influence starts with: enough to see, and little enough not to disturb.
const FIRST_WEIGHT: f32 = 0.1;
const MOST_ROWS: f32 = 4.5;
/// The table above keeps at least this height, and the influences scroll instead.
const TABLE_HEIGHT: f32 = 150.0;
/// The room for an influence's padlock, number and cross.
const CONTROLS_WIDTH: f32 = 128.0;
// The name and the slider share the rest.
const NAME_SHARE: f32 = 0.58;
const SLIDER_SHARE: f32 = 0.42;

/// An edit sorts a row and drops its zeros. During a drag the joints keep their places instead, so
/// that the field under the pointer stays the one that was grabbed.
#[derive(Default)]
pub struct HeldRow(Option<(VertexId, Vec<JointSlot>)>);

impl HeldRow {
    pub fn influences(&mut self, editor: &Editor, vertex: VertexId) -> Vec<Influence> {
        let row = editor.character.scene.row(vertex);
        if !editor.character.history.in_gesture() {
            self.0 = None;
        }
        let Some((_, joints)) = self.0.as_ref().filter(|(held, _)| *held == vertex) else {
            return row.largest_first().into_iter().collect();
        };
        let held = joints.iter().map(|&joint| Influence {
            joint,
            weight: row.weight_of(joint),
        });
        held.chain(row.used().filter(|each| !joints.contains(&each.joint)))
            .collect()
    }
}

pub fn send_weight(
    outbox: &mut Outbox,
    held: &mut HeldRow,
    editor: &Editor,
    vertex: VertexId,
    joint: JointSlot,
    change: Change,
) {
    let edit = EditCommand::SetWeight {
        vertex,
        joint,
        weight: change.value,
    };
    if held.0.is_none() {
        let row = editor.character.scene.row(vertex);
        let joints = row.largest_first().into_iter().map(|each| each.joint);
        held.0 = Some((vertex, joints.collect()));
    }
    outbox.send(if change.dragging {
        Command::Preview(edit)
    } else {
        Command::Edit(edit)
    });
}

#[derive(Default)]
pub struct VertexEditor {
    held: HeldRow,
    joint_filter: String,
}

impl VertexEditor {
    /// Takes the bottom of `ui`.
    pub fn show(&mut self, ui: &mut Ui, editor: &Editor, outbox: &mut Outbox) {
        let character = &editor.character;
        let picked = character
            .view
            .selection
            .picked
            .and_then(|vertex| Some((vertex, character.scene.rig.skin_of(vertex.part())?)));
        let influences = picked.map(|(vertex, _)| self.held.influences(editor, vertex));
        let morphs = picked.map_or(Vec::new(), |(vertex, _)| {
            morph_shares(&character.scene.rig, &character.pose(), vertex)
        });
        let pitch = theme::ROW_HEIGHT + ui.spacing().item_spacing.y;
        let spare_rows =
            ((ui.available_height() - TABLE_HEIGHT) / pitch - 2.0).clamp(1.5, MOST_ROWS);
        let list_height = influences.as_ref().map_or(0.0, |each| {
            ((each.len() + morphs.len()) as f32)
                .max(1.0)
                .min(spare_rows)
                * pitch
        });
        let height = if picked.is_some() {
            2.0 * pitch + list_height
        } else {
            pitch
        };
        let frame = theme::inner_frame(6);
        Panel::bottom("vertex")
            .frame(frame)
            .exact_size(height + 4.0)
            .show(ui, |ui| {
                if let Some(((vertex, skin), influences)) = picked.zip(influences) {
                    self.title(ui, editor, vertex, skin, outbox);
                    let list = egui::ScrollArea::vertical()
                        .auto_shrink(false)
                        .min_scrolled_height(0.0)
                        .max_height(list_height - ui.spacing().item_spacing.y);
                    list.show(ui, |ui| {
                        for influence in influences {
                            self.influence(ui, editor, vertex, skin, influence, outbox);
                        }
                        for share in &morphs {
                            morph_row(ui, editor, vertex, share);
                        }
                    });
                }
                ui.horizontal(|ui| {
                    normalize_buttons(ui, editor, picked.map(|(vertex, _)| vertex), outbox)
                });
            });
    }

    fn title(
        &mut self,
        ui: &mut Ui,
        editor: &Editor,
        vertex: VertexId,
        skin: &Skin,
        outbox: &mut Outbox,
    ) {
        let scene = &editor.character.scene;
        ui.horizontal(|ui| {
            widgets::heading(ui, &format!("Vertex {}", vertex.index())).on_hover_ui(|ui| {
                let count = scene.rig.weld().with_copies(&[vertex]).len() - 1;
                let copies = counted(count, "seam copy", "seam copies");
                let mesh = scene.rig.part_label(vertex.part());
                ui.label(format!("Of {mesh}, with {copies}"));
            });
            let colour = if scene.has_bad_sum(vertex) {
                theme::error()
            } else {
                theme::weak()
            };
            ui.label(
                RichText::new(format!("sum {:.7}", scene.row(vertex).total()))
                    .monospace()
                    .color(colour),
            );
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                if let Some(joint) = widgets::influence_menu(
                    ui,
                    &editor.character,
                    vertex,
                    skin,
                    &mut self.joint_filter,
                ) {
                    outbox.send(EditCommand::SetWeight {
                        vertex,
                        joint,
                        weight: FIRST_WEIGHT,
                    });
                }
            });
        });
    }

    fn influence(
        &mut self,
        ui: &mut Ui,
        editor: &Editor,
        vertex: VertexId,
        skin: &Skin,
        Influence { joint, weight }: Influence,
        outbox: &mut Outbox,
    ) {
        let node = skin.node(joint);
        let name = editor.character.slot_name(vertex.part(), joint);
        ui.horizontal(|ui| {
            let free = ui.available_width() - CONTROLS_WIDTH;
            let label = match node {
                Some(bone) => widgets::bone(
                    ui,
                    &editor.character,
                    bone,
                    free * NAME_SHARE,
                    theme::text(),
                ),
                None => widgets::name(ui, &name, free * NAME_SHARE, theme::error()),
            };
            if label.clicked() {
                outbox.send(SelectCommand::Bone(node));
            }
            let (id, padlock) = ui.allocate_space(egui::vec2(14.0, theme::ROW_HEIGHT));
            if let Some(command) =
                node.and_then(|bone| widgets::lock(ui, padlock, id, &editor.character, bone, true))
            {
                outbox.send(command);
            }
            let slid = weight_slider(ui, &name, weight, free * SLIDER_SHARE);
            let typed = Number::weight(&format!("Weight of {name}"), weight).show(ui);
            let removed = Icon::Cross
                .button(ui, &format!("Remove {name}"), "Remove this influence")
                .clicked();
            let zeroed = removed.then_some(Change {
                value: 0.0,
                dragging: false,
            });
            if let Some(change) = slid.or(typed).or(zeroed) {
                send_weight(outbox, &mut self.held, editor, vertex, joint, change);
            }
        });
    }
}

fn weight_slider(ui: &mut Ui, name: &str, weight: f32, width: f32) -> Option<Change> {
    ui.spacing_mut().slider_width = width;
    let mut value = if weight.is_finite() { weight } else { 0.0 };
    let slider = egui::Slider::new(&mut value, 0.0..=1.0)
        .show_value(false)
        .clamping(egui::SliderClamping::Edits);
    let response = ui
        .add(slider)
        .accessible_name(format!("Slide {name}"))
        .on_hover_text("Drag to change the weight");
    response.changed().then(|| Change {
        value,
        dragging: response.dragged(),
    })
}

fn normalize_buttons(ui: &mut Ui, editor: &Editor, picked: Option<VertexId>, outbox: &mut Outbox) {
    let tip = Normalize::DECLARATION.sentence;
    ui.label("Normalize").on_hover_text(tip);
    for (label, scope) in [
        (
            "This vertex",
            picked.map(|vertex| Scope::Vertices(vec![vertex])),
        ),
        (
            "Selected",
            (!editor.character.view.selection.vertices.is_empty()).then_some(Scope::Selection),
        ),
        ("All visible", Some(Scope::Visible)),
    ] {
        if widgets::button(ui, scope.is_some(), label, tip)
            && let Some(scope) = scope
        {
            outbox.send(EditCommand::Operate(Normalize.into(), scope));
        }
    }
}

fn morph_row(ui: &mut Ui, editor: &Editor, vertex: VertexId, share: &MorphShare) {
    let character = &editor.character;
    let world_from_mesh = character
        .derived
        .bind
        .world_from_part(&character.scene.rig.parts[vertex.part()]);
    let metres = world_from_mesh.transform_vector3(share.offset).length();
    ui.horizontal(|ui| {
        widgets::name(
            ui,
            &share.name,
            ui.available_width() - CONTROLS_WIDTH,
            theme::weak(),
        );
        ui.weak(format!("{:.2} × {}", share.weight, length_text(metres)))
            .on_hover_text("The morph's weight, and how far it moves this vertex in full");
    });
}
