//! Bones that follow other bones, as `VRMC_node_constraint` declares them.

use glam::Vec3;

use crate::model::NodeId;

/// Axes are in the constrained node's own space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ConstraintKind {
    /// Takes the source's turn about one axis, as a twist bone does.
    Roll(Vec3),
    /// Points one axis at the source.
    Aim(Vec3),
    /// Takes the source's whole turn.
    Rotation,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Constraint {
    pub node: NodeId,
    pub source: NodeId,
    pub kind: ConstraintKind,
    /// How strongly the constraint acts, from 0, which leaves the node at rest, to 1.
    pub weight: f32,
}

impl ConstraintKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Roll(_) => "roll",
            Self::Aim(_) => "aim",
            Self::Rotation => "rotation",
        }
    }
}
