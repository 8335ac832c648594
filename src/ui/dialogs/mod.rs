//! File dialogs, on their own thread so that the window keeps drawing, and a way round one that is
//! lost or fails.

pub mod native;
mod reminder;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};

use crate::editor::{Command, Editor, ExportError, FileCommand, OpenFile, Origin, PreviewCommand};
use crate::model::NodeId;

const MODEL_EXTENSIONS: [&str; 8] = ["glb", "gltf", "vrm", "vrma", "GLB", "GLTF", "VRM", "VRMA"];
const CONVERTED_EXTENSIONS: [&str; 4] = ["fbx", "bvh", "FBX", "BVH"];

/// Writes a file that is not the model.
pub type Export = Box<dyn FnOnce(&Path) -> Result<(), WriteError> + Send>;

/// Why an [`Export`] wrote nothing.
#[derive(Debug, thiserror::Error)]
pub enum WriteError {
    #[error(transparent)]
    Destination(#[from] ExportError),
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    Csv(#[from] csv::Error),
    #[error(transparent)]
    Image(#[from] image::ImageError),
    #[error("the report was cancelled")]
    ReportCancelled,
    #[error("the window gave no picture")]
    NoPicture,
}

/// What a file is being chosen for.
pub enum Purpose {
    /// A model to read, and what to do with it.
    Read {
        title: &'static str,
        then: Box<dyn FnOnce(PathBuf) -> Command + Send>,
    },
    /// Any number of files, or a folder, whose clips are to be added.
    Borrow(Many),
    /// A saved map of bones.
    Pairs,
    SaveAs,
    /// The model that recovered edits belong to.
    Locate,
    Export {
        extension: &'static str,
        write: Export,
    },
}

impl Purpose {
    pub fn add_meshes() -> Self {
        Self::Read {
            title: "Add meshes from",
            then: Box::new(|path| PreviewCommand::AddMeshesFrom(path).into()),
        }
    }

    /// Without a bone, the prop goes into the right hand.
    pub fn add_prop(bone: Option<NodeId>) -> Self {
        Self::Read {
            title: "Add a prop from",
            then: Box::new(move |path| PreviewCommand::AddPropFrom(path, bone).into()),
        }
    }

    pub fn open() -> Self {
        Self::Read {
            title: "Open a character",
            then: Box::new(|path| FileCommand::Open(Origin::File(path)).into()),
        }
    }
}

/// How a dialog offers more than one file.
#[derive(Clone, Copy, PartialEq)]
pub enum Many {
    Files,
    Folder,
}

#[derive(Clone)]
pub struct Question {
    /// `None` asks for one file.
    pub many: Option<Many>,
    pub title: String,
    pub folder: Option<PathBuf>,
    /// The name to suggest for a new file; `None` asks for one that exists.
    pub name: Option<String>,
    pub extensions: Vec<&'static str>,
}

impl Question {
    /// The dialog starts in the model's folder or, if that was renamed or removed, the nearest one
    /// above that is there.
    pub fn saving(file: &OpenFile, title: String) -> Self {
        let folder = file
            .path()
            .and_then(|path| path.ancestors().skip(1).find(|folder| folder.is_dir()));
        Self {
            many: None,
            title,
            folder: folder.map(Path::to_owned),
            name: Some(file.name_to_save()),
            extensions: MODEL_EXTENSIONS.to_vec(),
        }
    }

    fn about(purpose: &Purpose, file: &OpenFile) -> Self {
        let saving = Self::saving(file, "Save the character as".to_owned());
        let reading = |title: &str| Self {
            many: None,
            title: title.to_owned(),
            folder: saving.folder.clone(),
            name: None,
            extensions: [&MODEL_EXTENSIONS[..], &CONVERTED_EXTENSIONS].concat(),
        };
        match *purpose {
            Purpose::SaveAs => saving,
            Purpose::Read { title, .. } => reading(title),
            Purpose::Borrow(many) => Self {
                many: Some(many),
                ..reading("Add clips from")
            },
            Purpose::Pairs => Self {
                extensions: vec!["json"],
                ..reading("Use the pairs of bones in")
            },
            Purpose::Locate => reading("Locate the model"),
            Purpose::Export { extension, .. } => Self {
                many: None,
                title: "Save as".to_owned(),
                name: saving.name.map(|name| {
                    Path::new(&name)
                        .with_extension(extension)
                        .display()
                        .to_string()
                }),
                folder: saving.folder,
                extensions: vec![extension],
            },
        }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("The system showed no file dialog. On Linux that takes `xdg-desktop-portal` or `zenity`.")]
pub struct NoDialog;

/// The chosen paths. There are none if the user cancelled.
type Chosen = Result<Vec<PathBuf>, NoDialog>;

/// Blocks until the user has answered. Tests answer in the user's place.
pub type Chooser = Arc<dyn Fn(&Question) -> Chosen + Send + Sync>;

/// A question that waits for its answer.
struct PendingQuestion {
    purpose: Purpose,
    question: Question,
    file: OpenFile,
    /// Every system dialog that was opened for this question answers here. The first answer counts.
    answers: Receiver<Chosen>,
    sender: Sender<Chosen>,
    reminder: reminder::Reminder,
}

pub struct Dialogs {
    chooser: Chooser,
    ctx: egui::Context,
    pending: Option<PendingQuestion>,
    /// What the last answer leads to, once any file is written.
    concluding: Option<Receiver<Command>>,
    /// The file that is being written, until the status bar has been told.
    newly_exported: Option<String>,
}

impl Dialogs {
    pub fn new(chooser: Chooser, ctx: egui::Context) -> Self {
        Self {
            chooser,
            ctx,
            pending: None,
            concluding: None,
            newly_exported: None,
        }
    }

    /// Whether an answer is still to come from another thread.
    pub fn is_busy(&self) -> bool {
        self.concluding.is_some() || (self.pending.is_some() && !self.takes_keys())
    }

    pub fn takes_keys(&self) -> bool {
        self.pending
            .as_ref()
            .is_some_and(|pending| pending.reminder.is_shown())
    }

    /// While a dialog is open, asking again points the user to it.
    pub fn ask(&mut self, purpose: Purpose, editor: &Editor) {
        if let Some(pending) = &mut self.pending {
            return pending.reminder.remind();
        }
        let file = editor.character.file.handle();
        let question = Question::about(&purpose, &file);
        let (sender, answers) = channel();
        let reminder = reminder::Reminder::new(&question);
        self.pending = Some(PendingQuestion {
            purpose,
            question,
            file,
            answers,
            sender,
            reminder,
        });
        self.open_system_dialog();
    }

    fn open_system_dialog(&self) {
        let Some(pending) = &self.pending else { return };
        let chooser = self.chooser.clone();
        let ctx = self.ctx.clone();
        let question = pending.question.clone();
        let sender = pending.sender.clone();
        std::thread::spawn(move || {
            _ = sender.send(chooser(&question));
            ctx.request_repaint();
        });
    }

    pub fn poll(&mut self, editor: &mut Editor) {
        if let Some(pending) = &mut self.pending {
            match pending.answers.try_recv() {
                Ok(Ok(paths)) => self.conclude(paths),
                Ok(Err(failure)) => pending.reminder.fail(failure.to_string()),
                Err(_) => {}
            }
        }
        if let Some(name) = self.newly_exported.take() {
            editor.apply(Command::Say(format!("Writing {name}…")));
        }
        if let Some(Ok(command)) = self.concluding.as_ref().map(Receiver::try_recv) {
            self.concluding = None;
            editor.apply(command);
        }
    }

    pub fn show(&mut self, ctx: &egui::Context) {
        let Some(pending) = &mut self.pending else {
            return;
        };
        match pending.reminder.show(ctx, &pending.question) {
            Some(reminder::Choice::OpenAgain) => self.open_system_dialog(),
            Some(reminder::Choice::Path(path)) => self.conclude(vec![path]),
            Some(reminder::Choice::Cancel) => self.conclude(Vec::new()),
            None => {}
        }
    }

    fn conclude(&mut self, paths: Vec<PathBuf>) {
        let Some(PendingQuestion {
            purpose,
            question,
            file,
            ..
        }) = self.pending.take()
        else {
            return;
        };
        let paths: Vec<PathBuf> = paths
            .into_iter()
            .map(|path| with_extension(path, &question))
            .collect();
        if let (Purpose::Export { .. }, Some(path)) = (&purpose, paths.first()) {
            self.newly_exported = Some(path.display().to_string());
        }
        let (sender, command) = channel();
        let ctx = self.ctx.clone();
        self.concluding = Some(command);
        std::thread::spawn(move || {
            _ = sender.send(outcome(purpose, paths, &file));
            ctx.request_repaint();
        });
    }
}

/// Some dialogs do not add the extension. The dialog did not ask about replacing the longer name,
/// so an existing file of that name is left alone.
fn with_extension(path: PathBuf, question: &Question) -> PathBuf {
    if path.extension().is_none()
        && let Some(name) = &question.name
        && let Some(extension) = Path::new(name).extension()
    {
        let longer = path.with_extension(extension);
        if !longer.exists() {
            return longer;
        }
    }
    path
}

fn outcome(purpose: Purpose, paths: Vec<PathBuf>, file: &OpenFile) -> Command {
    match (purpose, paths.first().cloned()) {
        (Purpose::SaveAs, path) => FileCommand::SaveAs(path).into(),
        (Purpose::Locate, path) => FileCommand::Locate(path).into(),
        (_, None) => Command::Say("No file was chosen".to_owned()),
        (Purpose::Borrow(_), Some(_)) => PreviewCommand::BorrowFrom(paths).into(),
        (Purpose::Pairs, Some(path)) => PreviewCommand::UsePairs(path).into(),
        (Purpose::Read { then, .. }, Some(path)) => then(path),
        (Purpose::Export { extension, write }, Some(path)) => {
            match export(file, &path, extension, write) {
                Ok(()) => Command::Say(format!("Wrote {}", path.display())),
                Err(cause) => {
                    let message = format!("Rigscope cannot write {}: {cause}", path.display());
                    FileCommand::Report(message).into()
                }
            }
        }
    }
}

fn export(file: &OpenFile, path: &Path, extension: &str, write: Export) -> Result<(), WriteError> {
    file.check_export(path, extension)?;
    write(path)
}
