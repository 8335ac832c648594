//! The one table behind the menus, the keys, the palette and the shortcut sheet.

mod binding;
mod clip;
mod edit;
mod file;
mod findings;
mod help;
mod pose;
mod select;
mod skeleton;
mod table;
mod view;
mod weights;

use egui::{Key, KeyboardShortcut, Modifiers};
pub use table::{MENUS, POINTER};

use super::workspace::Workspace;
use crate::editor::{Command, Settings};

const PLAIN: Modifiers = Modifiers::NONE;
const SHIFT: Modifiers = Modifiers::SHIFT;
const ALT: Modifiers = Modifiers::ALT;
const COMMAND: Modifiers = Modifiers::COMMAND;
const COMMAND_SHIFT: Modifiers = COMMAND.plus(SHIFT);

#[derive(Clone, Copy)]
pub struct Action {
    pub name: &'static str,
    pub tip: &'static str,
    pub shortcut: Option<KeyboardShortcut>,
    pub run: fn(&mut Workspace),
    pub enabled: fn(&Workspace) -> bool,
    /// Tells whether a setting is on. Other actions have none.
    pub checked: Option<fn(&Workspace) -> bool>,
}

/// A menu is groups of actions, with a separator between the groups.
type Menu = &'static [&'static [Action]];

fn has_bone(app: &Workspace) -> bool {
    app.editor.character.view.selection.bone.is_some()
}

fn has_vertices(app: &Workspace) -> bool {
    !app.editor.character.view.selection.vertices.is_empty()
}

fn configure(app: &mut Workspace, change: fn(&mut Settings)) {
    let mut settings = app.editor.settings;
    change(&mut settings);
    app.outbox.send(Command::Configure(settings));
}

const fn action(name: &'static str, tip: &'static str, run: fn(&mut Workspace)) -> Action {
    Action {
        name,
        tip,
        shortcut: None,
        run,
        enabled: |_| true,
        checked: None,
    }
}

impl Action {
    /// The shortcut as text, with Cmd for Ctrl on macOS. It is empty if the action has none.
    pub fn keys(&self, ctx: &egui::Context) -> String {
        let Some(shortcut) = self.shortcut else {
            return String::new();
        };
        let text = ctx.format_shortcut(&shortcut);
        let key = shortcut.logical_key;
        // egui spells out names such as `OpenBracket`. The sign on the key reads better, unless it
        // is too small to see.
        let sign = match key {
            Key::Minus => "-",
            Key::Period | Key::Comma => key.name(),
            _ if key.symbol_or_name().is_ascii() => key.symbol_or_name(),
            _ => key.name(),
        };
        match text.strip_suffix(key.name()) {
            Some(modifiers) => format!("{modifiers}{sign}"),
            None => text,
        }
    }

    const fn key(self, modifiers: Modifiers, key: Key) -> Self {
        Self {
            shortcut: Some(KeyboardShortcut::new(modifiers, key)),
            ..self
        }
    }

    const fn when(self, enabled: fn(&Workspace) -> bool) -> Self {
        Self { enabled, ..self }
    }

    const fn checked(self, checked: fn(&Workspace) -> bool) -> Self {
        Self {
            checked: Some(checked),
            ..self
        }
    }
}

pub fn all() -> impl Iterator<Item = &'static Action> {
    MENUS
        .into_iter()
        .flat_map(|(_, groups)| groups)
        .copied()
        .flatten()
}

/// Whether a field, a menu or a dialog has the keyboard. Ask before the panels are drawn, because
/// the key that closes a field or a menu belongs to it too.
pub fn keys_are_taken(ctx: &egui::Context, app: &Workspace) -> bool {
    let were_taken = ctx.data(|data| data.get_temp(taken_id())).unwrap_or(false);
    were_taken
        || ctx.any_popup_open()
        || app.editor.prompt().is_some()
        || app.dialogs.takes_keys()
        || app.overlay.is_some()
}

fn taken_id() -> egui::Id {
    egui::Id::unique("keys were taken")
}

/// Returns what was typed after the key that opened the palette.
pub fn run_shortcuts(
    ctx: &egui::Context,
    app: &mut Workspace,
    keys_are_taken: bool,
) -> Vec<egui::Event> {
    let are_taken_now = ctx.text_edit_focused() || ctx.any_popup_open();
    ctx.data_mut(|data| data.insert_temp(taken_id(), are_taken_now));
    if keys_are_taken || are_taken_now {
        return Vec::new();
    }
    let mut events = ctx.input(|input| input.events.clone()).into_iter();
    while let Some(event) = events.next() {
        let egui::Event::Key {
            key,
            pressed: true,
            modifiers,
            ..
        } = event
        else {
            continue;
        };
        let matches = |shortcut: KeyboardShortcut| {
            shortcut.logical_key == key && modifiers.matches_exact(shortcut.modifiers)
        };
        if let Some(action) =
            all().find(|action| action.shortcut.is_some_and(matches) && (action.enabled)(app))
        {
            (action.run)(app);
            ctx.request_repaint();
        }
        // On a slow frame, what was typed for the palette arrives together with the key that opened
        // it.
        if app.overlay.is_some() {
            return events.collect();
        }
    }
    Vec::new()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_reference_page_lists_every_key() {
        let page = include_str!("../../../docs/keys.md");
        let ctx = egui::Context::default();
        ctx.set_os(egui::os::OperatingSystem::Nix);
        let keyed = all()
            .filter(|action| action.shortcut.is_some())
            .map(|action| (action.name, action.keys(&ctx)));
        let by_pointer = POINTER.map(|(what, how)| (what, how.to_owned()));
        for (name, keys) in keyed.chain(by_pointer) {
            assert!(
                page.contains(&format!("| {name} | {keys} |")),
                "docs/keys.md lacks | {name} | {keys} |"
            );
        }
    }

    #[test]
    fn no_two_actions_share_a_name_or_a_key() {
        for (at, action) in all().enumerate() {
            for other in all().take(at) {
                assert_ne!(action.name, other.name);
                assert!(
                    action.shortcut.is_none() || action.shortcut != other.shortcut,
                    "{} and {}",
                    action.name,
                    other.name
                );
            }
        }
    }
}
