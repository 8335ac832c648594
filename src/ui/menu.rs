//! The menu bar, built from the action table.

use egui::{Button, Ui};

use super::actions::{Action, MENUS};
use super::workspace::Workspace;
use crate::editor::{FileCommand, Origin};

pub fn show(ui: &mut Ui, workspace: &mut Workspace) {
    egui::MenuBar::new().ui(ui, |ui| {
        ui.spacing_mut().button_padding.x = 7.0;
        for (title, groups) in MENUS.iter() {
            ui.menu_button(*title, |ui| items(ui, workspace, title, groups));
        }
    });
}

fn items(ui: &mut Ui, workspace: &mut Workspace, title: &str, groups: &[Vec<Action>]) {
    ui.set_min_width(230.0);
    for (at, group) in groups.iter().enumerate() {
        if at > 0 {
            ui.separator();
        }
        for action in group {
            item(ui, workspace, action);
        }
        if title == "File" && at == 0 {
            ui.add_enabled_ui(!workspace.preferences.recent.is_empty(), |ui| {
                ui.menu_button("Open Recent", |ui| recent(ui, workspace))
                    .response
                    .accessible_name("Open Recent")
            });
        }
    }
}

fn item(ui: &mut Ui, workspace: &mut Workspace, action: &Action) {
    let is_checked = action.checked.is_some_and(|checked| checked(workspace));
    let state = if is_checked { "✔" } else { "" };
    let hint = format!("{state}    {}", action.keys(ui.ctx()));
    let response = ui.add_enabled(
        action.is_enabled(workspace),
        Button::new(action.name).shortcut_text(hint.trim()),
    );
    if response
        .accessible_name(action.name)
        .on_hover_text(action.tip)
        .on_disabled_hover_text(action.tip)
        .clicked()
    {
        action.run(workspace);
    }
}

fn recent(ui: &mut Ui, workspace: &mut Workspace) {
    for path in &workspace.preferences.recent {
        if ui
            .button(path.file_name().unwrap_or_default().to_string_lossy())
            .on_hover_text(path.display().to_string())
            .clicked()
        {
            workspace
                .outbox
                .send(FileCommand::Open(Origin::File(path.clone())));
        }
    }
}
