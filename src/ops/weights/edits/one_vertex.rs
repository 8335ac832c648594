//! The edits that type weights into one vertex. Their scope adds its copies at seams.

use super::adjust_weights::SAME_WEIGHT;
use crate::model::{JointSlot, NodeId, PartId, Rig, Row, Scene, VertexId};
use crate::ops::contract::{Context, Declaration, Edit, EditError, Edited, Subject};
use crate::ops::weights::adjust::set_weight;

#[derive(Clone, Debug, PartialEq)]
pub struct SetWeight {
    vertex: VertexId,
    slot: RememberedSlot,
    weight: f32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SetRow {
    vertex: VertexId,
    weights: Vec<(RememberedSlot, f32)>,
}

/// A slot with the bone that it named when the user asked. An edit that this one waits for may
/// renumber the skin.
#[derive(Clone, Debug, PartialEq)]
struct RememberedSlot {
    slot: JointSlot,
    bone: Option<NodeId>,
    label: String,
}

#[derive(Debug, thiserror::Error)]
#[error("cannot give weight to {bone}, because the edit before took it out of the skin")]
struct LeftTheSkin {
    bone: String,
}

impl RememberedSlot {
    fn new(rig: &Rig, part: PartId, slot: JointSlot) -> Self {
        Self {
            slot,
            bone: rig.skin_of(part).and_then(|skin| skin.node(slot)),
            label: rig.joint_label(part, slot),
        }
    }

    /// The slot that names the same bone now.
    fn now(&self, rig: &Rig, part: PartId) -> Result<JointSlot, EditError> {
        let skin = rig.skin_of(part);
        if skin.and_then(|skin| skin.node(self.slot)) == self.bone {
            return Ok(self.slot);
        }
        let moved = skin.zip(self.bone).and_then(|(skin, bone)| skin.slot(bone));
        moved.ok_or_else(|| {
            EditError::refused(LeftTheSkin {
                bone: self.label.clone(),
            })
        })
    }
}

impl SetWeight {
    pub fn new(rig: &Rig, vertex: VertexId, joint: JointSlot, weight: f32) -> Self {
        Self {
            vertex,
            slot: RememberedSlot::new(rig, vertex.part(), joint),
            weight,
        }
    }

    fn label_with(&self, weight: &str) -> String {
        format!(
            "Set {} to {weight} on vertex {}",
            self.slot.label,
            self.vertex.index()
        )
    }
}

impl Edit for SetWeight {
    const DECLARATION: Declaration = Declaration::new(
        Subject::Weights,
        "Set Weight",
        "Set one weight of one vertex",
    );

    fn label(&self, _: &Rig) -> String {
        self.label_with(&format!("{:.3}", self.weight))
    }

    fn run(&self, scene: &Scene, context: &Context) -> Result<Edited, EditError> {
        let joint = self.slot.now(&scene.rig, self.vertex.part())?;
        let copies = &context.targets(scene).vertices;
        let mut edited = Edited::from(set_weight(scene, context.rules, copies, joint, self.weight));
        let reached = edited.scene.row(self.vertex).weight_of(joint);
        if (reached - self.weight).abs() >= SAME_WEIGHT {
            edited.label = Some(self.label_with(&format!("{reached:.4}")));
            edited
                .remarks
                .push(format!("{:.3} was out of reach", self.weight));
        }
        Ok(edited)
    }
}

impl SetRow {
    pub fn new(rig: &Rig, vertex: VertexId, row: &Row) -> Self {
        let part = vertex.part();
        let tidy = row.tidied(rig.skin_of(part).map_or(0, |skin| skin.joints.len()));
        let weights = tidy
            .used()
            .map(|each| (RememberedSlot::new(rig, part, each.joint), each.weight));
        Self {
            vertex,
            weights: weights.collect(),
        }
    }
}

impl Edit for SetRow {
    const DECLARATION: Declaration = Declaration::new(
        Subject::Weights,
        "Set Weights",
        "Set all the weights of one vertex",
    );

    fn label(&self, _: &Rig) -> String {
        format!("Set the weights of vertex {}", self.vertex.index())
    }

    fn run(&self, scene: &Scene, context: &Context) -> Result<Edited, EditError> {
        let mut row = Row::default();
        for (slot, weight) in &self.weights {
            row.add(slot.now(&scene.rig, self.vertex.part())?, *weight);
        }
        row.sort();
        let settle = |_, copy| context.rules.settle(scene, copy, row.clone(), None);
        Ok(scene
            .with_rows(&context.targets(scene).vertices, settle)
            .into())
    }
}
