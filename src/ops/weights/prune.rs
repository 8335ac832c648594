//! Drops the lightest weights.

use super::Rules;
use crate::model::{Influence, Row, Scene, VertexId, WeightFormat};

/// Drops the unlocked weights that are less than `below`. The heaviest weight always stays.
pub fn prune(scene: &Scene, rules: &Rules, vertices: &[VertexId], below: f32) -> Scene {
    scene.with_rows(vertices, |_, vertex| {
        let skin = scene.rig.skin_of(vertex.part())?;
        let mut row = scene.tidy_row(vertex);
        let count = row.slots().len();
        let heaviest = row.slots().first()?.joint;
        row.retain(|each| {
            each.weight >= below || each.joint == heaviest || rules.is_locked(skin, each.joint)
        });
        if row.slots().len() == count {
            return None;
        }
        rules.settle(scene, vertex, row, None)
    })
}

/// Keeps the `count` largest weights, and moves them into the first slots, which are all that some
/// engines read.
pub fn top_limit(scene: &Scene, rules: &Rules, vertices: &[VertexId], count: usize) -> Scene {
    let rules = rules.capped(count);
    let is_plain = rules.normalize && rules.locked.is_empty();
    scene.with_rows(vertices, |_, vertex| {
        if is_plain
            && let Some(cap) = rules.cap
            && let Some(row) = leading_slots(scene, vertex, cap)
        {
            return Some(row);
        }
        let slots = scene.influences(vertex.part()).slots(vertex.in_surface());
        if slots.skip(count).all(|each| each.weight == 0.0) {
            return None;
        }
        rules.settle(scene, vertex, scene.tidy_row(vertex), None)
    })
}

/// The first `count` slots, rescaled. This is the quick way for the usual row, whose floats are
/// already tidy and more than `count`. Any other row gives `None`.
#[inline]
fn leading_slots(scene: &Scene, vertex: VertexId, count: usize) -> Option<Row> {
    let influences = scene.influences(vertex.part());
    let joint_count = scene.rig.skin_of(vertex.part())?.joints.len();
    let slots = influences.slots(vertex.in_surface());
    let mut total = 0.0f64;
    let mut previous = f32::INFINITY;
    for (at, each) in slots.clone().enumerate() {
        if at > count && each.weight == 0.0 {
            continue;
        }
        let repeats = slots
            .clone()
            .take(at)
            .any(|earlier| earlier.joint == each.joint);
        let is_tidy = each.weight > 0.0
            && each.weight < previous
            && each.joint.index() < joint_count
            && !repeats;
        if !is_tidy {
            return None;
        }
        previous = each.weight;
        if at < count {
            total += f64::from(each.weight);
        }
    }
    let scaled = slots.clone().take(count).map(|each| Influence {
        weight: (f64::from(each.weight) * total.recip()) as f32,
        ..each
    });
    (influences.format() == WeightFormat::Float && slots.count() > count).then(|| scaled.collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::fixtures::{row, set_row, tube, tube_vertex};

    #[test]
    fn pruning_and_limiting_rescale_what_is_left() {
        let mut scene = tube(4);
        let vertex = tube_vertex(0, 1);
        let rules = Rules::default();
        set_row(
            &mut scene,
            vertex,
            &[(3, 0.125), (0, 0.2), (2, 0.075), (1, 0.6)],
        );
        assert_eq!(
            prune(&scene, &rules, &[vertex], 0.15).row(vertex),
            row(&[(1, 0.75), (0, 0.25)])
        );
        assert_eq!(
            top_limit(&scene, &rules, &[vertex], 2).row(vertex),
            row(&[(1, 0.75), (0, 0.25)])
        );
        assert_eq!(
            prune(&scene, &rules, &[vertex], 0.9).row(vertex),
            row(&[(1, 1.0)])
        );
    }
}
