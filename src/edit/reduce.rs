//! Drops the lightest weights.

use super::Rules;
use crate::scene::{Scene, VertexId};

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

/// Keeps the `count` largest, and moves them into the first slots, which are all that some engines read.
pub fn top_limit(scene: &Scene, rules: &Rules, vertices: &[VertexId], count: usize) -> Scene {
    let rules = rules.capped(count);
    scene.with_rows(vertices, |_, vertex| {
        let is_over =
            scene.influences(vertex.part()).slots(vertex.index()).skip(count).any(|each| each.weight != 0.0);
        is_over.then(|| rules.settle(scene, vertex, scene.tidy_row(vertex), None))?
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::fixtures::{row, set_row, tube, tube_vertex};

    #[test]
    fn pruning_and_limiting_rescale_what_is_left() {
        let (mut scene, vertex, rules) = (tube(4), tube_vertex(0, 1), Rules::default());
        set_row(&mut scene, vertex, &[(3, 0.125), (0, 0.2), (2, 0.075), (1, 0.6)]);
        assert_eq!(prune(&scene, &rules, &[vertex], 0.15).row(vertex), row(&[(1, 0.75), (0, 0.25)]));
        assert_eq!(top_limit(&scene, &rules, &[vertex], 2).row(vertex), row(&[(1, 0.75), (0, 0.25)]));
        assert_eq!(prune(&scene, &rules, &[vertex], 0.9).row(vertex), row(&[(1, 1.0)]));
    }
}
