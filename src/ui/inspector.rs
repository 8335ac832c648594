//! The tabs at the right of the window.

use egui::{Sense, Stroke, Ui, vec2};

use super::calculator::{Calculator, Drawing};
use super::dialogs::Dialogs;
use super::findings::Findings;
use super::pose_panel::PosePanel;
use super::sheet_table::SheetTable;
use super::tools::Tools;
use super::vertex_editor::VertexEditor;
use super::viewport::{Borrower, Viewport};
use super::weight_table::WeightTable;
use super::{theme, widgets};
use crate::diagnostics::Severity;
use crate::editor::{Editor, Outbox};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tab {
    #[default]
    Weights,
    Calculator,
    Findings,
    Tools,
    Pose,
}

const TABS: [(Tab, &str, &str); 5] = [
    (Tab::Weights, "Weights", "Read and edit the weights of every vertex"),
    (Tab::Calculator, "Calculator", "Follow the skinning arithmetic of the picked vertex"),
    (
        Tab::Findings,
        "Findings",
        "What is wrong, worst first; how each engine fares; and another file compared",
    ),
    (Tab::Tools, "Tools", "Select, paint, operate, and go back through the history"),
    (Tab::Pose, "Pose", "Move joints by hand and run test motions"),
];

/// What a tab reads and acts on.
pub struct Surroundings<'a> {
    pub editor: &'a Editor,
    pub viewport: &'a mut Viewport,
    pub dialogs: &'a mut Dialogs,
    pub outbox: &'a mut Outbox,
}

#[derive(Default)]
pub struct Inspector {
    pub tab: Tab,
    pub findings: Findings,
    pub tools: Tools,
    as_sheet: bool,
    table: WeightTable,
    sheet: SheetTable,
    vertex: VertexEditor,
    calculator: Calculator,
    pose: PosePanel,
    was_painting: bool,
}

impl Inspector {
    pub fn for_next_file(&self) -> Self {
        Self { tab: self.tab, as_sheet: self.as_sheet, was_painting: self.was_painting, ..Self::default() }
    }

    pub fn show(&mut self, ui: &mut Ui, around: &mut Surroundings) {
        let (editor, paints) = (around.editor, around.viewport.options.tool.paints);
        match (std::mem::replace(&mut self.was_painting, paints), paints) {
            (false, true) => {
                self.tab = Tab::Tools;
                self.tools.begin_painting(around);
            }
            (true, false) => around.viewport.take_back(Borrower::Painting),
            _ => {}
        }
        ui.take_available_width();
        self.tabs(ui, editor);
        match self.tab {
            Tab::Weights => {
                ui.horizontal(|ui| {
                    let views = [
                        (false, "List", "Every vertex with its joints"),
                        (true, "Sheet", "The selected vertices, with a column for each bone"),
                    ];
                    widgets::choice(ui, &mut self.as_sheet, &views);
                    if self.as_sheet {
                        self.sheet.toolbar(ui, around)
                    } else {
                        self.table.filters(ui, editor)
                    }
                });
                if self.as_sheet {
                    self.sheet.show(ui, around);
                } else {
                    self.vertex.show(ui, editor, around.outbox);
                    self.table.show(ui, editor, around.outbox);
                }
            }
            Tab::Calculator => self.calculator.show(ui, editor, around.outbox),
            Tab::Findings => self.findings.show(ui, around),
            Tab::Tools => self.tools.show(ui, around),
            Tab::Pose => self.pose.show(ui, editor, around.viewport, around.outbox),
        }
        around.viewport.gizmo.shown = self.tab == Tab::Pose;
    }

    /// What the calculator wants drawn in the viewport.
    pub fn working(&self) -> Option<&Drawing> {
        self.calculator.drawing.as_ref().filter(|_| self.tab == Tab::Calculator)
    }

    fn tabs(&mut self, ui: &mut Ui, editor: &Editor) {
        let findings = editor.findings().0.unwrap_or_default();
        let worst = findings
            .iter()
            .filter(|finding| finding.severity > Severity::Info && !editor.is_muted(finding))
            .map(|finding| finding.severity)
            .max();
        let strip = ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            for (tab, label, tip) in TABS {
                let text =
                    ui.painter().layout_no_wrap(label.to_owned(), theme::BODY, egui::Color32::PLACEHOLDER);
                let (rect, response) =
                    ui.allocate_exact_size(vec2(text.size().x + 20.0, 22.0), Sense::click());
                let is_open = self.tab == tab;
                let colour = if is_open || response.hovered() { theme::strong() } else { theme::weak() };
                ui.painter().galley(rect.center() - text.size() / 2.0 - vec2(0.0, 2.0), text, colour);
                if let Some(worst) = worst.filter(|_| tab == Tab::Findings) {
                    ui.painter().circle_filled(
                        rect.right_top() + vec2(-5.0, 5.0),
                        3.0,
                        theme::severity(worst),
                    );
                }
                if is_open {
                    ui.painter().hline(
                        rect.x_range(),
                        rect.bottom() - 1.0,
                        Stroke::new(2.0, theme::accent()),
                    );
                }
                response.widget_info(|| {
                    egui::WidgetInfo::selected(egui::Role::Tab, true, is_open, format!("{label} tab"))
                });
                if response.on_hover_text(tip).clicked() {
                    self.tab = tab;
                }
            }
        });
        ui.painter().hline(
            ui.max_rect().x_range(),
            strip.response.rect.bottom(),
            Stroke::new(1.0, theme::rule()),
        );
        ui.add_space(3.0);
    }
}
