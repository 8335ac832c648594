//! The hint that leads a new user through the faulty sample: find, see, fix and save.

use egui::{Rect, RichText, Ui, vec2};

use super::inspector::{Inspector, Tab};
use super::theme;
use super::widgets;
use super::widgets::Icon;
use crate::editor::{Editor, Origin};
use crate::model::Revision;

/// The title and the text of each step.
const STEPS: [(&str, &str); 5] = [
    (
        "1 of 4: Find",
        "This sample has faults. Open the Findings tab, at the right.",
    ),
    (
        "2 of 4: See",
        "Click a finding to go to it. Alt and drag, or the middle button, orbits.",
    ),
    ("3 of 4: Fix", "Click Fix All, at the top of the findings."),
    (
        "4 of 4: Save",
        "Before, above the viewport, shows what changed. Then choose File > Save: only those \
         weights change in the file.",
    ),
    ("Done", "Now drop one of your own characters on the window."),
];

#[derive(Default)]
pub struct Tour {
    step: usize,
    /// The faulty sample's session, once it is open. The tour ends when another file opens.
    session: Option<Revision>,
}

impl Tour {
    /// Returns whether the tour goes on.
    pub fn show(
        &mut self,
        ui: &Ui,
        viewport: Rect,
        editor: &Editor,
        inspector: &Inspector,
    ) -> bool {
        let character = &editor.character;
        let Some(session) = self.session else {
            if character.file.origin == Origin::FaultySample && !editor.is_opening() {
                self.session = Some(character.file.session);
            }
            return true;
        };
        let reached = [
            inspector.shows(Tab::Findings),
            inspector.findings.has_current(),
            character.history.done() > 0,
            character.file.handle().path().is_some(),
        ];
        if let Some(last) = reached.iter().rposition(|&reached| reached) {
            self.step = self.step.max(last + 1);
        }
        let area = egui::Area::new(egui::Id::unique("tour"))
            .fade_in(false)
            .fixed_pos(viewport.left_top() + vec2(46.0, 8.0));
        let frame = theme::card()
            .fill(theme::plate())
            .stroke((1.0, theme::accent()));
        let closed = area
            .show(ui.ctx(), |ui| frame.show(ui, |ui| self.card(ui)).inner)
            .inner;
        !closed && session == character.file.session
    }

    /// Returns whether the user closed the hint.
    fn card(&self, ui: &mut Ui) -> bool {
        let (title, text) = STEPS[self.step];
        ui.set_width(176.0);
        let title_row = ui.horizontal(|ui| {
            widgets::name(ui, title, 146.0, theme::accent());
            Icon::Cross
                .button(ui, "Close the hint", "Help > Take the Tour brings it back")
                .clicked()
        });
        ui.label(RichText::new(text));
        title_row.inner
    }
}
