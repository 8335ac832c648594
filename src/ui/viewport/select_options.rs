//! The options of the select tool.

use egui::{Button, Ui};

use super::{Shape, Tool};
use crate::editor::{CutawayCommand, Editor, Outbox, Reselect, Settings};
use crate::ui::widgets;
use crate::ui::widgets::{Number, labelled};

pub const THROUGH_TIP: &str = "Also select what faces away or is covered";
/// The soft edge starts at this share of the character's size when it is switched on.
const USUAL_SOFTNESS: f32 = 0.03;

pub struct SelectOptions {
    least_weight: f32,
    most_weight: f32,
}

impl Default for SelectOptions {
    fn default() -> Self {
        Self {
            least_weight: 0.0,
            most_weight: 0.1,
        }
    }
}

impl SelectOptions {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        tool: &mut Tool,
        settings: &mut Settings,
        editor: &Editor,
        outbox: &mut Outbox,
    ) {
        let character = &editor.character;
        let shapes = [
            (
                Shape::Box,
                "Box",
                "Drag a rectangle. Shift adds to the selection, and Ctrl takes from it",
            ),
            (Shape::Lasso, "Lasso", "Draw around the vertices"),
            (Shape::Brush, "Brush", "Sweep over the vertices"),
        ];
        widgets::choice(ui, &mut tool.shape, &shapes);
        if tool.shape == Shape::Brush {
            widgets::length(
                ui,
                "The radius of the brush. The [ and ] keys change it",
                &mut tool.radius,
                Tool::RADII,
                character.derived.size,
            );
        }
        widgets::toggle(ui, &mut tool.through, "Through", THROUGH_TIP);
        let has_vertices = !character.view.selection.vertices.is_empty();
        reselect_button(
            ui,
            outbox,
            has_vertices,
            "Grow",
            "Add the next ring of vertices (G)",
            Reselect::Grow,
        );
        reselect_button(
            ui,
            outbox,
            has_vertices,
            "Shrink",
            "Take away the outer ring (Shift+G)",
            Reselect::Shrink,
        );
        if widgets::button(
            ui,
            has_vertices,
            "Hide faces",
            "Take the selected faces out of the view, to reach what lies behind them (Shift+H)",
        ) {
            outbox.send(CutawayCommand::HideSelected);
        }
        if !character.view.cutaway.hidden.is_empty()
            && widgets::button(ui, true, "Reveal", "Show the hidden faces again (Alt+H)")
        {
            outbox.send(CutawayCommand::RevealFaces);
        }
        let more = Button::new("More").selected(settings.softness.is_some());
        widgets::options_menu(
            ui,
            more,
            "Select by bone or by weight, and soften the selection",
            |ui| self.more(ui, settings, editor, outbox),
        );
    }

    fn more(&mut self, ui: &mut Ui, settings: &mut Settings, editor: &Editor, outbox: &mut Outbox) {
        let selection = &editor.character.view.selection;
        let has_bone = selection.bone.is_some();
        labelled(ui, "Change", |ui| {
            reselect_button(
                ui,
                outbox,
                !selection.vertices.is_empty(),
                "Connected",
                "Select the whole of each piece that has a selected vertex",
                Reselect::Connected,
            );
            reselect_button(
                ui,
                outbox,
                true,
                "Invert",
                "Select the vertices that are not selected",
                Reselect::Invert,
            );
        });
        labelled(ui, "By bone", |ui| {
            reselect_button(
                ui,
                outbox,
                has_bone,
                "All it moves",
                "Select every vertex that the selected bone moves",
                Reselect::WeightRange(f32::MIN, f32::MAX),
            );
            reselect_button(
                ui,
                outbox,
                has_bone,
                "Where it is strongest",
                "Select the vertices on which it has the largest weight",
                Reselect::Led,
            );
        });
        labelled(ui, "By weight", |ui| {
            Number::weight("The least weight to select", self.least_weight)
                .edit(ui, &mut self.least_weight);
            ui.label("to");
            Number::weight("The most weight to select", self.most_weight)
                .edit(ui, &mut self.most_weight);
            let range = Reselect::WeightRange(self.least_weight, self.most_weight);
            reselect_button(
                ui,
                outbox,
                has_bone,
                "Select range",
                "Select the vertices on which the selected bone has a weight in this range",
                range,
            );
        });
        labelled(ui, "Soft edge", |ui| soft_edge(ui, settings, editor));
    }
}

fn reselect_button(
    ui: &mut Ui,
    outbox: &mut Outbox,
    enabled: bool,
    label: &str,
    tip: &str,
    how: Reselect,
) {
    if widgets::button(ui, enabled, label, tip) {
        outbox.send(how);
    }
}

fn soft_edge(ui: &mut Ui, settings: &mut Settings, editor: &Editor) {
    let mut is_soft = settings.softness.is_some();
    widgets::check(
        ui,
        &mut is_soft,
        "Fade out",
        "Operations fade out around the selection, along the surface",
    );
    settings.softness = is_soft.then(|| settings.softness.unwrap_or(USUAL_SOFTNESS));
    if let Some(share) = &mut settings.softness {
        widgets::length(
            ui,
            "How far the selection fades out",
            share,
            Tool::RADII,
            editor.character.derived.size,
        );
    }
}
