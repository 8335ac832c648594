//! The tabs at the right of the window. One can be pinned below the others.

use egui::{Align, Layout, Panel, Sense, Stroke, Ui, vec2};

use super::calculator::{Calculator, Drawing};
use super::context::PanelContext;
use super::findings::Findings;
use super::operations::Operations;
use super::posing::PosePanel;
use super::theme;
use super::weights::Weights;
use super::widgets::Icon;
use crate::checks::Severity;
use crate::editor::Editor;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tab {
    #[default]
    Weights,
    Calculator,
    Findings,
    Operations,
    Pose,
}

impl Tab {
    const ALL: [Self; 5] = [
        Self::Weights,
        Self::Calculator,
        Self::Findings,
        Self::Operations,
        Self::Pose,
    ];

    fn label(self) -> &'static str {
        match self {
            Self::Weights => "Weights",
            Self::Calculator => "Calculator",
            Self::Findings => "Findings",
            Self::Operations => "Operations",
            Self::Pose => "Pose",
        }
    }

    fn tip(self) -> &'static str {
        match self {
            Self::Weights => "Read and edit the weights of every vertex",
            Self::Calculator => "Follow the skinning arithmetic of the picked vertex",
            Self::Findings => {
                "See what is wrong, how each engine fares, and how another file differs"
            }
            Self::Operations => "Change many weights at once, and go back through the history",
            Self::Pose => "Pose bones by numbers, run test motions and try morphs",
        }
    }
}

#[derive(Default)]
pub struct Inspector {
    tab: Tab,
    /// The tab that is kept open below the others. It is never the same as `tab`.
    pinned: Option<Tab>,
    pub findings: Findings,
    pub operations: Operations,
    weights: Weights,
    calculator: Calculator,
    pose: PosePanel,
}

impl Inspector {
    pub fn for_next_file(&self) -> Self {
        Self {
            tab: self.tab,
            pinned: self.pinned,
            weights: self.weights.for_next_file(),
            ..Self::default()
        }
    }

    pub fn shows(&self, tab: Tab) -> bool {
        self.tab == tab || self.pinned == Some(tab)
    }

    pub fn open(&mut self, tab: Tab) {
        if !self.shows(tab) {
            self.tab = tab;
        }
    }

    pub fn has_pinned_tab(&self) -> bool {
        self.pinned.is_some()
    }

    /// What the calculator wants drawn in the viewport.
    pub fn drawing(&self) -> Option<&Drawing> {
        if self.shows(Tab::Calculator) {
            self.calculator.drawing.as_ref()
        } else {
            None
        }
    }

    pub fn show(&mut self, ui: &mut Ui, cx: &mut PanelContext) {
        ui.take_available_width();
        if let Some(pinned) = self.pinned {
            let height = ui.available_height();
            let panel = Panel::bottom("pinned tab")
                .frame(theme::inner_frame(5))
                .resizable(true)
                .default_size(height * 0.5)
                .size_range(height * 0.25..=height * 0.7);
            panel.show(ui, |ui| {
                ui.take_available_height();
                tab_strip(ui, |ui| {
                    tab_button(ui, pinned, true, cx.editor);
                    if corner_button(ui, Icon::Cross, "Unpin the tab", "Close this second tab") {
                        self.pinned = None;
                    }
                });
                self.page(ui, pinned, cx);
            });
        }
        tab_strip(ui, |ui| self.tabs(ui, cx.editor));
        self.page(ui, self.tab, cx);
    }

    fn page(&mut self, ui: &mut Ui, tab: Tab, cx: &mut PanelContext) {
        match tab {
            Tab::Weights => self.weights.show(ui, cx),
            Tab::Calculator => self.calculator.show(ui, cx.editor, cx.outbox),
            Tab::Findings => self.findings.show(ui, cx),
            Tab::Operations => self.operations.show(ui, cx),
            Tab::Pose => self.pose.show(ui, cx.editor, cx.outbox),
        }
    }

    fn tabs(&mut self, ui: &mut Ui, editor: &Editor) {
        for tab in Tab::ALL.into_iter().filter(|&tab| self.pinned != Some(tab)) {
            if tab_button(ui, tab, self.tab == tab, editor) {
                self.tab = tab;
            }
        }
        if corner_button(
            ui,
            Icon::Pin,
            "Pin the tab",
            "Keep this tab open below, and choose another above it",
        ) {
            let other = if self.tab == Tab::Weights {
                Tab::Operations
            } else {
                Tab::Weights
            };
            let above = self.pinned.unwrap_or(other);
            self.pinned = Some(std::mem::replace(&mut self.tab, above));
        }
    }
}

fn tab_strip(ui: &mut Ui, tabs: impl FnOnce(&mut Ui)) {
    let row = ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        tabs(ui);
    });
    ui.painter().hline(
        ui.max_rect().x_range(),
        row.response.rect.bottom(),
        Stroke::new(1.0, theme::rule()),
    );
    ui.add_space(2.0);
}

fn corner_button(ui: &mut Ui, icon: Icon, label: &str, tip: &str) -> bool {
    ui.with_layout(Layout::right_to_left(Align::Min), |ui| {
        icon.button(ui, label, tip).clicked()
    })
    .inner
}

/// Returns whether it was clicked.
fn tab_button(ui: &mut Ui, tab: Tab, is_open: bool, editor: &Editor) -> bool {
    let text = ui.painter().layout_no_wrap(
        tab.label().to_owned(),
        theme::BODY,
        egui::Color32::PLACEHOLDER,
    );
    let (rect, response) = ui.allocate_exact_size(vec2(text.size().x + 18.0, 22.0), Sense::click());
    let colour = if is_open || response.hovered() {
        theme::strong()
    } else {
        theme::weak()
    };
    ui.painter().galley(
        rect.center() - text.size() / 2.0 - vec2(0.0, 2.0),
        text,
        colour,
    );
    if tab == Tab::Findings
        && let Some(worst) = worst_severity(editor)
    {
        ui.painter().circle_filled(
            rect.right_top() + vec2(-4.0, 5.0),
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
        egui::WidgetInfo::selected(
            egui::Role::Tab,
            true,
            is_open,
            format!("{} tab", tab.label()),
        )
    });
    response.on_hover_text(tab.tip()).clicked()
}

fn worst_severity(editor: &Editor) -> Option<Severity> {
    let findings = editor.findings().0?;
    let faults = findings
        .iter()
        .filter(|finding| finding.severity > Severity::Info && !editor.is_muted(finding));
    faults.map(|finding| finding.severity).max()
}
