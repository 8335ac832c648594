//! The list of morphs by name, where one is selected, tried and edited.

use egui::{Align2, Id, Panel, Rect, Ui};

use crate::editor::{PoseCommand, SelectCommand};
use crate::inspect::MorphFacts;
use crate::ops::{Subject, Value, edits_of};
use crate::text::bytes_text;
use crate::ui::context::{PanelContext, ViewCommand};
use crate::ui::widgets::{VirtualList, button, cut_left};
use crate::ui::{edit_form, theme, widgets};

/// The room that the tabs and the selected morph's slider and facts take, in rows.
pub const FURTHER_ROWS: usize = 5;

#[derive(Default)]
pub struct MorphList {
    list: VirtualList,
}

impl MorphList {
    pub fn show(&mut self, ui: &mut Ui, wanted: &str, cx: &mut PanelContext) {
        let character = &cx.editor.character;
        if let Some(selected) = character.selected_morph() {
            let panel = Panel::bottom("selected morph")
                .frame(theme::inner_frame(3))
                .resizable(false);
            panel.show(ui, |ui| details(ui, &selected, cx));
        }
        let all = character.morphs();
        let listed: Vec<&MorphFacts> = all
            .iter()
            .filter(|facts| facts.control.name.to_lowercase().contains(wanted))
            .collect();
        let space = self
            .list
            .show(ui, theme::ROW_HEIGHT, listed.len(), |ui, at, rect| {
                row(ui, rect, listed[at], cx)
            });
        if listed.is_empty() {
            widgets::advice(ui, space, "No morph has that in its name.");
        }
    }
}

fn row(ui: &mut Ui, mut rect: Rect, facts: &MorphFacts, cx: &mut PanelContext) {
    let name = &facts.control.name;
    let is_selected = cx.editor.character.view.selection.morph.as_ref() == Some(name);
    let response = widgets::row(
        ui,
        rect,
        Id::unique(("morph", name)),
        &format!("Select {name}"),
        is_selected.then_some(theme::selected()),
    );
    if response.double_clicked() {
        cx.send(SelectCommand::Morph(Some(name.clone())));
        cx.view(ViewCommand::FrameSelection);
    } else if response.clicked() || response.secondary_clicked() {
        let is_let_go = is_selected && response.clicked();
        cx.send(SelectCommand::Morph((!is_let_go).then(|| name.clone())));
    }
    response.context_menu(|ui| menu(ui, cx));
    response.on_hover_ui(|ui| {
        ui.label(format!("{name}\n{}", facts.sentences()));
    });
    cut_left(&mut rect, 5.0);
    widgets::trailing_figure(ui, &mut rect, bytes_text(facts.bytes) + " ");
    let colour = if facts.vertices == 0 {
        theme::weak()
    } else {
        theme::text()
    };
    widgets::elided(
        ui.painter(),
        rect,
        Align2::LEFT_CENTER,
        name,
        theme::BODY,
        colour,
    );
}

fn details(ui: &mut Ui, facts: &MorphFacts, cx: &mut PanelContext) {
    let before = facts
        .control
        .value(&cx.editor.character.pose().morph_weights);
    let mut weight = before;
    ui.spacing_mut().slider_width = ui.available_width();
    let slider = egui::Slider::new(&mut weight, 0.0..=1.0)
        .show_value(false)
        .clamping(egui::SliderClamping::Edits);
    ui.add(slider)
        .accessible_name("Try the selected morph")
        .on_hover_text("Try it. This is not saved");
    if weight != before {
        cx.send(PoseCommand::MorphWeights(facts.control.at(weight)));
    }
    widgets::note(ui, facts.sentences());
}

/// Every edit that takes a morph.
fn menu(ui: &mut Ui, cx: &mut PanelContext) {
    for listed in edits_of(Subject::Shapes) {
        let mut edit = (listed.usual)();
        if edit
            .parameters()
            .iter()
            .any(|parameter| matches!(parameter.value, Value::Morphs(_)))
        {
            edit_form::take_selection(&mut edit, cx.editor);
            let is_ready = edit.check(&cx.editor.character.scene.rig).is_ok();
            if button(
                ui,
                is_ready,
                &format!("{}…", listed.declaration.name),
                listed.declaration.sentence,
            ) {
                cx.propose(edit);
            }
        }
    }
}
