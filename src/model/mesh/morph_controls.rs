//! A slider that moves several morph targets at once.

use crate::model::NodeId;

/// One morph target that a control moves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MorphBinding {
    pub node: NodeId,
    pub target: usize,
    /// The target's weight when the control is at 1.
    pub weight: f32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct MorphControl {
    pub name: String,
    /// There is at least one.
    pub bindings: Vec<MorphBinding>,
}

impl MorphControl {
    /// The control's value, given the morph weights of each node: the least share by which any of
    /// its targets is on.
    pub fn value(&self, morph_weights: &[Vec<f32>]) -> f32 {
        let shares = self
            .bindings
            .iter()
            .map(|each| morph_weights[each.node.index()][each.target] / each.weight);
        shares.reduce(f32::min).unwrap_or(0.0)
    }

    /// The targets' weights for this value.
    pub fn at(&self, value: f32) -> Vec<MorphBinding> {
        self.bindings
            .iter()
            .map(|&each| MorphBinding {
                weight: each.weight * value,
                ..each
            })
            .collect()
    }
}
