//! Runs edits here or in the background, one after another, and records them.

use std::collections::VecDeque;
use std::sync::Arc;
use std::task::Poll;

use super::preview::EditPreview;
use super::scope::{ScopeKey, ScopeSummary};
use super::tasks::{Done, Task};
use crate::checks::Finding;
use crate::editor::background::cache::BackgroundCache;
use crate::editor::background::job::Job;
use crate::editor::{EditCommand, Editor, FileCommand, Prompt};
use crate::formats::LibraryError;
use crate::model::{Revision, Rig, Scene};
use crate::ops;
use crate::ops::weights::edits::Mirror;
use crate::ops::{AnyEdit, EditError, NamedRow, ResolvedScope, Stroke};
use crate::progress::Progress;
use crate::text::{count_vertices, counted};

/// The most work that fits between two frames, in the units of [`AnyEdit::effort`].
const MOST_EFFORT_IN_A_FRAME: usize = 200_000;

/// What becomes of a task's result.
struct Pending {
    label: String,
    operation: Option<(AnyEdit, Arc<ResolvedScope>)>,
    replaces_last_step: bool,
}

/// The edit that is being worked out in the background.
struct Running {
    job: Job<Result<Done, EditError>>,
    pending: Pending,
}

/// An edit that was asked for while another ran. It keeps the vertices that were chosen then.
struct Waiting {
    task: Task,
    /// The rig in which its vertices are numbered.
    asked_of: Arc<Rig>,
}

/// The last operation, whose parameters the user can still change.
struct Amendable {
    operation: AnyEdit,
    scope: Arc<ResolvedScope>,
    left_a_step: bool,
    /// The state of the history just after it.
    state: Revision,
    /// The revision of the selection just after it.
    selection: Revision,
}

/// What one run of Fix All repaired.
pub struct RepairList {
    pub title: String,
    pub findings: Vec<Finding>,
    state: Revision,
}

/// The edits that are under way, waiting or previewed, and what is remembered of the last one.
#[derive(Default)]
pub(in crate::editor) struct Editing {
    pub copied: Option<NamedRow>,
    pub stroke: Option<Stroke>,
    pub preview: Option<EditPreview>,
    /// Reads the other file whose clips or meshes are to be previewed.
    pub other_file: Option<Job<Result<AnyEdit, LibraryError>>>,
    running: Option<Running>,
    queue: VecDeque<Waiting>,
    last: Option<Amendable>,
    /// What the closing message of the gesture under way will add.
    remarks: Vec<String>,
    repairs: Option<RepairList>,
    pub scope_summary: BackgroundCache<ScopeKey, ScopeSummary>,
}

impl Editing {
    /// Gives up the edit that is being worked out, and those that wait for it. Says which they
    /// were.
    pub fn abandon(&mut self) -> Option<String> {
        let waiting = std::mem::take(&mut self.queue).len();
        let label = self.running.take()?.pending.label;
        if waiting == 0 {
            return Some(label);
        }
        let waiting = counted(waiting, "edit", "edits");
        Some(format!("{label}, and {waiting} after it"))
    }
}

impl Editor {
    pub fn is_working_on_edit(&self) -> bool {
        self.running_edit().is_some()
    }

    /// The name of the edit that is being worked out.
    pub fn running_edit(&self) -> Option<&str> {
        if let Some(running) = &self.character.editing.running {
            return Some(&running.pending.label);
        }
        let preview = self.edit_preview()?;
        preview.is_working().then_some(preview.label.as_str())
    }

    /// The last operation, for as long as neither the weights nor the selection have moved on.
    pub fn amendable(&self) -> Option<&AnyEdit> {
        self.last_operation().map(|last| &last.operation)
    }

    fn last_operation(&self) -> Option<&Amendable> {
        let character = &self.character;
        character.editing.last.as_ref().filter(|last| {
            last.state == character.history.state()
                && last.selection == character.view.selection.revision
        })
    }

    /// What Fix All repaired, for as long as that run is the last step.
    pub fn repair_list(&self) -> Option<&RepairList> {
        let repairs = self.character.editing.repairs.as_ref();
        repairs.filter(|list| list.state == self.character.history.state())
    }

    pub(in crate::editor) fn edit(&mut self, edit: EditCommand) {
        self.end_gesture();
        // A repair cannot wait its turn, since its findings would be out of date by then. No edit
        // can wait for a preview, which may take away the bones that the edit names.
        let cannot_wait = matches!(edit, EditCommand::Repair(_))
            || self.edit_preview().is_some_and(EditPreview::is_working);
        if cannot_wait && self.refuses_while_working() {
            return;
        }
        let takes_posing = matches!(edit, EditCommand::SetKeys);
        let task = self.task(edit);
        if takes_posing {
            self.forget_posing();
        }
        match self.running_edit() {
            Some(running) => {
                self.message = format!("{} will follow {running}", task.label);
                let asked_of = self.character.scene.rig.clone();
                self.character
                    .editing
                    .queue
                    .push_back(Waiting { task, asked_of });
            }
            None => self.start(task, false),
        }
    }

    /// Whether an edit is still being worked out. If so, tells the user why something that cannot
    /// wait its turn, such as a stroke, is refused.
    pub(in crate::editor) fn refuses_while_working(&mut self) -> bool {
        let Some(running) = self.running_edit() else {
            return false;
        };
        self.message = format!("{running} is still running. Wait for it, or cancel it with Escape");
        true
    }

    pub(in crate::editor) fn amend(&mut self, operation: AnyEdit) {
        let Some(last) = self.last_operation() else {
            return;
        };
        let scope = last.scope.clone();
        let left_a_step = last.left_a_step;
        // Only an earlier amendment of the same operation is given up for this one.
        let running = self.character.editing.running.as_ref();
        let is_amending = running
            .and_then(|running| running.pending.operation.as_ref())
            .is_some_and(|(_, running_scope)| Arc::ptr_eq(running_scope, &scope));
        if is_amending || !self.refuses_while_working() {
            self.start(self.amendable_task(operation, scope), left_a_step);
        }
    }

    pub(in crate::editor) fn preview(&mut self, edit: EditCommand) {
        if self.refuses_while_working() {
            return;
        }
        let Task { label, work, .. } = self.task(edit);
        let before = self.character.history.settled(&self.character.scene);
        if let Ok(Done { edited, .. }) = work(before, &Progress::default()) {
            self.character.editing.remarks = edited.remarks;
            self.extend_gesture(edited.label.unwrap_or(label), edited.scene);
        }
    }

    pub(in crate::editor) fn extend_gesture(&mut self, label: String, edited: Scene) {
        // The user was asked about unsaved edits before the opening began; later ones would be
        // lost.
        if self.is_opening() {
            self.message = format!("{label} was not made, because another file is opening");
            return;
        }
        self.message.clone_from(&label);
        self.character.view.shows_before = false;
        self.character
            .history
            .extend_gesture(&mut self.character.scene, label, edited);
        self.character.refresh(self.settings.engine, &self.workers);
    }

    /// Makes the gesture under way a step of the history, and says what it did.
    pub(in crate::editor) fn end_gesture(&mut self) {
        self.end_posing_gesture();
        let character = &mut self.character;
        character.editing.stroke = None;
        let mut remarks = std::mem::take(&mut character.editing.remarks);
        if !character.history.in_gesture() {
            return;
        }
        let dropped_before = character.history.dropped();
        let outcome = match character.history.end_gesture(&character.scene) {
            Some(delta) => {
                let vertex_count = delta.vertex_count();
                let samples = delta.sample_vertices(&character.scene.rig);
                let side = character.side_of(samples);
                character.history.set_last_side(side);
                let label = character.history.undo_label().unwrap_or_default();
                if vertex_count == 0 {
                    label.to_owned()
                } else {
                    format!("{label}: {} changed", count_vertices(vertex_count))
                }
            }
            None if character.locked.is_empty() || !remarks.is_empty() => {
                "Nothing changed".to_owned()
            }
            None => {
                let locked = counted(character.locked.len(), "bone is locked", "bones are locked");
                format!("Nothing changed. {locked}")
            }
        };
        let dropped = character.history.dropped() - dropped_before;
        if dropped > 0 {
            remarks.push(format!(
                "to save memory, the oldest {} no longer be undone",
                counted(dropped, "step can", "steps can")
            ));
        }
        self.message = [vec![outcome], remarks].concat().join("; ");
    }

    pub(in crate::editor) fn cancel(&mut self) {
        if self.edit_preview().is_some()
            && self.character.editing.running.is_none()
            && !self.character.history.in_gesture()
        {
            self.withdraw_preview();
            return;
        }
        let character = &mut self.character;
        character.history.cancel_gesture(&mut character.scene);
        character.editing.stroke = None;
        character.editing.remarks.clear();
        self.message = match character.editing.abandon() {
            Some(abandoned) => format!("Cancelled {abandoned}"),
            None => "Cancelled".to_owned(),
        };
        self.resume_files();
    }

    pub(in crate::editor) fn step(&mut self, steps: isize) {
        self.end_gesture();
        // The last edit is the one that is running, so undoing takes back that.
        if steps == -1 && self.is_working_on_edit() {
            self.cancel();
            return;
        }
        if self.refuses_while_working() {
            return;
        }
        let character = &mut self.character;
        let done = character.history.done().saturating_add_signed(steps);
        character.history.go_to(&mut character.scene, done);
        character.view.shows_before = false;
        let (verb, label) = if steps < 0 {
            ("Undone", character.history.redo_label())
        } else {
            ("Redone", character.history.undo_label())
        };
        self.message = format!("{verb}: {}", label.unwrap_or("nothing"));
    }

    /// The panels go on showing the scene as it is, so the one before must have the same nodes,
    /// parts and clips.
    pub(in crate::editor) fn show_before(&mut self, is_wanted: bool) {
        let character = &mut self.character;
        character.view.shows_before = is_wanted
            && character
                .history
                .before_last_step(&character.scene)
                .rig
                .has_layout_of(&character.scene.rig);
        if is_wanted && !character.view.shows_before {
            self.message =
                "The last step added or removed a node, a mesh or a clip. Undo and redo it to \
                 compare"
                    .to_owned();
        }
    }

    pub(in crate::editor) fn copy_weights(&mut self) {
        if let Some(vertex) = self.character.view.selection.picked {
            self.character.editing.copied = Some(ops::named_row(&self.character.scene, vertex));
            self.message = format!("Copied the weights of vertex {}", vertex.index());
        }
    }

    fn start(&mut self, task: Task, replaces_last_step: bool) {
        let Task {
            label,
            effort,
            work,
            amendable: operation,
        } = task;
        let character = &mut self.character;
        let before = if replaces_last_step {
            character.history.before_last_step(&character.scene)
        } else {
            character.scene.clone()
        };
        let pending = Pending {
            label: label.clone(),
            operation,
            replaces_last_step,
        };
        character.editing.running = None;
        if effort > MOST_EFFORT_IN_A_FRAME {
            let job = self
                .workers
                .spawn(label, move |progress| Some(work(&before, progress)));
            character.editing.running = Some(Running { job, pending });
        } else {
            self.finish(pending, work(&before, &Progress::default()));
        }
    }

    pub(in crate::editor) fn poll_edit(&mut self) {
        let running = &mut self.character.editing.running;
        let Some(Poll::Ready(outcome)) = running.as_ref().map(|running| running.job.poll()) else {
            return;
        };
        if let Some(finished) = running.take()
            && let Some(outcome) = outcome
        {
            self.finish(finished.pending, outcome);
        }
        self.resume_edits();
    }

    /// Goes on with whatever waited for an edit to be worked out.
    pub(in crate::editor) fn resume_edits(&mut self) {
        while !self.is_working_on_edit()
            && let Some(Waiting { task, asked_of }) = self.character.editing.queue.pop_front()
        {
            if self.character.scene.rig.numbers_vertices_like(&asked_of) {
                self.start(task, false);
            } else {
                self.apply(FileCommand::Report(format!(
                    "{} was not made, because the edit before it moved the meshes to other \
                     nodes. Make it again",
                    task.label
                )));
            }
        }
        self.resume_files();
    }

    fn finish(&mut self, pending: Pending, outcome: Result<Done, EditError>) {
        let Pending {
            label,
            operation,
            replaces_last_step,
        } = pending;
        let done = match outcome {
            Ok(done) => done,
            Err(EditError::Cancelled) => return,
            Err(cause) => {
                self.report_error(cause);
                return;
            }
        };
        let character = &mut self.character;
        if replaces_last_step {
            character.history.forget_last_step(&mut character.scene);
        }
        let before = character.history.state();
        let label = done.edited.label.unwrap_or(label);
        character.editing.remarks = done.edited.remarks;
        self.extend_gesture(label.clone(), done.edited.scene);
        self.end_gesture();

        let character = &mut self.character;
        let state = character.history.state();
        // The side that Mirror wrote is the one to keep writing, not to copy from.
        if state != before
            && operation
                .as_ref()
                .is_some_and(|(edit, _)| edit.is::<Mirror>())
        {
            character.history.set_last_side(None);
        }
        character.editing.last = operation.map(|(operation, scope)| Amendable {
            operation,
            scope,
            left_a_step: state != before,
            state,
            selection: character.view.selection.revision,
        });
        if !done.repaired.is_empty() {
            character.editing.repairs = Some(RepairList {
                title: label.clone(),
                findings: done.repaired,
                state,
            });
        }
        if !done.report.is_empty() {
            self.files.ask(Prompt::Report(label, done.report));
        }
    }
}
