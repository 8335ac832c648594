//! Every edit as a step to go back to.

use egui::{Align2, Id, Ui, vec2};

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
        let (labels, done): (Vec<&str>, _) = (
            [if history.dropped() == 0 {
                "As opened"
            } else {
                "Older steps were dropped to save memory"
            }]
            .into_iter()
            .chain(history.labels())
            .collect(),
            history.done(),
        );
        self.list.reveal(widgets::newly(&mut self.seen, Some(done)));
        let space = self
            .list
            .show(ui, theme::ROW_HEIGHT, labels.len(), |ui, at, rect| {
                if widgets::row(
                    ui,
                    rect,
                    Id::unique(("step", at)),
                    labels[at],
                    (at == done).then_some(theme::selected()),
                )
                .on_hover_text("Go to just after this step")
                .clicked()
                {
                    cx.send(Command::Step(at as isize - done as isize));
                }
                widgets::elided(
                    ui.painter(),
                    rect.shrink2(vec2(6.0, 0.0)),
                    Align2::LEFT_CENTER,
                    &cx.editor.character.names.within(labels[at]),
                    theme::BODY,
                    if at > done {
                        theme::weak()
                    } else {
                        theme::text()
                    },
                );
            });
        if labels.len() == 1 {
            widgets::advice(ui, space, "Each edit is listed here as one step.");
        }
    }
}
