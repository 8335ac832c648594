//! Selections made from other selections, over the welded surface. Each takes and gives sorted
//! vertices.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use super::{Falloff, Targets};
use crate::animation::Posed;
use crate::model::{Point, VertexId, Weld};

pub fn grown(weld: &Weld, vertices: &[VertexId]) -> Vec<VertexId> {
    let points = weld.points_of(vertices);
    weld.vertices_of(
        &points
            .iter()
            .flat_map(|&point| weld.neighbours(point))
            .chain(&points)
            .copied()
            .collect::<Vec<_>>(),
    )
}

pub fn shrunk(weld: &Weld, vertices: &[VertexId]) -> Vec<VertexId> {
    let points = weld.points_of(vertices);
    let is_inner = |point: &Point| {
        weld.neighbours(*point)
            .iter()
            .all(|other| points.binary_search(other).is_ok())
    };
    weld.vertices_of(&points.iter().copied().filter(is_inner).collect::<Vec<_>>())
}

pub fn connected(weld: &Weld, vertices: &[VertexId]) -> Vec<VertexId> {
    weld.vertices_of(&weld.flood(&weld.points_of(vertices), |_| true))
}

/// The selection at full strength, fading out over `radius` along the edges of the posed mesh.
pub fn softened(weld: &Weld, posed: &Posed, vertices: &[VertexId], radius: f32) -> Targets {
    let mut reached: FxHashMap<Point, f32> = FxHashMap::default();
    let mut queue: BinaryHeap<_> = weld
        .points_of(vertices)
        .into_iter()
        .map(|point| Reverse((0, point)))
        .collect();
    while let Some(Reverse((bits, point))) = queue.pop() {
        if reached.contains_key(&point) {
            continue;
        }
        reached.insert(point, f32::from_bits(bits));
        let distance = |other| {
            f32::from_bits(bits)
                + posed
                    .at(weld.vertex(point))
                    .distance(posed.at(weld.vertex(other)))
        };
        let onward = weld
            .neighbours(point)
            .iter()
            .filter(|other| !reached.contains_key(other))
            .map(|&other| (distance(other), other));
        queue.extend(
            onward
                .filter(|&(distance, _)| distance < radius)
                .map(|(distance, other)| Reverse((distance.to_bits(), other))),
        );
    }
    let strengths = reached.into_iter().flat_map(|(point, distance)| {
        weld.copies(point)
            .iter()
            .map(move |&copy| (copy, Falloff::Smooth.at(distance / radius)))
    });
    Targets::soft(strengths.collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::fixtures::{RING, tube, tube_vertex};

    #[test]
    fn a_ring_grows_shrinks_and_fades_along_the_tube() {
        let scene = tube(3);
        let (weld, ring) = (
            scene.rig.weld(),
            (0..RING)
                .map(|side| tube_vertex(5, side))
                .collect::<Vec<_>>(),
        );
        assert_eq!(
            (grown(weld, &ring).len(), connected(weld, &ring[..1]).len()),
            (3 * RING, 13 * RING)
        );
        assert_eq!(shrunk(weld, &grown(weld, &ring)), ring);
        let soft = softened(weld, &Posed::unskinned(&scene.rig), &ring, 0.5);
        assert_eq!(
            [5, 6, 7].map(|ring| soft.strength_of(tube_vertex(ring, 2))),
            [1.0, 0.5, 0.0]
        );
    }
}
