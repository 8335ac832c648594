//! The selected vertices as a spreadsheet, with a column for each bone.

use std::collections::{BTreeMap, BTreeSet};

use egui::{Align2, Event, Id, Key, Panel, Ui, vec2};

use super::export::{EXPORT_TIP, export};
use super::grid::{CellRange, Grid, INDEX_WIDTH};
use crate::editor::{Character, Command, EditCommand, Editor, Scope, Sheet};
use crate::model::{NodeId, Revision, sorted_set};
use crate::ops::weights::edits::AdjustWeights;
use crate::ops::{Adjust, named_row};
use crate::text::counted;
use crate::ui::context::PanelContext;
use crate::ui::theme;
use crate::ui::widgets;
use crate::ui::widgets::{Icon, Number, VirtualList, cut_left, cut_right};

const COLUMN_WIDTH: f32 = 78.0;
const LONGEST_TYPED: usize = 7;

#[derive(Default)]
pub struct SheetTable {
    list: VirtualList,
    first_column: usize,
    cells: Option<CellRange>,
    seen: Option<Revision>,
    /// The number that Set, Add and Scale use. It is 1 until the user changes it.
    value: Option<f32>,
    /// What has been typed into the chosen cells, until Enter sets them to it.
    typed: String,
    /// The bones of the selection as it was made, heaviest first, so that editing does not move the
    /// columns.
    order: Vec<NodeId>,
}

/// The selected bone, and then the bones of the selected vertices by their total weight.
fn heaviest_first(character: &Character) -> Vec<NodeId> {
    const SAMPLES: usize = 2000;
    let vertices = &character.view.selection.vertices;
    let mut totals: BTreeMap<NodeId, f32> = BTreeMap::new();
    let sample = vertices.iter().step_by(vertices.len() / SAMPLES + 1);
    for (bone, weight) in sample.flat_map(|&vertex| named_row(&character.scene, vertex)) {
        *totals.entry(bone).or_default() += weight;
    }
    let mut bones: Vec<NodeId> = totals.keys().copied().collect();
    bones.sort_by(|a, b| totals[b].total_cmp(&totals[a]));
    character
        .view
        .selection
        .bone
        .into_iter()
        .chain(bones)
        .collect()
}

impl SheetTable {
    fn sheet(&mut self, editor: &Editor) -> Sheet {
        let character = &editor.character;
        let selection = &character.view.selection;
        if widgets::newly(&mut self.seen, Some(selection.revision)).is_some() {
            self.cells = None;
            self.first_column = 0;
            self.order = heaviest_first(character);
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
        let Some(cells) = &self.cells else {
            return sheet.clone();
        };
        let bones = sheet.bones.iter().copied();
        Sheet {
            vertices: sheet.vertices[cells.rows()].into(),
            bones: bones.filter(|bone| cells.columns.contains(bone)).collect(),
        }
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
        let sheet = self.sheet(cx.editor);
        let character = &cx.editor.character;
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
            .frame(theme::inner_frame(5))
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
        let grid = Grid::new(ui, character, &sheet, &shown, width, &self.typed);
        self.list.show(
            ui,
            theme::ROW_HEIGHT,
            sheet.vertices.len(),
            |ui, row, rect| {
                grid.show_row(ui, rect, row, &mut self.cells);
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
        let typed = &mut self.typed;
        let mut entered = None;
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
                    entered = if *key == Key::Enter {
                        typed.parse().ok()
                    } else {
                        None
                    };
                    typed.clear();
                    true
                }
                _ => is_numeric(key.symbol_or_name()),
            },
            _ => false,
        };
        ui.input_mut(|input| input.events.retain(|event| !takes(event)));
        if let Some(weight) = entered {
            self.adjust(Adjust::Set(weight), sheet, cx);
        }
    }

    fn adjust(&self, how: Adjust, sheet: &Sheet, cx: &mut PanelContext) {
        let Sheet { vertices, bones } = self.chosen(sheet);
        cx.send(EditCommand::Operate(
            AdjustWeights { bones, how }.into(),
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
        let character = &cx.editor.character;
        let (_, mut rect) = ui.allocate_space(vec2(ui.available_width(), 34.0));
        ui.painter().text(
            cut_left(&mut rect, INDEX_WIDTH).left_bottom() + vec2(3.0, -9.0),
            Align2::LEFT_CENTER,
            "Vertex",
            theme::SMALL,
            theme::weak(),
        );
        for &bone in shown {
            let cell = cut_left(&mut rect, width);
            let name = character.scene.rig.nodes.label(bone);
            let id = Id::unique(("column", bone));
            let tip = format!("{name}\nClick to choose the whole column; Ctrl adds another");
            let row = widgets::row(ui, cell, id, &format!("Column {name}"), None);
            if row.on_hover_text(tip).clicked() {
                self.choose_column(bone, sheet, ui.input(|input| input.modifiers.command));
            }
            let (mut top, bottom) = cell
                .shrink2(vec2(2.0, 0.0))
                .split_top_bottom_at_fraction(0.45);
            let padlock = cut_right(&mut top, 16.0);
            if let Some(command) = widgets::lock(ui, padlock, id, character, bone, true) {
                cx.send(command);
            }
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

    fn choose_column(&mut self, bone: NodeId, sheet: &Sheet, adds: bool) {
        let mut columns = match self.cells.take() {
            Some(cells) if adds => cells.columns,
            _ => BTreeSet::new(),
        };
        columns.insert(bone);
        self.cells = Some(CellRange {
            rows: [0, sheet.vertices.len() - 1],
            anchor: bone,
            columns,
        });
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
            let note = match &self.cells {
                Some(cells) => counted(cells.rows().count() * cells.columns.len(), "cell", "cells"),
                None => "Drag over cells to choose them".to_owned(),
            };
            widgets::note(ui, note);
        });
    }
}

fn fitting_columns(width: f32) -> usize {
    (((width - INDEX_WIDTH - VirtualList::GUTTER) / COLUMN_WIDTH) as usize).max(1)
}
