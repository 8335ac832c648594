//! Every vertex with its bones, weights and sum.

use std::sync::Arc;

use egui::{Color32, Id, Rect, Response, Ui, vec2};

use super::header;
use super::row::{Columns, ROW_HEIGHT};
use super::vertex::HeldRow;
use crate::editor::{Character, Combine, Editor, Outbox, SelectCommand, TableQuery};
use crate::model::{NodeId, PartId, VertexId};
use crate::render::mesh_colour;
use crate::text::{count_vertices, grouped};
use crate::ui::theme;
use crate::ui::widgets;
use crate::ui::widgets::{VirtualList, cut_right};

#[derive(Default)]
pub struct WeightTable {
    query: TableQuery,
    list: VirtualList,
    held: HeldRow,
    seen: Option<VertexId>,
    /// The rows in which the picked vertex was last looked for.
    searched_rows: Arc<Vec<VertexId>>,
    is_pick_missing: bool,
    seen_query: Option<(TableQuery, Option<NodeId>)>,
}

impl WeightTable {
    pub fn show(&mut self, ui: &mut Ui, editor: &Editor, outbox: &mut Outbox) {
        let character = &editor.character;
        let selection = &character.view.selection;
        let rows = character.table_rows(&editor.workers, self.query);
        if widgets::newly(&mut self.seen_query, Some((self.query, selection.bone))).is_some() {
            self.list.rewind();
            self.seen = None;
        }
        let pinned = self.follow_pick(&rows, selection.picked);
        let query = self.query;
        let columns =
            Columns::fitting(&character.scene, ui.available_width() - VirtualList::GUTTER);
        ui.horizontal(|ui| self.caption(ui, editor, &rows));
        header::show(ui, &columns, character, &mut self.query);
        ui.add_space(-3.0);
        if self.query != query {
            ui.ctx().request_repaint();
        }
        let held = &mut self.held;
        if let Some(vertex) = pinned {
            let (_, mut rect) = ui.allocate_space(vec2(ui.available_width(), ROW_HEIGHT));
            cut_right(&mut rect, VirtualList::GUTTER);
            row_background(ui, rect, vertex, Some(theme::selected()))
                .on_hover_text("The picked vertex, which the filters would leave out");
            ui.scope(|ui| columns.cells(ui, rect, editor, vertex, held, outbox));
        }
        let space = self.list.show(ui, ROW_HEIGHT, rows.len(), |ui, at, rect| {
            let vertex = rows[at];
            let is_selected = selection.contains(vertex);
            let fill = if selection.picked == Some(vertex) {
                Some(theme::selected())
            } else if is_selected {
                Some(theme::selected_faint())
            } else {
                (at % 2 == 0).then_some(theme::stripe())
            };
            if row_background(ui, rect, vertex, fill).clicked() {
                outbox.send(click(ui, &rows, at, selection.picked, is_selected));
            }
            columns.cells(ui, rect, editor, vertex, held, outbox);
        });
        if rows.is_empty() && !editor.is_opening() {
            widgets::advice(ui, space, why_empty(character, query));
        }
    }

    /// Scrolls to a newly picked vertex. Gives it back if the filters leave it out, to be shown
    /// above the list.
    fn follow_pick(
        &mut self,
        rows: &Arc<Vec<VertexId>>,
        picked: Option<VertexId>,
    ) -> Option<VertexId> {
        let is_new = widgets::newly(&mut self.seen, picked).is_some();
        let picked = picked?;
        if is_new || !Arc::ptr_eq(&self.searched_rows, rows) {
            let at = rows
                .binary_search(&picked)
                .ok()
                .or_else(|| rows.iter().position(|&row| row == picked));
            self.searched_rows = rows.clone();
            self.is_pick_missing = at.is_none();
            if is_new {
                self.list.reveal(at);
            }
        }
        self.is_pick_missing.then_some(picked)
    }

    pub fn filters(&mut self, ui: &mut Ui, editor: &Editor) {
        let bad_sums = editor
            .character
            .territories(&editor.workers)
            .map_or(0, |territories| territories.bad_sums);
        ui.add_space(4.0);
        widgets::note(ui, "Only");
        widgets::toggle(
            ui,
            &mut self.query.only_bone,
            "Bone",
            "While a bone is selected, list only the vertices that it moves",
        );
        widgets::toggle(
            ui,
            &mut self.query.only_selection,
            "Selection",
            "List only the selected vertices",
        );
        let label = egui::RichText::new(format!("Bad sums: {}", grouped(bad_sums))).color(
            if bad_sums > 0 {
                theme::error()
            } else {
                theme::text()
            },
        );
        let chip = ui
            .add(
                egui::Button::new(label)
                    .selected(self.query.only_bad_sums)
                    .truncate(),
            )
            .accessible_name("Only bad sums");
        self.query.only_bad_sums ^= chip
            .on_hover_text("List only the vertices whose weights do not total 1")
            .clicked();
    }

    /// Chooses the mesh, and names the one that the top row belongs to.
    fn caption(&mut self, ui: &mut Ui, editor: &Editor, rows: &[VertexId]) {
        const WIDTH: f32 = 120.0;
        let rig = &editor.character.scene.rig;
        if rig.parts.len() > 1 {
            let name = |part: Option<PartId>| {
                part.map_or("All meshes".to_owned(), |part| rig.part_label(part))
            };
            let menu = egui::ComboBox::from_id_salt("table mesh")
                .width(WIDTH)
                .truncate()
                .selected_text(name(self.query.part));
            let menu = ui.allocate_ui(vec2(WIDTH, theme::ROW_HEIGHT), |ui| {
                menu.show_ui(ui, |ui| {
                    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
                    for part in [None].into_iter().chain(rig.part_ids().map(Some)) {
                        ui.selectable_value(&mut self.query.part, part, name(part));
                    }
                })
            });
            menu.inner
                .response
                .accessible_name("Mesh to list")
                .on_hover_text("List the vertices of one mesh, or of all");
        }
        ui.label(
            egui::RichText::new(count_vertices(rows.len()))
                .small()
                .color(theme::weak()),
        );
        if self.query.part.is_none()
            && let Some(top) = rows.get(self.list.top_row())
        {
            widgets::swatch(ui, theme::colour(mesh_colour(top.part())));
            let (_, rect) = ui.allocate_space(vec2(ui.available_width(), theme::ROW_HEIGHT));
            widgets::elided(
                ui.painter(),
                rect,
                egui::Align2::LEFT_CENTER,
                &rig.part_label(top.part()),
                theme::SMALL,
                theme::text(),
            );
        }
    }
}

fn row_background(ui: &Ui, rect: Rect, vertex: VertexId, fill: Option<Color32>) -> Response {
    let label = format!("Row of vertex {}", vertex.index());
    widgets::row(ui, rect, Id::unique(("row", vertex)), &label, fill)
}

fn why_empty(character: &Character, query: TableQuery) -> &'static str {
    if character.derived.vertex_count == 0 {
        "This file has no mesh. Open a skinned character."
    } else if query.only_selection && character.view.selection.vertices.is_empty() {
        "Click the mesh, or drag a box over it, to select vertices."
    } else if query.only_bad_sums {
        "Every sum here is 1."
    } else {
        "The selected bone moves none of these vertices. Press Escape to list them all."
    }
}

/// As in any list, Ctrl toggles a row, and Shift takes the run from the picked one.
fn click(
    ui: &Ui,
    rows: &[VertexId],
    at: usize,
    picked: Option<VertexId>,
    is_selected: bool,
) -> SelectCommand {
    let modifiers = ui.input(|input| input.modifiers);
    let anchor = match picked {
        Some(picked) if modifiers.shift => rows.iter().position(|&vertex| vertex == picked),
        _ => None,
    };
    let anchor = anchor.unwrap_or(at);
    let combine = if modifiers.command && is_selected {
        Combine::Remove
    } else if modifiers.command || modifiers.shift {
        Combine::Add
    } else {
        Combine::Replace
    };
    // The clicked vertex comes first, which makes it the picked one.
    SelectCommand::Vertices(
        [&rows[at..=at], &rows[anchor.min(at)..=anchor.max(at)]].concat(),
        combine,
    )
}
