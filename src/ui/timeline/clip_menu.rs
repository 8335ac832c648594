//! Chooses a clip, by a part of its name where there are many.

use egui::{Button, ComboBox, Key, PopupCloseBehavior, ScrollArea, TextEdit, Ui};

use crate::model::Clip;
use crate::ui::{theme, widgets};

const WIDTH: f32 = 150.0;
/// With more clips than this, the menu scrolls and has a filter.
const MOST_ROWS: usize = 12;

pub fn show(ui: &mut Ui, clips: &[Clip], current: usize) -> Option<usize> {
    ui.set_max_width(WIDTH);
    let id = ui.scope_id().with("clip filter");
    let mut filter: String = ui.data_mut(|data| data.remove_temp(id)).unwrap_or_default();
    let menu = ComboBox::from_id_salt("clip")
        .width(WIDTH)
        .height(f32::INFINITY)
        .truncate()
        .close_behavior(PopupCloseBehavior::CloseOnClickOutside)
        .selected_text(
            clips
                .get(current)
                .map_or("No clips".to_owned(), Clip::label),
        )
        .show_ui(ui, |ui| {
            let chosen = items(ui, clips, current, &mut filter);
            if chosen.is_some() {
                ui.close();
            } else {
                // The filter is kept only while the menu is open, so that the menu always opens
                // with every clip.
                ui.data_mut(|data| data.insert_temp(id, filter));
            }
            chosen
        });
    menu.response
        .accessible_name("Choose a clip")
        .on_hover_text("Choose a clip");
    menu.inner?
}

fn items(ui: &mut Ui, clips: &[Clip], current: usize, filter: &mut String) -> Option<usize> {
    let is_long = clips.len() > MOST_ROWS;
    ui.set_width(280.0);
    if is_long {
        ui.add(
            TextEdit::singleline(filter)
                .hint_text("Filter by name")
                .desired_width(f32::INFINITY),
        )
        .accessible_name("Filter clips")
        .request_focus();
    }
    let wanted = filter.to_lowercase();
    let offered: Vec<usize> = (0..clips.len())
        .filter(|&at| clips[at].label().to_lowercase().contains(&wanted))
        .collect();
    let is_confirmed = !wanted.is_empty() && ui.input(|input| input.key_pressed(Key::Enter));
    let mut chosen = if is_confirmed {
        offered.first().copied()
    } else {
        None
    };
    // The list has one height whatever the filter leaves, so that the field does not move while it
    // is typed in.
    let gap = ui.spacing().item_spacing.y;
    let height = clips.len().min(MOST_ROWS) as f32 * (theme::ROW_HEIGHT + gap) - gap;
    let list = ScrollArea::vertical()
        .auto_shrink(false)
        .min_scrolled_height(height)
        .max_height(height);
    let list = list.show_rows(ui, theme::ROW_HEIGHT, offered.len(), |ui, shown| {
        for &at in &offered[shown] {
            let clip = &clips[at];
            let label = clip.label();
            let item = Button::selectable(at == current, &label)
                .truncate()
                .shortcut_text(format!("{:.2} s", clip.end_secs - clip.start_secs));
            if ui
                .add(item)
                .accessible_name(&label)
                .on_hover_text(&label)
                .clicked()
            {
                chosen = Some(at);
            }
        }
    });
    if offered.is_empty() {
        widgets::advice(ui, list.inner_rect, "No clip has this in its name.");
    }
    chosen
}
