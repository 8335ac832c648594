//! Holds each edit of weights with the parameters that the user gave it, and draws its form.

use egui::{Button, Label, RichText, Ui, vec2};

use super::transfer;
use crate::animation::BodySide;
use crate::editor::{Command, EditCommand, Editor, Scope};
use crate::ops::weights::edits::{Mirror, TransferWeights};
use crate::ops::{AnyEdit, Declaration, EditError, Subject, Value, edits_of};
use crate::text::{count_vertices, listed};
use crate::ui::context::PanelContext;
use crate::ui::{edit_form, theme, widgets};

pub struct Forms {
    /// In the order of the menu, and then Transfer.
    edits: Vec<AnyEdit>,
    /// The name of the edit that ran last.
    last: Option<&'static str>,
    side: Option<Overruled>,
}

/// The side that the user chose to mirror from. It lapses when the suggestion changes.
#[derive(Clone, Copy)]
struct Overruled {
    suggested: BodySide,
    chosen: BodySide,
}

impl Default for Forms {
    fn default() -> Self {
        let mut edits: Vec<AnyEdit> = edits_of(Subject::Weights)
            .map(|listed| (listed.usual)())
            .collect();
        edits.sort_by_key(|edit| edit.declaration().section);
        edits.push(TransferWeights::default().into());
        Self {
            edits,
            last: None,
            side: None,
        }
    }
}

impl Forms {
    pub fn declarations(&self) -> Vec<&'static Declaration> {
        self.edits.iter().map(AnyEdit::declaration).collect()
    }

    pub fn place_of(&self, declaration: &Declaration) -> Option<usize> {
        self.edits
            .iter()
            .position(|edit| edit.declaration().name == declaration.name)
    }

    pub fn transfer(&self) -> TransferWeights {
        self.edits
            .iter()
            .find_map(AnyEdit::get)
            .cloned()
            .unwrap_or_default()
    }

    pub fn can_run(&self, place: usize, editor: &Editor) -> bool {
        obstacle(&self.prepared(place, editor), editor).is_none()
    }

    pub fn run(&mut self, place: usize, cx: &mut PanelContext) {
        let edit = self.prepared(place, cx.editor);
        if obstacle(&edit, cx.editor).is_none() {
            self.last = Some(edit.declaration().name);
            cx.send(EditCommand::Operate(edit, cx.editor.usual_scope()));
        }
    }

    /// The edit with all that it takes from the selection.
    fn prepared(&self, place: usize, editor: &Editor) -> AnyEdit {
        let mut edit = self.edits[place].clone();
        edit_form::take_selection(&mut edit, editor);
        if let Some(side) = side_of(&mut edit) {
            let suggested = editor.side_to_mirror_from();
            *side = match self.side {
                Some(overruled) if overruled.suggested == suggested => overruled.chosen,
                _ => suggested,
            };
        }
        edit
    }

    pub fn show(&mut self, ui: &mut Ui, place: usize, cx: &mut PanelContext) {
        let editor = cx.editor;
        let mut before = self.prepared(place, editor);
        let mut edit = before.clone();
        edit_form::show(ui, &mut edit, None, cx);
        if let Some(&mut chosen) = side_of(&mut edit)
            && side_of(&mut before).is_some_and(|side| *side != chosen)
        {
            self.side = Some(Overruled {
                suggested: editor.side_to_mirror_from(),
                chosen,
            });
        }
        self.edits[place] = edit.clone();

        if let Some(settings) = edit.get() {
            ui.add(Label::new(scope_sentence(editor, &edit)).wrap());
            ui.horizontal(|ui| transfer::buttons(ui, settings, cx));
            return;
        }
        if ui.horizontal_top(|ui| apply_row(ui, &edit, editor)).inner {
            self.run(place, cx);
        }
        let name = edit.declaration().name;
        let can_amend = self.last == Some(name)
            && editor
                .amendable()
                .is_some_and(|done| done.declaration().name == name);
        if can_amend {
            widgets::note(ui, editor.character.derived.names.within(&editor.message));
            if has_settings(&mut edit) {
                widgets::note(ui, "Change the settings above to adjust that result.");
            }
            if edit != before && obstacle(&edit, editor).is_none() {
                cx.send(Command::Amend(edit));
            }
        }
    }
}

fn side_of(edit: &mut AnyEdit) -> Option<&mut BodySide> {
    edit.parameters()
        .into_iter()
        .find_map(|parameter| match parameter.value {
            Value::Side(side) => Some(side),
            _ => None,
        })
}

/// Whether its form has anything that does not just follow the selection.
fn has_settings(edit: &mut AnyEdit) -> bool {
    let follows =
        |value: &Value| matches!(value, Value::SelectedBone { .. } | Value::CopiedWeights(_));
    edit.parameters()
        .iter()
        .any(|parameter| !follows(&parameter.value))
}

/// What the user must do before the edit can run.
fn obstacle(edit: &AnyEdit, editor: &Editor) -> Option<&'static str> {
    if edit.declaration().needs_selection && editor.usual_scope() == Scope::Visible {
        return Some("Select some vertices first.");
    }
    match edit.check(&editor.character.scene.rig) {
        Err(EditError::Missing { advice, .. }) => Some(advice),
        _ => None,
    }
}

/// The button, beside what it would work on. Returns whether it was clicked.
fn apply_row(ui: &mut Ui, edit: &AnyEdit, editor: &Editor) -> bool {
    let declaration = edit.declaration();
    let obstacle = obstacle(edit, editor);
    let button = Button::new("Apply")
        .fill(theme::selected())
        .min_size(vec2(widgets::LABEL_WIDTH, 0.0));
    let response = ui
        .add_enabled(obstacle.is_none(), button)
        .accessible_name(format!("Apply {}", declaration.short_name))
        .on_hover_text(declaration.sentence);
    let text = match obstacle {
        Some(advice) => RichText::new(advice).color(theme::warning()),
        None => RichText::new(scope_sentence(editor, edit)),
    };
    ui.add(Label::new(text).wrap());
    response.clicked()
}

fn scope_sentence(editor: &Editor, edit: &AnyEdit) -> String {
    let Some(summary) = editor.scope_summary() else {
        return "Counting the vertices in reach.".to_owned();
    };
    if summary.vertex_count == 0 {
        return "No skinned vertex is in reach.".to_owned();
    }
    let scope = match summary.scope {
        Scope::Visible => "all that is visible",
        _ if edit.is::<Mirror>() => "the selection and its mirror image",
        _ => "the selection",
    };
    let meshes = listed(summary.meshes.iter().map(String::as_str));
    format!(
        "Works on {scope}: {} of {meshes}.",
        count_vertices(summary.vertex_count)
    )
}
