//! Undo and redo. One gesture is one step, and a gesture that changed nothing leaves none.

use crate::edit::Delta;
use crate::scene::{Revision, Scene};

struct Step {
    label: String,
    deltas: Vec<Delta>,
    /// Names the state after this step.
    revision: Revision,
}

impl Step {
    fn revert(&self, scene: &mut Scene) {
        self.deltas.iter().rev().for_each(|delta| delta.revert(scene));
    }
}

#[derive(Default)]
pub struct History {
    start: Revision,
    steps: Vec<Step>,
    /// The steps from here on are undone.
    done: usize,
    gesture: Option<Step>,
}

impl History {
    /// Comes back when undo or redo comes back to the same weights.
    pub fn state(&self) -> Revision {
        self.steps[..self.done].last().map_or(self.start, |step| step.revision)
    }

    pub fn in_gesture(&self) -> bool {
        self.gesture.is_some()
    }

    pub fn undo_label(&self) -> Option<&str> {
        self.steps[..self.done].last().map(|step| step.label.as_str())
    }

    pub fn redo_label(&self) -> Option<&str> {
        self.steps.get(self.done).map(|step| step.label.as_str())
    }

    /// Applies a delta as part of the current gesture, or of a new one.
    pub(super) fn extend_gesture(&mut self, scene: &mut Scene, label: String, delta: Delta) {
        delta.apply(scene);
        let step = self.gesture.get_or_insert_with(|| Step {
            label,
            deltas: Vec::new(),
            revision: Revision::next(),
        });
        step.deltas.extend((!delta.is_empty()).then_some(delta));
    }

    pub(super) fn end_gesture(&mut self) {
        if let Some(step) = self.gesture.take().filter(|step| !step.deltas.is_empty()) {
            self.steps.truncate(self.done);
            self.steps.push(step);
            self.done += 1;
        }
    }

    pub(super) fn cancel_gesture(&mut self, scene: &mut Scene) {
        self.gesture.take().into_iter().for_each(|step| step.revert(scene));
    }

    pub(super) fn undo(&mut self, scene: &mut Scene) -> Option<&str> {
        self.end_gesture();
        self.done = self.done.checked_sub(1)?;
        self.steps[self.done].revert(scene);
        self.redo_label()
    }

    pub(super) fn redo(&mut self, scene: &mut Scene) -> Option<&str> {
        self.end_gesture();
        self.steps.get(self.done)?.deltas.iter().for_each(|delta| delta.apply(scene));
        self.done += 1;
        self.undo_label()
    }
}
