//! The Operations tab: each operation with its form, the rules that every edit keeps, and the
//! history.

mod forms;
mod history;
mod transfer;

use egui::{Align2, Id, Ui, vec2};

use super::context::PanelContext;
use super::theme;
use super::widgets;
use super::widgets::{Icon, cut_left};
use crate::editor::{Command, Editor};
use crate::ops::Declaration;

pub const NORMALIZE_TIP: &str =
    "When a weight changes, the vertex's other unlocked weights absorb the difference";
pub const SEAMS_TIP: &str = "Edit the copies of a vertex at a UV or normal seam together";
/// The limit of bones on a vertex starts at this when it is switched on.
const USUAL_CAP: usize = 4;
const HIGHEST_CAP: usize = 64;

#[derive(Default)]
pub struct Operations {
    shows_history: bool,
    /// The place in the list of the edit whose form is shown.
    open: usize,
    forms: forms::Forms,
    history: history::History,
}

impl Operations {
    pub fn can_run(&self, edit: &Declaration, editor: &Editor) -> bool {
        self.forms
            .place_of(edit)
            .is_some_and(|place| self.forms.can_run(place, editor))
    }

    /// Makes an edit with the parameters of its form, and opens that form.
    pub fn run(&mut self, edit: &Declaration, cx: &mut PanelContext) {
        if let Some(place) = self.forms.place_of(edit) {
            self.open = place;
            self.forms.run(place, cx);
        }
    }

    pub fn transfer_from_file(&self, cx: &mut PanelContext) {
        transfer::ask_for_file(self.forms.transfer(), cx);
    }

    pub fn show(&mut self, ui: &mut Ui, cx: &mut PanelContext) {
        let pages = [
            (false, "Operations", "Change many weights at once"),
            (true, "History", "Go back and forth through your edits"),
        ];
        ui.horizontal(|ui| widgets::choice(ui, &mut self.shows_history, &pages));
        if self.shows_history {
            return self.history.show(ui, cx);
        }
        egui::Panel::bottom("rules")
            .frame(theme::inner_frame(5))
            .resizable(false)
            .show(ui, |ui| ui.horizontal(|ui| rules(ui, cx)));
        egui::ScrollArea::vertical()
            .id_salt("operations")
            .auto_shrink(false)
            .show(ui, |ui| self.list(ui, cx));
    }

    /// Lists every operation, with the form of the open one below its heading.
    fn list(&mut self, ui: &mut Ui, cx: &mut PanelContext) {
        ui.spacing_mut().item_spacing.y = 1.0;
        for (place, edit) in self.forms.declarations().into_iter().enumerate() {
            let is_chosen = heading(ui, edit, self.open == place);
            if is_chosen {
                self.open = place;
            }
            if self.open == place {
                let card = theme::card().show(ui, |ui| {
                    ui.set_width(ui.available_width());
                    ui.spacing_mut().item_spacing.y = 4.0;
                    self.forms.show(ui, place, cx);
                });
                if is_chosen {
                    card.response.scroll_to_me(None);
                }
            }
        }
    }
}

/// Returns whether it was clicked.
fn heading(ui: &mut Ui, edit: &Declaration, is_open: bool) -> bool {
    let (_, mut rect) = ui.allocate_space(vec2(ui.available_width(), 22.0));
    let row = widgets::row(
        ui,
        rect,
        Id::unique(edit.short_name),
        edit.short_name,
        is_open.then_some(theme::selected_faint()),
    );
    let icon = if is_open {
        Icon::Unfolded
    } else {
        Icon::Folded
    };
    icon.paint(
        ui.painter(),
        cut_left(&mut rect, 16.0).center(),
        theme::weak(),
    );
    ui.painter().text(
        cut_left(&mut rect, 82.0).left_center(),
        Align2::LEFT_CENTER,
        edit.short_name,
        theme::BODY,
        theme::strong(),
    );
    widgets::elided(
        ui.painter(),
        rect,
        Align2::LEFT_CENTER,
        edit.summary,
        theme::SMALL,
        theme::weak(),
    );
    row.on_hover_text(edit.sentence).clicked()
}

fn rules(ui: &mut Ui, cx: &mut PanelContext) {
    let mut settings = cx.editor.settings;
    widgets::check(
        ui,
        &mut settings.auto_normalize,
        "Auto-normalize",
        NORMALIZE_TIP,
    );
    widgets::check(ui, &mut settings.across_seams, "Across seams", SEAMS_TIP);
    let mut is_capped = settings.cap.is_some();
    let tip = "No edit leaves more than this many bones on a vertex. While this is off, brushes \
         and operations keep to the slots that the file has";
    widgets::check(ui, &mut is_capped, "Max. bones", tip);
    settings.cap = is_capped.then(|| settings.cap.unwrap_or(USUAL_CAP));
    if let Some(cap) = &mut settings.cap {
        widgets::count(ui, "The most bones on a vertex", cap, HIGHEST_CAP);
    }
    if settings != cx.editor.settings {
        cx.send(Command::Configure(settings));
    }
}
