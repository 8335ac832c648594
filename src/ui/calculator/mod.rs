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
use crate::editor::{Command, Edit, Editor, Outbox};
use crate::engines::Engine;
use crate::inspect;
use crate::inspect::BlendBreakdown;
use crate::model::{Influence, JointSlot, Row, VertexId, WeightsRevision};
use crate::text::length_text;

/// The working, for the viewport to draw.
pub struct Drawing {
    pub working: BlendBreakdown,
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
    trial: Option<Vec<Influence>>,
    solo: Option<JointSlot>,
    joint_filter: String,
}

impl Calculator {
    pub fn show(&mut self, ui: &mut Ui, editor: &Editor, outbox: &mut Outbox) {
        let character = &editor.character;
        let picked = character.selection.picked;
        if widgets::newly(
            &mut self.subject,
            picked.map(|vertex| (vertex, character.scene.weights_revision())),
        )
        .is_some()
        {
            (self.trial, self.solo) = (None, None);
        }
        self.drawing = picked
            .filter(|_| !self.on_scratch)
            .map(|vertex| self.work_out(editor, vertex));
        ui.horizontal(|ui| {
            let pages = [
                (
                    false,
                    "Picked vertex",
                    "The arithmetic of the picked vertex, at the current time",
                ),
                (true, "Scratch", "Blend points and weights of your own"),
            ];
            widgets::choice(ui, &mut self.on_scratch, &pages);
            if let Some(Drawing { working, .. }) = &self.drawing
                && widgets::button(
                    ui,
                    true,
                    "Copy as text",
                    "Copy the whole working, down to the keys",
                )
            {
                ui.ctx().copy_text(
                    inspect::working_text(&character.scene.rig, &character.pose(), working, true)
                        .join("\n"),
                );
                outbox.send(Command::Say("Copied the working".to_owned()));
            }
        });
        let working = self.drawing.as_ref().map(|drawing| drawing.working.clone());
        let space = ui.available_rect_before_wrap();
        egui::ScrollArea::vertical()
            .auto_shrink(false)
            .show(ui, |ui| match working {
                _ if self.on_scratch => self.scratch.show(ui),
                Some(working) => self.page(ui, editor, &working, outbox),
                None => widgets::advice(
                    ui,
                    space,
                    "Click the mesh, or a row of the weight table, to follow one vertex from \
                 its weights to its place.",
                ),
            });
    }

    fn slots(&self, editor: &Editor, vertex: VertexId) -> Vec<Influence> {
        self.trial
            .clone()
            .unwrap_or_else(|| editor.character.scene.row(vertex).used().collect())
    }

    fn work_out(&self, editor: &Editor, vertex: VertexId) -> Drawing {
        let (scene, pose) = (&editor.character.scene, editor.character.pose());
        let format = scene.influences(vertex.part()).format();
        let with = |row: &Row| {
            BlendBreakdown::new(
                &editor.character.view.scene,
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
            .map(|slots| with(&slots.into_iter().collect()));
        let stored = with(&scene.row(vertex));
        Drawing {
            stored: tried.as_ref().map(|_| stored.result()),
            working: tried.unwrap_or(stored),
        }
    }

    fn page(
        &mut self,
        ui: &mut Ui,
        editor: &Editor,
        working: &BlendBreakdown,
        outbox: &mut Outbox,
    ) {
        let (rig, vertex) = (&editor.character.scene.rig, working.vertex);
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
        figures::card(ui, |ui| sum::show(ui, &editor.character, working));
        for reason in &working.ignored {
            ui.colored_label(
                theme::error(),
                format!("Left out: {}.", editor.character.names.within(reason)),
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
        matrices::show(ui, editor, working);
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
            let Influence { joint, weight } = slots[at];
            let name = character.slot_name(vertex.part(), joint);
            ui.horizontal(|ui| {
                let width = ui.available_width() - 128.0;
                match skin.node(joint) {
                    Some(bone) => widgets::bone(ui, character, bone, width, theme::text()),
                    None => widgets::name(ui, &name, width, theme::error()),
                };
                if let Some(change) =
                    Number::weight(&format!("Try a weight for {name}"), weight).show(ui)
                {
                    try_weight(&mut slots, at, change.value, editor.settings.auto_normalize);
                    (self.trial, self.solo) = (Some(slots.clone()), None);
                }
                let solo = ui
                    .add(egui::Button::new("Solo").selected(self.solo == Some(joint)))
                    .accessible_name(format!("Solo {name}"));
                if solo
                    .on_hover_text("Show the vertex under this influence alone, without editing")
                    .clicked()
                {
                    self.solo = Some(joint).filter(|_| self.solo != Some(joint));
                }
            });
        }
        ui.horizontal(|ui| {
            if let Some(joint) =
                widgets::influence_menu(ui, character, vertex, skin, &mut self.joint_filter)
                    .filter(|&joint| slots.iter().all(|each| each.joint != joint))
            {
                self.trial = Some([&slots[..], &[Influence { joint, weight: 0.0 }]].concat());
            }
            if widgets::button(
                ui,
                self.trial.is_some(),
                "Apply",
                "Give the vertex the tried weights, as one undo step",
            ) {
                outbox.send(Edit::SetRow {
                    vertex,
                    row: slots.iter().copied().collect(),
                });
            }
            if widgets::button(
                ui,
                self.trial.is_some(),
                "Revert",
                "Go back to the stored weights",
            ) {
                self.trial = None;
            }
            let moved = self
                .drawing
                .as_ref()
                .and_then(|drawing| Some(drawing.stored?.distance(drawing.working.result())));
            widgets::note(
                ui,
                moved.map_or("Nothing changes until you apply.".to_owned(), |metres| {
                    format!("It would move {}.", length_text(metres))
                }),
            );
        });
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
        character.size,
    );
    let colour = match blame {
        Blame::Nothing => theme::text(),
        Blame::LinearBlending => theme::accent(),
        _ => theme::warning(),
    };
    ui.add(egui::Label::new(RichText::new(character.names.within(&sentence)).color(colour)).wrap());
}

fn try_weight(slots: &mut [Influence], at: usize, weight: f32, normalize: bool) {
    slots
        .iter_mut()
        .filter(|each| !each.weight.is_finite())
        .for_each(|each| each.weight = 0.0);
    slots[at].weight = 0.0;
    let (others, count) = (
        slots.iter().map(|each| each.weight).sum::<f32>(),
        slots.len() as f32 - 1.0,
    );
    for each in slots.iter_mut().filter(|_| normalize) {
        each.weight = (1.0 - weight)
            * if others > 0.0 {
                each.weight / others
            } else {
                count.recip()
            };
    }
    slots[at].weight = weight;
}
