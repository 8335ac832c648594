//! Drops the lightest weights.

use super::Rules;
use crate::model::{Influence, Row, Scene, VertexId, WeightFormat};

/// The heaviest weight always stays.
pub fn prune(scene: &Scene, rules: &Rules, vertices: &[VertexId], below: f32) -> Scene {
    scene.with_rows(vertices, |_, vertex| {
        let (skin, mut row) = (scene.rig.skin_of(vertex.part())?, scene.tidy_row(vertex));
        let (count, heaviest) = (row.slots().len(), row.slots().first()?.joint);
        row.retain(|each| {
            each.weight >= below || each.joint == heaviest || rules.is_locked(skin, each.joint)
        });
        (row.slots().len() < count).then(|| rules.settle(scene, vertex, row, None))?
    })
}

/// Keeps the `count` largest, and moves them into the first slots, which are all that some engines
/// read.
pub fn top_limit(scene: &Scene, rules: &Rules, vertices: &[VertexId], count: usize) -> Scene {
    let rules = rules.capped(count);
    let is_plain = rules.normalize && rules.locked.is_empty();
    scene.with_rows(vertices, |_, vertex| {
        if let Some(row) = is_plain
            .then(|| leading_slots(scene, vertex, rules.cap?))
            .flatten()
        {
            return Some(row);
        }
        let is_over = scene
            .influences(vertex.part())
            .slots(vertex.index())
            .skip(count)
            .any(|each| each.weight != 0.0);
        is_over.then(|| rules.settle(scene, vertex, scene.tidy_row(vertex), None))?
    })
}

/// The quick way for the usual row: floats that are already tidy, and more of them than `count`.
#[inline]
fn leading_slots(scene: &Scene, vertex: VertexId, count: usize) -> Option<Row> {
    let (influences, joint_count) = (
        scene.influences(vertex.part()),
        scene.rig.skin_of(vertex.part())?.joints.len(),
    );
    let slots = influences.slots(vertex.index());
    let (mut total, mut previous) = (0.0, f32::INFINITY);
    for (at, each) in slots
        .clone()
        .enumerate()
        .filter(|(at, each)| *at <= count || each.weight != 0.0)
    {
        let repeats = slots
            .clone()
            .take(at)
            .any(|earlier| earlier.joint == each.joint);
        previous = Some(each.weight).filter(|&weight| {
            weight > 0.0 && weight < previous && each.joint.index() < joint_count && !repeats
        })?;
        total += if at < count {
            f64::from(each.weight)
        } else {
            0.0
        };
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
        let (mut scene, vertex, rules) = (tube(4), tube_vertex(0, 1), Rules::default());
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
