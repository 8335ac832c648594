//! The Weights tab: a table of every vertex, or a sheet of the selected ones.

mod export;
mod grid;
mod header;
mod row;
mod sheet;
mod table;
mod vertex;

use egui::Ui;
pub use export::{EXPORT_TIP, export};

use super::context::PanelContext;
use super::widgets;

#[derive(Default)]
pub struct Weights {
    as_sheet: bool,
    table: table::WeightTable,
    sheet: sheet::SheetTable,
    vertex: vertex::VertexEditor,
}

impl Weights {
    pub fn for_next_file(&self) -> Self {
        Self {
            as_sheet: self.as_sheet,
            ..Self::default()
        }
    }

    pub fn show(&mut self, ui: &mut Ui, cx: &mut PanelContext) {
        ui.horizontal(|ui| {
            let views = [
                (false, "List", "Every vertex with its bones and weights"),
                (
                    true,
                    "Sheet",
                    "The selected vertices, with a column for each bone",
                ),
            ];
            widgets::choice(ui, &mut self.as_sheet, &views);
            if self.as_sheet {
                self.sheet.toolbar(ui, cx)
            } else {
                self.table.filters(ui, cx.editor)
            }
        });
        if self.as_sheet {
            self.sheet.show(ui, cx);
        } else {
            self.vertex.show(ui, cx.editor, cx.outbox);
            self.table.show(ui, cx.editor, cx.outbox);
        }
    }
}
