//! Every vertex with its joints, weights and sum.

use std::sync::Arc;

use egui::{Align2, Color32, Id, Rect, Sense, Ui, vec2};

use super::theme;
use super::vertex_editor::{HeldRow, send_weight};
use super::widgets::{self, Icon, Number, VirtualList, cut_left, cut_right};
use crate::editor::{Combine, Editor, Outbox, SelectCommand, SortBy, TableQuery};
use crate::scene::{NodeId, VertexId, dominant_bone, grouped};

const ROW_HEIGHT: f32 = 35.0;
const VERTEX_WIDTH: f32 = 60.0;
const SUM_WIDTH: f32 = 64.0;
const NARROWEST_CELL: f32 = 60.0;
const WIDEST_CELL: f32 = 130.0;

#[derive(Default)]
pub struct WeightTable {
    query: TableQuery,
    list: VirtualList,
    held: HeldRow,
    seen: Option<VertexId>,
    /// The rows in which the picked vertex was last looked for, and whether it is missing from them.
    searched: (Arc<Vec<VertexId>>, bool),
    seen_query: Option<(TableQuery, Option<NodeId>)>,
}

impl WeightTable {
    pub fn show(&mut self, ui: &mut Ui, editor: &Editor, outbox: &mut Outbox) {
        let character = &editor.character;
        let selection = &character.selection;
        let rows = character.table_rows(&editor.workers, self.query);
        if widgets::newly(&mut self.seen_query, Some((self.query, selection.bone))).is_some() {
            self.list.rewind();
            self.seen = None;
        }
        let pinned = self.follow_pick(&rows, selection.picked);
        let query = self.query;
        self.header(ui, editor, rows.len());
        if self.query != query {
            ui.ctx().request_repaint();
        }
        let held = &mut self.held;
        if let Some(vertex) = pinned {
            let (_, mut rect) = ui.allocate_space(vec2(ui.available_width(), ROW_HEIGHT));
            cut_right(&mut rect, VirtualList::GUTTER);
            let label = format!("Row of vertex {}", vertex.index());
            widgets::row(ui, rect, Id::unique(("row", vertex)), &label, Some(theme::selected()))
                .on_hover_text("The picked vertex, which the filters would leave out");
            ui.scope(|ui| cells(ui, rect, editor, vertex, held, outbox));
        }
        let space = self.list.show(ui, ROW_HEIGHT, rows.len(), |ui, at, rect| {
            let vertex = rows[at];
            let fills = [
                (selection.picked == Some(vertex), theme::selected()),
                (selection.contains(vertex), theme::selected_faint()),
                (at % 2 == 0, theme::stripe()),
            ];
            let fill = fills.into_iter().find_map(|(applies, fill)| applies.then_some(fill));
            if widgets::row(
                ui,
                rect,
                Id::unique(("row", vertex)),
                &format!("Row of vertex {}", vertex.index()),
                fill,
            )
            .clicked()
            {
                outbox.send(click(ui, &rows, at, selection.picked, selection.contains(vertex)));
            }
            cells(ui, rect, editor, vertex, held, outbox);
        });
        if rows.is_empty() && !editor.is_opening() {
            widgets::advice(
                ui,
                space,
                match query {
                    _ if character.vertex_count == 0 => "This file has no mesh. Open a skinned character.",
                    TableQuery { only_selection: true, .. } if selection.vertices.is_empty() => {
                        "Click the mesh, or drag a box over it, to select vertices."
                    }
                    TableQuery { only_bad_sums: true, .. } => "Every sum here is 1.",
                    _ => "The selected bone moves none of these vertices. Press Escape to list them all.",
                },
            );
        }
    }

    /// Scrolls to a newly picked vertex. Gives it back if the filters leave it out, to be shown above the list.
    fn follow_pick(&mut self, rows: &Arc<Vec<VertexId>>, picked: Option<VertexId>) -> Option<VertexId> {
        let is_new = widgets::newly(&mut self.seen, picked).is_some();
        let picked = picked?;
        if is_new || !Arc::ptr_eq(&self.searched.0, rows) {
            let at = rows.binary_search(&picked).ok().or_else(|| rows.iter().position(|&row| row == picked));
            self.searched = (rows.clone(), at.is_none());
            is_new.then(|| self.list.reveal(at));
        }
        self.searched.1.then_some(picked)
    }

    pub fn filters(&mut self, ui: &mut Ui, editor: &Editor) {
        let bad_sums =
            editor.character.territories(&editor.workers).map_or(0, |territories| territories.bad_sums);
        ui.add_space(4.0);
        widgets::note(ui, "Only");
        widgets::toggle(
            ui,
            &mut self.query.only_bone,
            "Bone",
            "While a bone is selected, list only the vertices that it moves",
        );
        widgets::toggle(ui, &mut self.query.only_selection, "Selection", "List only the selected vertices");
        let label = egui::RichText::new(format!("Bad sums: {}", grouped(bad_sums))).color(if bad_sums > 0 {
            theme::error()
        } else {
            theme::text()
        });
        let chip = ui
            .add(egui::Button::new(label).selected(self.query.only_bad_sums).truncate())
            .accessible_name("Only bad sums");
        self.query.only_bad_sums ^=
            chip.on_hover_text("List only the vertices whose weights do not total 1").clicked();
    }

    fn header(&mut self, ui: &mut Ui, editor: &Editor, listed: usize) {
        const SORT_WIDTH: f32 = 54.0;
        let (mut rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), 18.0), Sense::hover());
        let by_weight = if editor.character.selection.bone.is_some() {
            "the selected bone's weight"
        } else {
            "the largest weight"
        };
        let sorts = [
            (SortBy::Sum, "sum", "the total of the weights"),
            (SortBy::InfluenceCount, "count", "the number of influences"),
            (SortBy::Weight, "weight", by_weight),
            (SortBy::DominantBone, "joint", "the dominant joint's name"),
            (SortBy::Vertex, "index", "mesh and index"),
        ];
        for (sort_by, label, meaning) in sorts {
            let (cell, is_sorted) = (
                cut_right(&mut rect, SORT_WIDTH - if label.len() < 4 { 12.0 } else { 0.0 }),
                self.query.sort_by == sort_by,
            );
            let fill = if is_sorted { theme::selected() } else { theme::control() };
            if widgets::row(
                ui,
                cell.shrink2(vec2(0.5, 0.0)),
                Id::unique(("sort", label)),
                &format!("Sort by {label}"),
                Some(fill),
            )
            .on_hover_text(format!("Sort by {meaning}"))
            .clicked()
            {
                (self.query.sort_by, self.query.descending) = (sort_by, is_sorted && !self.query.descending);
            }
            let colour = if is_sorted { theme::strong() } else { theme::text() };
            let text = ui.painter().text(
                cell.left_center() + vec2(4.0, 0.0),
                Align2::LEFT_CENTER,
                label,
                theme::SMALL,
                colour,
            );
            if is_sorted {
                (if self.query.descending { Icon::Unfolded } else { Icon::Ascending }).paint(
                    ui.painter(),
                    text.right_center() + vec2(7.0, 0.0),
                    colour,
                );
            }
        }
        widgets::elided(
            ui.painter(),
            rect.shrink2(vec2(3.0, 0.0)),
            Align2::LEFT_CENTER,
            &format!("Sort {} by", grouped(listed)),
            theme::SMALL,
            theme::weak(),
        );
    }
}

/// As in any list: Ctrl toggles a row, and Shift takes the run from the picked one.
fn click(
    ui: &Ui,
    rows: &[VertexId],
    at: usize,
    picked: Option<VertexId>,
    is_selected: bool,
) -> SelectCommand {
    let modifiers = ui.input(|input| input.modifiers);
    let anchor = picked
        .filter(|_| modifiers.shift)
        .and_then(|picked| rows.iter().position(|&vertex| vertex == picked))
        .unwrap_or(at);
    let combine = match (modifiers.command, is_selected) {
        (true, true) => Combine::Remove,
        _ if modifiers.command || modifiers.shift => Combine::Add,
        _ => Combine::Replace,
    };
    SelectCommand::Vertices([&rows[at..=at], &rows[anchor.min(at)..=anchor.max(at)]].concat(), combine)
}

fn cells(
    ui: &mut Ui,
    rect: Rect,
    editor: &Editor,
    vertex: VertexId,
    held: &mut HeldRow,
    outbox: &mut Outbox,
) {
    let (character, painter) = (&editor.character, ui.painter().clone());
    let (scene, rig) = (&character.scene, &character.scene.rig);
    let lines = |cell: Rect| cell.shrink2(vec2(2.0, 1.5)).split_top_bottom_at_y(cell.top() + 16.0);
    let mut rect = rect;
    let (mesh, index) = lines(cut_left(&mut rect, VERTEX_WIDTH).shrink2(vec2(3.0, 0.0)));
    if rig.parts.len() > 1 {
        widgets::elided(
            &painter,
            mesh,
            Align2::LEFT_CENTER,
            &rig.part_label(vertex.part()),
            theme::SMALL,
            theme::weak(),
        );
    }
    painter.text(index.left_center(), Align2::LEFT_CENTER, vertex.index(), theme::NUMBERS, theme::text());
    let Some(skin) = rig.skin_of(vertex.part()) else {
        let carrier = dominant_bone(scene, vertex).unwrap_or(rig.parts[vertex.part()].node);
        return widgets::elided(
            &painter,
            rect.shrink(4.0),
            Align2::LEFT_CENTER,
            &format!("Rigid: follows {}", rig.nodes.label(carrier)),
            theme::SMALL,
            theme::weak(),
        );
    };
    let (remark, sum) = lines(cut_right(&mut rect, SUM_WIDTH).shrink2(vec2(3.0, 0.0)));
    let (total, is_bad) = (scene.row(vertex).total(), scene.has_bad_sum(vertex));
    let decimals = if is_bad && (total - 1.0).abs() < 1e-4 { 6 } else { 4 };
    widgets::elided(
        &painter,
        sum,
        Align2::LEFT_CENTER,
        &format!("{total:.decimals$}"),
        theme::NUMBERS,
        if is_bad { theme::error() } else { theme::weak() },
    );

    let mut influences = held.influences(editor, vertex);
    let fitting = ((rect.width() / NARROWEST_CELL) as usize).max(1);
    let width = (rect.width() / influences.len().max(3).min(fitting) as f32).min(WIDEST_CELL);
    let beyond = influences.len().saturating_sub(fitting);
    // The selected bone's weight is the one being read, so it has the first column in every row.
    influences
        .sort_by_key(|each| character.selection.bone.is_none_or(|bone| skin.node(each.joint) != Some(bone)));
    let (remark_text, colour) = match (is_bad, beyond) {
        (true, _) => ("not 1".to_owned(), theme::error()),
        (false, 0) => (String::new(), theme::weak()),
        (false, _) => (format!("+{beyond} more"), theme::weak()),
    };
    painter.text(remark.left_center(), Align2::LEFT_CENTER, remark_text, theme::SMALL, colour);
    if influences.is_empty() {
        painter.text(
            rect.left_center() + vec2(4.0, 0.0),
            Align2::LEFT_CENTER,
            "No weight at all",
            theme::SMALL,
            theme::error(),
        );
    }
    ui.visuals_mut().widgets.inactive.weak_bg_fill = Color32::TRANSPARENT;
    for (column, influence) in influences.into_iter().take(fitting).enumerate() {
        let (name_line, number_line) = lines(cut_left(&mut rect, width));
        let (node, name) = (skin.node(influence.joint), rig.joint_label(vertex.part(), influence.joint));
        let colour = if node.is_none() {
            theme::error()
        } else if node == character.selection.bone {
            theme::strong()
        } else {
            theme::weak()
        };
        widgets::elided(
            &painter,
            name_line,
            Align2::CENTER_CENTER,
            character.affixes.strip(&name),
            theme::SMALL,
            colour,
        );
        let filled = number_line
            .with_max_x(number_line.left() + number_line.width() * influence.weight.abs().min(1.0));
        painter.rect_filled(number_line, theme::RADIUS, theme::well());
        painter.rect_filled(filled, theme::RADIUS, widgets::bone_colour(character, node).gamma_multiply(0.4));
        let label = format!("{name} on vertex {}", vertex.index());
        if let Some(change) = Number::weight(&label, influence.weight).show_at(
            ui,
            number_line,
            Id::unique(("cell", vertex, column)),
        ) {
            send_weight(outbox, held, editor, vertex, influence.joint, change);
        }
    }
}
