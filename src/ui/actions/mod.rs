//! The one table behind the menus, the keys, the palette and the shortcut sheet.

mod action;
mod binding;
mod clip;
mod edit;
mod file;
mod findings;
mod help;
mod listed;
mod pose;
mod select;
mod shapes;
mod skeleton;
mod table;
mod view;
mod weights;

pub use action::Action;
use egui::KeyboardShortcut;
pub use table::{MENUS, POINTER};

use super::workspace::Workspace;

pub fn all() -> impl Iterator<Item = &'static Action> {
    MENUS.iter().flat_map(|(_, groups)| groups).flatten()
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
            all().find(|action| action.shortcut.is_some_and(matches) && action.is_enabled(app))
        {
            action.run(app);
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
