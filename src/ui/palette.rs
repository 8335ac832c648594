//! The command palette and the shortcut sheet: two more views of the action table.

use egui::{Button, Event, Id, Key, Modal, Modifiers, Ui};

use super::actions::{Action, MENUS, POINTER};
use super::workspace::{Overlay, Workspace};
use super::{theme, widgets};

const SHEET_COLUMNS: usize = 3;
/// A section's title and the space above it are as high as this many lines.
const TITLE_LINES: usize = 2;

#[derive(Default)]
pub struct Palette {
    query: String,
    chosen: usize,
    /// Enter was pressed before the field could take it.
    is_confirmed: bool,
}

impl Palette {
    /// Takes the typing that came before the search field had the keyboard.
    pub fn type_ahead(&mut self, events: Vec<Event>, workspace: &mut Workspace) {
        for event in events {
            if self.is_confirmed {
                return;
            }
            match event {
                Event::Text(text) | Event::Paste(text) => self.query.push_str(&text),
                Event::Key {
                    key, pressed: true, ..
                } => match key {
                    Key::Backspace => {
                        self.query.pop();
                    }
                    Key::Enter => self.is_confirmed = true,
                    Key::Escape => workspace.overlay = None,
                    _ => {}
                },
                _ => {}
            }
        }
    }

    pub fn show(&mut self, ctx: &egui::Context, workspace: &mut Workspace) {
        let Some(overlay) = workspace.overlay else {
            *self = Self::default();
            return;
        };
        let id = Id::unique(("palette", overlay as u8));
        let height = ctx.content_rect().height() - 170.0;
        let modal = Modal::new(id)
            .area(Modal::default_area(id).anchor(egui::Align2::CENTER_TOP, [0.0, 50.0]))
            .frame(egui::Frame::popup(&ctx.global_style()).inner_margin(12));
        let shown = modal.show(ctx, |ui| match overlay {
            Overlay::Commands => commands(ui, self, workspace, height.min(340.0)),
            Overlay::Shortcuts => {
                shortcuts(ui, height);
                None
            }
        });
        if shown.inner.is_some() || shown.should_close() {
            workspace.overlay = None;
            *self = Self::default();
        }
        if let Some(action) = shown.inner {
            action.run(workspace);
        }
    }
}

/// The actions whose menu, name or tip holds every word, those that match by name first.
fn matching(query: &str, workspace: &Workspace) -> Vec<(&'static str, &'static Action)> {
    let query = query.to_lowercase();
    let holds = |text: String| {
        query
            .split_whitespace()
            .all(|word| text.to_lowercase().contains(word))
    };
    let all = MENUS
        .iter()
        .flat_map(|(menu, groups)| groups.iter().flatten().map(move |action| (*menu, action)));
    let mut found: Vec<_> = all
        .filter(|(menu, action)| holds(format!("{menu} {} {}", action.name, action.tip)))
        .collect();
    found.sort_by_key(|(_, action)| {
        (
            !holds(action.name.to_owned()),
            !action.is_enabled(workspace),
        )
    });
    found
}

/// Returns the action that the user picked.
fn commands(
    ui: &mut Ui,
    palette: &mut Palette,
    workspace: &mut Workspace,
    height: f32,
) -> Option<&'static Action> {
    ui.set_width(460.0);
    let id = Id::unique("palette field");
    let has_keyboard = ui.memory(|memory| memory.has_focus(id));
    if !has_keyboard {
        palette.type_ahead(ui.input(|input| input.events.clone()), workspace);
    }
    let [up, down, enter] = [Key::ArrowUp, Key::ArrowDown, Key::Enter]
        .map(|key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key)));
    let enter = std::mem::take(&mut palette.is_confirmed) || enter;
    let field = search_field(ui, id, &mut palette.query, has_keyboard);
    let found = matching(&palette.query, workspace);
    let chosen = if field.changed() {
        0
    } else {
        (palette.chosen + usize::from(down))
            .saturating_sub(up.into())
            .min(found.len().saturating_sub(1))
    };
    palette.chosen = chosen;
    let mut picked = None;
    if enter
        && let Some(&(_, action)) = found.get(chosen)
        && action.is_enabled(workspace)
    {
        picked = Some(action);
    }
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
                    .add_enabled(action.is_enabled(workspace), button)
                    .accessible_name(action.name)
                    .on_hover_text(action.tip);
                if at == chosen && (up || down || field.changed()) {
                    response.scroll_to_me(None);
                }
                if response.clicked() && picked.is_none() {
                    picked = Some(action);
                }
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

fn search_field(ui: &mut Ui, id: Id, query: &mut String, has_keyboard: bool) -> egui::Response {
    let mut search = egui::TextEdit::singleline(query)
        .id(id)
        .hint_text("Type a command")
        .desired_width(f32::INFINITY)
        .show(ui);
    if !has_keyboard {
        // The cursor goes after what was typed ahead.
        let end = egui::text::CCursor::new(query.chars().count());
        search
            .state
            .cursor
            .set_char_range(Some(egui::text::CCursorRange::one(end)));
        search.state.store(ui.ctx(), id);
    }
    let field = search.response.response.accessible_name("Search commands");
    field.request_focus();
    field
}

/// A titled part of the shortcut sheet.
struct Section {
    title: &'static str,
    /// Each line has what is done, and the keys or buttons that do it.
    lines: Vec<(&'static str, String)>,
}

impl Section {
    fn all(ctx: &egui::Context) -> Vec<Self> {
        let mut sections = vec![Self {
            title: "Mouse",
            lines: POINTER
                .iter()
                .map(|&(what, how)| (what, how.to_owned()))
                .collect(),
        }];
        for (title, groups) in MENUS.iter() {
            let actions = groups.iter().flatten();
            let lines = actions
                .filter(|action| action.shortcut.is_some())
                .map(|action| (action.name, action.keys(ctx)))
                .collect();
            sections.push(Self { title, lines });
        }
        sections
    }

    fn height_in_lines(&self) -> usize {
        self.lines.len() + TITLE_LINES
    }

    fn show(self, ui: &mut Ui) {
        ui.add_space(10.0);
        ui.colored_label(theme::accent(), self.title);
        for (what, keys) in self.lines {
            egui::Sides::new()
                .height(18.0)
                .show(ui, |ui| ui.label(what), |ui| ui.weak(keys));
        }
    }
}

fn shortcuts(ui: &mut Ui, height: f32) {
    ui.set_width(900.0f32.min(ui.ctx().content_rect().width() - 60.0));
    ui.heading("Mouse and keys");
    let sections = Section::all(ui.ctx());
    let total_lines: usize = sections.iter().map(Section::height_in_lines).sum();
    let lines_per_column = total_lines.div_ceil(SHEET_COLUMNS);
    let scroll = egui::ScrollArea::vertical()
        .min_scrolled_height(height)
        .max_height(height);
    scroll.show(ui, |ui| {
        ui.spacing_mut().item_spacing = egui::vec2(24.0, 0.0);
        ui.columns(SHEET_COLUMNS, |columns| {
            let mut placed = 0;
            for section in sections {
                // A section goes into the column that its middle falls in.
                let middle = placed + section.lines.len() / 2;
                let column = (middle / lines_per_column).min(SHEET_COLUMNS - 1);
                placed += section.height_in_lines();
                section.show(&mut columns[column]);
            }
        });
    });
}
