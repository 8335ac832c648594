//! All that a panel can reach. It reads the editor, and asks for every change with a command.

use super::dialogs::Purpose;
use crate::checks::{Finding, View};
use crate::editor::{Command, Editor, Outbox, PreviewCommand};
use crate::ops::AnyEdit;

/// A change to the window and not to the character. These run after the editor's commands of the
/// same frame.
pub enum ViewCommand {
    OpenDialog(Purpose),
    /// Opens the finding in its list, selects what it names and goes to its worst moment.
    VisitFinding(Box<Finding>),
    /// Switches to the view that shows a fault, and frames the selection.
    ShowFault {
        view: View,
        damage_metres: Option<f32>,
    },
    /// Switches to the error mode, with its ramp ending at this distance.
    ShowError(Option<f32>),
    ShowStrain,
    /// Goes back to the user's own view after `ShowFault`, `ShowError` or `ShowStrain`.
    RestoreView,
    /// Colours how far the previewed edit moves the skin, up to this distance. `None` stops that.
    ShowPreview(Option<f32>),
    FollowCharacter,
    FrameSelection,
    /// Hides what the selected bone does not move, or shows it again.
    ToggleIsolation,
}

pub struct PanelContext<'a> {
    pub editor: &'a Editor,
    pub outbox: &'a mut Outbox,
    pub view_commands: &'a mut Vec<ViewCommand>,
}

impl PanelContext<'_> {
    pub fn send(&mut self, command: impl Into<Command>) {
        self.outbox.send(command);
    }

    /// Opens a preview of this edit.
    pub fn propose(&mut self, edit: impl Into<AnyEdit>) {
        self.send(PreviewCommand::Open(vec![edit.into()]));
    }

    pub fn view(&mut self, command: ViewCommand) {
        self.view_commands.push(command);
    }
}
