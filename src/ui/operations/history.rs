//! Every edit as a step to go back to.

use egui::{Align2, Id, Rect, Ui, vec2};

use crate::editor::Command;
use crate::ui::context::PanelContext;
use crate::ui::theme;
use crate::ui::widgets;
use crate::ui::widgets::VirtualList;

#[derive(Default)]
pub struct History {
    list: VirtualList,
    seen: Option<usize>,
}

impl History {
    pub fn show(&mut self, ui: &mut Ui, cx: &mut PanelContext) {
        let history = &cx.editor.character.history;
        let start = if history.dropped() == 0 {
            "As opened"
        } else {
            "Older steps were dropped to save memory"
        };
        let labels: Vec<&str> = std::iter::once(start).chain(history.labels()).collect();
        let done = history.done();
        self.list.reveal(widgets::newly(&mut self.seen, Some(done)));
        let space = self
            .list
            .show(ui, theme::ROW_HEIGHT, labels.len(), |ui, at, rect| {
                step_row(ui, rect, labels[at], at, done, cx);
            });
        if labels.len() == 1 {
            widgets::advice(ui, space, "Each edit is listed here as one step.");
        }
    }
}

/// `done` is the step that the character is at. Those after it have been undone.
fn step_row(ui: &Ui, rect: Rect, label: &str, at: usize, done: usize, cx: &mut PanelContext) {
    let fill = (at == done).then_some(theme::selected());
    let row = widgets::row(ui, rect, Id::unique(("step", at)), label, fill);
    if row.on_hover_text("Go to just after this step").clicked() {
        cx.send(Command::Step(at as isize - done as isize));
    }
    let colour = if at > done {
        theme::weak()
    } else {
        theme::text()
    };
    widgets::elided(
        ui.painter(),
        rect.shrink2(vec2(6.0, 0.0)),
        Align2::LEFT_CENTER,
        &cx.editor.character.derived.names.within(label),
        theme::BODY,
        colour,
    );
}
