//! The Tools tab: the rules that every edit keeps, and a page each for selecting, painting, operating and the history.

mod history;
mod operate;
mod paint;
mod select;

use egui::Ui;
pub use operate::Verb;

use super::inspector::Surroundings;
use super::viewport::Borrower;
use super::widgets;
use crate::editor::{Command, Scope};
use crate::render::Mode;

pub const NORMALIZE_TIP: &str =
    "When a weight changes, the vertex's other unlocked weights absorb the difference";
pub const SEAMS_TIP: &str = "Edit the copies of a vertex at a UV or normal seam together";
pub const THROUGH_TIP: &str = "Also select what faces away or is covered";
pub const SYMMETRY_TIP: &str = "Paint the other side of the body too, on the opposite bone";
pub const TRANSFER_TIP: &str = "Copy weights from the nearest surface of another file or mesh, and inpaint where it does not fit. Joints are matched by name";

#[derive(Clone, Copy, Default, PartialEq)]
enum Page {
    Select,
    Paint,
    #[default]
    Operate,
    History,
}

#[derive(Default)]
pub struct Tools {
    page: Page,
    select: select::Select,
    pub operate: operate::Operate,
    history: history::History,
}

/// The selection or, without one, all that is visible.
fn scope(editor: &crate::editor::Editor) -> Scope {
    if editor.character.selection.vertices.is_empty() { Scope::Visible } else { Scope::Selection }
}

impl Tools {
    pub fn begin_painting(&mut self, around: &mut Surroundings) {
        self.page = Page::Paint;
        if !matches!(around.viewport.options.look.mode, Mode::Blend | Mode::Strain | Mode::Joint) {
            around.viewport.lend(Borrower::Painting, Mode::Joint);
        }
    }

    pub fn show(&mut self, ui: &mut Ui, around: &mut Surroundings) {
        let pages = [
            (Page::Select, "Selecting", "Ways to choose vertices"),
            (Page::Paint, "Painting", "Brushes"),
            (Page::Operate, "Operations", "Change the selection, or all that is visible, at once"),
            (Page::History, "History", "Every edit, to go back and forth"),
        ];
        if ui.horizontal(|ui| widgets::choice(ui, &mut self.page, &pages)).inner
            && matches!(self.page, Page::Select | Page::Paint)
        {
            around.viewport.options.tool.paints = self.page == Page::Paint;
        }
        if self.page == Page::History {
            return self.history.show(ui, around);
        }
        let mut settings = around.editor.settings;
        egui::Panel::bottom("rules")
            .frame(egui::Frame::new().inner_margin(egui::Margin { top: 5, ..Default::default() }))
            .resizable(false)
            .show(ui, |ui| {
                ui.horizontal(|ui| {
                    widgets::check(ui, &mut settings.auto_normalize, "Auto-normalize", NORMALIZE_TIP);
                    widgets::check(ui, &mut settings.across_seams, "Across seams", SEAMS_TIP);
                    let mut is_capped = settings.cap.is_some();
                    widgets::check(
                        ui,
                        &mut is_capped,
                        "Cap",
                        "No edit leaves more than this many influences on a vertex. Without a cap, brushes and operations keep to the slots that the file has",
                    );
                    settings.cap = is_capped.then(|| settings.cap.unwrap_or(4));
                    settings
                        .cap
                        .iter_mut()
                        .for_each(|cap| widgets::count(ui, "The most influences on a vertex", cap, 64));
                });
            });
        egui::ScrollArea::vertical().auto_shrink(false).id_salt(self.page as u8).show(ui, |ui| {
            match self.page {
                Page::Select => self.select.show(ui, &mut settings, around),
                Page::Paint => paint::show(ui, &mut settings, around),
                Page::Operate | Page::History => self.operate.show(ui, around),
            }
        });
        if settings != around.editor.settings {
            around.outbox.send(Command::Configure(settings));
        }
    }
}

/// A share of the character's size, shown as a length.
fn length_slider(ui: &mut Ui, label: &str, share: &mut f32, size: f32) {
    let [least, most] = super::viewport::Tool::RADII.map(|share| share * size * 1000.0);
    let before = *share * size * 1000.0;
    let mut millimetres = before;
    widgets::slide(
        ui,
        widgets::Number::new(label, before)
            .range(least..=most)
            .steps(before * 0.01, 0)
            .suffix(" mm")
            .width(74.0),
        &mut millimetres,
        true,
    );
    if millimetres != before {
        *share = millimetres / 1000.0 / size;
    }
}
