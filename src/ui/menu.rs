use egui::{Button, Ui};

use super::actions::{Action, MENUS};
use super::workspace::Workspace;
use crate::editor::{FileCommand, Origin};

pub fn show(ui: &mut Ui, app: &mut Workspace) {
    egui::MenuBar::new().ui(ui, |ui| {
        ui.spacing_mut().button_padding.x = 7.0;
        for (title, groups) in MENUS {
            ui.menu_button(title, |ui| {
                ui.set_min_width(230.0);
                for (at, group) in groups.iter().enumerate() {
                    if at > 0 {
                        ui.separator();
                    }
                    group.iter().for_each(|action| item(ui, app, action));
                    if (title, at) == ("File", 0) {
                        ui.add_enabled_ui(!app.preferences.recent.is_empty(), |ui| {
                            ui.menu_button("Open Recent", |ui| recent(ui, app))
                                .response
                                .accessible_name("Open Recent")
                        });
                    }
                }
            });
        }
    });
}

fn item(ui: &mut Ui, app: &mut Workspace, action: &Action) {
    let state = action
        .checked
        .map_or("", |checked| if checked(app) { "✔" } else { "" });
    let hint = format!("{state}    {}", action.keys(ui.ctx()));
    let response = ui.add_enabled(
        (action.enabled)(app),
        Button::new(action.name).shortcut_text(hint.trim()),
    );
    if response
        .accessible_name(action.name)
        .on_hover_text(action.tip)
        .on_disabled_hover_text(action.tip)
        .clicked()
    {
        (action.run)(app);
    }
}

fn recent(ui: &mut Ui, app: &mut Workspace) {
    for path in &app.preferences.recent {
        if ui
            .button(path.file_name().unwrap_or_default().to_string_lossy())
            .on_hover_text(path.display().to_string())
            .clicked()
        {
            app.outbox
                .send(FileCommand::Open(Origin::File(path.clone())));
        }
    }
}
