//! The questions and failures that stop the work until they are answered.

use std::path::Path;

use egui::{Id, Modal, Ui};

use super::widgets;
use crate::editor::{Answer, Contents, Editor, FileCommand, Outbox, Prompt};

/// A button of a prompt.
#[derive(Clone, Copy)]
struct Choice {
    answer: Answer,
    label: &'static str,
    tip: &'static str,
}

const fn choice(answer: Answer, label: &'static str, tip: &'static str) -> Choice {
    Choice { answer, label, tip }
}

const CANCEL: Choice = choice(Answer::Cancel, "Cancel", "Go back to the work as it is");
const OK: Choice = choice(Answer::Cancel, "OK", "Close this message");
const DISCARD: Choice = choice(Answer::Discard, "Discard", "Delete the edits");
const LATER: Choice = choice(Answer::Cancel, "Later", "Ask again at the next start");

/// What a prompt says, and its buttons. Enter presses the first.
struct Wording<'a> {
    title: &'a str,
    text: String,
    choices: Vec<Choice>,
}

pub fn show(ctx: &egui::Context, editor: &Editor, outbox: &mut Outbox) {
    let Some(prompt) = editor.prompt() else {
        return;
    };
    let wording = wording(prompt, &editor.character.file.handle().name());
    let modal = Modal::new(Id::unique("prompt"))
        .frame(egui::Frame::popup(&ctx.global_style()).inner_margin(16))
        .show(ctx, |ui| contents(ui, &wording));
    if let Some(answer) = modal.inner {
        outbox.send(FileCommand::Answer(answer));
    } else if ctx.input(|input| input.key_pressed(egui::Key::Enter)) {
        outbox.send(FileCommand::Answer(wording.choices[0].answer));
    } else if modal.should_close() {
        outbox.send(FileCommand::Answer(Answer::Cancel));
    }
}

/// Returns the answer whose button was clicked.
fn contents(ui: &mut Ui, wording: &Wording) -> Option<Answer> {
    ui.set_width(440.0);
    ui.heading(wording.title);
    ui.add_space(6.0);
    egui::ScrollArea::vertical()
        .max_height(320.0)
        .show(ui, |ui| {
            ui.add(egui::Label::new(&wording.text).selectable(true))
        });
    ui.add_space(12.0);
    let mut clicked = None;
    ui.horizontal(|ui| {
        ui.spacing_mut().button_padding = egui::vec2(14.0, 4.0);
        for (at, choice) in wording.choices.iter().enumerate() {
            if widgets::chip(ui, at == 0, choice.label, choice.tip) {
                clicked = Some(choice.answer);
            }
        }
    });
    clicked
}

/// `name` is the name of the open file.
fn wording<'a>(prompt: &'a Prompt, name: &str) -> Wording<'a> {
    match prompt {
        Prompt::UnsavedEdits => Wording {
            title: "Save your edits?",
            text: format!("{name} has edits that are not saved."),
            choices: vec![
                choice(Answer::Save, "Save", "Save, then go on"),
                choice(Answer::Discard, "Don't Save", "Go on, and lose the edits"),
                CANCEL,
            ],
        },
        Prompt::ChangedOnDisk(path) => Wording {
            title: "The file has changed on disk",
            text: format!(
                "Something else wrote {} after it was opened here. Overwriting it loses that \
                 change.",
                path.display()
            ),
            choices: vec![
                choice(Answer::SaveElsewhere, "Save As…", "Keep both files"),
                choice(
                    Answer::Save,
                    "Overwrite",
                    "Replace the file on disk with this one",
                ),
                CANCEL,
            ],
        },
        Prompt::Failure(cause) => Wording {
            title: "That did not work",
            text: cause.to_string(),
            choices: vec![OK],
        },
        Prompt::SaveFailed(cause) => Wording {
            title: "The file was not saved",
            text: format!("{cause}.\n\nYour edits are still here, and can be saved elsewhere."),
            choices: vec![
                choice(Answer::SaveElsewhere, "Save As…", "Choose another place"),
                CANCEL,
            ],
        },
        Prompt::ModelNotFound(cause) => Wording {
            title: "Where is the model now?",
            text: format!(
                "{cause}\n\nThe edits are kept. If the model was moved or renamed, or you have \
                 a copy of it as it was, show Rigscope where."
            ),
            choices: vec![
                choice(
                    Answer::Locate,
                    "Locate…",
                    "Choose the model that the edits belong to",
                ),
                DISCARD,
                LATER,
            ],
        },
        Prompt::Report(title, lines) => {
            let bullets: Vec<String> = lines.iter().map(|line| format!("• {line}")).collect();
            Wording {
                title,
                text: bullets.join("\n"),
                choices: vec![OK],
            }
        }
        Prompt::ExportedAgain => Wording {
            title: "The file was exported again",
            text: format!(
                "{name} has changed on disk. Reloading it loses your unsaved edits. To carry \
                 them over, save them under another name, open the new export, and transfer the \
                 weights."
            ),
            choices: vec![
                choice(
                    Answer::Cancel,
                    "Keep Editing",
                    "Stay with the file as it was opened",
                ),
                choice(
                    Answer::SaveElsewhere,
                    "Save As…",
                    "Keep the edits in another file",
                ),
                choice(
                    Answer::Discard,
                    "Reload",
                    "Open the new export, and lose the edits",
                ),
            ],
        },
        Prompt::Dropped(path, contents) => of_dropped(path, *contents, name),
        Prompt::Recovery(file) => Wording {
            title: "Restore unsaved edits?",
            text: format!("Rigscope ended before your edits to {file} were saved."),
            choices: vec![
                choice(
                    Answer::Restore,
                    "Restore",
                    "Open the file with the edits, as one undo step",
                ),
                DISCARD,
                LATER,
            ],
        },
    }
}

fn of_dropped(path: &Path, contents: Contents, open_name: &str) -> Wording<'static> {
    let mut choices = vec![choice(
        Answer::Open,
        "Open",
        "Open it in the place of this character",
    )];
    let holds = if contents == Contents::LooseMeshes {
        choices.extend([
            choice(
                Answer::AddMeshes,
                "Add as Clothes",
                "Bind its meshes to this character",
            ),
            choice(
                Answer::AddProp,
                "Add as Prop",
                "Put it in this character's hand",
            ),
        ]);
        "meshes without a skin"
    } else {
        choices.push(choice(
            Answer::AddClips,
            "Add Its Clips",
            "Have this character play them",
        ));
        "a character with clips"
    };
    choices.push(CANCEL);
    let name = path.file_name().unwrap_or_default().display();
    Wording {
        title: "Open it, or add it?",
        text: format!("{name} holds {holds}, and {open_name} is open."),
        choices,
    }
}
