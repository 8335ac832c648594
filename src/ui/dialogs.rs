//! File dialogs, on their own thread so that the window keeps drawing.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use crate::editor::{Command, Document, Editor, FileCommand, Origin};

const MODEL_EXTENSIONS: [&str; 6] = ["glb", "gltf", "vrm", "GLB", "GLTF", "VRM"];

/// Writes a file that is not the model.
pub type Export = Box<dyn FnOnce(&Path) -> Result<(), String> + Send>;

pub enum Purpose {
    /// A model to read, and what to do with it.
    Read {
        title: &'static str,
        then: Box<dyn FnOnce(PathBuf) -> Command + Send>,
    },
    SaveAs,
    Export {
        extension: &'static str,
        write: Export,
    },
}

impl Purpose {
    pub fn open() -> Self {
        Self::Read {
            title: "Open a character",
            then: Box::new(|path| FileCommand::Open(Origin::File(path)).into()),
        }
    }
}

pub struct Question {
    pub title: String,
    pub folder: Option<PathBuf>,
    /// The name to suggest for a new file; `None` asks for one that exists.
    pub name: Option<String>,
    pub extensions: Vec<&'static str>,
}

impl Question {
    pub fn saving(document: &Document, title: String) -> Self {
        let folder = document.path().and_then(Path::parent).map(Path::to_owned);
        Self { title, folder, name: Some(document.file_name()), extensions: MODEL_EXTENSIONS.to_vec() }
    }
}

/// Blocks until the user has answered. Tests answer in the user's place.
pub type Chooser = Arc<dyn Fn(&Question) -> Result<Option<PathBuf>, String> + Send + Sync>;

pub fn native(question: &Question) -> Result<Option<PathBuf>, String> {
    let kind = if question.extensions.len() == 1 {
        question.extensions[0].to_uppercase()
    } else {
        "glTF and VRM".to_owned()
    };
    let mut dialog = rfd::AsyncFileDialog::new()
        .set_title(&question.title)
        .add_filter(kind, &question.extensions)
        .add_filter("All files", &["*"]);
    if let Some(folder) = &question.folder {
        dialog = dialog.set_directory(folder);
    }
    let asked = Instant::now();
    let chosen = match &question.name {
        Some(name) => pollster::block_on(dialog.set_file_name(name).save_file()),
        None => pollster::block_on(dialog.pick_file()),
    };
    // rfd gives the same answer for "cancelled" and "no dialog to show", but nobody cancels this fast.
    if chosen.is_none() && cfg!(target_os = "linux") && asked.elapsed() < Duration::from_millis(150) {
        return Err("No file dialog could be shown. Install `xdg-desktop-portal` with a backend for your desktop, or `zenity`. \
            A file can also be dropped on the window, or named on the command line.".to_owned());
    }
    Ok(chosen.map(|file| file.path().to_owned()))
}

pub struct Dialogs {
    chooser: Chooser,
    ctx: egui::Context,
    answers: (Sender<Option<Command>>, Receiver<Option<Command>>),
    pub is_open: bool,
}

impl Dialogs {
    pub fn new(chooser: Chooser, ctx: egui::Context) -> Self {
        Self { chooser, ctx, answers: channel(), is_open: false }
    }

    pub fn ask(&mut self, purpose: Purpose, editor: &Editor) {
        if std::mem::replace(&mut self.is_open, true) {
            return;
        }
        let saving = Question::saving(&editor.character.document, "Save the character as".to_owned());
        let question = match purpose {
            Purpose::SaveAs => saving,
            Purpose::Read { title, .. } => Question { title: title.to_owned(), name: None, ..saving },
            Purpose::Export { extension, .. } => {
                let name =
                    saving.name.map(|name| Path::new(&name).with_extension(extension).display().to_string());
                Question {
                    title: "Save as".to_owned(),
                    folder: saving.folder,
                    name,
                    extensions: vec![extension],
                }
            }
        };
        let (chooser, answers, ctx) = (self.chooser.clone(), self.answers.0.clone(), self.ctx.clone());
        std::thread::spawn(move || {
            let outcome = chooser(&question)
                .and_then(|path| conclude(purpose, path.map(|path| with_extension(path, &question))));
            _ = answers.send(outcome.unwrap_or_else(|failure| Some(FileCommand::Report(failure).into())));
            ctx.request_repaint();
        });
    }

    pub fn poll(&mut self, editor: &mut Editor) {
        if let Ok(command) = self.answers.1.try_recv() {
            self.is_open = false;
            command.into_iter().for_each(|command| editor.apply(command));
        }
    }
}

/// Some dialogs do not add the extension. The dialog did not ask about replacing the longer name, so
/// an existing file of that name is left alone.
fn with_extension(path: PathBuf, question: &Question) -> PathBuf {
    let suggested = question
        .name
        .as_ref()
        .and_then(|name| Path::new(name).extension())
        .filter(|_| path.extension().is_none());
    suggested
        .map(|extension| path.with_extension(extension))
        .filter(|longer| !longer.exists())
        .unwrap_or(path)
}

fn conclude(purpose: Purpose, path: Option<PathBuf>) -> Result<Option<Command>, String> {
    Ok(match (purpose, path) {
        (Purpose::SaveAs, path) => Some(FileCommand::SaveAs(path).into()),
        (_, None) => None,
        (Purpose::Read { then, .. }, Some(path)) => Some(then(path)),
        (Purpose::Export { write, .. }, Some(path)) => {
            write(&path).map_err(|cause| format!("Rigscope cannot write {}: {cause}", path.display()))?;
            Some(Command::Say(format!("Wrote {}", path.display())))
        }
    })
}
