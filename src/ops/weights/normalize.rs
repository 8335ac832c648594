//! Makes weights total 1.

use rayon::prelude::*;

use super::{Rules, surrounding_rows};
use crate::model::{Influence, Scene, VertexId};

/// The fewest vertices that are worth a task of their own.
const VERTICES_PER_TASK: usize = 16_384;

/// Leaves a vertex whose weights are already valid exactly as it is. One without any takes those of
/// the surface round it; how many did is returned too. The vertices must be sorted.
pub fn renormalize(scene: &Scene, rules: &Rules, vertices: &[VertexId]) -> (Scene, usize) {
    let invalid: Vec<VertexId> = vertices
        .par_iter()
        .with_min_len(VERTICES_PER_TASK)
        .copied()
        .filter(|&vertex| !has_valid_weights(scene, vertex))
        .collect();
    tidy(scene, rules, invalid)
}

/// Whether the weights total 1, and none is negative or on a joint outside the skin.
#[inline]
fn has_valid_weights(scene: &Scene, vertex: VertexId) -> bool {
    let Some(skin) = scene.rig.skin_of(vertex.part()) else {
        return true;
    };
    let influences = scene.influences(vertex.part());
    let is_usable = |each: Influence| {
        each.weight >= 0.0 && (each.weight == 0.0 || each.joint.index() < skin.joints.len())
    };
    influences.sums_to_one(vertex.in_surface())
        && influences.slots(vertex.in_surface()).all(is_usable)
}

/// Drops what glTF forbids, merges repeated joints and rescales. Vertices that are left with
/// nothing are filled, and counted.
pub fn tidy(scene: &Scene, rules: &Rules, vertices: Vec<VertexId>) -> (Scene, usize) {
    let (bare, weighted): (Vec<_>, Vec<_>) = vertices
        .into_iter()
        .partition(|&vertex| scene.tidy_row(vertex).is_empty());
    let rules = rules.normalizing();
    let scaled = scene.with_rows(&weighted, |_, vertex| {
        rules.settle(scene, vertex, scene.tidy_row(vertex), None)
    });
    let filling = surrounding_rows(&scaled, &bare);
    let filled = scaled.with_rows(&bare, |at, vertex| {
        rules.settle_spread(scene, vertex, filling[at].clone())
    });
    (filled, bare.len())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::fixtures::{row, set_row, tube, tube_vertex};
    use crate::ops::{Delta, Targets};

    #[test]
    fn only_invalid_rows_change() {
        let mut scene = tube(2);
        set_row(&mut scene, tube_vertex(0, 1), &[(0, 0.125), (1, 0.375)]);
        set_row(&mut scene, tube_vertex(0, 2), &[(0, 0.25), (1, 0.75)]);
        set_row(&mut scene, tube_vertex(0, 3), &[(0, 1.5), (1, -0.5)]);
        set_row(&mut scene, tube_vertex(8, 3), &[]);
        let (after, filled) = renormalize(
            &scene,
            &Rules::default(),
            &Targets::everything(&scene).vertices,
        );
        assert_eq!(
            (Delta::between(&scene, &after).vertex_count(), filled),
            (3, 1)
        );
        assert_eq!(after.row(tube_vertex(0, 1)), row(&[(1, 0.75), (0, 0.25)]));
        assert_eq!(after.row(tube_vertex(0, 3)), row(&[(0, 1.0)]));
        assert_eq!(after.row(tube_vertex(8, 3)), row(&[(1, 1.0)]));
    }
}
