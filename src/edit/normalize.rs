//! Makes weights total 1.

use super::{Delta, fallback};
use crate::scene::{Scene, VertexId, count_vertices};

pub struct Renormalized {
    pub delta: Delta,
    /// Vertices without any weight, which took that of their neighbours.
    pub from_neighbours: usize,
    /// Those whose whole piece of mesh had none, which went to the nearest bone.
    pub from_nearest_bone: usize,
}

impl Renormalized {
    pub fn summary(&self) -> String {
        if self.delta.is_empty() {
            return "These weights already total 1".to_owned();
        }
        let fallbacks = [
            (self.from_neighbours, "took their neighbours' weights"),
            (self.from_nearest_bone, "went to the nearest bone"),
        ];
        let used = fallbacks.into_iter().filter(|&(count, _)| count > 0);
        let remarks: String =
            used.map(|(count, what)| format!("; {count} without any weight {what}")).collect();
        format!("Renormalized {}{remarks}", count_vertices(self.delta.places().len()))
    }
}

/// Leaves a vertex whose weights are already valid exactly as it is.
pub fn renormalize(scene: &Scene, vertices: impl IntoIterator<Item = VertexId>) -> Renormalized {
    let mut delta = Delta::default();
    let mut unweighted = Vec::new();
    for vertex in vertices {
        let Some(skin) = scene.rig.skin_of(vertex.part()) else { continue };
        let influences = scene.influences(vertex.part());
        let usable = |each: crate::scene::Influence| {
            each.weight == 0.0 || (each.weight > 0.0 && each.takes_effect(skin.joints.len()))
        };
        if influences.sums_to_one(vertex.index()) && influences.slots(vertex.index()).all(usable) {
            continue;
        }
        match scene.row(vertex).tidied(skin.joints.len()).normalized(influences.format(), None) {
            Some(row) => delta.set(scene, vertex, &row),
            None => unweighted.push(vertex),
        }
    }
    let from_neighbours = fallback::fill(scene, &unweighted, &mut delta);
    Renormalized { delta, from_neighbours, from_nearest_bone: unweighted.len() - from_neighbours }
}

/// The repair of `weight-sum` alone, on every mesh of the file. Also returns the surface and vertex of
/// each bad sum that scaling cannot mend, because the weights are all zero, negative or not finite.
pub fn rescale_sums(scene: &Scene) -> (Delta, Vec<(usize, usize)>) {
    let (mut delta, mut beyond_scaling) = (Delta::default(), Vec::new());
    for (surface, influences) in scene.weights.iter().enumerate() {
        for vertex in (0..influences.vertex_count()).filter(|&vertex| !influences.sums_to_one(vertex)) {
            let row = influences.row(vertex);
            let valid = row.used().all(|each| each.weight > 0.0 && each.weight.is_finite());
            match row.tidied(usize::MAX).normalized(influences.format(), None).filter(|_| valid) {
                Some(row) => delta.set_on_surface(scene, surface, vertex, &row),
                None => beyond_scaling.push((surface, vertex)),
            }
        }
    }
    (delta, beyond_scaling)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::fixtures::{RING, row, set_row, tube, tube_vertex};

    fn renormalized(mut scene: Scene) -> (Scene, Renormalized) {
        let outcome = renormalize(&scene, scene.rig.skinned_vertices());
        outcome.delta.apply(&mut scene);
        assert!(renormalize(&scene, scene.rig.skinned_vertices()).delta.is_empty());
        (scene, outcome)
    }

    #[test]
    fn only_invalid_rows_change() {
        let mut scene = tube(2);
        set_row(&mut scene, tube_vertex(0, 1), &[(0, 0.125), (1, 0.375)]);
        set_row(&mut scene, tube_vertex(0, 2), &[(0, 0.25), (1, 0.75)]);
        set_row(&mut scene, tube_vertex(0, 3), &[(0, 1.5), (1, -0.5)]);
        let (scene, outcome) = renormalized(scene);
        assert_eq!(outcome.delta.places().len(), 2);
        assert_eq!(scene.row(tube_vertex(0, 1)), row(&[(1, 0.75), (0, 0.25)]));
        assert_eq!(scene.row(tube_vertex(0, 2)), row(&[(0, 0.25), (1, 0.75)]));
        assert_eq!(scene.row(tube_vertex(0, 3)), row(&[(0, 1.0)]));
    }

    #[test]
    fn a_ring_without_weight_takes_the_mean_of_the_rings_beside_it() {
        let mut scene = tube(2);
        (0..RING).for_each(|side| set_row(&mut scene, tube_vertex(4, side), &[]));
        let (scene, outcome) = renormalized(scene);
        assert_eq!((outcome.from_neighbours, outcome.from_nearest_bone), (RING, 0));
        assert!((0..RING).all(|side| scene.row(tube_vertex(4, side)) == row(&[(0, 0.5), (1, 0.5)])));
    }

    #[test]
    fn a_piece_without_any_weight_goes_to_the_nearest_bones() {
        let mut scene = tube(3);
        scene.rig.clone().skinned_vertices().for_each(|vertex| set_row(&mut scene, vertex, &[]));
        let (scene, outcome) = renormalized(scene);
        assert_eq!(outcome.from_nearest_bone, 13 * RING);
        assert_eq!(
            [2, 6, 11].map(|ring| scene.row(tube_vertex(ring, 0))),
            [0, 1, 2].map(|bone| row(&[(bone, 1.0)]))
        );
    }

    #[test]
    fn rescaling_leaves_what_it_cannot_mend() {
        let mut scene = tube(2);
        set_row(&mut scene, tube_vertex(0, 1), &[(0, 0.5)]);
        set_row(&mut scene, tube_vertex(0, 2), &[]);
        set_row(&mut scene, tube_vertex(0, 3), &[(0, f32::NAN), (1, 0.5)]);
        let (delta, beyond) = rescale_sums(&scene);
        assert_eq!((delta.places().collect::<Vec<_>>(), beyond), (vec![(0, 1)], vec![(0, 2), (0, 3)]));
    }
}
