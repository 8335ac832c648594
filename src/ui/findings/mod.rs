//! The Findings tab: what is wrong, how each engine fares, and how another file differs.

mod comparison;
mod engines;
mod list;
mod outcome;

pub use comparison::COMPARE_TIP;
use egui::Ui;
pub use engines::{directxtk_weights, engine_entries};
pub use outcome::FIX_FOR_ENGINE_TIP;

use super::context::PanelContext;
use super::widgets;
use crate::checks::Finding;
use crate::editor::EditCommand;

pub const FIX_ALL_TIP: &str = "Repair the errors, stray weights, split seams and flipped keys of \
    the whole file as one undo step. Muted findings are left alone";

#[derive(Clone, Copy, Default, PartialEq)]
enum Page {
    #[default]
    Faults,
    Engines,
    Compare,
}

#[derive(Default)]
pub struct Findings {
    page: Page,
    list: list::List,
}

impl Findings {
    pub fn has_current(&self) -> bool {
        self.list.has_current()
    }

    pub fn step(&mut self, forward: bool, cx: &mut PanelContext) {
        self.page = Page::Faults;
        self.list.step(forward, cx);
    }

    pub fn visit(&mut self, finding: &Finding, cx: &mut PanelContext) {
        self.page = Page::Faults;
        self.list.visit(finding, cx);
    }

    pub fn compare_with(&mut self, cx: &mut PanelContext) {
        self.page = Page::Compare;
        comparison::ask_for_file(cx);
    }

    /// Opens the page that will list the repairs.
    pub fn fix(&mut self, edit: EditCommand, cx: &mut PanelContext) {
        self.page = Page::Faults;
        cx.send(edit);
    }

    pub fn show(&mut self, ui: &mut Ui, cx: &mut PanelContext) {
        ui.horizontal(|ui| {
            let pages = [
                (
                    Page::Faults,
                    "Faults",
                    "What is wrong, worst first. The period and comma keys step through the list",
                ),
                (
                    Page::Engines,
                    "Engines",
                    "How far each engine is from the true result",
                ),
                (
                    Page::Compare,
                    "Compare",
                    "What an exporter or optimizer did to the skin",
                ),
            ];
            widgets::choice(ui, &mut self.page, &pages);
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                if self.page == Page::Faults
                    && widgets::button(ui, list::has_fixable(cx.editor), "Fix All", FIX_ALL_TIP)
                {
                    cx.send(EditCommand::FixAll);
                }
            });
        });
        let space = ui.available_rect_before_wrap();
        egui::ScrollArea::vertical()
            .auto_shrink(false)
            .id_salt(self.page as u8)
            .show(ui, |ui| match self.page {
                Page::Faults => self.list.show(ui, space, cx),
                Page::Engines => engines::show(ui, cx),
                Page::Compare => comparison::show(ui, cx),
            });
    }
}
