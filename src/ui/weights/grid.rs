//! The cells of the sheet: drawing them, and choosing a range of them with the pointer.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use egui::{Align2, Id, Rect, Sense, Ui, vec2};

use crate::editor::{Character, Sheet};
use crate::model::{NodeId, VertexId, bone_weight};
use crate::ui::widgets::cut_left;
use crate::ui::{theme, widgets};

pub const INDEX_WIDTH: f32 = 54.0;
/// A cell with a weight of 1 takes this much of its bone's colour.
const FULL_TINT: f32 = 0.35;

/// The chosen cells: a run of rows, in some of the columns.
#[derive(Clone)]
pub struct CellRange {
    /// The row where the choice began, and the row where it ends.
    pub rows: [usize; 2],
    /// The column where the choice began.
    pub anchor: NodeId,
    pub columns: BTreeSet<NodeId>,
}

impl CellRange {
    pub fn rows(&self) -> RangeInclusive<usize> {
        self.rows[0].min(self.rows[1])..=self.rows[0].max(self.rows[1])
    }

    fn contains(&self, row: usize, bone: NodeId) -> bool {
        self.rows().contains(&row) && self.columns.contains(&bone)
    }

    /// `bones` are all the columns, in the order in which they are shown.
    fn extend_to(&mut self, row: usize, bone: NodeId, bones: &[NodeId]) {
        let column_of = |bone| bones.iter().position(|&each| each == bone).unwrap_or(0);
        let from = column_of(self.anchor);
        let to = column_of(bone);
        self.rows[1] = row;
        self.columns = bones[from.min(to)..=from.max(to)].iter().copied().collect();
    }
}

/// What all the cells of one frame share.
pub struct Grid<'a> {
    character: &'a Character,
    sheet: &'a Sheet,
    /// The columns that are in view.
    shown: &'a [NodeId],
    column_width: f32,
    /// The chosen cells show this in place of their weights, unless it is empty.
    typed: &'a str,
    is_pressed: bool,
    is_shift_down: bool,
    /// Whether a drag that began on a cell is under way.
    is_sweeping: bool,
}

impl<'a> Grid<'a> {
    pub fn new(
        ui: &Ui,
        character: &'a Character,
        sheet: &'a Sheet,
        shown: &'a [NodeId],
        column_width: f32,
        typed: &'a str,
    ) -> Self {
        let pressed_cell: Option<Id> = ui.data(|data| data.get_temp(pressed_cell_key()));
        Self {
            character,
            sheet,
            shown,
            column_width,
            typed,
            is_pressed: ui.input(|input| input.pointer.primary_pressed()),
            is_shift_down: ui.input(|input| input.modifiers.shift),
            is_sweeping: pressed_cell.is_some() && pressed_cell == ui.ctx().dragged_id(),
        }
    }

    pub fn show_row(&self, ui: &Ui, mut rect: Rect, row: usize, chosen: &mut Option<CellRange>) {
        let vertex = self.sheet.vertices[row];
        let colour = if self.character.scene.has_bad_sum(vertex) {
            theme::error()
        } else {
            theme::weak()
        };
        ui.painter().text(
            cut_left(&mut rect, INDEX_WIDTH).left_center() + vec2(3.0, 0.0),
            Align2::LEFT_CENTER,
            vertex.index(),
            theme::NUMBERS,
            colour,
        );
        for &bone in self.shown {
            let cell = cut_left(&mut rect, self.column_width);
            self.follow_pointer(ui, cell, row, bone, chosen);
            let is_chosen = chosen
                .as_ref()
                .is_some_and(|range| range.contains(row, bone));
            self.paint_cell(ui, cell, vertex, bone, is_chosen);
        }
    }

    /// A press begins a range. A drag, or a press with Shift, extends it.
    fn follow_pointer(
        &self,
        ui: &Ui,
        cell: Rect,
        row: usize,
        bone: NodeId,
        chosen: &mut Option<CellRange>,
    ) {
        let vertex = self.sheet.vertices[row];
        let id = Id::unique(("sheet", vertex, bone));
        let response = ui.interact(cell, id, Sense::CLICK | Sense::DRAG);
        response.widget_info(|| {
            let name = self.character.scene.rig.nodes.label(bone);
            let label = format!("Cell of {name} on vertex {}", vertex.index());
            egui::WidgetInfo::labeled(egui::Role::Cell, true, label)
        });
        if !response.contains_pointer() {
            return;
        }
        let extends = self.is_sweeping || (self.is_pressed && self.is_shift_down);
        if extends && let Some(range) = chosen {
            range.extend_to(row, bone, &self.sheet.bones);
        } else if self.is_pressed {
            *chosen = Some(CellRange {
                rows: [row; 2],
                anchor: bone,
                columns: [bone].into(),
            });
        }
        if self.is_pressed {
            ui.data_mut(|data| data.insert_temp(pressed_cell_key(), response.id));
        }
    }

    fn paint_cell(&self, ui: &Ui, cell: Rect, vertex: VertexId, bone: NodeId, is_chosen: bool) {
        let character = self.character;
        let weight = bone_weight(&character.scene, bone, vertex);
        let fill = if is_chosen {
            theme::selected()
        } else {
            let tint = widgets::bone_colour(character, Some(bone));
            theme::well().lerp_to_gamma(tint, FULL_TINT * weight.clamp(0.0, 1.0))
        };
        let text = if is_chosen && !self.typed.is_empty() {
            format!("{}_", self.typed)
        } else if weight == 0.0 {
            "·".to_owned()
        } else {
            format!("{weight:.4}")
        };
        let is_faint = (weight == 0.0 && !is_chosen) || character.locked.contains(&bone);
        let colour = if is_faint {
            theme::weak()
        } else {
            theme::text()
        };
        let painter = ui.painter();
        painter.rect_filled(cell.shrink(0.5), 0.0, fill);
        painter.text(
            cell.center(),
            Align2::CENTER_CENTER,
            text,
            theme::NUMBERS,
            colour,
        );
    }
}

/// Where egui's memory keeps the id of the cell that was pressed last.
fn pressed_cell_key() -> Id {
    Id::unique("swept cell")
}
