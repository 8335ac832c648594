//! The Findings tab: what is wrong, how each engine fares, and how another file differs.

mod comparison;
mod engines;
mod list;
mod outcome;

use egui::Ui;
pub use engines::{directxtk_weights, engine_entries};

use super::dialogs::Purpose;
use super::inspector::{Inspector, Surroundings, Tab};
use super::viewport::Borrower;
use super::widgets;
use crate::editor::{Command, Edit};
use crate::render::Mode;

pub const FIX_ALL_TIP: &str = "Repair the errors, stray weights, split seams and flipped keys of the whole file, but for the muted ones, as one undo step";
pub const FIX_FOR_ENGINE_TIP: &str = "Make the file right for the chosen engine: repair its errors, fit the influences to the limit, and undo compression that the engine lacks";
pub const COMPARE_TIP: &str = "Colour how far each vertex lies from its counterpart in another file";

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

    pub fn step(&mut self, forward: bool, around: &mut Surroundings) {
        self.page = Page::Faults;
        self.list.step(forward, around);
    }

    pub fn show(&mut self, ui: &mut Ui, around: &mut Surroundings) {
        ui.horizontal(|ui| {
            let pages = [
                (Page::Faults, "Faults", "What is wrong, worst first. The . and , keys step through them"),
                (Page::Engines, "Engines", "How far each engine is from the true result"),
                (Page::Compare, "Compare", "What an exporter or optimizer did to the skin"),
            ];
            widgets::choice(ui, &mut self.page, &pages);
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                if self.page == Page::Faults
                    && widgets::button(ui, list::has_fixable(around.editor), "Fix All", FIX_ALL_TIP)
                {
                    around.outbox.send(Edit::FixAll);
                }
            });
        });
        let space = ui.available_rect_before_wrap();
        egui::ScrollArea::vertical().auto_shrink(false).id_salt(self.page as u8).show(ui, |ui| {
            match self.page {
                Page::Faults => self.list.show(ui, space, around),
                Page::Engines => engines::show(ui, around),
                Page::Compare => comparison::show(ui, around),
            }
        });
    }
}

pub fn compare_with(inspector: &mut Inspector, around: &mut Surroundings) {
    (inspector.tab, inspector.findings.page) = (Tab::Findings, Page::Compare);
    ask_for_comparison(around);
}

fn ask_for_comparison(around: &mut Surroundings) {
    around.dialogs.ask(
        Purpose::Read { title: "Compare with", then: Box::new(|path| Command::CompareWith(Some(path))) },
        around.editor,
    );
}

/// Shows the error mode, with its ramp ending at this distance.
fn show_error(around: &mut Surroundings, metres: Option<f32>) {
    if around.viewport.options.look.mode != Mode::Error {
        around.viewport.lend(Borrower::Finding, Mode::Error);
    }
    around.viewport.options.look.error_range_metres = metres.filter(|&metres| metres > 1e-5);
}

/// Opens the page that will list the repairs.
pub fn fix(inspector: &mut Inspector, around: &mut Surroundings, edit: Edit) {
    (inspector.tab, inspector.findings.page) = (Tab::Findings, Page::Faults);
    around.outbox.send(edit);
}
