//! One row of the weight table. Every row, and the header, is cut into the same columns.

use egui::{Align2, Color32, Id, Rect, Ui, vec2};

use super::vertex::{HeldRow, send_weight};
use crate::editor::{Editor, Outbox, table_columns};
use crate::model::{Influence, Scene, VertexId, dominant_bone};
use crate::render::mesh_colour;
use crate::text::{counted, length_text};
use crate::ui::theme;
use crate::ui::widgets;
use crate::ui::widgets::{Icon, Number, cut_left, cut_right};

pub const ROW_HEIGHT: f32 = 33.0;
const VERTEX_WIDTH: f32 = 50.0;
const SUM_WIDTH: f32 = 52.0;
const NARROWEST_SLOT: f32 = 64.0;
/// A file with fewer slots still gets this many columns, if they fit.
const FEWEST_SLOTS: usize = 4;

pub struct Columns {
    slot_count: usize,
}

/// A cell has a line for a name, and one for a number.
#[derive(Clone, Copy)]
pub struct Cell {
    pub upper: Rect,
    pub lower: Rect,
}

pub struct Cells {
    pub vertex: Cell,
    pub slots: Vec<Cell>,
    pub sum: Cell,
}

impl Columns {
    /// Makes as many columns as the file has slots, or else as many as fit.
    pub fn fitting(scene: &Scene, width: f32) -> Self {
        let in_file = scene
            .weights
            .iter()
            .map(|weights| weights.widest())
            .max()
            .unwrap_or(0);
        let fitting = ((width - VERTEX_WIDTH - SUM_WIDTH) / NARROWEST_SLOT) as usize;
        Self {
            slot_count: in_file.max(FEWEST_SLOTS).min(fitting).max(1),
        }
    }

    pub fn cut(&self, mut rect: Rect) -> Cells {
        let cell = |rect: Rect| {
            let (upper, lower) = rect
                .shrink2(vec2(1.5, 1.0))
                .split_top_bottom_at_y(rect.top() + 15.0);
            Cell { upper, lower }
        };
        let vertex = cell(cut_left(&mut rect, VERTEX_WIDTH));
        let sum = cell(cut_right(&mut rect, SUM_WIDTH));
        let width = (rect.width() / self.slot_count as f32).floor();
        Cells {
            vertex,
            slots: (0..self.slot_count)
                .map(|_| cell(cut_left(&mut rect, width)))
                .collect(),
            sum,
        }
    }

    pub fn cells(
        &self,
        ui: &mut Ui,
        rect: Rect,
        editor: &Editor,
        vertex: VertexId,
        held: &mut HeldRow,
        outbox: &mut Outbox,
    ) {
        let character = &editor.character;
        let scene = &character.scene;
        let rig = &character.scene.rig;
        let cells = self.cut(rect);
        let painter = ui.painter().clone();
        vertex_label(&painter, rect, cells.vertex, vertex);
        let remark = |text: &str, colour| {
            let space = rect
                .with_min_x(cells.slots[0].upper.left() + 2.0)
                .with_max_x(cells.sum.upper.left());
            widgets::elided(
                &painter,
                space,
                Align2::LEFT_CENTER,
                text,
                theme::SMALL,
                colour,
            );
        };
        let Some(skin) = rig.skin_of(vertex.part()) else {
            let carrier = dominant_bone(scene, vertex).unwrap_or(rig.parts[vertex.part()].node);
            return remark(
                &format!("Rigid: it follows {}", character.derived.names.of(carrier)),
                theme::weak(),
            );
        };
        let influences = held.influences(editor, vertex);
        let count = influences.len();
        if count == 0 {
            remark("No weight at all", theme::error());
        }
        let columns = table_columns(influences.into_iter(), skin, character.view.selection.bone);
        let count_colour = if columns.len() > self.slot_count {
            theme::accent()
        } else {
            theme::weak()
        };
        // While a morph is selected, how far it moves the vertex takes the place of the count.
        let (figure, colour) = match character.morph_distances() {
            Some(distances) => (
                length_text(distances.parts[vertex.part()][vertex.index()]),
                theme::accent(),
            ),
            None => (counted(count, "bone", "bones"), count_colour),
        };
        painter.text(
            cells.sum.upper.right_center(),
            Align2::RIGHT_CENTER,
            figure,
            theme::SMALL,
            colour,
        );
        sum(&painter, cells.sum.lower, scene, vertex);
        ui.visuals_mut().widgets.inactive.weak_bg_fill = Color32::TRANSPARENT;
        for (column, (cell, influence)) in cells.slots.iter().zip(columns).enumerate() {
            let Some(influence) = influence else { continue };
            if let Some(change) = slot(
                ui,
                *cell,
                editor,
                vertex,
                influence,
                Id::unique(("cell", vertex, column)),
            ) {
                send_weight(outbox, held, editor, vertex, influence.joint, change);
            }
        }
    }
}

/// Draws the mesh's colour at the left edge of the row, and the number of the vertex.
fn vertex_label(painter: &egui::Painter, row: Rect, cell: Cell, vertex: VertexId) {
    let colour = theme::colour(mesh_colour(vertex.part()));
    painter.rect_filled(row.with_max_x(row.left() + 3.0), 0.0, colour);
    let at = cell.lower.right_center() - vec2(3.0, 7.0);
    painter.text(
        at,
        Align2::RIGHT_CENTER,
        vertex.index(),
        theme::NUMBERS,
        theme::text(),
    );
}

fn sum(painter: &egui::Painter, rect: Rect, scene: &Scene, vertex: VertexId) {
    let total = scene.row(vertex).total();
    let is_bad = scene.has_bad_sum(vertex);
    let text = match format!("{total:.4}") {
        rounded if is_bad && rounded == "1.0000" => "not 1".to_owned(),
        rounded => rounded,
    };
    widgets::elided(
        painter,
        rect,
        Align2::RIGHT_CENTER,
        &text,
        theme::NUMBERS,
        if is_bad {
            theme::error()
        } else {
            theme::weak()
        },
    );
}

fn slot(
    ui: &mut Ui,
    cell: Cell,
    editor: &Editor,
    vertex: VertexId,
    influence: Influence,
    id: Id,
) -> Option<widgets::Change> {
    let character = &editor.character;
    let rig = &character.scene.rig;
    let bone = rig.skin_of(vertex.part())?.node(influence.joint);
    let name = rig.joint_label(vertex.part(), influence.joint);
    let painter = ui.painter();
    match bone {
        Some(bone) => {
            let colour = if character.view.selection.bone == Some(bone) {
                theme::strong()
            } else {
                theme::weak()
            };
            widgets::bone_name(painter, cell.upper, character, bone, theme::SMALL, colour);
        }
        None => widgets::elided(
            painter,
            cell.upper,
            Align2::LEFT_CENTER,
            &name,
            theme::SMALL,
            theme::error(),
        ),
    }
    let mut field = cell.lower;
    let filled = field.with_max_x(field.left() + field.width() * influence.weight.abs().min(1.0));
    painter.rect_filled(field, theme::RADIUS, theme::well());
    painter.rect_filled(
        filled,
        theme::RADIUS,
        widgets::bone_colour(character, bone).gamma_multiply(0.4),
    );
    if bone.is_some_and(|bone| character.locked.contains(&bone)) {
        Icon::Locked.paint(
            painter,
            cut_left(&mut field, 14.0).center(),
            theme::warning(),
        );
    }
    Number::weight(
        &format!("{name} on vertex {}", vertex.index()),
        influence.weight,
    )
    .show_at(ui, field, id)
}
