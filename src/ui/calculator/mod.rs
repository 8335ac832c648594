//! The skinning arithmetic of the picked vertex.

mod figures;
mod matrices;
mod scratch;
mod sum;

use egui::{RichText, Ui};
use glam::Vec3;
use scratch::Scratch;

use super::theme;
use super::widgets;
use super::widgets::Number;
use crate::checks;
use crate::checks::Blame;
use crate::editor::{Command, EditCommand, Editor, Outbox};
use crate::engines::Engine;
use crate::inspect;
use crate::inspect::BlendBreakdown;
use crate::model::{Influence, JointSlot, Row, Skin, VertexId, WeightsRevision};
use crate::text::length_text;

/// The room for a weight's field and its Solo button.
const CONTROLS_WIDTH: f32 = 128.0;

/// The breakdown of the picked vertex, for the viewport to draw.
pub struct Drawing {
    pub breakdown: BlendBreakdown,
    /// Where the stored weights put the vertex, while others are being tried.
    pub stored: Option<Vec3>,
}

#[derive(Default)]
pub struct Calculator {
    pub drawing: Option<Drawing>,
    on_scratch: bool,
    scratch: Scratch,
    /// The vertex and weights that `trial` and `solo` were made for.
    subject: Option<(VertexId, WeightsRevision)>,
    /// The weights that are being tried in place of the stored ones.
    trial: Option<Vec<Influence>>,
    /// The influence that is shown alone.
    solo: Option<JointSlot>,
    joint_filter: String,
}

impl Calculator {
    pub fn show(&mut self, ui: &mut Ui, editor: &Editor, outbox: &mut Outbox) {
        let character = &editor.character;
        let picked = character.view.selection.picked;
        let subject = picked.map(|vertex| (vertex, character.scene.weights_revision()));
        if widgets::newly(&mut self.subject, subject).is_some() {
            self.trial = None;
            self.solo = None;
        }
        self.drawing = if self.on_scratch {
            None
        } else {
            picked.map(|vertex| self.work_out(editor, vertex))
        };
        ui.horizontal(|ui| self.toolbar(ui, editor, outbox));
        let breakdown = self
            .drawing
            .as_ref()
            .map(|drawing| drawing.breakdown.clone());
        let space = ui.available_rect_before_wrap();
        egui::ScrollArea::vertical()
            .auto_shrink(false)
            .show(ui, |ui| match breakdown {
                _ if self.on_scratch => self.scratch.show(ui),
                Some(breakdown) => self.page(ui, editor, &breakdown, outbox),
                None => widgets::advice(
                    ui,
                    space,
                    "Click the mesh, or a row of the weight table, to follow one vertex from \
                 its weights to its place.",
                ),
            });
    }

    fn toolbar(&mut self, ui: &mut Ui, editor: &Editor, outbox: &mut Outbox) {
        let character = &editor.character;
        let pages = [
            (
                false,
                "Picked vertex",
                "The arithmetic of the picked vertex, at the current time",
            ),
            (true, "Scratch", "Blend points and weights of your own"),
        ];
        widgets::choice(ui, &mut self.on_scratch, &pages);
        let tip = "Copy the whole working, down to the keys";
        if let Some(Drawing { breakdown, .. }) = &self.drawing
            && widgets::button(ui, true, "Copy as text", tip)
        {
            let lines =
                inspect::breakdown_text(&character.scene.rig, &character.pose(), breakdown, true);
            ui.ctx().copy_text(lines.join("\n"));
            outbox.send(Command::Say("Copied the working".to_owned()));
        }
    }

    /// The tried weights, or else the stored ones.
    fn slots(&self, editor: &Editor, vertex: VertexId) -> Vec<Influence> {
        self.trial
            .clone()
            .unwrap_or_else(|| editor.character.scene.row(vertex).used().collect())
    }

    fn work_out(&self, editor: &Editor, vertex: VertexId) -> Drawing {
        let scene = &editor.character.scene;
        let pose = editor.character.pose();
        let format = scene.influences(vertex.part()).format();
        let break_down = |row: &Row| {
            BlendBreakdown::new(
                &editor.character.derived.engine_view.scene,
                &pose,
                vertex,
                &editor.settings.engine.read(row, format),
                editor.settings.method,
            )
        };
        let soloed = self
            .solo
            .map(|joint| vec![Influence { joint, weight: 1.0 }]);
        let tried = soloed
            .or_else(|| self.trial.clone())
            .map(|slots| break_down(&slots.into_iter().collect()));
        let stored = break_down(&scene.row(vertex));
        Drawing {
            stored: tried.as_ref().map(|_| stored.result()),
            breakdown: tried.unwrap_or(stored),
        }
    }

    fn page(
        &mut self,
        ui: &mut Ui,
        editor: &Editor,
        breakdown: &BlendBreakdown,
        outbox: &mut Outbox,
    ) {
        let rig = &editor.character.scene.rig;
        let vertex = breakdown.vertex;
        widgets::name(
            ui,
            &format!(
                "Vertex {} of {}",
                vertex.index(),
                rig.part_label(vertex.part())
            ),
            ui.available_width(),
            theme::strong(),
        );
        figures::card(ui, |ui| sum::show(ui, &editor.character, breakdown));
        for reason in &breakdown.ignored {
            ui.colored_label(
                theme::error(),
                format!(
                    "Left out: {}.",
                    editor.character.derived.names.within(reason)
                ),
            );
        }
        let engine = editor.settings.engine;
        if engine != Engine::GLTF {
            widgets::note(
                ui,
                format!(
                    "This is the sum as {} works it out. {}.",
                    engine.label,
                    engine.describe()
                ),
            );
        }
        verdict(ui, editor, vertex);
        ui.separator();
        self.weights(ui, editor, vertex, outbox);
        ui.separator();
        matrices::show(ui, editor, breakdown);
    }

    fn weights(&mut self, ui: &mut Ui, editor: &Editor, vertex: VertexId, outbox: &mut Outbox) {
        let character = &editor.character;
        let Some(skin) = character.scene.rig.skin_of(vertex.part()) else {
            widgets::note(
                ui,
                "This mesh is rigid: it has no weights, and follows its node.",
            );
            return;
        };
        widgets::heading(ui, "Try other weights");
        let mut slots = self.slots(editor, vertex);
        for at in 0..slots.len() {
            ui.horizontal(|ui| self.weight_row(ui, editor, vertex, skin, &mut slots, at));
        }
        ui.horizontal(|ui| {
            let added =
                widgets::influence_menu(ui, character, vertex, skin, &mut self.joint_filter);
            if let Some(joint) = added
                && slots.iter().all(|each| each.joint != joint)
            {
                self.trial = Some([&slots[..], &[Influence { joint, weight: 0.0 }]].concat());
            }
            self.trial_buttons(ui, vertex, &slots, outbox);
        });
    }

    fn weight_row(
        &mut self,
        ui: &mut Ui,
        editor: &Editor,
        vertex: VertexId,
        skin: &Skin,
        slots: &mut [Influence],
        at: usize,
    ) {
        let character = &editor.character;
        let Influence { joint, weight } = slots[at];
        let name = character.slot_name(vertex.part(), joint);
        let width = ui.available_width() - CONTROLS_WIDTH;
        match skin.node(joint) {
            Some(bone) => widgets::bone(ui, character, bone, width, theme::text()),
            None => widgets::name(ui, &name, width, theme::error()),
        };
        if let Some(change) = Number::weight(&format!("Try a weight for {name}"), weight).show(ui) {
            try_weight(slots, at, change.value, editor.settings.auto_normalize);
            self.trial = Some(slots.to_vec());
            self.solo = None;
        }
        let is_solo = self.solo == Some(joint);
        let solo = ui
            .add(egui::Button::new("Solo").selected(is_solo))
            .accessible_name(format!("Solo {name}"))
            .on_hover_text("Show the vertex under this influence alone, without editing");
        if solo.clicked() {
            self.solo = if is_solo { None } else { Some(joint) };
        }
    }

    fn trial_buttons(
        &mut self,
        ui: &mut Ui,
        vertex: VertexId,
        slots: &[Influence],
        outbox: &mut Outbox,
    ) {
        let is_trying = self.trial.is_some();
        let tip = "Give the vertex the tried weights, as one undo step";
        if widgets::button(ui, is_trying, "Apply", tip) {
            let row = slots.iter().copied().collect();
            outbox.send(EditCommand::SetRow { vertex, row });
        }
        if widgets::button(ui, is_trying, "Revert", "Go back to the stored weights") {
            self.trial = None;
        }
        let effect = match &self.drawing {
            Some(Drawing {
                breakdown,
                stored: Some(stored),
            }) => {
                let metres = stored.distance(breakdown.result());
                format!("It would move {}.", length_text(metres))
            }
            _ => "Nothing changes until you apply.".to_owned(),
        };
        widgets::note(ui, effect);
    }
}

fn verdict(ui: &mut Ui, editor: &Editor, vertex: VertexId) {
    let character = &editor.character;
    let Some(findings) = editor.findings().0 else {
        ui.weak("Still looking for faults…");
        return;
    };
    let (blame, sentence) = checks::verdict(
        &character.scene,
        &findings,
        &character.pose(),
        vertex,
        character.derived.size,
    );
    let colour = match blame {
        Blame::Nothing => theme::text(),
        Blame::LinearBlending => theme::accent(),
        _ => theme::warning(),
    };
    ui.add(
        egui::Label::new(RichText::new(character.derived.names.within(&sentence)).color(colour))
            .wrap(),
    );
}

/// Sets one weight. With `normalize`, the others share the rest in their present proportions.
fn try_weight(slots: &mut [Influence], at: usize, weight: f32, normalize: bool) {
    for each in slots.iter_mut() {
        if !each.weight.is_finite() {
            each.weight = 0.0;
        }
    }
    slots[at].weight = 0.0;
    if normalize {
        let others_total: f32 = slots.iter().map(|each| each.weight).sum();
        let others_count = slots.len() as f32 - 1.0;
        for each in slots.iter_mut() {
            let share = if others_total > 0.0 {
                each.weight / others_total
            } else {
                others_count.recip()
            };
            each.weight = (1.0 - weight) * share;
        }
    }
    slots[at].weight = weight;
}
