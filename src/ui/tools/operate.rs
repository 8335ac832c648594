//! Operations and their parameters. Changing a parameter just after its operation makes that operation again.

use egui::Ui;

use super::scope;
use crate::edit::{Operation, Transfer, mirror_direction};
use crate::editor::{Command, Edit, Editor, Scope, TransferSource};
use crate::pose::BodySide;
use crate::scene::{NodeId, count_vertices};
use crate::ui::dialogs::Purpose;
use crate::ui::inspector::Surroundings;
use crate::ui::widgets::{self, Number, choice};

const AXES: [&str; 3] = ["X", "Y", "Z"];
const BUTTON_WIDTH: f32 = 84.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verb {
    Normalize,
    Hammer,
    Rigid,
    Unify,
    Paste,
    Smooth,
    Prune,
    Limit,
    Move,
    Mirror,
}

impl Verb {
    pub const fn tip(self) -> &'static str {
        match self {
            Self::Normalize => {
                "Scale the weights to total 1. A vertex with no weight takes that of the surface round it or, on a detached piece, of the nearest surface or bone"
            }
            Self::Hammer => "Give the selection the weights that its neighbours suggest",
            Self::Rigid => {
                "Put the selection wholly on the selected bone or, without one, on the bone that leads there"
            }
            Self::Unify => "Give the copies of each vertex one set of weights",
            Self::Paste => "Give the selection the copied weights",
            Self::Smooth => "Blend each vertex's weights with its neighbours'",
            Self::Prune => "Drop the weights below a threshold",
            Self::Limit => "Leave at most this many influences on a vertex",
            Self::Move => "Hand the selected bone's weight to another bone",
            Self::Mirror => {
                "Copy the weights across the middle, onto the opposite bones. With a selection, only it and what lies across from it"
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
struct Overruled {
    suggested: BodySide,
    chosen: BodySide,
}

#[derive(Clone, PartialEq)]
pub struct Operate {
    smoothing: f32,
    rounds: usize,
    threshold: f32,
    limit: usize,
    fit: bool,
    move_to: Option<NodeId>,
    move_share: f32,
    /// `None` for the axis that runs across the body.
    axis: Option<usize>,
    /// The user's choice, with the suggestion that it overruled. It lapses when the suggestion changes.
    mirror_from: Option<Overruled>,
    /// A percentage of the source's size, and degrees.
    transfer_limits: [f32; 2],
    last: Option<Verb>,
}

impl Default for Operate {
    fn default() -> Self {
        let transfer_limits = [Transfer::DISTANCE * 100.0, Transfer::ANGLE_DEGREES];
        Self {
            smoothing: 1.0,
            rounds: 2,
            threshold: 0.01,
            limit: 4,
            fit: true,
            move_to: None,
            move_share: 1.0,
            axis: None,
            mirror_from: None,
            transfer_limits,
            last: None,
        }
    }
}

impl Operate {
    /// Or what it still needs.
    pub fn operation(&self, verb: Verb, editor: &Editor) -> Result<Operation, &'static str> {
        let bone = editor.character.selection.bone;
        Ok(match verb {
            Verb::Hammer | Verb::Rigid | Verb::Paste if scope(editor) == Scope::Visible => {
                return Err("Select some vertices first");
            }
            Verb::Normalize => Operation::Normalize,
            Verb::Hammer => Operation::Hammer,
            Verb::Rigid => Operation::Rigid(bone),
            Verb::Unify => Operation::UnifySeams,
            Verb::Paste => {
                Operation::Paste(editor.copied_weights().ok_or("Copy the weights of a vertex first")?.clone())
            }
            Verb::Smooth => Operation::Smooth { amount: self.smoothing, rounds: self.rounds },
            Verb::Prune => Operation::Prune { below: self.threshold },
            Verb::Limit => Operation::Limit { count: self.limit, fit: self.fit },
            Verb::Move => Operation::Move {
                from: bone.ok_or("Select the bone that gives first")?,
                to: self.move_to.ok_or("Choose the bone that receives first")?,
                share: self.move_share,
            },
            Verb::Mirror => Operation::Mirror { axis: self.axis(editor), from: self.mirror_side(editor) },
        })
    }

    pub fn run(&mut self, verb: Verb, around: &mut Surroundings) {
        self.last = Some(verb);
        self.operation(verb, around.editor)
            .into_iter()
            .for_each(|operation| around.outbox.send(Edit::Operate(operation, scope(around.editor))));
    }

    fn axis(&self, editor: &Editor) -> usize {
        self.axis.unwrap_or(editor.character.sides.axis)
    }

    fn mirror_side(&self, editor: &Editor) -> BodySide {
        let suggested = editor.side_to_mirror_from();
        self.mirror_from
            .filter(|choice| choice.suggested == suggested)
            .map_or(suggested, |choice| choice.chosen)
    }

    fn transfer(&self, scope: Scope) -> impl FnOnce(TransferSource) -> Command + use<> {
        let [percent, max_angle_degrees] = self.transfer_limits;
        move |source| {
            Edit::Transfer { source, scope, max_distance: percent / 100.0, max_angle_degrees }.into()
        }
    }

    pub fn transfer_from_file(&self, around: &mut Surroundings) {
        let transfer = self.transfer(scope(around.editor));
        around.dialogs.ask(
            Purpose::Read {
                title: "Transfer weights from",
                then: Box::new(|path| transfer(TransferSource::File(path))),
            },
            around.editor,
        );
    }

    fn button(&mut self, ui: &mut Ui, verb: Verb, label: &str, around: &mut Surroundings) {
        let need = self.operation(verb, around.editor).err();
        let button = egui::Button::new(label)
            .min_size(egui::vec2(BUTTON_WIDTH, 0.0))
            .selected(self.last == Some(verb) && around.editor.amendable().is_some());
        if ui
            .add_enabled(need.is_none(), button)
            .on_hover_text(verb.tip())
            .on_disabled_hover_text(format!("{}. {}", verb.tip(), need.unwrap_or_default()))
            .clicked()
        {
            self.run(verb, around);
        }
    }

    pub fn show(&mut self, ui: &mut Ui, around: &mut Surroundings) {
        let (editor, selection) = (around.editor, &around.editor.character.selection);
        widgets::heading(
            ui,
            &if selection.vertices.is_empty() {
                "On all that is visible".to_owned()
            } else {
                format!("On the selection: {}", count_vertices(selection.vertices.len()))
            },
        );
        let before = self.last.map(|verb| (verb, self.operation(verb, editor)));
        ui.horizontal(|ui| {
            [
                (Verb::Normalize, "Normalize"),
                (Verb::Hammer, "Hammer"),
                (Verb::Rigid, "Make rigid"),
                (Verb::Unify, "Unify seams"),
            ]
            .map(|(verb, label)| self.button(ui, verb, label, around))
        });
        ui.horizontal(|ui| {
            let copy = egui::Button::new("Copy").min_size(egui::vec2(BUTTON_WIDTH, 0.0));
            if ui
                .add_enabled(selection.picked.is_some(), copy)
                .on_hover_text("Copy the weights of the picked vertex")
                .on_disabled_hover_text("Pick a vertex to copy its weights")
                .clicked()
            {
                around.outbox.send(Command::CopyWeights);
            }
            self.button(ui, Verb::Paste, "Paste", around);
        });
        ui.separator();
        self.with_parameters(ui, around);
        if editor.amendable().is_some() {
            ui.add(egui::Label::new(egui::RichText::new(&editor.message).small()).wrap());
        }
        widgets::note(ui, "Just after an operation, changing its numbers changes its result.");
        ui.separator();
        self.transfers(ui, around);
        if let Some((verb, before)) = before
            && let Ok(now) = self.operation(verb, editor)
            && before != Ok(now.clone())
            && editor
                .amendable()
                .is_some_and(|last| std::mem::discriminant(last) == std::mem::discriminant(&now))
        {
            around.outbox.send(Command::Amend(now));
        }
    }

    fn with_parameters(&mut self, ui: &mut Ui, around: &mut Surroundings) {
        let rig = &around.editor.character.scene.rig;
        ui.horizontal(|ui| {
            self.button(ui, Verb::Smooth, "Smooth", around);
            widgets::count(ui, "Rounds of smoothing", &mut self.rounds, 100);
            ui.label("rounds");
            widgets::slide(
                ui,
                Number::new("Strength of each round; below 0 it sharpens", self.smoothing)
                    .range(-1.0..=1.0)
                    .steps(0.005, 2),
                &mut self.smoothing,
                false,
            );
        });
        ui.horizontal(|ui| {
            self.button(ui, Verb::Prune, "Prune", around);
            ui.label("below");
            widgets::slide(
                ui,
                Number::new("Prune the weights below this", self.threshold)
                    .range(0.001..=0.5)
                    .steps(0.001, 3),
                &mut self.threshold,
                true,
            );
        });
        ui.horizontal(|ui| {
            self.button(ui, Verb::Limit, "Limit", around);
            ui.label("to");
            widgets::count(ui, "How many influences to leave", &mut self.limit, 64);
            choice(
                ui,
                &mut self.fit,
                &[
                    (true, "Best fit", "The joints and weights that best reproduce the motion in the clips"),
                    (false, "Largest", "The largest weights, rescaled"),
                ],
            );
        });
        ui.horizontal(|ui| {
            self.button(ui, Verb::Move, "Move", around);
            Number::weight("The share of the weight to move", self.move_share)
                .steps(0.004, 2)
                .width(44.0)
                .edit(ui, &mut self.move_share);
            ui.label("of the bone to");
            let menu = egui::ComboBox::from_id_salt("move to")
                .width(ui.available_width() - 10.0)
                .truncate()
                .selected_text(self.move_to.map_or("Choose", |bone| rig.nodes.label(bone)));
            let menu = menu.show_ui(ui, |ui| {
                rig.bones().for_each(|bone| {
                    _ = ui.selectable_value(&mut self.move_to, Some(bone), rig.nodes.label(bone))
                })
            });
            menu.response
                .accessible_name("The bone that receives")
                .on_hover_text("The bone that receives the weight");
        });
        ui.horizontal(|ui| {
            self.button(ui, Verb::Mirror, "Mirror", around);
            self.mirror_options(ui, around.editor);
        });
    }

    fn mirror_options(&mut self, ui: &mut Ui, editor: &Editor) {
        let mut axis = self.axis(editor);
        let mut from = self.mirror_side(editor);
        let names = [BodySide::Left, BodySide::Right]
            .map(|side| mirror_direction(&editor.character.sides, axis, side));
        let tip = "The side to copy from. It starts as the side that you selected, or edited last";
        if choice(ui, &mut from, &[(BodySide::Left, &names[0], tip), (BodySide::Right, &names[1], tip)]) {
            self.mirror_from = Some(Overruled { suggested: editor.side_to_mirror_from(), chosen: from });
        }
        let menu = egui::ComboBox::from_id_salt("mirror axis").width(30.0).selected_text(AXES[axis]).show_ui(
            ui,
            |ui| {
                for (each, name) in AXES.into_iter().enumerate() {
                    if ui.selectable_value(&mut axis, each, name).clicked() {
                        self.axis = Some(each);
                    }
                }
            },
        );
        menu.response
            .accessible_name("Mirror axis")
            .on_hover_text("The axis of the bind pose to mirror along");
    }

    /// The source, and then where its weights go: never to a mesh that the user did not name.
    fn mesh_menu(&self, ui: &mut Ui, around: &mut Surroundings) {
        let character = &around.editor.character;
        let (rig, shown) = (&character.scene.rig, character.shown_parts());
        for source in rig.skinned_parts() {
            ui.menu_button(rig.part_label(source), |ui| {
                let others: Vec<usize> =
                    rig.skinned_parts().filter(|&part| part != source && shown[part]).collect();
                let selected = character.selection.vertices.len();
                let selection = (selected > 0).then(|| {
                    (format!("Onto the selection ({})", count_vertices(selected)), Scope::Selection)
                });
                let each = others
                    .iter()
                    .map(|&part| (format!("Onto {}", rig.part_label(part)), Scope::Parts(vec![part])));
                let all = (others.len() > 1).then(|| {
                    (format!("Onto all {} other visible meshes", others.len()), Scope::Parts(others.clone()))
                });
                if others.is_empty() {
                    ui.weak("No other skinned mesh is visible");
                }
                egui::ScrollArea::vertical().show(ui, |ui| {
                    for (label, scope) in selection.into_iter().chain(each).chain(all) {
                        if ui.button(label).clicked() {
                            around.outbox.send(self.transfer(scope)(TransferSource::Part(source)));
                        }
                    }
                });
            });
        }
    }

    fn transfers(&mut self, ui: &mut Ui, around: &mut Surroundings) {
        let rig = &around.editor.character.scene.rig.clone();
        widgets::labelled(ui, "Transfer", |ui| {
            if widgets::button(ui, true, "From file…", super::TRANSFER_TIP) {
                self.transfer_from_file(around);
            }
            let menu = ui.add_enabled_ui(rig.skinned_parts().nth(1).is_some(), |ui| {
                ui.menu_button("From mesh", |ui| {
                    egui::ScrollArea::vertical().show(ui, |ui| self.mesh_menu(ui, around))
                })
            });
            menu.inner
                .response
                .on_hover_text("From one mesh of this file onto another, or onto the selection")
                .on_disabled_hover_text("This file has only one skinned mesh");
        });
        widgets::labelled(ui, "Within", |ui| {
            let [distance, angle] = &mut self.transfer_limits;
            Number::new("Inpaint what is further from the source than this share of its size", *distance)
                .range(0.0..=100.0)
                .steps(0.05, 1)
                .suffix(" %")
                .edit(ui, distance);
            Number::new("Inpaint what faces another way than the source by more than this", *angle)
                .range(0.0..=180.0)
                .steps(0.5, 0)
                .suffix("°")
                .edit(ui, angle);
        });
    }
}
