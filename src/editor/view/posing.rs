//! Undo for posing by hand. Posing is no edit of the file, so its steps are kept apart and merged
//! with the edits by age.

use std::collections::BTreeMap;

use crate::animation::{Pose, PoseSpec};
use crate::editor::{Editor, PoseCommand, State};
use crate::model::{NodeId, Property, Transform};
use crate::ops::clips::Keyed;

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
        self.character.history.done() > 0 || !self.character.pose_history.done.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        self.character.history.redo_label().is_some() || self.redoes_posing()
    }

    fn undoes_posing(&self) -> bool {
        let last = self.character.pose_history.done.last();
        last.is_some_and(|step| step.edits_done >= self.character.history.total_done())
            && !self.is_working_on_edit()
    }

    fn redoes_posing(&self) -> bool {
        self.character
            .pose_history
            .undone
            .last()
            .is_some_and(|step| step.edits_done <= self.character.history.total_done())
    }

    pub(in crate::editor) fn pose(&mut self, command: PoseCommand) {
        let character = &mut self.character;
        let rig = &character.scene.rig;
        if matches!(command, PoseCommand::Advance(_)) {
            return character.playback.apply(rig, command);
        }
        let before = HandPose::of(&character.playback.spec);
        if let PoseCommand::Offset(bone, offset) = &command
            && self.settings.mirrors_posing
            && let Some((partner, mirrored)) =
                character
                    .sides
                    .mirrored(rig, &character.bind, *bone, offset)
        {
            character
                .playback
                .apply(rig, PoseCommand::Offset(partner, mirrored));
        }
        character.playback.apply(rig, command);
        if before != HandPose::of(&character.playback.spec) {
            character.pose_history.gesture_start.get_or_insert(before);
        }
    }

    /// What Set Key writes.
    pub(in crate::editor) fn posed_properties(&self) -> Vec<Keyed> {
        let character = &self.character;
        let spec = &character.playback.spec;
        if character.playback.state() != State::Clip {
            return Vec::new();
        }
        let pose = Pose::new(
            &character.scene.rig,
            PoseSpec {
                motion: None,
                ..spec.clone()
            },
        );
        let keyed = |node: NodeId, property| Keyed {
            node,
            property,
            transform: pose.locals[node.index()].parts(),
        };
        if spec.offsets.is_empty() {
            return character
                .selection
                .bones()
                .map(|bone| keyed(bone, Property::Rotation))
                .collect();
        }
        let mut posed = Vec::new();
        for (&node, offset) in &spec.offsets {
            let changed = [Property::Translation, Property::Rotation, Property::Scale].into_iter();
            let changed = changed.filter(|&property| {
                offset.numbers(property) != Transform::IDENTITY.numbers(property)
            });
            posed.extend(changed.map(|property| keyed(node, property)));
        }
        posed
    }

    /// Once it is in the keys. Undoing the keys then takes it back in one step.
    pub(in crate::editor) fn forget_posing(&mut self) {
        if self.character.playback.state() == State::Clip {
            self.character.playback.spec.offsets.clear();
            self.character.pose_history = PoseHistory::default();
        }
    }

    pub(in crate::editor) fn end_posing_gesture(&mut self) {
        let character = &mut self.character;
        let history = &mut character.pose_history;
        if let Some(start) = history
            .gesture_start
            .take()
            .filter(|start| *start != HandPose::of(&character.playback.spec))
        {
            history.undone.clear();
            history.done.push(PoseStep {
                other: start,
                edits_done: character.history.total_done(),
            });
            history
                .done
                .drain(..history.done.len().saturating_sub(MOST_STEPS));
        }
    }

    /// Takes back the last edit or posing, whichever is newer.
    pub(in crate::editor) fn undo(&mut self) {
        self.end_gesture();
        if !self.undoes_posing() {
            return self.step(-1);
        }
        let history = &mut self.character.pose_history;
        move_step(
            &mut history.done,
            &mut history.undone,
            &mut self.character.playback.spec,
        );
        self.message = "Undone: posing".to_owned();
    }

    pub(in crate::editor) fn redo(&mut self) {
        self.end_gesture();
        if !self.redoes_posing() {
            return self.step(1);
        }
        let history = &mut self.character.pose_history;
        move_step(
            &mut history.undone,
            &mut history.done,
            &mut self.character.playback.spec,
        );
        self.message = "Redone: posing".to_owned();
    }
}

fn move_step(from: &mut Vec<PoseStep>, to: &mut Vec<PoseStep>, spec: &mut PoseSpec) {
    if let Some(mut step) = from.pop() {
        std::mem::swap(&mut step.other.offsets, &mut spec.offsets);
        std::mem::swap(&mut step.other.morph_weights, &mut spec.morph_weights);
        to.push(step);
    }
}
