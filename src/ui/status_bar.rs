//! The line at the bottom of the window: what is under the pointer, what is selected, the running
//! job, the last message and the warnings.

use std::time::Duration;

use egui::{Align, Label, Layout, RichText, Ui};

use super::{theme, widgets};
use crate::editor::{Character, Command, Editor, Outbox};
use crate::text::{count_vertices, counted};

// These are shares of the bar's width.
const POINTER_SHARE: f32 = 0.33;
const SELECTION_SHARE: f32 = 0.19;
const PROGRESS_REFRESH: Duration = Duration::from_millis(200);

pub fn show(ui: &mut Ui, editor: &Editor, under_pointer: &str, outbox: &mut Outbox) {
    let character = &editor.character;
    let selected = describe_selection(character);
    ui.horizontal(|ui| {
        let width = ui.available_width();
        for (text, share) in [(under_pointer, POINTER_SHARE), (&selected, SELECTION_SHARE)] {
            let (_, rect) = ui.allocate_space(egui::vec2(width * share, theme::ROW_HEIGHT));
            widgets::elided(
                ui.painter(),
                rect,
                egui::Align2::LEFT_CENTER,
                text,
                theme::SMALL,
                theme::weak(),
            );
            ui.separator();
        }
        running_job(ui, editor, outbox);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            warnings(ui, &character.file.warnings, character.history.done() > 0);
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                let message = character
                    .derived
                    .names
                    .within(editor.message.lines().next().unwrap_or_default());
                ui.add(Label::new(RichText::new(message).small()).truncate());
            });
        });
    });
}

fn describe_selection(character: &Character) -> String {
    let selection = &character.view.selection;
    let mut selected = Vec::new();
    if let Some(bone) = selection.bone {
        selected.push(character.derived.names.of(bone).to_owned());
    }
    if !selection.vertices.is_empty() {
        selected.push(count_vertices(selection.vertices.len()));
    }
    if selected.is_empty() {
        "Nothing selected".to_owned()
    } else {
        format!("Selected: {}", selected.join(", "))
    }
}

fn running_job(ui: &mut Ui, editor: &Editor, outbox: &mut Outbox) {
    // The cross cancels the edit, so that is the job to name while there is one.
    let running = editor.workers.running();
    let edit = running
        .iter()
        .rfind(|activity| editor.running_edit() == Some(&activity.label));
    let Some(activity) = edit.or(running.first()) else {
        return;
    };
    ui.label(RichText::new(format!("{}…", activity.label)).small());
    let share = activity.progress.share();
    if share > 0.0 {
        ui.add(
            egui::ProgressBar::new(share)
                .desired_width(70.0)
                .desired_height(6.0),
        );
    }
    let can_cancel = editor.is_working_on_edit() || share > 0.0;
    if can_cancel
        && widgets::Icon::Cross
            .button(ui, "Cancel the job", "Stop this")
            .clicked()
    {
        if editor.is_working_on_edit() {
            outbox.send(Command::Cancel);
        } else {
            activity.progress.cancel();
        }
    }
    ui.ctx().request_repaint_after(PROGRESS_REFRESH);
    ui.separator();
}

/// The warnings describe the file as it was opened, so they fade once it has been edited.
fn warnings(ui: &mut Ui, warnings: &[String], is_edited: bool) {
    if warnings.is_empty() {
        return;
    }
    let colour = if is_edited {
        theme::weak()
    } else {
        theme::warning()
    };
    let count = counted(warnings.len(), "warning on opening", "warnings on opening");
    let title = RichText::new(count).small().color(colour);
    let menu = ui.menu_button(title, |ui| {
        ui.set_width(520.0);
        egui::ScrollArea::vertical()
            .max_height(300.0)
            .show(ui, |ui| {
                for warning in warnings {
                    ui.add(Label::new(format!("• {warning}")).wrap());
                }
            });
    });
    menu.response.on_hover_text(
        "What was wrong or left out when the file opened. The Findings tab has what is wrong now",
    );
}
