//! The numbers of each operation, and their forms.

use egui::Ui;

use super::verb::Verb;
use crate::animation::BodySide;
use crate::editor::{Command, Editor, Outbox, Scope};
use crate::model::NodeId;
use crate::ops::{Operation, mirror_direction};
use crate::ui::theme;
use crate::ui::widgets;
use crate::ui::widgets::{Number, choice, labelled};

#[derive(Clone, Copy, PartialEq)]
struct Overruled {
    suggested: BodySide,
    chosen: BodySide,
}

pub struct Parameters {
    smoothing: f32,
    passes: usize,
    threshold: f32,
    limit: usize,
    fit: bool,
    move_to: Option<NodeId>,
    move_share: f32,
    /// `None` for the axis that runs across the body.
    axis: Option<usize>,
    /// The user's choice, with the suggestion that it overruled. It lapses when the suggestion
    /// changes.
    mirror_from: Option<Overruled>,
}

impl Default for Parameters {
    fn default() -> Self {
        Self {
            smoothing: 1.0,
            passes: 2,
            threshold: 0.01,
            limit: 4,
            fit: true,
            move_to: None,
            move_share: 1.0,
            axis: None,
            mirror_from: None,
        }
    }
}

impl Parameters {
    /// Or what the user must do first.
    pub fn operation(&self, verb: Verb, editor: &Editor) -> Result<Operation, &'static str> {
        let bone = editor.character.view.selection.bone;
        Ok(match verb {
            Verb::Hammer | Verb::Rigid | Verb::Paste if editor.usual_scope() == Scope::Visible => {
                return Err("Select some vertices first.");
            }
            Verb::Transfer => return Err("Choose a source first."),
            Verb::Normalize => Operation::Normalize,
            Verb::Hammer => Operation::Hammer,
            Verb::Rigid => Operation::Rigid(bone),
            Verb::Unify => Operation::UnifySeams,
            Verb::Paste => Operation::Paste(
                editor
                    .copied_weights()
                    .ok_or("Copy the weights of a vertex first.")?
                    .clone(),
            ),
            Verb::Smooth => Operation::Smooth {
                amount: self.smoothing,
                rounds: self.passes,
            },
            Verb::Prune => Operation::Prune {
                below: self.threshold,
            },
            Verb::Limit => Operation::Limit {
                count: self.limit,
                fit: self.fit,
            },
            Verb::Move => Operation::Move {
                from: bone.ok_or("Select the bone that gives up its weight.")?,
                to: self
                    .move_to
                    .ok_or("Choose the bone that gets the weight.")?,
                share: self.move_share,
            },
            Verb::Mirror => Operation::Mirror {
                axis: self.axis(editor),
                from: self.mirror_side(editor),
            },
        })
    }

    fn axis(&self, editor: &Editor) -> usize {
        self.axis.unwrap_or(editor.character.derived.sides.axis)
    }

    fn mirror_side(&self, editor: &Editor) -> BodySide {
        let suggested = editor.side_to_mirror_from();
        self.mirror_from
            .filter(|choice| choice.suggested == suggested)
            .map_or(suggested, |choice| choice.chosen)
    }

    pub fn form(&mut self, ui: &mut Ui, verb: Verb, editor: &Editor, outbox: &mut Outbox) {
        match verb {
            Verb::Prune => labelled(ui, "Below weight", |ui| {
                let number = Number::new("Prune the weights below this", self.threshold)
                    .range(0.001..=0.5)
                    .steps(0.001, 3);
                widgets::slide(ui, number, &mut self.threshold, true);
            }),
            Verb::Limit => self.limit_form(ui),
            Verb::Smooth => self.smooth_form(ui),
            Verb::Mirror => self.mirror_form(ui, editor),
            Verb::Move => self.move_form(ui, editor),
            Verb::Rigid => labelled(ui, "To bone", |ui| {
                selected_bone(ui, editor, "The strongest in the selection")
            }),
            Verb::Paste => labelled(ui, "From", |ui| {
                let has_pick = editor.character.view.selection.picked.is_some();
                if widgets::button(
                    ui,
                    has_pick,
                    "Copy the picked vertex",
                    "Remember the weights of the picked vertex",
                ) {
                    outbox.send(Command::CopyWeights);
                }
            }),
            Verb::Normalize | Verb::Hammer | Verb::Unify | Verb::Transfer => {}
        }
    }

    fn limit_form(&mut self, ui: &mut Ui) {
        labelled(ui, "At most", |ui| {
            widgets::count(
                ui,
                "How many bones to leave on a vertex",
                &mut self.limit,
                64,
            );
            ui.weak("bones on a vertex");
        });
        let methods = [
            (
                true,
                "Best fit",
                "Keep the bones and weights that best reproduce the motion in the clips",
            ),
            (
                false,
                "Largest",
                "Keep the largest weights, and normalize them",
            ),
        ];
        labelled(ui, "Keep", |ui| choice(ui, &mut self.fit, &methods));
    }

    fn smooth_form(&mut self, ui: &mut Ui) {
        labelled(ui, "Strength", |ui| {
            widgets::percent(
                ui,
                "How far each pass blends",
                &mut self.smoothing,
                -100.0..=100.0,
            );
            ui.weak("Below zero, it sharpens.");
        });
        labelled(ui, "Repeat", |ui| {
            widgets::count(ui, "How many passes to make", &mut self.passes, 100);
            ui.weak("times");
        });
    }

    fn move_form(&mut self, ui: &mut Ui, editor: &Editor) {
        let character = &editor.character;
        labelled(ui, "From bone", |ui| {
            selected_bone(ui, editor, "None is selected")
        });
        labelled(ui, "To bone", |ui| {
            let menu = egui::ComboBox::from_id_salt("receiving bone")
                .width(ui.available_width() - 10.0)
                .truncate()
                .selected_text(
                    self.move_to
                        .map_or("Choose a bone", |bone| character.derived.names.of(bone)),
                );
            let menu = menu.show_ui(ui, |ui| {
                for bone in character.scene.rig.bones() {
                    ui.selectable_value(
                        &mut self.move_to,
                        Some(bone),
                        character.derived.names.of(bone),
                    );
                }
            });
            menu.response
                .accessible_name("The bone that receives")
                .on_hover_text("The bone that gets the weight");
        });
        labelled(ui, "Amount", |ui| {
            widgets::percent(
                ui,
                "How much of the weight to move",
                &mut self.move_share,
                0.0..=100.0,
            );
            ui.weak("of its weight");
        });
    }

    fn mirror_form(&mut self, ui: &mut Ui, editor: &Editor) {
        let mut axis = self.axis(editor);
        let mut from = self.mirror_side(editor);
        let names = [BodySide::Left, BodySide::Right]
            .map(|side| mirror_direction(&editor.character.derived.sides, axis, side));
        let tip = "The sides are the character's own. It starts from the side that you selected, \
             or edited last";
        let directions = [
            (BodySide::Left, &names[0][..], tip),
            (BodySide::Right, &names[1][..], tip),
        ];
        if labelled(ui, "Direction", |ui| choice(ui, &mut from, &directions)) {
            self.mirror_from = Some(Overruled {
                suggested: editor.side_to_mirror_from(),
                chosen: from,
            });
        }
        let tip = "The axis of the bind pose that runs from one side to the other";
        if labelled(ui, "Axis", |ui| {
            choice(
                ui,
                &mut axis,
                &[(0, "X", tip), (1, "Y", tip), (2, "Z", tip)],
            )
        }) {
            self.axis = Some(axis);
        }
    }
}

fn selected_bone(ui: &mut Ui, editor: &Editor, without: &str) {
    match editor.character.view.selection.bone {
        Some(bone) => widgets::bone(
            ui,
            &editor.character,
            bone,
            ui.available_width(),
            theme::text(),
        ),
        None => ui.weak(without),
    };
}
