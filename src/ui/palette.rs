//! The command palette and the shortcut sheet: two more views of the action table.

use egui::{Button, Event, Id, Key, Modal, Modifiers, Ui};

use super::actions::{Action, MENUS, POINTER};
use super::workspace::{Overlay, Workspace};
use super::{theme, widgets};

#[derive(Default)]
pub struct Palette {
    query: String,
    chosen: usize,
    /// Enter was pressed before the field could take it.
    is_confirmed: bool,
}

impl Palette {
    /// Takes the typing that came before the search field had the keyboard.
    pub fn type_ahead(&mut self, events: Vec<Event>, app: &mut Workspace) {
        for event in events {
            match event {
                _ if self.is_confirmed => return,
                Event::Text(text) | Event::Paste(text) => self.query.push_str(&text),
                Event::Key {
                    key: Key::Backspace,
                    pressed: true,
                    ..
                } => _ = self.query.pop(),
                Event::Key {
                    key: Key::Enter,
                    pressed: true,
                    ..
                } => self.is_confirmed = true,
                Event::Key {
                    key: Key::Escape,
                    pressed: true,
                    ..
                } => app.overlay = None,
                _ => {}
            }
        }
    }

    pub fn show(&mut self, ctx: &egui::Context, app: &mut Workspace) {
        let Some(overlay) = app.overlay else {
            *self = Self::default();
            return;
        };
        let id = Id::unique(("palette", overlay as u8));
        let height = ctx.content_rect().height() - 170.0;
        let modal = Modal::new(id)
            .area(Modal::default_area(id).anchor(egui::Align2::CENTER_TOP, [0.0, 50.0]))
            .frame(egui::Frame::popup(&ctx.global_style()).inner_margin(12));
        let shown = modal.show(ctx, |ui| match overlay {
            Overlay::Commands => commands(ui, self, app, height.min(340.0)),
            Overlay::Shortcuts => {
                shortcuts(ui, height);
                None
            }
        });
        if shown.inner.is_some() || shown.should_close() {
            app.overlay = None;
            *self = Self::default();
        }
        if let Some(action) = shown.inner {
            (action.run)(app);
        }
    }
}

/// The actions whose menu, name or tip holds every word, those that match by name first.
fn matching(query: &str, app: &Workspace) -> Vec<(&'static str, &'static Action)> {
    let query = query.to_lowercase();
    let holds = |text: String| {
        query
            .split_whitespace()
            .all(|word| text.to_lowercase().contains(word))
    };
    let all = MENUS.into_iter().flat_map(|(menu, groups)| {
        groups
            .iter()
            .copied()
            .flatten()
            .map(move |action| (menu, action))
    });
    let mut found: Vec<_> = all
        .filter(|(menu, action)| holds(format!("{menu} {} {}", action.name, action.tip)))
        .collect();
    found.sort_by_key(|(_, action)| (!holds(action.name.to_owned()), !(action.enabled)(app)));
    found
}

fn commands(
    ui: &mut Ui,
    palette: &mut Palette,
    app: &mut Workspace,
    height: f32,
) -> Option<&'static Action> {
    ui.set_width(460.0);
    let id = Id::unique("palette field");
    let has_keyboard = ui.memory(|memory| memory.has_focus(id));
    if !has_keyboard {
        palette.type_ahead(ui.input(|input| input.events.clone()), app);
    }
    let [up, down, enter] = [Key::ArrowUp, Key::ArrowDown, Key::Enter]
        .map(|key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key)));
    let enter = std::mem::take(&mut palette.is_confirmed) || enter;
    let search = egui::TextEdit::singleline(&mut palette.query)
        .id(id)
        .hint_text("Type a command");
    let mut search = search.desired_width(f32::INFINITY).show(ui);
    if !has_keyboard {
        let end = egui::text::CCursor::new(palette.query.chars().count());
        search
            .state
            .cursor
            .set_char_range(Some(egui::text::CCursorRange::one(end)));
        search.state.store(ui.ctx(), id);
    }
    let field = search.response.response.accessible_name("Search commands");
    field.request_focus();
    let found = matching(&palette.query, app);
    let chosen = if field.changed() {
        0
    } else {
        (palette.chosen + usize::from(down))
            .saturating_sub(up.into())
            .min(found.len().saturating_sub(1))
    };
    palette.chosen = chosen;
    let mut picked = found
        .get(chosen)
        .map(|each| each.1)
        .filter(|action| enter && (action.enabled)(app));
    egui::ScrollArea::vertical()
        .min_scrolled_height(height)
        .max_height(height)
        .auto_shrink(false)
        .show(ui, |ui| {
            for (at, &(menu, action)) in found.iter().enumerate() {
                let button = Button::selectable(at == chosen, format!("{menu}: {}", action.name))
                    .shortcut_text(action.keys(ui.ctx()))
                    .min_size(egui::vec2(ui.available_width(), 22.0));
                let response = ui
                    .add_enabled((action.enabled)(app), button)
                    .accessible_name(action.name)
                    .on_hover_text(action.tip);
                if at == chosen && (up || down || field.changed()) {
                    response.scroll_to_me(None);
                }
                picked = picked.or(response.clicked().then_some(action));
            }
        });
    widgets::note(
        ui,
        found
            .get(chosen)
            .map_or("No command has those words", |(_, action)| action.tip),
    );
    picked
}

fn shortcuts(ui: &mut Ui, height: f32) {
    ui.set_width(900.0f32.min(ui.ctx().content_rect().width() - 60.0));
    ui.heading("Mouse and keys");
    let keyed = |groups: &'static [&'static [Action]]| {
        groups
            .iter()
            .copied()
            .flatten()
            .filter(|action| action.shortcut.is_some())
            .map(|action| (action.name, action.keys(ui.ctx())))
            .collect::<Vec<_>>()
    };
    let mut sections = vec![(
        "Mouse",
        POINTER
            .iter()
            .map(|&(what, how)| (what, how.to_owned()))
            .collect(),
    )];
    sections.extend(MENUS.map(|(menu, groups)| (menu, keyed(groups))));
    let (per_column, mut placed) = (
        sections
            .iter()
            .map(|(_, lines)| lines.len() + 2)
            .sum::<usize>()
            .div_ceil(3),
        0,
    );
    egui::ScrollArea::vertical()
        .min_scrolled_height(height)
        .max_height(height)
        .show(ui, |ui| {
            ui.spacing_mut().item_spacing = egui::vec2(24.0, 0.0);
            ui.columns(3, |columns| {
                for (title, lines) in sections {
                    let ui = &mut columns[((placed + lines.len() / 2) / per_column).min(2)];
                    placed += lines.len() + 2;
                    ui.add_space(10.0);
                    ui.colored_label(theme::accent(), title);
                    lines.into_iter().for_each(|(what, keys)| {
                        _ = egui::Sides::new().height(18.0).show(
                            ui,
                            |ui| ui.label(what),
                            |ui| ui.weak(keys),
                        )
                    });
                }
            });
        });
}
