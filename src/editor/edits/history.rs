//! Undo and redo. One gesture is one step, and a gesture that changed nothing leaves none.

use crate::animation::BodySide;
use crate::model::{Revision, Scene};
use crate::ops::Delta;

/// When the steps hold more than this, the oldest are dropped. The last one is always kept.
const MOST_BYTES: usize = 1 << 30;

struct Step {
    label: String,
    delta: Delta,
    size_in_bytes: usize,
    /// Names the state after this step.
    revision: Revision,
    /// The side of the body that it mostly changed.
    side: Option<BodySide>,
}

/// Steps that could be redone, put aside.
#[derive(Default)]
pub(in crate::editor) struct Undone(Vec<Step>);

struct Gesture {
    label: String,
    start: Scene,
}

pub struct History {
    /// Names the state before the first step that is kept.
    start: Revision,
    steps: Vec<Step>,
    /// The steps from here on are undone.
    done: usize,
    dropped: usize,
    gesture: Option<Gesture>,
    pub(in crate::editor) most_bytes: usize,
}

impl Default for History {
    fn default() -> Self {
        Self {
            start: Revision::next(),
            steps: Vec::new(),
            done: 0,
            dropped: 0,
            gesture: None,
            most_bytes: MOST_BYTES,
        }
    }
}

impl History {
    /// Names the present state. The same name comes back when undo or redo returns to this scene.
    pub fn state(&self) -> Revision {
        self.steps[..self.done]
            .last()
            .map_or(self.start, |step| step.revision)
    }

    pub fn in_gesture(&self) -> bool {
        self.gesture.is_some()
    }

    pub fn done(&self) -> usize {
        self.done
    }

    /// How many steps are in effect, the dropped ones included.
    pub fn total_done(&self) -> usize {
        self.dropped + self.done
    }

    /// How many old steps can no longer be undone.
    pub fn dropped(&self) -> usize {
        self.dropped
    }

    /// The labels of the steps, oldest first and with the undone ones.
    pub fn labels(&self) -> impl ExactSizeIterator<Item = &str> {
        self.steps.iter().map(|step| step.label.as_str())
    }

    pub fn undo_label(&self) -> Option<&str> {
        self.labels().nth(self.done.checked_sub(1)?)
    }

    pub fn redo_label(&self) -> Option<&str> {
        self.labels().nth(self.done)
    }

    /// The side of the latest step that changed mostly one side of the body.
    pub fn last_side(&self) -> Option<BodySide> {
        self.steps[..self.done]
            .iter()
            .rev()
            .find_map(|step| step.side)
    }

    pub(in crate::editor) fn set_last_side(&mut self, side: Option<BodySide>) {
        if let Some(step) = self.steps[..self.done].last_mut() {
            step.side = side;
        }
    }

    /// `scene` without the gesture that is under way.
    pub(in crate::editor) fn settled<'a>(&'a self, scene: &'a Scene) -> &'a Scene {
        self.gesture
            .as_ref()
            .map_or(scene, |gesture| &gesture.start)
    }

    pub(in crate::editor) fn before_last_step(&self, scene: &Scene) -> Scene {
        let mut before = self.settled(scene).clone();
        if let Some(step) = self.steps[..self.done].last() {
            step.delta.revert(&mut before);
        }
        before
    }

    /// Puts `edited` in the scene's place, as part of the current gesture or of a new one.
    pub(in crate::editor) fn extend_gesture(
        &mut self,
        scene: &mut Scene,
        label: String,
        edited: Scene,
    ) {
        let before = std::mem::replace(scene, edited);
        let start = self.gesture.take().map_or(before, |gesture| gesture.start);
        self.gesture = Some(Gesture { label, start });
    }

    /// Returns what the gesture changed.
    pub(in crate::editor) fn end_gesture(&mut self, scene: &Scene) -> Option<&Delta> {
        let Gesture { label, start } = self.gesture.take()?;
        let delta = Delta::between(&start, scene);
        if delta.is_empty() {
            return None;
        }
        self.steps.truncate(self.done);
        self.steps.push(Step {
            label,
            size_in_bytes: delta.size_in_bytes(),
            delta,
            revision: Revision::next(),
            side: None,
        });
        self.drop_oldest_steps();
        self.done = self.steps.len();
        self.steps.last().map(|step| &step.delta)
    }

    fn drop_oldest_steps(&mut self) {
        let mut held: usize = self.steps.iter().map(|step| step.size_in_bytes).sum();
        while held > self.most_bytes && self.steps.len() > 1 {
            let oldest = self.steps.remove(0);
            held -= oldest.size_in_bytes;
            self.start = oldest.revision;
            self.dropped += 1;
        }
    }

    pub(in crate::editor) fn cancel_gesture(&mut self, scene: &mut Scene) {
        if let Some(gesture) = self.gesture.take() {
            *scene = gesture.start;
        }
    }

    /// Undoes or redoes steps until `done` of them are in effect.
    pub(in crate::editor) fn go_to(&mut self, scene: &mut Scene, done: usize) {
        while self.done > done {
            self.done -= 1;
            self.steps[self.done].delta.revert(scene);
        }
        while self.done < done.min(self.steps.len()) {
            self.steps[self.done].delta.apply(scene);
            self.done += 1;
        }
    }

    pub(in crate::editor) fn take_undone(&mut self) -> Undone {
        Undone(self.steps.split_off(self.done))
    }

    /// Puts back steps that were put aside. The history must be in the state in which they were
    /// taken.
    pub(in crate::editor) fn restore_undone(&mut self, undone: Undone) {
        self.steps.extend(undone.0);
    }

    /// Undoes the last step for good.
    pub(in crate::editor) fn forget_last_step(&mut self, scene: &mut Scene) {
        self.go_to(scene, self.done.saturating_sub(1));
        self.steps.truncate(self.done);
    }
}
