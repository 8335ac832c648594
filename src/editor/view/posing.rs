//! Undo for posing by hand. Posing is no edit of the file, so its steps are kept apart and merged
//! with the edits by age.

use std::collections::BTreeMap;

use crate::animation::{Pose, PoseSpec};
use crate::editor::{Character, Editor, PoseCommand, State};
use crate::model::{NodeId, Property, Transform};
use crate::ops::clips::Keyed;

/// Beyond this many steps of posing, the oldest are dropped.
const MOST_STEPS: usize = 200;

/// What the user posed on top of the clip.
#[derive(Clone, PartialEq)]
struct HandPose {
    offsets: BTreeMap<NodeId, Transform>,
    morph_weights: BTreeMap<(NodeId, usize), f32>,
}

impl HandPose {
    fn of(spec: &PoseSpec) -> Self {
        Self {
            offsets: spec.offsets.clone(),
            morph_weights: spec.morph_weights.clone(),
        }
    }
}

struct PoseStep {
    /// The pose that taking this step, in either direction, leads to.
    other: HandPose,
    /// How many edits were in effect when it was made.
    edits_done: usize,
}

#[derive(Default)]
pub struct PoseHistory {
    done: Vec<PoseStep>,
    undone: Vec<PoseStep>,
    /// The pose that the gesture under way began with.
    gesture_start: Option<HandPose>,
}

impl PoseHistory {
    pub fn in_gesture(&self) -> bool {
        self.gesture_start.is_some()
    }
}

impl Editor {
    pub fn can_undo(&self) -> bool {
        self.character.history.done() > 0 || !self.character.view.pose_history.done.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        self.character.history.redo_label().is_some() || self.redoes_posing()
    }

    fn undoes_posing(&self) -> bool {
        let last = self.character.view.pose_history.done.last();
        last.is_some_and(|step| step.edits_done >= self.character.history.total_done())
            && !self.is_working_on_edit()
    }

    fn redoes_posing(&self) -> bool {
        let next = self.character.view.pose_history.undone.last();
        next.is_some_and(|step| step.edits_done <= self.character.history.total_done())
    }

    pub(in crate::editor) fn pose(&mut self, command: PoseCommand) {
        let Character {
            scene,
            view,
            derived,
            ..
        } = &mut self.character;
        let rig = &scene.rig;
        if matches!(command, PoseCommand::Advance(_)) {
            view.playback.apply(rig, command);
            return;
        }
        let before = HandPose::of(&view.playback.spec);
        if let PoseCommand::Offset(bone, offset) = &command
            && self.settings.mirrors_posing
            && let Some((partner, mirrored)) =
                derived.sides.mirrored(rig, &derived.bind, *bone, offset)
        {
            view.playback
                .apply(rig, PoseCommand::Offset(partner, mirrored));
        }
        view.playback.apply(rig, command);
        if before != HandPose::of(&view.playback.spec) {
            view.pose_history.gesture_start.get_or_insert(before);
        }
    }

    /// What Set Key writes: all that was posed by hand or, if nothing was, the rotations of the
    /// selected bones.
    pub(in crate::editor) fn posed_properties(&self) -> Vec<Keyed> {
        let character = &self.character;
        let spec = &character.view.playback.spec;
        if character.view.playback.state() != State::Clip {
            return Vec::new();
        }
        let without_motion = PoseSpec {
            motion: None,
            ..spec.clone()
        };
        let pose = Pose::new(&character.scene.rig, without_motion);
        let keyed = |node: NodeId, property| Keyed {
            node,
            property,
            transform: pose.locals[node.index()].parts(),
        };
        if spec.offsets.is_empty() {
            let bones = character.view.selection.bones();
            return bones.map(|bone| keyed(bone, Property::Rotation)).collect();
        }
        let mut posed = Vec::new();
        for (&node, offset) in &spec.offsets {
            for property in [Property::Translation, Property::Rotation, Property::Scale] {
                if offset.numbers(property) != Transform::IDENTITY.numbers(property) {
                    posed.push(keyed(node, property));
                }
            }
        }
        posed
    }

    /// Drops the posing once it is in the keys, so that undoing the keys takes it back in one step.
    pub(in crate::editor) fn forget_posing(&mut self) {
        if self.character.view.playback.state() == State::Clip {
            self.character.view.playback.spec.offsets.clear();
            self.character.view.pose_history = PoseHistory::default();
        }
    }

    pub(in crate::editor) fn end_posing_gesture(&mut self) {
        let Character { history, view, .. } = &mut self.character;
        let steps = &mut view.pose_history;
        if let Some(start) = steps.gesture_start.take()
            && start != HandPose::of(&view.playback.spec)
        {
            steps.undone.clear();
            steps.done.push(PoseStep {
                other: start,
                edits_done: history.total_done(),
            });
            let excess = steps.done.len().saturating_sub(MOST_STEPS);
            steps.done.drain(..excess);
        }
    }

    /// Takes back the last edit or posing, whichever is newer.
    pub(in crate::editor) fn undo(&mut self) {
        self.end_gesture();
        if !self.undoes_posing() {
            self.step(-1);
            return;
        }
        let history = &mut self.character.view.pose_history;
        move_step(
            &mut history.done,
            &mut history.undone,
            &mut self.character.view.playback.spec,
        );
        self.message = "Undone: posing".to_owned();
    }

    pub(in crate::editor) fn redo(&mut self) {
        self.end_gesture();
        if !self.redoes_posing() {
            self.step(1);
            return;
        }
        let history = &mut self.character.view.pose_history;
        move_step(
            &mut history.undone,
            &mut history.done,
            &mut self.character.view.playback.spec,
        );
        self.message = "Redone: posing".to_owned();
    }
}

/// Swaps the pose with that of the last step of `from`, and moves that step to `to`.
fn move_step(from: &mut Vec<PoseStep>, to: &mut Vec<PoseStep>, spec: &mut PoseSpec) {
    if let Some(mut step) = from.pop() {
        std::mem::swap(&mut step.other.offsets, &mut spec.offsets);
        std::mem::swap(&mut step.other.morph_weights, &mut spec.morph_weights);
        to.push(step);
    }
}
