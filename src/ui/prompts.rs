//! The questions and failures that stop the work until they are answered.

use egui::{Id, Modal};

use super::widgets;
use crate::editor::{Answer, Editor, FileCommand, Outbox, Prompt};

type Choice = (Answer, &'static str, &'static str);

const CANCEL: Choice = (Answer::Cancel, "Cancel", "Go back to the work as it is");
const OK: Choice = (Answer::Cancel, "OK", "Close this message");

pub fn show(ctx: &egui::Context, editor: &Editor, outbox: &mut Outbox) {
    let Some(prompt) = editor.prompt() else {
        return;
    };
    let name = editor.character.file().name();
    let (title, text, choices): (&str, _, &[Choice]) = match prompt {
        Prompt::UnsavedEdits => (
            "Save your edits?",
            format!("{name} has edits that are not saved."),
            &[
                (Answer::Save, "Save", "Save, then go on"),
                (Answer::Discard, "Don't Save", "Go on, and lose the edits"),
                CANCEL,
            ],
        ),
        Prompt::ChangedOnDisk(path) => (
            "The file has changed on disk",
            format!(
                "Something else wrote {} after it was opened here. Overwriting it loses that \
                 change.",
                path.display()
            ),
            &[
                (Answer::SaveElsewhere, "Save As…", "Keep both files"),
                (
                    Answer::Save,
                    "Overwrite",
                    "Replace the file on disk with this one",
                ),
                CANCEL,
            ],
        ),
        Prompt::Failure(cause) => ("That did not work", cause.clone(), &[OK]),
        Prompt::SaveFailed(cause) => (
            "The file was not saved",
            format!("{cause}.\n\nYour edits are still here, and can be saved elsewhere."),
            &[
                (Answer::SaveElsewhere, "Save As…", "Choose another place"),
                CANCEL,
            ],
        ),
        Prompt::ModelNotFound(cause) => (
            "Where is the model now?",
            format!(
                "{cause}\n\nThe edits are kept. If the model was moved or renamed, or you have \
                 a copy of it as it was, show Rigscope where."
            ),
            &[
                (
                    Answer::Locate,
                    "Locate…",
                    "Choose the model that the edits belong to",
                ),
                (Answer::Discard, "Discard", "Delete the edits"),
                (Answer::Cancel, "Later", "Ask again at the next start"),
            ],
        ),
        Prompt::Report(title, lines) => (
            title,
            lines
                .iter()
                .map(|line| format!("• {line}"))
                .collect::<Vec<_>>()
                .join("\n"),
            &[OK],
        ),
        Prompt::ExportedAgain => (
            "The file was exported again",
            format!(
                "{name} has changed on disk. Reloading it loses your unsaved edits. To carry \
                 them over, save them under another name, open the new export, and transfer the \
                 weights."
            ),
            &[
                (
                    Answer::Cancel,
                    "Keep Editing",
                    "Stay with the file as it was opened",
                ),
                (
                    Answer::SaveElsewhere,
                    "Save As…",
                    "Keep the edits in another file",
                ),
                (
                    Answer::Discard,
                    "Reload",
                    "Open the new export, and lose the edits",
                ),
            ],
        ),
        Prompt::Recovery(file) => (
            "Restore unsaved edits?",
            format!("Rigscope ended before your edits to {file} were saved."),
            &[
                (
                    Answer::Restore,
                    "Restore",
                    "Open the file with the edits, as one undo step",
                ),
                (Answer::Discard, "Discard", "Delete the edits"),
                (Answer::Cancel, "Later", "Ask again at the next start"),
            ],
        ),
    };
    let modal = Modal::new(Id::unique("prompt"))
        .frame(egui::Frame::popup(&ctx.global_style()).inner_margin(16))
        .show(ctx, |ui| {
            ui.set_width(440.0);
            ui.heading(title);
            ui.add_space(6.0);
            egui::ScrollArea::vertical()
                .max_height(320.0)
                .show(ui, |ui| ui.add(egui::Label::new(text).selectable(true)));
            ui.add_space(12.0);
            ui.horizontal(|ui| {
                ui.spacing_mut().button_padding = egui::vec2(14.0, 4.0);
                let clicked = choices
                    .iter()
                    .enumerate()
                    .filter(|&(at, &(_, label, tip))| widgets::chip(ui, at == 0, label, tip));
                clicked.fold(None, |_, (_, choice)| Some(choice.0))
            })
            .inner
        });
    let by_enter = ctx
        .input(|input| input.key_pressed(egui::Key::Enter))
        .then_some(choices[0].0);
    if let Some(answer) = modal
        .inner
        .or(by_enter)
        .or_else(|| modal.should_close().then_some(Answer::Cancel))
    {
        outbox.send(FileCommand::Answer(answer));
    }
}
