//! One item of a menu, and the words that the menus are written in.

use egui::{Key, KeyboardShortcut, Modifiers};

use super::listed;
use crate::editor::{Command, Settings};
use crate::ops::weights::edits::{Normalize, Paste};
use crate::ops::{Declaration, EDITS, Edit, Listed, Section};
use crate::ui::workspace::Workspace;

pub(super) const PLAIN: Modifiers = Modifiers::NONE;
pub(super) const SHIFT: Modifiers = Modifiers::SHIFT;
pub(super) const ALT: Modifiers = Modifiers::ALT;
pub(super) const COMMAND: Modifiers = Modifiers::COMMAND;
pub(super) const COMMAND_SHIFT: Modifiers = COMMAND.plus(SHIFT);

/// The listed edits that have a key.
const EDIT_KEYS: [(&Declaration, KeyboardShortcut); 2] = [
    (
        &Normalize::DECLARATION,
        KeyboardShortcut::new(PLAIN, Key::N),
    ),
    (&Paste::DECLARATION, KeyboardShortcut::new(SHIFT, Key::V)),
];

#[derive(Clone, Copy)]
enum Effect {
    Call(fn(&mut Workspace)),
    Edit(&'static Listed),
    /// It only holds the place of a section's edits, until [`Action::expanded`] puts them there.
    Section(Section),
}

#[derive(Clone, Copy)]
pub struct Action {
    pub name: &'static str,
    pub tip: &'static str,
    pub shortcut: Option<KeyboardShortcut>,
    effect: Effect,
    enabled: fn(&Workspace) -> bool,
    /// Tells whether a setting is on. Other actions have none.
    pub checked: Option<fn(&Workspace) -> bool>,
}

/// A menu is groups of actions, with a separator between the groups.
pub(super) type Menu = &'static [&'static [Action]];

pub(super) fn has_bone(app: &Workspace) -> bool {
    app.editor.character.view.selection.bone.is_some()
}

pub(super) fn has_vertices(app: &Workspace) -> bool {
    !app.editor.character.view.selection.vertices.is_empty()
}

pub(super) fn configure(app: &mut Workspace, change: fn(&mut Settings)) {
    let mut settings = app.editor.settings;
    change(&mut settings);
    app.outbox.send(Command::Configure(settings));
}

pub(super) const fn action(
    name: &'static str,
    tip: &'static str,
    run: fn(&mut Workspace),
) -> Action {
    Action {
        name,
        tip,
        shortcut: None,
        effect: Effect::Call(run),
        enabled: |_| true,
        checked: None,
    }
}

/// Stands for the listed edits that declare this section.
pub(super) const fn edits(section: Section) -> Action {
    Action {
        effect: Effect::Section(section),
        ..action("", "", |_| ())
    }
}

impl Action {
    pub fn run(&self, app: &mut Workspace) {
        match self.effect {
            Effect::Call(call) => call(app),
            Effect::Edit(edit) => listed::start(edit, app),
            Effect::Section(_) => {}
        }
    }

    pub fn is_enabled(&self, app: &Workspace) -> bool {
        match self.effect {
            Effect::Edit(edit) => listed::is_enabled(edit, app),
            _ => (self.enabled)(app),
        }
    }

    /// The action itself, or an action for each edit of the section that it stands for.
    pub(super) fn expanded(&self) -> Vec<Self> {
        let Effect::Section(section) = self.effect else {
            return vec![*self];
        };
        let in_section = EDITS
            .iter()
            .filter(|edit| edit.declaration.section == Some(section));
        in_section.map(Self::of_edit).collect()
    }

    fn of_edit(edit: &'static Listed) -> Self {
        let declaration = edit.declaration;
        // The menus are made once, and last as long as the program.
        let name = if declaration.is_previewed {
            format!("{}…", declaration.name).leak()
        } else {
            declaration.name
        };
        let key = EDIT_KEYS
            .iter()
            .find(|(keyed, _)| keyed.name == declaration.name);
        Self {
            shortcut: key.map(|&(_, shortcut)| shortcut),
            effect: Effect::Edit(edit),
            ..action(name, declaration.sentence, |_| ())
        }
    }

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

    pub(super) const fn key(self, modifiers: Modifiers, key: Key) -> Self {
        Self {
            shortcut: Some(KeyboardShortcut::new(modifiers, key)),
            ..self
        }
    }

    pub(super) const fn when(self, enabled: fn(&Workspace) -> bool) -> Self {
        Self { enabled, ..self }
    }

    pub(super) const fn checked(self, checked: fn(&Workspace) -> bool) -> Self {
        Self {
            checked: Some(checked),
            ..self
        }
    }
}
