use std::time::Duration;

use egui::{Align, Label, Layout, RichText, Ui};

use super::{theme, widgets};
use crate::editor::{Command, Editor, Outbox};
use crate::text::{count_vertices, counted};

pub fn show(ui: &mut Ui, editor: &Editor, under_pointer: &str, outbox: &mut Outbox) {
    let character = &editor.character;
    let selection = &character.selection;
    let bone = selection
        .bone
        .map(|bone| character.names.of(bone).to_owned());
    let vertices =
        (!selection.vertices.is_empty()).then(|| count_vertices(selection.vertices.len()));
    let selected: Vec<String> = bone.into_iter().chain(vertices).collect();
    let selected = if selected.is_empty() {
        "Nothing selected".to_owned()
    } else {
        format!("Selected: {}", selected.join(", "))
    };
    ui.horizontal(|ui| {
        let width = ui.available_width();
        for (text, share) in [(under_pointer, 0.33), (&selected, 0.19)] {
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
        // The cross cancels the edit, so that is the one to name while there is one.
        let running = editor.workers.running();
        let edit = running
            .iter()
            .rfind(|activity| editor.running_edit() == Some(&activity.label));
        if let Some(activity) = edit.or(running.first()) {
            ui.label(RichText::new(format!("{}…", activity.label)).small());
            if activity.progress.share() > 0.0 {
                ui.add(
                    egui::ProgressBar::new(activity.progress.share())
                        .desired_width(70.0)
                        .desired_height(6.0),
                );
            }
            if (editor.is_working_on_edit() || activity.progress.share() > 0.0)
                && widgets::Icon::Cross
                    .button(ui, "Cancel the job", "Stop this")
                    .clicked()
            {
                if editor.is_working_on_edit() {
                    outbox.send(Command::Cancel)
                } else {
                    activity.progress.cancel()
                }
            }
            ui.ctx().request_repaint_after(Duration::from_millis(200));
            ui.separator();
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            warnings(ui, &character.warnings, character.history.done() > 0);
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                let message = character
                    .names
                    .within(editor.message.lines().next().unwrap_or_default());
                ui.add(Label::new(RichText::new(message).small()).truncate());
            });
        });
    });
}

/// They describe the file as it was opened, so they fade once it has been edited.
fn warnings(ui: &mut Ui, warnings: &[String], is_edited: bool) {
    if warnings.is_empty() {
        return;
    }
    let title = RichText::new(counted(
        warnings.len(),
        "warning on opening",
        "warnings on opening",
    ))
    .small()
    .color(if is_edited {
        theme::weak()
    } else {
        theme::warning()
    });
    let menu = ui.menu_button(title, |ui| {
        ui.set_width(520.0);
        egui::ScrollArea::vertical()
            .max_height(300.0)
            .show(ui, |ui| {
                warnings
                    .iter()
                    .for_each(|warning| _ = ui.add(Label::new(format!("• {warning}")).wrap()));
            });
    });
    menu.response.on_hover_text(
        "What was wrong or left out when the file opened. The Findings tab has what is wrong now",
    );
}
