//! The Operations tab: each operation with its form, the rules that every edit keeps, and the
//! history.

mod history;
mod parameters;
mod transfer;
mod verb;

use egui::{Align2, Id, Label, RichText, Ui, vec2};
pub use verb::Verb;

use super::context::PanelContext;
use super::theme;
use super::widgets;
use super::widgets::{Icon, cut_left};
use crate::editor::{Command, Edit, Editor, Scope};
use crate::text::{count_vertices, listed};

pub const NORMALIZE_TIP: &str =
    "When a weight changes, the vertex's other unlocked weights absorb the difference";
pub const SEAMS_TIP: &str = "Edit the copies of a vertex at a UV or normal seam together";
/// The limit of bones on a vertex starts at this when it is switched on.
const USUAL_CAP: usize = 4;
const HIGHEST_CAP: usize = 64;

#[derive(Default)]
pub struct Operations {
    shows_history: bool,
    /// The operation whose form is shown.
    open: Verb,
    /// The operation that ran last.
    last: Option<Verb>,
    parameters: parameters::Parameters,
    transfer: transfer::TransferForm,
    history: history::History,
}

impl Operations {
    pub fn can_run(&self, verb: Verb, editor: &Editor) -> bool {
        self.parameters.operation(verb, editor).is_ok()
    }

    pub fn run(&mut self, verb: Verb, cx: &mut PanelContext) {
        if let Ok(operation) = self.parameters.operation(verb, cx.editor) {
            self.open = verb;
            self.last = Some(verb);
            cx.send(Edit::Operate(operation, cx.editor.usual_scope()));
        }
    }

    pub fn transfer_from_file(&self, cx: &mut PanelContext) {
        self.transfer.ask_for_file(cx);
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
        for verb in Verb::ALL {
            let is_chosen = heading(ui, verb, self.open == verb);
            if is_chosen {
                self.open = verb;
            }
            if self.open == verb {
                let card = theme::card().show(ui, |ui| self.form(ui, verb, cx));
                if is_chosen {
                    card.response.scroll_to_me(None);
                }
            }
        }
    }

    fn form(&mut self, ui: &mut Ui, verb: Verb, cx: &mut PanelContext) {
        let editor = cx.editor;
        ui.set_width(ui.available_width());
        ui.spacing_mut().item_spacing.y = 4.0;
        if verb == Verb::Transfer {
            self.transfer.numbers(ui);
            ui.add(Label::new(scope_sentence(editor, verb)).wrap());
            ui.horizontal(|ui| self.transfer.buttons(ui, cx));
            return;
        }
        let before = self.parameters.operation(verb, editor);
        self.parameters.form(ui, verb, editor, cx.outbox);
        let operation = self.parameters.operation(verb, editor);
        ui.horizontal_top(|ui| {
            let apply = ui.add_enabled(
                operation.is_ok(),
                egui::Button::new("Apply")
                    .fill(theme::selected())
                    .min_size(vec2(widgets::LABEL_WIDTH, 0.0)),
            );
            if apply
                .accessible_name(format!("Apply {}", verb.name()))
                .on_hover_text(verb.tip())
                .clicked()
            {
                self.run(verb, cx);
            }
            let scope = match &operation {
                Ok(_) => RichText::new(scope_sentence(editor, verb)),
                Err(need) => RichText::new(*need).color(theme::warning()),
            };
            ui.add(Label::new(scope).wrap());
        });
        if self.last != Some(verb) {
            return;
        }
        let Some(done) = editor.amendable() else {
            return;
        };
        widgets::note(ui, editor.character.derived.names.within(&editor.message));
        if matches!(
            verb,
            Verb::Prune | Verb::Limit | Verb::Smooth | Verb::Mirror | Verb::Move
        ) {
            widgets::note(ui, "Change the settings above to adjust that result.");
        }
        if before != operation
            && let Ok(changed) = operation
            && std::mem::discriminant(done) == std::mem::discriminant(&changed)
        {
            cx.send(Command::Amend(changed));
        }
    }
}

/// Returns whether it was clicked.
fn heading(ui: &mut Ui, verb: Verb, is_open: bool) -> bool {
    let (_, mut rect) = ui.allocate_space(vec2(ui.available_width(), 22.0));
    let row = widgets::row(
        ui,
        rect,
        Id::unique(verb.name()),
        verb.name(),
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
        verb.name(),
        theme::BODY,
        theme::strong(),
    );
    widgets::elided(
        ui.painter(),
        rect,
        Align2::LEFT_CENTER,
        verb.summary(),
        theme::SMALL,
        theme::weak(),
    );
    row.on_hover_text(verb.tip()).clicked()
}

fn scope_sentence(editor: &Editor, verb: Verb) -> String {
    let Some(summary) = editor.scope_summary() else {
        return "Counting the vertices in reach.".to_owned();
    };
    if summary.vertex_count == 0 {
        return "No skinned vertex is in reach.".to_owned();
    }
    let meshes = listed(summary.meshes.iter().map(String::as_str));
    let count = count_vertices(summary.vertex_count);
    match (&summary.scope, verb) {
        (Scope::Visible, _) => format!("Works on all that is visible: {count} of {meshes}."),
        (_, Verb::Mirror) => {
            format!("Works on the selection and its mirror image: {count} of {meshes}.")
        }
        _ => format!("Works on the selection: {count} of {meshes}."),
    }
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
