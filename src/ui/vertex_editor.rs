//! The picked vertex's influences in full, and the renormalize buttons.

use egui::{Panel, RichText, Ui};

use super::theme;
use super::tools::Verb;
use super::widgets::{self, Change, Icon, Number};
use crate::edit::Operation;
use crate::editor::{Command, Edit, Editor, Outbox, Scope, SelectCommand};
use crate::scene::{Influence, JointSlot, Skin, VertexId, counted};

/// What a new influence starts with: enough to see, and little enough not to disturb.
const FIRST_WEIGHT: f32 = 0.1;
const MOST_ROWS: f32 = 4.5;

/// An edit sorts a row and drops its zeros. During a drag the joints keep their places instead, so
/// that the field under the pointer stays the one that was grabbed.
#[derive(Default)]
pub struct HeldRow(Option<(VertexId, Vec<JointSlot>)>);

impl HeldRow {
    pub fn influences(&mut self, editor: &Editor, vertex: VertexId) -> Vec<Influence> {
        let row = editor.character.scene.row(vertex);
        self.0.take_if(|_| !editor.character.history.in_gesture());
        let Some((_, joints)) = self.0.as_ref().filter(|(held, _)| *held == vertex) else {
            return row.used().collect();
        };
        let held = joints.iter().map(|&joint| Influence { joint, weight: row.weight_of(joint) });
        held.chain(row.used().filter(|each| !joints.contains(&each.joint))).collect()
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
    let edit = Edit::SetWeight { vertex, joint, weight: change.value };
    held.0.get_or_insert_with(|| {
        (vertex, editor.character.scene.row(vertex).used().map(|each| each.joint).collect())
    });
    outbox.send(if change.dragging { Command::Preview(edit) } else { Command::Edit(edit) });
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
            .selection
            .picked
            .and_then(|vertex| Some((vertex, character.scene.rig.skin_of(vertex.part())?)));
        let influences = picked.map(|(vertex, _)| self.held.influences(editor, vertex));
        let pitch = theme::ROW_HEIGHT + ui.spacing().item_spacing.y;
        let list_height =
            influences.as_ref().map_or(0.0, |each| (each.len() as f32).clamp(2.0, MOST_ROWS) * pitch);
        let frame = egui::Frame::new().inner_margin(egui::Margin { top: 6, ..Default::default() });
        Panel::bottom("vertex").frame(frame).exact_size(2.0 * pitch + list_height + 4.0).show(ui, |ui| {
            match picked.zip(influences) {
                Some(((vertex, skin), influences)) => {
                    self.title(ui, editor, vertex, skin, outbox);
                    let list = egui::ScrollArea::vertical()
                        .auto_shrink(false)
                        .min_scrolled_height(0.0)
                        .max_height(list_height - ui.spacing().item_spacing.y);
                    list.show(ui, |ui| {
                        influences
                            .into_iter()
                            .for_each(|each| self.influence(ui, editor, vertex, skin, each, outbox))
                    });
                }
                None => {
                    _ = ui.horizontal(|ui| {
                        widgets::note(ui, "Click a skinned mesh or a row to add and remove influences.")
                    })
                }
            }
            ui.horizontal(|ui| {
                ui.label("Renormalize").on_hover_text(Verb::Normalize.tip());
                let selection = (!character.selection.vertices.is_empty()).then_some(Scope::Selection);
                for (label, scope) in [
                    ("This vertex", picked.map(|(vertex, _)| Scope::Vertices(vec![vertex]))),
                    ("Selected", selection),
                    ("All visible", Some(Scope::Visible)),
                ] {
                    if let Some(scope) = widgets::button(ui, scope.is_some(), label, Verb::Normalize.tip())
                        .then_some(scope)
                        .flatten()
                    {
                        outbox.send(Edit::Operate(Operation::Normalize, scope));
                    }
                }
            });
        });
    }

    fn title(&mut self, ui: &mut Ui, editor: &Editor, vertex: VertexId, skin: &Skin, outbox: &mut Outbox) {
        let scene = &editor.character.scene;
        ui.horizontal(|ui| {
            let copies =
                || counted(scene.rig.weld().with_copies(&[vertex]).len() - 1, "seam copy", "seam copies");
            widgets::heading(ui, &format!("Vertex {}", vertex.index())).on_hover_ui(|ui| {
                _ = ui.label(format!("Of {}, with {}", scene.rig.part_label(vertex.part()), copies()))
            });
            let colour = if scene.has_bad_sum(vertex) { theme::error() } else { theme::weak() };
            ui.label(
                RichText::new(format!("sum {:.7}", scene.row(vertex).total())).monospace().color(colour),
            );
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                if let Some(joint) = joint_menu(ui, editor, vertex, skin, &mut self.joint_filter) {
                    outbox.send(Edit::SetWeight { vertex, joint, weight: FIRST_WEIGHT });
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
        let (node, name) = (skin.node(joint), editor.character.scene.rig.joint_label(vertex.part(), joint));
        ui.horizontal(|ui| {
            widgets::swatch(ui, widgets::bone_colour(&editor.character, node));
            let free = ui.available_width() - 122.0;
            if widgets::name(
                ui,
                &name,
                free * 0.55,
                if node.is_some() { theme::text() } else { theme::error() },
            )
            .clicked()
            {
                outbox.send(SelectCommand::Bone(node));
            }
            ui.spacing_mut().slider_width = free * 0.45;
            let mut slid = if weight.is_finite() { weight } else { 0.0 };
            let slider = egui::Slider::new(&mut slid, 0.0..=1.0)
                .show_value(false)
                .clamping(egui::SliderClamping::Edits);
            let slider = ui
                .add(slider)
                .accessible_name(format!("Slide {name}"))
                .on_hover_text("Drag to change the weight");
            let slid = slider.changed().then(|| Change { value: slid, dragging: slider.dragged() });
            let typed = Number::weight(&format!("Weight of {name}"), weight).show(ui);
            let removed =
                Icon::Cross.button(ui, &format!("Remove {name}"), "Remove this influence").clicked();
            if let Some(change) = slid.or(typed).or(removed.then_some(Change { value: 0.0, dragging: false }))
            {
                send_weight(outbox, &mut self.held, editor, vertex, joint, change);
            }
        });
    }
}

/// Offers the joints that the vertex lacks, nearest first.
pub fn joint_menu(
    ui: &mut Ui,
    editor: &Editor,
    vertex: VertexId,
    skin: &Skin,
    filter: &mut String,
) -> Option<JointSlot> {
    let scene = &editor.character.scene;
    let config = egui::containers::menu::MenuConfig::new()
        .close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside);
    let (response, chosen) =
        egui::containers::menu::MenuButton::new("Add influence").config(config).ui(ui, |ui| {
            ui.set_width(220.0);
            ui.add(egui::TextEdit::singleline(filter).hint_text("Filter by name"))
                .accessible_name("Filter joints")
                .request_focus();
            let (row, wanted, position) = (
                scene.row(vertex),
                filter.to_lowercase(),
                scene.rig.surface_of(vertex.part()).positions[vertex.index()],
            );
            let label = |joint: JointSlot| scene.rig.joint_label(vertex.part(), joint);
            let slots = (0..skin.joints.len()).map(|slot| JointSlot(slot as u16));
            let mut offered: Vec<JointSlot> = slots
                .filter(|&joint| row.weight_of(joint) == 0.0 && label(joint).to_lowercase().contains(&wanted))
                .collect();
            offered.sort_by_cached_key(|joint| {
                skin.joint_from_mesh[joint.index()]
                    .inverse()
                    .w_axis
                    .truncate()
                    .distance(position)
                    .abs()
                    .to_bits()
            });
            let mut chosen =
                offered.first().copied().filter(|_| ui.input(|input| input.key_pressed(egui::Key::Enter)));
            egui::ScrollArea::vertical().max_height(240.0).show_rows(
                ui,
                theme::ROW_HEIGHT,
                offered.len(),
                |ui, shown| {
                    for &joint in &offered[shown] {
                        if ui
                            .add(egui::Button::new(label(joint)).truncate())
                            .accessible_name(format!("Add {}", label(joint)))
                            .clicked()
                        {
                            chosen = Some(joint);
                        }
                    }
                },
            );
            chosen.inspect(|_| {
                filter.clear();
                ui.close();
            })
        });
    response.on_hover_text("Let another joint move this vertex. The nearest are listed first");
    chosen?.inner
}
