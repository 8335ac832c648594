//! Sliders for a VRM's expressions and for the morph targets.

use egui::Ui;

use crate::animation::Pose;
use crate::editor::{Cached, Editor, Outbox, PoseCommand};
use crate::model::{MorphControl, Revision, Rig};
use crate::text::listed;
use crate::ui::theme;
use crate::ui::widgets;
use crate::ui::widgets::Number;

#[derive(Default)]
pub struct Morphs {
    filter: String,
    targets: Cached<Revision, Vec<MorphControl>>,
}

impl Morphs {
    pub fn show(&mut self, ui: &mut Ui, editor: &Editor, outbox: &mut Outbox) {
        let rig = &editor.character.scene.rig;
        let targets = self
            .targets
            .get(rig.revision, || MorphControl::by_name(rig));
        if targets.is_empty() {
            return;
        }
        ui.separator();
        let heading = ui.horizontal(|ui| {
            widgets::heading(ui, "Morphs");
            widgets::filter(ui, &mut self.filter, "Filter morphs")
        });
        let pose = editor.character.pose();
        let expressions = MorphControl::expressions(rig);
        let mut is_any_listed = false;
        for (title, kind, controls) in [
            ("Expressions", "Expression", &expressions[..]),
            ("Morph targets", "Morph", &targets[..]),
        ] {
            let mut matching = controls
                .iter()
                .filter(|each| each.name.to_lowercase().contains(&heading.inner))
                .peekable();
            is_any_listed |= matching.peek().is_some();
            if matching.peek().is_some() && !rig.expressions.is_empty() {
                widgets::note(ui, title);
            }
            for control in matching {
                if let Some(value) = slider(ui, rig, &pose, kind, control) {
                    outbox.send(PoseCommand::MorphWeights(control.at(value)));
                }
            }
        }
        if !is_any_listed {
            widgets::note(ui, "No morph has that in its name.");
        }
    }
}

/// Gives the new value if it was changed.
fn slider(ui: &mut Ui, rig: &Rig, pose: &Pose, kind: &str, control: &MorphControl) -> Option<f32> {
    let size = egui::vec2(ui.available_width(), theme::ROW_HEIGHT);
    if !ui.is_rect_visible(egui::Rect::from_min_size(ui.cursor().min, size)) {
        ui.allocate_space(size);
        return None;
    }
    let before = control.value(&pose.morph_weights);
    let mut value = before;
    ui.horizontal(|ui| {
        let free = ui.available_width() - 84.0;
        widgets::name(ui, &control.name, free * 0.55, theme::text());
        ui.spacing_mut().slider_width = free * 0.45;
        let slider = egui::Slider::new(&mut value, 0.0..=1.0)
            .show_value(false)
            .clamping(egui::SliderClamping::Edits);
        ui.add(slider)
            .accessible_name(format!("Slide {}", control.name))
            .on_hover_ui(|ui| {
                ui.label(slider_tip(rig, control));
            });
        Number::new(&format!("{kind} {}", control.name), value)
            .range(-10.0..=10.0)
            .edit(ui, &mut value);
    });
    (value != before && !value.is_nan()).then_some(value)
}

fn slider_tip(rig: &Rig, control: &MorphControl) -> String {
    let mut meshes: Vec<&str> = control
        .bindings
        .iter()
        .map(|each| rig.nodes.label(each.node))
        .collect();
    meshes.dedup();
    format!(
        "How much of this shape to add. It moves {}",
        listed(meshes.into_iter())
    )
}
