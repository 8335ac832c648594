//! Moves weights toward the mean of their neighbours on the welded surface, or away from it.

use super::{Rules, SAME_WEIGHT, Targets};
use crate::model::{Row, Scene, VertexId};

/// Makes one round of smoothing. At an `amount` of 1 a vertex goes halfway to the mean, beyond
/// which the weights would oscillate. A negative amount sharpens.
pub fn smooth(scene: &Scene, rules: &Rules, targets: &Targets, amount: f32) -> Scene {
    let weld = scene.rig.weld();
    scene.with_rows(&targets.vertices, |target_index, vertex| {
        let neighbours = weld.neighbours(weld.point(vertex)?);
        let joint_count = scene.rig.skin_of(vertex.part())?.joints.len();
        let pull = 0.5 * amount * targets.strength(target_index);
        if pull == 0.0 || neighbours.is_empty() {
            return None;
        }
        let mut row = Row::default();
        let mut add_weights_of = |from: VertexId, factor: f32| {
            for each in scene.influences(from.part()).slots(from.in_surface()) {
                if each.weight > 0.0 && each.takes_effect(joint_count) {
                    row.add(each.joint, each.weight * factor);
                }
            }
        };
        add_weights_of(vertex, 1.0 - pull);
        for &other in neighbours {
            add_weights_of(weld.vertex(other), pull / neighbours.len() as f32);
        }
        row.sort();
        // Rounding alone must not turn an even region into an edit.
        if is_stored_already(scene, vertex, &row) {
            return None;
        }
        // The rules keep locked weights and limit the number of influences.
        rules.settle_spread(scene, vertex, row)
    })
}

/// Whether the vertex has these weights, but for rounding.
#[inline]
fn is_stored_already(scene: &Scene, vertex: VertexId, row: &Row) -> bool {
    let slots = scene.influences(vertex.part()).slots(vertex.in_surface());
    let mut stored = slots.filter(|each| each.weight != 0.0);
    stored.clone().count() == row.slots().len()
        && stored.all(|each| (row.weight_of(each.joint) - each.weight).abs() < SAME_WEIGHT)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::fixtures::{RING, row, set_row, tube, tube_vertex};
    use crate::model::{JointSlot, PartId, VertexIndex};
    use crate::ops::Delta;

    #[test]
    fn a_spike_on_the_seam_spreads_to_both_sides_and_even_skin_stays() {
        let mut scene = tube(3);
        let spike = [0, RING - 1].map(|side| tube_vertex(1, side));
        for vertex in spike {
            set_row(&mut scene, vertex, &[(2, 1.0)]);
        }
        let near: Targets = (0..2 * RING)
            .map(|index| VertexId::new(PartId(0), VertexIndex::new(index)))
            .collect::<Vec<_>>()
            .into();
        let smoothed = smooth(&scene, &Rules::default(), &near, 1.0);
        assert!(
            spike
                .iter()
                .all(|&vertex| smoothed.row(vertex).distance(&row(&[(0, 0.5), (2, 0.5)])) < 1e-6)
        );
        assert!([1, RING - 2].iter().all(|&side| {
            smoothed
                .row(tube_vertex(1, side))
                .distance(&row(&[(0, 11.0 / 12.0), (2, 1.0 / 12.0)]))
                < 1e-6
        }));
        // The spike has two vertices, and five more are its neighbours in the first two rings.
        assert_eq!(Delta::between(&scene, &smoothed).vertex_count(), 7);
        let sharpened = smooth(&smoothed, &Rules::default(), &near, -1.0);
        assert!(sharpened.row(spike[0]).weight_of(JointSlot(2)) > 0.7);
    }
}
