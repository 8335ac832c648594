//! The skinning arithmetic of the picked vertex.

use egui::{CollapsingHeader, Color32, RichText, Ui};
use glam::{Mat4, Vec3};

use super::scratch::Scratch;
use super::theme;
use super::vertex_editor::joint_menu;
use super::widgets::{self, Number};
use crate::diagnostics::{self, Blame};
use crate::editor::{Command, Edit, Editor, Outbox};
use crate::pose::{self, Engine, Method, Term, Working, format_matrix, format_numbers};
use crate::scene::{Influence, JointSlot, NodeId, Revision, Row, VertexId, length_text};

/// The working, for the viewport to draw.
pub struct Drawing {
    pub working: Working,
    /// Where the stored weights put the vertex, while others are being tried.
    pub stored: Option<Vec3>,
}

#[derive(Default)]
pub struct Calculator {
    pub drawing: Option<Drawing>,
    on_scratch: bool,
    scratch: Scratch,
    /// The vertex and weights that `trial` and `solo` were made for.
    subject: Option<(VertexId, Revision)>,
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
        self.drawing = picked.filter(|_| !self.on_scratch).map(|vertex| self.work_out(editor, vertex));
        ui.horizontal(|ui| {
            let pages = [
                (false, "Picked vertex", "The arithmetic of the picked vertex, at the current time"),
                (true, "Scratch", "Blend points and weights of your own"),
            ];
            widgets::choice(ui, &mut self.on_scratch, &pages);
            if let Some(Drawing { working, .. }) = &self.drawing
                && widgets::button(ui, true, "Copy as text", "Copy the whole working, down to the keys")
            {
                ui.ctx().copy_text(
                    pose::working_text(&character.scene.rig, &character.pose(), working, true).join("\n"),
                );
                outbox.send(Command::Say("Copied the working".to_owned()));
            }
        });
        let working = self.drawing.as_ref().map(|drawing| drawing.working.clone());
        let space = ui.available_rect_before_wrap();
        egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| match working {
            _ if self.on_scratch => self.scratch.show(ui),
            Some(working) => self.page(ui, editor, &working, outbox),
            None => widgets::advice(ui, space, "Click the mesh, or a row of the weight table, to follow one vertex from its weights to its place."),
        });
    }

    fn slots(&self, editor: &Editor, vertex: VertexId) -> Vec<Influence> {
        self.trial.clone().unwrap_or_else(|| editor.character.scene.row(vertex).used().collect())
    }

    fn work_out(&self, editor: &Editor, vertex: VertexId) -> Drawing {
        let (scene, pose) = (&editor.character.scene, editor.character.pose());
        let format = scene.influences(vertex.part()).format();
        let with = |row: &Row| {
            Working::new(
                &editor.character.view.scene,
                &pose,
                vertex,
                &editor.settings.engine.read(row, format),
                editor.settings.method,
            )
        };
        let soloed = self.solo.map(|joint| vec![Influence { joint, weight: 1.0 }]);
        let tried = soloed.or_else(|| self.trial.clone()).map(|slots| with(&slots.into_iter().collect()));
        let stored = with(&scene.row(vertex));
        Drawing { stored: tried.as_ref().map(|_| stored.result()), working: tried.unwrap_or(stored) }
    }

    fn page(&mut self, ui: &mut Ui, editor: &Editor, working: &Working, outbox: &mut Outbox) {
        let (rig, vertex) = (&editor.character.scene.rig, working.vertex);
        widgets::name(
            ui,
            &format!("Vertex {} of {}", vertex.index(), rig.part_label(vertex.part())),
            ui.available_width(),
            theme::strong(),
        );
        verdict(ui, editor, vertex);
        card(ui, |ui| {
            vector(ui, "Position, mesh space", working.stored_position, theme::text());
            if !rig.surface_of(vertex.part()).morphs.deltas.is_empty() {
                vector(ui, "+ morph offset", working.morph_offset, theme::text());
            }
        });
        self.weights(ui, editor, vertex, outbox);
        if editor.settings.engine != Engine::GLTF {
            widgets::note(
                ui,
                format!(
                    "Worked as {} does. {}.",
                    editor.settings.engine.label,
                    editor.settings.engine.describe()
                ),
            );
        }
        working.ignored.iter().for_each(|reason| _ = ui.colored_label(theme::error(), reason));
        card(ui, |ui| result(ui, editor, working));
        for (at, term) in working.terms.iter().enumerate() {
            ui.push_id((at, term.node), |ui| card(ui, |ui| steps(ui, editor, term)));
        }
    }

    fn weights(&mut self, ui: &mut Ui, editor: &Editor, vertex: VertexId, outbox: &mut Outbox) {
        let character = &editor.character;
        let Some(skin) = character.scene.rig.skin_of(vertex.part()) else {
            widgets::note(ui, "This mesh is rigid: it has no weights, and follows its node.");
            return;
        };
        let mut slots = self.slots(editor, vertex);
        for at in 0..slots.len() {
            let Influence { joint, weight } = slots[at];
            let name = character.scene.rig.joint_label(vertex.part(), joint);
            ui.horizontal(|ui| {
                widgets::swatch(ui, widgets::bone_colour(character, skin.node(joint)));
                widgets::name(ui, &name, ui.available_width() - 128.0, theme::text());
                if let Some(change) = Number::weight(&format!("Try a weight for {name}"), weight).show(ui) {
                    try_weight(&mut slots, at, change.value, editor.settings.auto_normalize);
                    (self.trial, self.solo) = (Some(slots.clone()), None);
                }
                let solo = ui
                    .add(egui::Button::new("Solo").selected(self.solo == Some(joint)))
                    .accessible_name(format!("Solo {name}"));
                if solo.on_hover_text("Show the vertex under this influence alone, without editing").clicked()
                {
                    self.solo = Some(joint).filter(|_| self.solo != Some(joint));
                }
            });
        }
        ui.horizontal(|ui| {
            if let Some(joint) = joint_menu(ui, editor, vertex, skin, &mut self.joint_filter)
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
                outbox.send(Edit::SetRow { vertex, row: slots.iter().copied().collect() });
            }
            if widgets::button(ui, self.trial.is_some(), "Revert", "Go back to the stored weights") {
                self.trial = None;
            }
            let moved = self
                .drawing
                .as_ref()
                .and_then(|drawing| Some(drawing.stored?.distance(drawing.working.result())));
            widgets::note(
                ui,
                moved.map_or("Trying edits nothing".to_owned(), |metres| {
                    format!("Would move {}", length_text(metres))
                }),
            );
        });
    }
}

fn verdict(ui: &mut Ui, editor: &Editor, vertex: VertexId) {
    let character = &editor.character;
    let Some(findings) = editor.findings().0 else {
        ui.weak("The verdict follows the diagnosis.");
        return;
    };
    let (blame, sentence) =
        diagnostics::verdict(&character.scene, &findings, &character.pose(), vertex, character.size);
    let colour = match blame {
        Blame::Nothing => theme::text(),
        Blame::LinearBlending => theme::accent(),
        _ => theme::warning(),
    };
    ui.add(egui::Label::new(RichText::new(sentence).color(colour)).wrap());
}

fn try_weight(slots: &mut [Influence], at: usize, weight: f32, normalize: bool) {
    slots.iter_mut().filter(|each| !each.weight.is_finite()).for_each(|each| each.weight = 0.0);
    slots[at].weight = 0.0;
    let (others, count) = (slots.iter().map(|each| each.weight).sum::<f32>(), slots.len() as f32 - 1.0);
    for each in slots.iter_mut().filter(|_| normalize) {
        each.weight = (1.0 - weight) * if others > 0.0 { each.weight / others } else { count.recip() };
    }
    slots[at].weight = weight;
}

fn result(ui: &mut Ui, editor: &Editor, working: &Working) {
    let character = &editor.character;
    for term in &working.terms {
        let name = character.scene.rig.nodes.label(term.node);
        vector(ui, &format!("Share of {name}"), term.share, theme::text());
    }
    numbers(
        ui,
        "Weight total",
        &[working.total],
        if (working.total - 1.0).abs() > 1e-5 { theme::error() } else { theme::text() },
    );
    if let Some((missing, anchor)) = working.pull {
        vector(ui, &format!("Missing {missing:.4} pulls to"), anchor, theme::error());
    }
    ui.separator();
    let emphasis = |method| if working.method == method { theme::strong() } else { theme::weak() };
    vector(ui, "LBS, world space", working.lbs, emphasis(Method::Lbs));
    vector(ui, "DQS, world space", working.dqs, emphasis(Method::Dqs));
    line(ui, "LBS to DQS", &length_text(working.lbs.distance(working.dqs)), theme::weak());
    if let Some((stored, skinned)) = working.stored_normal.zip(working.normal) {
        vector(ui, "Normal, mesh space", stored, theme::weak());
        vector(ui, "Normal, world space", skinned, theme::weak());
    }
}

fn steps(ui: &mut Ui, editor: &Editor, term: &Term) {
    let character = &editor.character;
    ui.horizontal(|ui| {
        widgets::swatch(ui, widgets::bone_colour(character, Some(term.node)));
        widgets::name(ui, character.scene.rig.nodes.label(term.node), ui.available_width(), theme::strong());
    });
    matrix(ui, "Inverse bind matrix: mesh space → joint space", &term.joint_from_mesh);
    matrix(ui, "Joint world matrix: joint space → world space", &term.world_from_joint);
    let unfolded = CollapsingHeader::new(RichText::new("as a chain of local transforms").small())
        .show(ui, |ui| chain(ui, editor, term.node));
    unfolded.header_response.on_hover_text("Unfold the matrices whose product this is, root first");
    matrix(ui, "Their product: mesh space → world space", &term.world_from_mesh);
    vector(ui, "Point, world space", term.point, theme::text());
    vector(ui, &format!("× weight {:.4}", term.weight), term.share, theme::strong());
}

fn chain(ui: &mut Ui, editor: &Editor, joint: NodeId) {
    let rig = &editor.character.scene.rig;
    egui::ScrollArea::horizontal().show(ui, |ui| {
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        for link in pose::chain(rig, &editor.character.pose(), joint) {
            let (name, parent) = (
                rig.nodes.label(link.node),
                rig.nodes[link.node].parent.map_or("world", |parent| rig.nodes.label(parent)),
            );
            ui.label(RichText::new(format!("{name} space → {parent} space")).small().color(theme::accent()));
            ui.monospace(link.lines().join("\n"));
            for blend in &link.played {
                let title = RichText::new(format!("keys of {name}'s {}", blend.property.name())).small();
                let keys = CollapsingHeader::new(title).show_unindented(ui, |ui| {
                    ui.label(RichText::new(blend.lines().join("\n")).font(egui::FontId::monospace(9.5)))
                });
                keys.header_response.on_hover_text("The two keys and the factor that gave this value");
            }
        }
    });
}

fn card(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    theme::card().show(ui, |ui| {
        ui.set_width(ui.available_width());
        ui.spacing_mut().item_spacing.y = 2.0;
        contents(ui);
    });
}

/// A label at the left and figures at the right, so that the columns of all lines align.
fn line(ui: &mut Ui, label: &str, figures: &str, colour: Color32) {
    let (mut rect, response) =
        ui.allocate_exact_size(egui::vec2(ui.available_width(), 14.0), egui::Sense::hover());
    let written =
        ui.painter().text(rect.right_center(), egui::Align2::RIGHT_CENTER, figures, theme::NUMBERS, colour);
    widgets::cut_right(&mut rect, written.width());
    widgets::elided(ui.painter(), rect, egui::Align2::LEFT_CENTER, label, theme::SMALL, theme::weak());
    let spoken = || format!("{label}: {}", figures.split_whitespace().collect::<Vec<_>>().join(" "));
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Label, true, spoken()));
}

fn numbers(ui: &mut Ui, label: &str, numbers: &[f32], colour: Color32) {
    line(ui, label, &format_numbers(numbers), colour);
}

fn vector(ui: &mut Ui, label: &str, vector: Vec3, colour: Color32) {
    numbers(ui, label, &vector.to_array(), colour);
}

fn matrix(ui: &mut Ui, title: &str, matrix: &Mat4) {
    ui.label(RichText::new(title).small().color(theme::accent()));
    format_matrix(matrix).iter().for_each(|row| line(ui, "", row, theme::text()));
}
