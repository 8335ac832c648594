use super::{Edit, FileCommand, PoseCommand, SelectCommand, Settings};

pub enum Command {
    File(FileCommand),
    Select(SelectCommand),
    Pose(PoseCommand),
    /// One undo step.
    Edit(Edit),
    /// Starts a gesture, or replaces what the gesture has done so far.
    Preview(Edit),
    EndGesture,
    CancelGesture,
    Undo,
    Redo,
    Configure(Settings),
    /// For each part.
    ShowParts(Vec<bool>),
    DecodeTextures,
    Say(String),
}

impl From<FileCommand> for Command {
    fn from(command: FileCommand) -> Self {
        Self::File(command)
    }
}

impl From<SelectCommand> for Command {
    fn from(command: SelectCommand) -> Self {
        Self::Select(command)
    }
}

impl From<PoseCommand> for Command {
    fn from(command: PoseCommand) -> Self {
        Self::Pose(command)
    }
}

impl From<Edit> for Command {
    fn from(edit: Edit) -> Self {
        Self::Edit(edit)
    }
}

/// Commands wait here until the frame is drawn, so that every panel sees the same scene.
#[derive(Default)]
pub struct Outbox(Vec<Command>);

impl Outbox {
    pub fn send(&mut self, command: impl Into<Command>) {
        self.0.push(command.into());
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn take(&mut self) -> Vec<Command> {
        std::mem::take(&mut self.0)
    }
}
