use egui::Ui;

use super::length_slider;
use crate::editor::{Reselect, Settings};
use crate::ui::inspector::Surroundings;
use crate::ui::viewport::Shape;
use crate::ui::widgets::{self, Number, labelled};

pub struct Select {
    range: [f32; 2],
}

impl Default for Select {
    fn default() -> Self {
        Self { range: [0.0, 0.1] }
    }
}

impl Select {
    pub fn show(&mut self, ui: &mut Ui, settings: &mut Settings, around: &mut Surroundings) {
        let (character, tool) = (&around.editor.character, &mut around.viewport.options.tool);
        labelled(ui, "Drag", |ui| {
            let shapes = [
                (Shape::Box, "Box", "Drag a rectangle"),
                (Shape::Lasso, "Lasso", "Draw round the vertices"),
                (Shape::Brush, "Brush", "Sweep over the vertices"),
            ];
            tool.paints &= !widgets::choice(ui, &mut tool.shape, &shapes);
            widgets::check(ui, &mut tool.through, "Through", super::THROUGH_TIP);
        });
        if tool.shape == Shape::Brush {
            labelled(ui, "Radius", |ui| {
                length_slider(
                    ui,
                    "The radius of the brush; [ and ] change it",
                    &mut tool.radius,
                    character.size,
                )
            });
        }
        let (has_vertices, has_bone) =
            (!character.selection.vertices.is_empty(), character.selection.bone.is_some());
        let mut offer = |ui: &mut Ui, enabled: bool, label: &str, tip: &str, how: Reselect| {
            widgets::button(ui, enabled, label, tip).then(|| around.outbox.send(how))
        };
        labelled(ui, "Change", |ui| {
            offer(ui, has_vertices, "Grow", "Add the next ring of vertices (G)", Reselect::Grow);
            offer(ui, has_vertices, "Shrink", "Take away the outer ring (Shift+G)", Reselect::Shrink);
            offer(
                ui,
                has_vertices,
                "Connected",
                "The whole of each piece that has a selected vertex",
                Reselect::Connected,
            );
            offer(ui, true, "Invert", "The vertices that are not selected", Reselect::Invert);
        });
        labelled(ui, "By bone", |ui| {
            offer(
                ui,
                has_bone,
                "All it moves",
                "Every vertex on which the selected bone has weight",
                Reselect::WeightRange(f32::MIN, f32::MAX),
            );
            offer(
                ui,
                has_bone,
                "Where it leads",
                "Every vertex on which the selected bone has the largest weight",
                Reselect::Led,
            );
        });
        labelled(ui, "By weight", |ui| {
            Number::weight("The least weight to select", self.range[0]).edit(ui, &mut self.range[0]);
            ui.label("to");
            Number::weight("The most weight to select", self.range[1]).edit(ui, &mut self.range[1]);
            offer(
                ui,
                has_bone,
                "Select range",
                "The vertices on which the selected bone has some weight, within this range",
                Reselect::WeightRange(self.range[0], self.range[1]),
            );
        });
        labelled(ui, "Soft", |ui| {
            let mut is_soft = settings.softness.is_some();
            widgets::check(
                ui,
                &mut is_soft,
                "Fade out",
                "Operations fade out round the selection, along the surface",
            );
            settings.softness = is_soft.then(|| settings.softness.unwrap_or(0.03));
            settings.softness.iter_mut().for_each(|share| {
                length_slider(ui, "How far the selection fades out", share, character.size)
            });
        });
        widgets::note(ui, "Shift adds and Ctrl removes. Clicking a finding selects its vertices.");
    }
}
