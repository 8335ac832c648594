//! The state of the window, and the carrying out of commands on it.

use super::context::{PanelContext, ViewCommand};
use super::curves::Curves;
use super::dialogs::Dialogs;
use super::frame_time::FrameTime;
use super::inspector::{Inspector, Tab};
use super::outliner::Outliner;
use super::preferences::Preferences;
use super::preview::PreviewPanel;
use super::tour::Tour;
use super::viewport::{OverrideOwner, Viewport};
use crate::editor::{Editor, Outbox};
use crate::model::Revision;
use crate::render::Mode;

/// A sheet that lists the actions, over the whole window.
#[derive(Clone, Copy, PartialEq)]
pub enum Overlay {
    Commands,
    Shortcuts,
}

pub struct Workspace {
    pub editor: Editor,
    pub outbox: Outbox,
    pub view_commands: Vec<ViewCommand>,
    pub viewport: Viewport,
    pub dialogs: Dialogs,
    pub panels: Panels,
    pub overlay: Option<Overlay>,
    pub frame_time: FrameTime,
    pub tour: Option<Tour>,
    pub preferences: Preferences,
}

/// What the panels remember about one file.
#[derive(Default)]
pub struct Panels {
    file: Revision,
    layout: Revision,
    pub outliner: Outliner,
    pub curves: Curves,
    pub inspector: Inspector,
    pub preview: PreviewPanel,
}

impl Workspace {
    /// Borrows the panels apart from what they may reach, so that both can be used at once.
    pub fn split(&mut self) -> (&mut Panels, PanelContext<'_>) {
        let Self {
            editor,
            outbox,
            view_commands,
            panels,
            ..
        } = self;
        (
            panels,
            PanelContext {
                editor,
                outbox,
                view_commands,
            },
        )
    }

    pub fn has_commands(&self) -> bool {
        !self.outbox.is_empty() || !self.view_commands.is_empty()
    }

    /// Applies commands until none is left, since a command to the view can lead to more.
    pub fn apply_commands(&mut self) {
        while self.has_commands() {
            for command in self.outbox.take() {
                self.editor.apply(command);
            }
            for command in std::mem::take(&mut self.view_commands) {
                self.apply_to_view(command);
            }
        }
    }

    /// Has the panels forget the last file once another is open, and the bones, parts and clips
    /// that an edit took away.
    pub fn follow_file(&mut self) {
        let character = &self.editor.character;
        let panels = &mut self.panels;
        if panels.layout != character.derived.layout {
            panels.layout = character.derived.layout;
            panels.inspector = panels.inspector.for_next_file();
            panels.curves = Curves::default();
        }
        if panels.file != character.scene.rig.file {
            panels.file = character.scene.rig.file;
            panels.outliner = Outliner::default();
        }
    }

    fn apply_to_view(&mut self, command: ViewCommand) {
        let viewport = &mut self.viewport;
        match command {
            ViewCommand::OpenDialog(purpose) => self.dialogs.ask(purpose, &self.editor),
            ViewCommand::VisitFinding(finding) => {
                let (panels, mut cx) = self.split();
                panels.inspector.open(Tab::Findings);
                panels.inspector.findings.visit(&finding, &mut cx);
            }
            ViewCommand::ShowFault {
                view,
                damage_metres,
            } => viewport.show_fault(view, damage_metres),
            ViewCommand::ShowError(metres) => viewport.show_error(metres),
            ViewCommand::ShowStrain => viewport.override_mode(OverrideOwner::Finding, Mode::Strain),
            ViewCommand::RestoreView => viewport.end_override_of(OverrideOwner::Finding),
            ViewCommand::ShowPreview(metres) => viewport.show_preview(metres),
            ViewCommand::FollowCharacter => viewport.options.follows = true,
            ViewCommand::FrameSelection => viewport.frame_selection(&self.editor),
            ViewCommand::ToggleIsolation => viewport.options.look.hide_others ^= true,
        }
    }
}
