//! Undo and redo. One gesture is one step, and a gesture that changed nothing leaves none.

use crate::edit::Delta;
use crate::pose::BodySide;
use crate::scene::{Revision, Scene};

struct Step {
    label: String,
    delta: Delta,
    /// Names the state after this step.
    revision: Revision,
    /// The side of the body that it mostly changed.
    side: Option<BodySide>,
}

#[derive(Default)]
pub struct History {
    start: Revision,
    steps: Vec<Step>,
    /// The steps from here on are undone.
    done: usize,
    /// Its label, and the scene that it began with.
    gesture: Option<(String, Scene)>,
}

impl History {
    /// Comes back when undo or redo comes back to the same weights.
    pub fn state(&self) -> Revision {
        self.steps[..self.done].last().map_or(self.start, |step| step.revision)
    }

    pub fn in_gesture(&self) -> bool {
        self.gesture.is_some()
    }

    pub fn done(&self) -> usize {
        self.done
    }

    /// Oldest first, the undone ones included.
    pub fn labels(&self) -> impl ExactSizeIterator<Item = &str> {
        self.steps.iter().map(|step| step.label.as_str())
    }

    pub fn undo_label(&self) -> Option<&str> {
        self.labels().nth(self.done.checked_sub(1)?)
    }

    pub fn redo_label(&self) -> Option<&str> {
        self.labels().nth(self.done)
    }

    /// Of the latest step that changed mostly one side of the body.
    pub fn last_side(&self) -> Option<BodySide> {
        self.steps[..self.done].iter().rev().find_map(|step| step.side)
    }

    pub(super) fn set_last_side(&mut self, side: Option<BodySide>) {
        if let Some(step) = self.steps[..self.done].last_mut() {
            step.side = side;
        }
    }

    /// `scene` without the gesture that is under way.
    pub(super) fn settled<'a>(&'a self, scene: &'a Scene) -> &'a Scene {
        self.gesture.as_ref().map_or(scene, |(_, start)| start)
    }

    pub(super) fn before_last_step(&self, scene: &Scene) -> Scene {
        let mut before = self.settled(scene).clone();
        self.steps[..self.done].last().into_iter().for_each(|step| step.delta.revert(&mut before));
        before
    }

    /// Puts `edited` in the scene's place, as part of the current gesture or of a new one.
    pub(super) fn extend_gesture(&mut self, scene: &mut Scene, label: String, edited: Scene) {
        let before = std::mem::replace(scene, edited);
        self.gesture = Some((label, self.gesture.take().map_or(before, |(_, start)| start)));
    }

    /// Returns what the gesture changed.
    pub(super) fn end_gesture(&mut self, scene: &Scene) -> Option<&Delta> {
        let (label, start) = self.gesture.take()?;
        let delta = Some(Delta::between(&start, scene)).filter(|delta| !delta.is_empty())?;
        self.steps.truncate(self.done);
        self.steps.push(Step { label, delta, revision: Revision::next(), side: None });
        self.done += 1;
        self.steps.last().map(|step| &step.delta)
    }

    pub(super) fn cancel_gesture(&mut self, scene: &mut Scene) {
        self.gesture.take().into_iter().for_each(|(_, start)| *scene = start);
    }

    pub(super) fn go_to(&mut self, scene: &mut Scene, done: usize) {
        let done = done.min(self.steps.len());
        self.steps[done.min(self.done)..self.done].iter().rev().for_each(|step| step.delta.revert(scene));
        self.steps[self.done..done.max(self.done)].iter().for_each(|step| step.delta.apply(scene));
        self.done = done;
    }

    /// Undoes the last step for good.
    pub(super) fn forget_last_step(&mut self, scene: &mut Scene) {
        self.go_to(scene, self.done.saturating_sub(1));
        self.steps.truncate(self.done);
    }
}
