//! The one table behind the menus, the keys, the palette and the shortcut sheet.

mod binding;
mod clip;
mod skeleton;
mod table;

use egui::{Key, KeyboardShortcut, Modifiers};
pub use table::{MENUS, POINTER};

use super::workspace::Workspace;

#[derive(Clone, Copy)]
pub struct Action {
    pub name: &'static str,
    pub tip: &'static str,
    pub shortcut: Option<KeyboardShortcut>,
    pub run: fn(&mut Workspace),
    pub enabled: fn(&Workspace) -> bool,
    /// For a setting, whether it is on.
    pub checked: Option<fn(&Workspace) -> bool>,
}

/// Groups of actions.
type Menu = &'static [&'static [Action]];

fn has_bone(app: &Workspace) -> bool {
    app.editor.character.selection.bone.is_some()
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
    /// With Cmd for Ctrl on macOS. Empty if it has none.
    pub fn keys(&self, ctx: &egui::Context) -> String {
        let Some(shortcut) = self.shortcut else {
            return String::new();
        };
        let (text, key) = (ctx.format_shortcut(&shortcut), shortcut.logical_key);
        // The sign on the key, where egui would spell out `OpenBracket`, unless it is too small to
        // see.
        let sign = match key {
            Key::Minus => "-",
            Key::Period | Key::Comma => key.name(),
            _ if key.symbol_or_name().is_ascii() => key.symbol_or_name(),
            _ => key.name(),
        };
        text.strip_suffix(key.name())
            .map_or_else(|| text.clone(), |modifiers| format!("{modifiers}{sign}"))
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

/// Asked before the panels are drawn, because the key that closes a field or a menu belongs to it
/// too.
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
        let keyed = all().filter(|action| action.shortcut.is_some());
        for (name, keys) in keyed
            .map(|action| (action.name, action.keys(&ctx)))
            .chain(POINTER.map(|(what, how)| (what, how.to_owned())))
        {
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
