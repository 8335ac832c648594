//! Says that a file dialog is open somewhere, and takes a typed path when it cannot be found or
//! shown.

use std::path::PathBuf;

use egui::{Id, Key, Modal, TextEdit, Ui};

use super::Question;
use crate::ui::widgets;

pub enum Choice {
    OpenAgain,
    Path(PathBuf),
    Cancel,
}

pub struct Reminder {
    is_shown: bool,
    /// Why the system showed no dialog.
    failure: Option<String>,
    typed: String,
}

impl Reminder {
    pub fn new(question: &Question) -> Self {
        let folder = question
            .folder
            .clone()
            .or_else(|| std::env::current_dir().ok())
            .unwrap_or_default();
        let typed = folder
            .join(question.name.as_deref().unwrap_or_default())
            .display()
            .to_string();
        Self {
            is_shown: false,
            failure: None,
            typed,
        }
    }

    pub fn is_shown(&self) -> bool {
        self.is_shown
    }

    pub fn remind(&mut self) {
        self.is_shown = true;
    }

    pub fn fail(&mut self, failure: String) {
        self.is_shown = true;
        self.failure = Some(failure);
    }

    /// A click on the main window is what sends a dialog behind it, so that brings this up too.
    pub fn show(&mut self, ctx: &egui::Context, question: &Question) -> Option<Choice> {
        if !self.is_shown {
            self.is_shown = ctx.input(|input| input.pointer.any_pressed());
            return None;
        }
        let frame = egui::Frame::popup(&ctx.global_style()).inner_margin(16);
        let modal = Modal::new(Id::unique("dialog reminder"))
            .frame(frame)
            .show(ctx, |ui| self.contents(ui, question));
        let by_escape = ctx
            .input(|input| input.key_pressed(Key::Escape))
            .then_some(Choice::Cancel);
        let choice = modal.inner.or(by_escape);
        if matches!(choice, Some(Choice::OpenAgain)) {
            self.is_shown = false;
            self.failure = None;
        }
        choice
    }

    fn contents(&mut self, ui: &mut Ui, question: &Question) -> Option<Choice> {
        ui.set_width(520.0);
        ui.heading(&question.title);
        ui.add_space(6.0);
        let situation = self
            .failure
            .as_deref()
            .unwrap_or("A file dialog is open for this, perhaps behind the window.");
        ui.label(format!("{situation} You can type the path here instead."));
        ui.add_space(6.0);
        let field = ui
            .add(TextEdit::singleline(&mut self.typed).desired_width(f32::INFINITY))
            .accessible_name("Path");
        let path = PathBuf::from(self.typed.trim());
        let verb = match &question.name {
            None => "Open",
            Some(_) if path.exists() => "Replace",
            Some(_) => "Save",
        };
        let is_usable = !path.is_dir() && path.file_name().is_some();
        let by_enter = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        ui.add_space(12.0);
        let buttons = ui.horizontal(|ui| {
            ui.spacing_mut().button_padding = egui::vec2(14.0, 4.0);
            let use_path = widgets::button(ui, is_usable, verb, "Use the typed path");
            let tip = "Open the system's dialog again, in front";
            let again = widgets::button(ui, true, "Show the Dialog", tip);
            let cancel = widgets::button(ui, true, "Cancel", "Choose no file");
            if use_path || (by_enter && is_usable) {
                Some(Choice::Path(path))
            } else if again {
                Some(Choice::OpenAgain)
            } else if cancel {
                Some(Choice::Cancel)
            } else {
                None
            }
        });
        buttons.inner
    }
}
