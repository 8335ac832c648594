//! Plays the constraints of `VRMC_node_constraint`.

use glam::{Mat4, Quat, Vec3};

use crate::model::{Constraint, ConstraintKind, Local, NodeId, Rig};

/// The rotation that a constraint gives its node. `locals` must hold the results of those that it
/// depends on.
pub(in crate::animation) fn constrained_rotation(
    rig: &Rig,
    constraint: &Constraint,
    locals: &[Local],
) -> Quat {
    let rest = rig.nodes[constraint.node].rest.parts().rotation;
    let source_rest = rig.nodes[constraint.source].rest.parts().rotation;
    let source_now = locals[constraint.source.index()]
        .parts()
        .rotation
        .normalize();
    let goal = match constraint.kind {
        ConstraintKind::Rotation => rest * source_rest.inverse() * source_now,
        ConstraintKind::Roll(axis) => {
            let turn = rest.inverse() * source_now * source_rest.inverse() * rest;
            let swing = Quat::from_rotation_arc(axis, (turn * axis).normalize());
            rest * swing.inverse() * turn
        }
        ConstraintKind::Aim(axis) => aimed(rig, constraint, locals, rest, axis),
    };
    let blended = rest.slerp(goal, constraint.weight).normalize();
    if blended.is_finite() { blended } else { rest }
}

/// The rotation nearest to `rest` that points this axis of the constrained node at the source.
fn aimed(rig: &Rig, constraint: &Constraint, locals: &[Local], rest: Quat, axis: Vec3) -> Quat {
    let world = |node: NodeId| {
        let outward = |below, node: NodeId| locals[node.index()].parent_from_node() * below;
        rig.nodes.lineage(node).fold(Mat4::IDENTITY, outward)
    };
    let parent = rig.nodes[constraint.node]
        .parent
        .map_or(Mat4::IDENTITY, world);
    let world_from_parent = Local::Matrix(parent).parts().rotation;
    let toward = (world(constraint.source).w_axis - world(constraint.node).w_axis).truncate();
    match (world_from_parent.inverse() * toward).try_normalize() {
        Some(toward) => Quat::from_rotation_arc(rest * axis, toward) * rest,
        None => rest,
    }
}
