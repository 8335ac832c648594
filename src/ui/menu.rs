use egui::{Button, Ui};

use super::actions::{Action, MENUS};
use super::app::App;

pub fn show(ui: &mut Ui, app: &mut App) {
    egui::MenuBar::new().ui(ui, |ui| {
        ui.spacing_mut().button_padding.x = 7.0;
        for (title, groups) in MENUS {
            ui.menu_button(title, |ui| {
                ui.set_min_width(210.0);
                for (at, group) in groups.iter().enumerate() {
                    if at > 0 {
                        ui.separator();
                    }
                    group.iter().for_each(|action| item(ui, app, action));
                }
            });
        }
    });
}

fn item(ui: &mut Ui, app: &mut App, action: &Action) {
    let keys = action.shortcut.map(|shortcut| ui.ctx().format_shortcut(&shortcut)).unwrap_or_default();
    let state = action.checked.map_or("", |checked| if checked(app) { "on" } else { "off" });
    let hint = [state, &keys].into_iter().filter(|text| !text.is_empty()).collect::<Vec<_>>().join("   ");
    let response = ui.add_enabled((action.enabled)(app), Button::new(action.name).shortcut_text(hint));
    if response
        .accessible_name(action.name)
        .on_hover_text(action.tip)
        .on_disabled_hover_text(action.tip)
        .clicked()
    {
        (action.run)(app);
    }
}
