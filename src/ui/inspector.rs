//! The tabs at the right of the window.

use egui::{Sense, Stroke, Ui, vec2};

use super::calculator::{Calculator, Drawing};
use super::pose_panel::PosePanel;
use super::theme;
use super::vertex_editor::VertexEditor;
use super::viewport::Viewport;
use super::weight_table::WeightTable;
use crate::editor::{Editor, Outbox};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tab {
    #[default]
    Weights,
    Calculator,
    Pose,
}

const TABS: [(Tab, &str, &str); 3] = [
    (Tab::Weights, "Weights", "Read and edit the weights of every vertex"),
    (Tab::Calculator, "Calculator", "Follow the skinning arithmetic of the picked vertex"),
    (Tab::Pose, "Pose", "Move joints by hand and run test motions"),
];

#[derive(Default)]
pub struct Inspector {
    pub tab: Tab,
    table: WeightTable,
    vertex: VertexEditor,
    calculator: Calculator,
    pose: PosePanel,
}

impl Inspector {
    pub fn on_tab(tab: Tab) -> Self {
        Self { tab, ..Self::default() }
    }

    pub fn show(&mut self, ui: &mut Ui, editor: &Editor, viewport: &mut Viewport, outbox: &mut Outbox) {
        self.tabs(ui);
        match self.tab {
            Tab::Weights => {
                self.vertex.show(ui, editor, outbox);
                self.table.show(ui, editor, outbox);
            }
            Tab::Calculator => self.calculator.show(ui, editor, outbox),
            Tab::Pose => self.pose.show(ui, editor, viewport, outbox),
        }
        viewport.gizmo.shown = self.tab == Tab::Pose;
    }

    /// What the calculator wants drawn in the viewport.
    pub fn working(&self) -> Option<&Drawing> {
        self.calculator.drawing.as_ref().filter(|_| self.tab == Tab::Calculator)
    }

    fn tabs(&mut self, ui: &mut Ui) {
        let strip = ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            for (tab, label, tip) in TABS {
                let text =
                    ui.painter().layout_no_wrap(label.to_owned(), theme::BODY, egui::Color32::PLACEHOLDER);
                let (rect, response) =
                    ui.allocate_exact_size(vec2(text.size().x + 20.0, 22.0), Sense::click());
                let is_open = self.tab == tab;
                let colour = if is_open || response.hovered() { theme::STRONG } else { theme::WEAK };
                ui.painter().galley(rect.center() - text.size() / 2.0 - vec2(0.0, 2.0), text, colour);
                if is_open {
                    ui.painter().hline(rect.x_range(), rect.bottom() - 1.0, Stroke::new(2.0, theme::ACCENT));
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
            Stroke::new(1.0, theme::RULE),
        );
        ui.add_space(3.0);
    }
}
