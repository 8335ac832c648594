//! The buttons of Transfer, which needs a source before it can run.

use egui::{ScrollArea, Ui};

use crate::editor::{Character, EditCommand, Scope};
use crate::model::PartId;
use crate::ops::Edit;
use crate::ops::weights::edits::{TransferSource, TransferWeights};
use crate::text::count_vertices;
use crate::ui::context::{PanelContext, ViewCommand};
use crate::ui::dialogs::Purpose;
use crate::ui::widgets;

pub fn ask_for_file(settings: TransferWeights, cx: &mut PanelContext) {
    let scope = cx.editor.usual_scope();
    let then = Box::new(|path| {
        EditCommand::TransferFromFile {
            path,
            settings,
            scope,
        }
        .into()
    });
    cx.view(ViewCommand::OpenDialog(Purpose::Read {
        title: "Transfer weights from",
        then,
    }));
}

pub fn buttons(ui: &mut Ui, settings: &TransferWeights, cx: &mut PanelContext) {
    if widgets::button(
        ui,
        true,
        "From a file…",
        TransferWeights::DECLARATION.sentence,
    ) {
        ask_for_file(settings.clone(), cx);
    }
    let rig = &cx.editor.character.scene.rig;
    let has_others = rig.skinned_parts().nth(1).is_some();
    let menu = ui.add_enabled_ui(has_others, |ui| {
        ui.menu_button("From a mesh", |ui| {
            ScrollArea::vertical().show(ui, |ui| source_menu(ui, settings, cx))
        })
    });
    let tip = "Copy from one mesh of this file onto another that you name, or onto the selection";
    menu.inner
        .response
        .on_hover_text(tip)
        .on_disabled_hover_text("This file has only one skinned mesh");
}

fn source_menu(ui: &mut Ui, settings: &TransferWeights, cx: &mut PanelContext) {
    let character = &cx.editor.character;
    let rig = &character.scene.rig;
    for source in rig.skinned_parts() {
        ui.menu_button(rig.part_label(source), |ui| {
            if let Some(scope) = ScrollArea::vertical()
                .show(ui, |ui| target_menu(ui, source, character))
                .inner
            {
                let edit = TransferWeights {
                    source: TransferSource::Part(source),
                    ..settings.clone()
                };
                cx.send(EditCommand::Operate(edit.into(), scope));
            }
        });
    }
}

/// Returns where the weights should go. That is never a mesh that the user did not name.
fn target_menu(ui: &mut Ui, source: PartId, character: &Character) -> Option<Scope> {
    let rig = &character.scene.rig;
    let shown = character.shown_parts();
    let others: Vec<PartId> = rig
        .skinned_parts()
        .filter(|&part| part != source && shown[part])
        .collect();
    if others.is_empty() {
        ui.weak("No other skinned mesh is visible");
    }
    let mut chosen = None;
    let mut offer = |label: String, scope: Scope| {
        if ui.button(label).clicked() {
            chosen = Some(scope);
        }
    };
    let selected = character.view.selection.vertices.len();
    if selected > 0 {
        offer(
            format!("Onto the selection ({})", count_vertices(selected)),
            Scope::Selection,
        );
    }
    for &part in &others {
        offer(
            format!("Onto {}", rig.part_label(part)),
            Scope::Parts(vec![part]),
        );
    }
    if others.len() > 1 {
        offer(
            format!("Onto all {} other visible meshes", others.len()),
            Scope::Parts(others),
        );
    }
    chosen
}
