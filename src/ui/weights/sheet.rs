//! The selected vertices as a spreadsheet, with a column for each bone.

use std::collections::{BTreeMap, BTreeSet};

use egui::{Align2, Event, Id, Key, Panel, Sense, Ui, vec2};

use crate::editor::{Character, Command, Edit, Editor, Scope, Sheet};
use crate::model::{NodeId, Revision, bone_weight, sorted_set};
use crate::ops::{Adjust, Operation, Targets, named_row};
use crate::text::counted;
use crate::ui::context::{PanelContext, ViewCommand};
use crate::ui::dialogs::Purpose;
use crate::ui::theme;
use crate::ui::widgets;
use crate::ui::widgets::{Icon, Number, VirtualList, cut_left, cut_right};

pub const EXPORT_TIP: &str = "Write the weights of the selection or, without one, of everything, with a column for \
     each bone";
const INDEX_WIDTH: f32 = 54.0;
const COLUMN_WIDTH: f32 = 78.0;
const LONGEST_TYPED: usize = 7;

/// The rows between two, in some columns.
#[derive(Clone)]
struct Cells {
    rows: [usize; 2],
    anchor: NodeId,
    columns: BTreeSet<NodeId>,
}

impl Cells {
    fn rows(&self) -> std::ops::RangeInclusive<usize> {
        self.rows[0].min(self.rows[1])..=self.rows[0].max(self.rows[1])
    }
}

#[derive(Default)]
pub struct SheetTable {
    list: VirtualList,
    first_column: usize,
    cells: Option<Cells>,
    seen: Option<Revision>,
    /// 1 until it is changed.
    value: Option<f32>,
    /// What has been typed into the chosen cells, until Enter sets them to it.
    typed: String,
    /// The bones of the selection as it was made, heaviest first, so that editing does not move the
    /// columns.
    order: Vec<NodeId>,
}

pub fn export(cx: &mut PanelContext) {
    let (scene, selected) = (
        cx.editor.character.scene.clone(),
        cx.editor.character.selection.vertices.clone(),
    );
    let write = move |path: &std::path::Path| {
        let sheet = if selected.is_empty() {
            Sheet::new(&scene, &Targets::everything(&scene).vertices)
        } else {
            Sheet::new(&scene, &selected)
        };
        sheet
            .write(
                &scene,
                b',',
                std::fs::File::create(path).map_err(|error| error.to_string())?,
            )
            .map_err(|error| error.to_string())
    };
    cx.view(ViewCommand::OpenDialog(Purpose::Export {
        extension: "csv",
        write: Box::new(write),
    }));
}

/// The selected bone leads.
fn heaviest_first(character: &Character) -> Vec<NodeId> {
    const SAMPLES: usize = 2000;
    let (vertices, mut totals) = (
        &character.selection.vertices,
        BTreeMap::<NodeId, f32>::new(),
    );
    let sample = vertices.iter().step_by(vertices.len() / SAMPLES + 1);
    for (bone, weight) in sample.flat_map(|&vertex| named_row(&character.scene, vertex)) {
        *totals.entry(bone).or_default() += weight;
    }
    let mut bones: Vec<NodeId> = totals.keys().copied().collect();
    bones.sort_by(|a, b| totals[b].total_cmp(&totals[a]));
    character.selection.bone.into_iter().chain(bones).collect()
}

impl SheetTable {
    fn sheet(&mut self, editor: &Editor) -> Sheet {
        let (character, selection) = (&editor.character, &editor.character.selection);
        if widgets::newly(&mut self.seen, Some(selection.revision)).is_some() {
            (self.cells, self.first_column, self.order) = (None, 0, heaviest_first(character));
        }
        let mut sheet = character
            .sheet(&editor.workers)
            .as_deref()
            .cloned()
            .unwrap_or_default();
        // The selected bones have a column, so that they can be given weight. One stays while its
        // cells are chosen, even if they have just been set to 0.
        let chosen = self
            .cells
            .iter()
            .flat_map(|cells| cells.columns.iter().copied());
        sheet.bones = sorted_set(selection.bones().chain(chosen).chain(sheet.bones).collect());
        sheet.bones.sort_by_cached_key(|bone| {
            self.order
                .iter()
                .position(|each| each == bone)
                .unwrap_or(usize::MAX)
        });
        sheet
    }

    /// The chosen cells, or else all.
    fn chosen(&self, sheet: &Sheet) -> Sheet {
        self.cells.as_ref().map_or_else(
            || sheet.clone(),
            |cells| Sheet {
                vertices: sheet.vertices[cells.rows()].into(),
                bones: sheet
                    .bones
                    .iter()
                    .copied()
                    .filter(|bone| cells.columns.contains(bone))
                    .collect(),
            },
        )
    }

    pub fn toolbar(&mut self, ui: &mut Ui, cx: &mut PanelContext) {
        let sheet = self.sheet(cx.editor);
        let by_keys =
            !ui.ctx().text_edit_focused() && ui.input(|input| input.events.contains(&Event::Copy));
        if widgets::button(
            ui,
            !sheet.vertices.is_empty(),
            "Copy",
            "Copy the chosen cells, or else all, as tab-separated text",
        ) || by_keys
        {
            ui.ctx().copy_text(
                self.chosen(&sheet)
                    .tab_separated(&cx.editor.character.scene),
            );
            cx.send(Command::Say("Copied the cells".to_owned()));
        }
        if widgets::button(ui, true, "Export CSV…", EXPORT_TIP) {
            export(cx);
        }
        let hidden = sheet
            .bones
            .len()
            .saturating_sub(fitting_columns(ui.max_rect().width()));
        if hidden > 0 {
            let [back, on] = [
                (Icon::StepBack, "Earlier columns"),
                (Icon::StepForward, "Later columns"),
            ]
            .map(|(icon, label)| icon.button(ui, label, label).clicked());
            self.first_column = (self.first_column + usize::from(on)).saturating_sub(back.into());
            widgets::note(ui, format!("{hidden} more"));
        }
        self.first_column = self.first_column.min(hidden);
    }

    pub fn show(&mut self, ui: &mut Ui, cx: &mut PanelContext) {
        let (sheet, character) = (self.sheet(cx.editor), &cx.editor.character);
        if sheet.vertices.is_empty() {
            let advice = match character.sheet(&cx.editor.workers) {
                Some(_) => {
                    "Select some skinned vertices to see them here, with a column for each of \
                     their bones."
                }
                None => "Reading the selection…",
            };
            return widgets::advice(ui, ui.available_rect_before_wrap(), advice);
        }
        self.take_typing(ui, &sheet, cx);
        Panel::bottom("cells")
            .frame(egui::Frame::new().inner_margin(egui::Margin {
                top: 5,
                ..Default::default()
            }))
            .resizable(false)
            .show(ui, |ui| self.adjustments(ui, &sheet, cx));
        let shown: Vec<NodeId> = sheet
            .bones
            .iter()
            .copied()
            .skip(self.first_column)
            .take(fitting_columns(ui.available_width()))
            .collect();
        let width = ((ui.available_width() - INDEX_WIDTH - VirtualList::GUTTER)
            / shown.len().max(1) as f32)
            .min(2.0 * COLUMN_WIDTH);
        self.header(ui, &sheet, &shown, width, cx);
        let (typed, cells, is_pressed, modifiers) = (
            &self.typed,
            &mut self.cells,
            ui.input(|input| input.pointer.primary_pressed()),
            ui.input(|input| input.modifiers),
        );
        let is_sweeping = ui
            .ctx()
            .dragged_id()
            .is_some_and(|id| ui.data(|data| data.get_temp(Id::unique("swept cell"))) == Some(id));
        self.list.show(
            ui,
            theme::ROW_HEIGHT,
            sheet.vertices.len(),
            |ui, row, mut rect| {
                let vertex = sheet.vertices[row];
                let colour = if character.scene.has_bad_sum(vertex) {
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
                for &bone in &shown {
                    let (cell, weight) = (
                        cut_left(&mut rect, width),
                        bone_weight(&character.scene, bone, vertex),
                    );
                    let response = ui.interact(
                        cell,
                        Id::unique(("sheet", vertex, bone)),
                        Sense::CLICK | Sense::DRAG,
                    );
                    response.widget_info(|| {
                        egui::WidgetInfo::labeled(
                            egui::Role::Cell,
                            true,
                            format!(
                                "Cell of {} on vertex {}",
                                character.scene.rig.nodes.label(bone),
                                vertex.index()
                            ),
                        )
                    });
                    let starts = is_pressed && response.contains_pointer();
                    match cells.as_mut() {
                        Some(cells)
                            if (starts && modifiers.shift)
                                || (is_sweeping && response.contains_pointer()) =>
                        {
                            let [from, to] = [cells.anchor, bone].map(|end| {
                                sheet
                                    .bones
                                    .iter()
                                    .position(|&each| each == end)
                                    .unwrap_or(0)
                            });
                            (cells.rows[1], cells.columns) = (
                                row,
                                sheet.bones[from.min(to)..=from.max(to)]
                                    .iter()
                                    .copied()
                                    .collect(),
                            );
                        }
                        _ if starts => {
                            *cells = Some(Cells {
                                rows: [row; 2],
                                anchor: bone,
                                columns: [bone].into(),
                            })
                        }
                        _ => {}
                    }
                    if starts {
                        ui.data_mut(|data| data.insert_temp(Id::unique("swept cell"), response.id));
                    }
                    let is_chosen = cells.as_ref().is_some_and(|cells| {
                        cells.rows().contains(&row) && cells.columns.contains(&bone)
                    });
                    let fill = if is_chosen {
                        theme::selected()
                    } else {
                        theme::well().lerp_to_gamma(
                            widgets::bone_colour(character, Some(bone)),
                            0.35 * weight.clamp(0.0, 1.0),
                        )
                    };
                    ui.painter().rect_filled(cell.shrink(0.5), 0.0, fill);
                    let (text, is_quiet) = (
                        match weight {
                            _ if is_chosen && !typed.is_empty() => format!("{typed}_"),
                            0.0 => "·".to_owned(),
                            _ => format!("{weight:.4}"),
                        },
                        (weight == 0.0 && !is_chosen) || character.locked.contains(&bone),
                    );
                    ui.painter().text(
                        cell.center(),
                        Align2::CENTER_CENTER,
                        text,
                        theme::NUMBERS,
                        if is_quiet {
                            theme::weak()
                        } else {
                            theme::text()
                        },
                    );
                }
            },
        );
    }

    /// While cells are chosen, the keys of a number are theirs, and no shortcuts.
    fn take_typing(&mut self, ui: &Ui, sheet: &Sheet, cx: &mut PanelContext) {
        let is_busy = ui.ctx().text_edit_focused()
            || ui.ctx().memory(|memory| memory.top_modal_layer().is_some());
        if self.cells.is_none() || is_busy || ui.input(|input| input.pointer.any_pressed()) {
            return self.typed.clear();
        }
        let (typed, mut entered) = (&mut self.typed, None);
        let is_numeric = |text: &str| {
            text.chars()
                .all(|each| each.is_ascii_digit() || ".,".contains(each))
        };
        let mut takes = |event: &Event| match event {
            Event::Text(text) if is_numeric(text) => {
                typed.push_str(&text.replace(',', "."));
                typed.truncate(LONGEST_TYPED);
                true
            }
            Event::Key {
                key,
                pressed: true,
                modifiers,
                ..
            } if modifiers.is_none() => match key {
                Key::Backspace => typed.pop().is_some(),
                Key::Enter | Key::Escape if !typed.is_empty() => {
                    entered = std::mem::take(typed)
                        .parse()
                        .ok()
                        .filter(|_| *key == Key::Enter);
                    true
                }
                _ => is_numeric(key.symbol_or_name()),
            },
            _ => false,
        };
        ui.input_mut(|input| input.events.retain(|event| !takes(event)));
        entered
            .into_iter()
            .for_each(|weight| self.adjust(Adjust::Set(weight), sheet, cx));
    }

    fn adjust(&self, how: Adjust, sheet: &Sheet, cx: &mut PanelContext) {
        let Sheet { vertices, bones } = self.chosen(sheet);
        cx.send(Edit::Operate(
            Operation::Adjust { bones, how },
            Scope::Vertices(vertices.to_vec()),
        ));
    }

    fn header(
        &mut self,
        ui: &mut Ui,
        sheet: &Sheet,
        shown: &[NodeId],
        width: f32,
        cx: &mut PanelContext,
    ) {
        let (character, (_, mut rect)) = (
            &cx.editor.character,
            ui.allocate_space(vec2(ui.available_width(), 34.0)),
        );
        ui.painter().text(
            cut_left(&mut rect, INDEX_WIDTH).left_bottom() + vec2(3.0, -9.0),
            Align2::LEFT_CENTER,
            "Vertex",
            theme::SMALL,
            theme::weak(),
        );
        for &bone in shown {
            let (cell, name, id) = (
                cut_left(&mut rect, width),
                character.scene.rig.nodes.label(bone),
                Id::unique(("column", bone)),
            );
            if widgets::row(ui, cell, id, &format!("Column {name}"), None)
                .on_hover_text(format!(
                    "{name}\nClick to choose the whole column; Ctrl adds another"
                ))
                .clicked()
            {
                let others = self
                    .cells
                    .take()
                    .filter(|_| ui.input(|input| input.modifiers.command))
                    .into_iter()
                    .flat_map(|cells| cells.columns);
                self.cells = Some(Cells {
                    rows: [0, sheet.vertices.len() - 1],
                    anchor: bone,
                    columns: others.chain([bone]).collect(),
                });
            }
            let (mut top, bottom) = cell
                .shrink2(vec2(2.0, 0.0))
                .split_top_bottom_at_fraction(0.45);
            widgets::lock(ui, cut_right(&mut top, 16.0), id, character, bone, true)
                .into_iter()
                .for_each(|command| cx.send(command));
            ui.painter().rect_filled(
                top.shrink2(vec2(2.0, 5.5)),
                2.0,
                widgets::bone_colour(character, Some(bone)),
            );
            widgets::bone_name(
                ui.painter(),
                bottom.shrink2(vec2(2.0, 0.0)),
                character,
                bone,
                theme::SMALL,
                theme::text(),
            );
        }
    }

    fn adjustments(&mut self, ui: &mut Ui, sheet: &Sheet, cx: &mut PanelContext) {
        ui.horizontal(|ui| {
            let value = self.value.get_or_insert(1.0);
            Number::new("The number for the chosen cells", *value)
                .range(-1.0..=10.0)
                .steps(0.004, 3)
                .edit(ui, value);
            let value = *value;
            for (how, label, tip) in [
                (Adjust::Set(value), "Set", "Set the chosen cells to this"),
                (Adjust::Add(value), "Add", "Add this to the chosen cells"),
                (
                    Adjust::Scale(value),
                    "Scale",
                    "Multiply the chosen cells by this",
                ),
            ] {
                if widgets::button(ui, self.cells.is_some(), label, tip) {
                    self.adjust(how, sheet, cx);
                }
            }
            widgets::note(
                ui,
                self.cells
                    .as_ref()
                    .map_or("Drag over cells to choose them".to_owned(), |cells| {
                        counted(cells.rows().count() * cells.columns.len(), "cell", "cells")
                    }),
            );
        });
    }
}

fn fitting_columns(width: f32) -> usize {
    (((width - INDEX_WIDTH - VirtualList::GUTTER) / COLUMN_WIDTH) as usize).max(1)
}
