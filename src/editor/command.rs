//! All that the window can ask of the editor.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::{
    Combine, CutawayCommand, EditCommand, FileCommand, Mute, PoseCommand, PreviewCommand, Reselect,
    Search, SelectCommand, Settings, Touch,
};
use crate::model::NodeId;
use crate::ops::AnyEdit;

pub enum Command {
    File(FileCommand),
    Select(SelectCommand),
    /// Selects what a search finds, which on a large mesh runs in the background.
    SelectFound(Search, Combine),
    Reselect(Reselect),
    Pose(PoseCommand),
    Cutaway(CutawayCommand),
    /// Makes an edit, as one undo step.
    Edit(EditCommand),
    /// Starts a gesture, or replaces what the gesture has done so far.
    Preview(EditCommand),
    /// Makes the last operation again with other parameters, in place of its step.
    Amend(AnyEdit),
    EditPreview(PreviewCommand),
    /// Starts or continues a stroke.
    Paint(Touch),
    EndGesture,
    /// Gives up the gesture, or an edit that is still being worked out.
    Cancel,
    /// Takes back the last edit or posing.
    Undo,
    Redo,
    /// Redoes this many edits or, if negative, undoes them.
    Step(isize),
    /// Has the viewport show the character as it was before the last step.
    ShowBefore(bool),
    /// Copies the weights of the picked vertex.
    CopyWeights,
    Lock(BTreeSet<NodeId>),
    ToggleMute(Mute),
    CompareWith(Option<PathBuf>),
    Configure(Settings),
    /// Says for each part whether it is switched on.
    ShowParts(Vec<bool>),
    DecodeTextures,
    /// Puts a message in the status bar.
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

impl From<Reselect> for Command {
    fn from(how: Reselect) -> Self {
        Self::Reselect(how)
    }
}

impl From<PoseCommand> for Command {
    fn from(command: PoseCommand) -> Self {
        Self::Pose(command)
    }
}

impl From<CutawayCommand> for Command {
    fn from(command: CutawayCommand) -> Self {
        Self::Cutaway(command)
    }
}

impl From<PreviewCommand> for Command {
    fn from(command: PreviewCommand) -> Self {
        Self::EditPreview(command)
    }
}

impl From<EditCommand> for Command {
    fn from(edit: EditCommand) -> Self {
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
