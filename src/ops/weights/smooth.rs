//! Moves weights toward the mean of their neighbours on the welded surface, or away from it.

use super::{Rules, Targets};
use crate::model::{Row, Scene};

/// One round. At an `amount` of 1 a vertex goes halfway to the mean, beyond which a mesh would
/// ring; a negative amount sharpens.
pub fn smooth(scene: &Scene, rules: &Rules, targets: &Targets, amount: f32) -> Scene {
    let weld = scene.rig.weld();
    scene.with_rows(&targets.vertices, |at, vertex| {
        let (around, joint_count) = (
            weld.neighbours(weld.point(vertex)?),
            scene.rig.skin_of(vertex.part())?.joints.len(),
        );
        let pull = Some(0.5 * amount * targets.strength(at))
            .filter(|&pull| pull != 0.0 && !around.is_empty())?;
        let mut row = Row::default();
        let mut take = |from: crate::model::VertexId, factor: f32| {
            let slots = scene.influences(from.part()).slots(from.index());
            slots
                .filter(|each| each.weight > 0.0 && each.takes_effect(joint_count))
                .for_each(|each| row.add(each.joint, each.weight * factor));
        };
        take(vertex, 1.0 - pull);
        around
            .iter()
            .for_each(|&other| take(weld.vertex(other), pull / around.len() as f32));
        row.sort();
        // Rounding alone must not turn an even region into an edit.
        let own = scene.influences(vertex.part()).slots(vertex.index());
        let is_even = own.clone().filter(|each| each.weight != 0.0).count() == row.slots().len()
            && own.clone().all(|each| {
                each.weight == 0.0 || (row.weight_of(each.joint) - each.weight).abs() < 1e-6
            });
        (!is_even).then(|| rules.settle_spread(scene, vertex, row))?
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::fixtures::{RING, row, set_row, tube, tube_vertex};
    use crate::ops::Delta;

    #[test]
    fn a_spike_on_the_seam_spreads_to_both_sides_and_even_skin_stays() {
        let mut scene = tube(3);
        let spike = [0, RING - 1].map(|side| tube_vertex(1, side));
        spike
            .into_iter()
            .for_each(|vertex| set_row(&mut scene, vertex, &[(2, 1.0)]));
        let near: Targets = (0..2 * RING)
            .map(|index| crate::model::VertexId::new(0, index))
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
        assert_eq!(Delta::between(&scene, &smoothed).vertex_count(), 7);
        let sharpened = smooth(&smoothed, &Rules::default(), &near, -1.0);
        assert!(
            sharpened
                .row(spike[0])
                .weight_of(crate::model::JointSlot(2))
                > 0.7
        );
    }
}
