//! The edit that sets, adds to or scales some bones' weights.

use crate::model::{NodeId, Rig, Scene, VertexId};
use crate::ops::contract::Targets;
use crate::ops::contract::{Context, Declaration, Edit, EditError, Edited, Subject};
use crate::ops::weights::adjust::{Adjust, adjust};
use crate::text::{count_vertices, listed};

/// Weights that differ by less than this read the same in the window.
pub(super) const SAME_WEIGHT: f32 = 5e-4;

#[derive(Clone, Debug, PartialEq)]
pub struct AdjustWeights {
    pub bones: Vec<NodeId>,
    pub how: Adjust,
}

impl Edit for AdjustWeights {
    const DECLARATION: Declaration = Declaration::new(
        Subject::Weights,
        "Adjust Weights",
        "Set, add to or scale the weights of some bones",
    );

    fn label(&self, rig: &Rig) -> String {
        let names = listed(self.bones.iter().map(|&bone| rig.nodes.label(bone)));
        match self.how {
            Adjust::Set(value) => format!("Set {names} to {value:.3}"),
            Adjust::Add(amount) => format!("Add {amount:.3} to {names}"),
            Adjust::Scale(factor) => format!("Scale {names} by {factor:.3}"),
        }
    }

    fn run(&self, scene: &Scene, context: &Context) -> Result<Edited, EditError> {
        let targets = context.targets(scene);
        let mut edited = Edited::from(adjust(
            scene,
            context.rules,
            &targets,
            &self.bones,
            self.how,
        ));
        let short = self.count_short(scene, &edited.scene, &targets);
        if short > 0 {
            edited.label = Some(format!(
                "{}, held back on {}",
                self.label(&scene.rig),
                count_vertices(short)
            ));
        }
        Ok(edited)
    }
}

impl AdjustWeights {
    /// Counts the vertices on which some bone did not get the weight that was asked for.
    fn count_short(&self, before: &Scene, after: &Scene, targets: &Targets) -> usize {
        let slots: Vec<_> = self
            .bones
            .iter()
            .map(|&bone| before.rig.slots_of(bone))
            .collect();
        let is_short = |&(at, &vertex): &(usize, &VertexId)| {
            let steps = before.influences(vertex.part()).format().steps();
            let rounding = steps.map_or(SAME_WEIGHT, f32::recip).max(SAME_WEIGHT);
            slots
                .iter()
                .filter_map(|slots| slots[vertex.part()])
                .any(|joint| {
                    let asked = self.how.applied(
                        before.tidy_row(vertex).weight_of(joint),
                        targets.strength(at),
                    );
                    (after.row(vertex).weight_of(joint) - asked).abs() >= rounding
                })
        };
        targets.vertices.iter().enumerate().filter(is_short).count()
    }
}
