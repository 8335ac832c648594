//! Every vertex with its joints, weights and sum.

use egui::{Align2, Color32, Id, Rect, Sense, Ui, vec2};

use super::theme;
use super::vertex_editor::{HeldRow, send_weight};
use super::widgets::{self, Icon, Number, VirtualList, cut_left, cut_right};
use crate::editor::{Combine, Editor, Outbox, SelectCommand, SortBy, TableQuery};
use crate::scene::{NodeId, VertexId, count_vertices, dominant_bone, grouped};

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
        if let Some(picked) = widgets::newly(&mut self.seen, selection.picked) {
            self.list.reveal(rows.iter().position(|&vertex| vertex == picked));
        }
        let query = self.query;
        self.filters(ui, editor, rows.len());
        self.header(ui, editor);
        if self.query != query {
            ui.ctx().request_repaint();
        }
        let held = &mut self.held;
        let space = self.list.show(ui, ROW_HEIGHT, rows.len(), |ui, at, rect| {
            let vertex = rows[at];
            let fills = [
                (selection.picked == Some(vertex), theme::SELECTED),
                (selection.contains(vertex), theme::SELECTED_FAINT),
                (at % 2 == 0, theme::STRIPE),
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

    fn filters(&mut self, ui: &mut Ui, editor: &Editor, listed: usize) {
        let bad_sums =
            editor.character.territories(&editor.workers).map_or(0, |territories| territories.bad_sums);
        ui.horizontal(|ui| {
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
            let label = egui::RichText::new(format!("Bad sums: {}", grouped(bad_sums)))
                .color(if bad_sums > 0 { theme::ERROR } else { theme::TEXT });
            let chip = ui
                .add(egui::Button::new(label).selected(self.query.only_bad_sums))
                .accessible_name("Only bad sums");
            self.query.only_bad_sums ^=
                chip.on_hover_text("List only the vertices whose weights do not total 1").clicked();
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                ui.label(egui::RichText::new(count_vertices(listed)).small().weak())
            });
        });
    }

    fn header(&mut self, ui: &mut Ui, editor: &Editor) {
        let (mut rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), 18.0), Sense::hover());
        ui.painter().rect_filled(rect, theme::RADIUS, theme::WELL);
        cut_right(&mut rect, VirtualList::GUTTER);
        let (vertex, sum) = (cut_left(&mut rect, VERTEX_WIDTH), cut_right(&mut rect, SUM_WIDTH));
        let third = rect.width() / 3.0;
        let by_weight = if editor.character.selection.bone.is_some() {
            "the selected bone's weight"
        } else {
            "the largest weight"
        };
        for (sort_by, label, meaning, cell) in [
            (SortBy::Vertex, "Vertex", "mesh and index", vertex),
            (SortBy::DominantBone, "Joint", "the dominant joint's name", cut_left(&mut rect, third)),
            (SortBy::Weight, "Weight", by_weight, cut_left(&mut rect, third)),
            (SortBy::InfluenceCount, "Count", "the number of influences", rect),
            (SortBy::Sum, "Sum", "the total of the weights", sum),
        ] {
            let is_sorted = self.query.sort_by == sort_by;
            if widgets::row(ui, cell, Id::unique(("sort", label)), &format!("Sort by {label}"), None)
                .on_hover_text(format!("Sort by {meaning}"))
                .clicked()
            {
                (self.query.sort_by, self.query.descending) = (sort_by, is_sorted && !self.query.descending);
            }
            let colour = if is_sorted { theme::STRONG } else { theme::WEAK };
            let text = ui.painter().text(
                cell.left_center() + vec2(5.0, 0.0),
                Align2::LEFT_CENTER,
                label,
                theme::SMALL,
                colour,
            );
            if is_sorted {
                let icon = if self.query.descending { Icon::Unfolded } else { Icon::Ascending };
                icon.paint(ui.painter(), text.right_center() + vec2(8.0, 0.0), colour);
            }
        }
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
    let anchor =
        rows.iter().position(|&vertex| Some(vertex) == picked).filter(|_| modifiers.shift).unwrap_or(at);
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
            theme::WEAK,
        );
    }
    painter.text(index.left_center(), Align2::LEFT_CENTER, vertex.index(), theme::NUMBERS, theme::TEXT);
    let Some(skin) = rig.skin_of(vertex.part()) else {
        let carrier = dominant_bone(scene, vertex).unwrap_or(rig.parts[vertex.part()].node);
        return widgets::elided(
            &painter,
            rect.shrink(4.0),
            Align2::LEFT_CENTER,
            &format!("Rigid: follows {}", rig.nodes.label(carrier)),
            theme::SMALL,
            theme::WEAK,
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
        if is_bad { theme::ERROR } else { theme::WEAK },
    );

    let mut influences = held.influences(editor, vertex);
    let fitting = ((rect.width() / NARROWEST_CELL) as usize).max(1);
    let width = (rect.width() / influences.len().max(4).min(fitting) as f32).min(WIDEST_CELL);
    let beyond = influences.len().saturating_sub(fitting);
    // The selected bone's weight is the one being read, so it is never among those left out.
    if let Some(at) = influences
        .iter()
        .position(|each| skin.node(each.joint) == character.selection.bone)
        .filter(|&at| at >= fitting)
    {
        influences.swap(at, fitting - 1);
    }
    let (remark_text, colour) = match (is_bad, beyond) {
        (true, _) => ("not 1".to_owned(), theme::ERROR),
        (false, 0) => (String::new(), theme::WEAK),
        (false, _) => (format!("+{beyond} more"), theme::WEAK),
    };
    painter.text(remark.left_center(), Align2::LEFT_CENTER, remark_text, theme::SMALL, colour);
    if influences.is_empty() {
        painter.text(
            rect.left_center() + vec2(4.0, 0.0),
            Align2::LEFT_CENTER,
            "No weight at all",
            theme::SMALL,
            theme::ERROR,
        );
    }
    ui.visuals_mut().widgets.inactive.weak_bg_fill = Color32::TRANSPARENT;
    for (column, influence) in influences.into_iter().take(fitting).enumerate() {
        let (name_line, number_line) = lines(cut_left(&mut rect, width));
        let (node, name) = (skin.node(influence.joint), rig.joint_label(vertex.part(), influence.joint));
        let colour = if node.is_none() {
            theme::ERROR
        } else if node == character.selection.bone {
            theme::STRONG
        } else {
            theme::WEAK
        };
        widgets::elided(
            &painter,
            name_line,
            Align2::CENTER_CENTER,
            without_namespace(&name),
            theme::SMALL,
            colour,
        );
        let filled = number_line
            .with_max_x(number_line.left() + number_line.width() * influence.weight.abs().min(1.0));
        painter.rect_filled(number_line, theme::RADIUS, theme::WELL);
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

/// `mixamorig:Hips` as `Hips`, where a cell has room for little.
fn without_namespace(name: &str) -> &str {
    name.rsplit([':', '|']).next().filter(|last| !last.is_empty()).unwrap_or(name)
}
