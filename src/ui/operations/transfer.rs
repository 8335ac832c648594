//! The form of Transfer, which needs a source before it can run.

use egui::Ui;

use super::verb::Verb;
use crate::editor::{Command, Edit, Scope, TransferSource};
use crate::ops::Transfer;
use crate::text::count_vertices;
use crate::ui::context::{PanelContext, ViewCommand};
use crate::ui::dialogs::Purpose;
use crate::ui::widgets;
use crate::ui::widgets::{Number, labelled};

#[derive(Clone, Copy)]
pub struct TransferForm {
    /// Of the source's size.
    reach_percent: f32,
    max_angle_degrees: f32,
}

impl Default for TransferForm {
    fn default() -> Self {
        Self {
            reach_percent: Transfer::DISTANCE * 100.0,
            max_angle_degrees: Transfer::ANGLE_DEGREES,
        }
    }
}

impl TransferForm {
    fn command(self, scope: Scope) -> impl FnOnce(TransferSource) -> Command {
        let Self {
            reach_percent,
            max_angle_degrees,
        } = self;
        move |source| {
            Edit::Transfer {
                source,
                scope,
                max_distance: reach_percent / 100.0,
                max_angle_degrees,
            }
            .into()
        }
    }

    pub fn ask_for_file(&self, cx: &mut PanelContext) {
        let command = self.command(cx.editor.usual_scope());
        let then = Box::new(|path| command(TransferSource::File(path)));
        cx.view(ViewCommand::OpenDialog(Purpose::Read {
            title: "Transfer weights from",
            then,
        }));
    }

    pub fn numbers(&mut self, ui: &mut Ui) {
        labelled(ui, "Max. distance", |ui| {
            let tip = "A vertex further than this from the source is filled in from its neighbours";
            Number::new(tip, self.reach_percent)
                .range(0.0..=100.0)
                .steps(0.05, 1)
                .suffix("%")
                .edit(ui, &mut self.reach_percent);
            ui.weak("of the source's size");
        });
        labelled(ui, "Max. angle", |ui| {
            let tip = "A vertex that faces away from the source by more than this is filled in \
                 from its neighbours";
            Number::new(tip, self.max_angle_degrees)
                .range(0.0..=180.0)
                .steps(0.5, 0)
                .suffix("°")
                .edit(ui, &mut self.max_angle_degrees);
            ui.weak("between the two surfaces");
        });
    }

    pub fn buttons(&self, ui: &mut Ui, cx: &mut PanelContext) {
        if widgets::button(ui, true, "From a file…", Verb::Transfer.tip()) {
            self.ask_for_file(cx);
        }
        let has_others = cx
            .editor
            .character
            .scene
            .rig
            .skinned_parts()
            .nth(1)
            .is_some();
        let menu = ui.add_enabled_ui(has_others, |ui| {
            ui.menu_button("From a mesh", |ui| {
                egui::ScrollArea::vertical().show(ui, |ui| self.mesh_menu(ui, cx))
            })
        });
        menu.inner
            .response
            .on_hover_text(
                "Copy from one mesh of this file onto another that you name, or onto the selection",
            )
            .on_disabled_hover_text("This file has only one skinned mesh");
    }

    /// The source, and then where its weights go: never to a mesh that the user did not name.
    fn mesh_menu(&self, ui: &mut Ui, cx: &mut PanelContext) {
        let character = &cx.editor.character;
        let (rig, shown) = (&character.scene.rig, character.shown_parts());
        for source in rig.skinned_parts() {
            ui.menu_button(rig.part_label(source), |ui| {
                let others: Vec<_> = rig
                    .skinned_parts()
                    .filter(|&part| part != source && shown[part])
                    .collect();
                let selected = character.view.selection.vertices.len();
                let selection = (selected > 0).then(|| {
                    (
                        format!("Onto the selection ({})", count_vertices(selected)),
                        Scope::Selection,
                    )
                });
                let each = others.iter().map(|&part| {
                    (
                        format!("Onto {}", rig.part_label(part)),
                        Scope::Parts(vec![part]),
                    )
                });
                let all = (others.len() > 1).then(|| {
                    (
                        format!("Onto all {} other visible meshes", others.len()),
                        Scope::Parts(others.clone()),
                    )
                });
                if others.is_empty() {
                    ui.weak("No other skinned mesh is visible");
                }
                egui::ScrollArea::vertical().show(ui, |ui| {
                    for (label, scope) in selection.into_iter().chain(each).chain(all) {
                        if ui.button(label).clicked() {
                            cx.send(self.command(scope)(TransferSource::Part(source)));
                        }
                    }
                });
            });
        }
    }
}
