//! Selections made from other selections, over the welded surface. Each takes and gives sorted
//! vertices.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use super::{Falloff, Targets};
use crate::animation::Posed;
use crate::model::{Point, VertexId, Weld};

/// Adds the neighbours of the selection.
pub fn grown(weld: &Weld, vertices: &[VertexId]) -> Vec<VertexId> {
    let points = weld.points_of(vertices);
    let neighbours = points.iter().flat_map(|&point| weld.neighbours(point));
    let all: Vec<Point> = neighbours.chain(&points).copied().collect();
    weld.vertices_of(&all)
}

/// Drops the vertices that have a neighbour outside the selection.
pub fn shrunk(weld: &Weld, vertices: &[VertexId]) -> Vec<VertexId> {
    let points = weld.points_of(vertices);
    let is_inner = |point: &Point| {
        weld.neighbours(*point)
            .iter()
            .all(|other| points.binary_search(other).is_ok())
    };
    weld.vertices_of(&points.iter().copied().filter(is_inner).collect::<Vec<_>>())
}

/// Adds all that edges connect to the selection.
pub fn connected(weld: &Weld, vertices: &[VertexId]) -> Vec<VertexId> {
    weld.vertices_of(&weld.flood(&weld.points_of(vertices), |_| true))
}

/// The selection at full strength, fading out over `radius` along the edges of the posed mesh.
pub fn softened(weld: &Weld, posed: &Posed, vertices: &[VertexId], radius: f32) -> Targets {
    // This is Dijkstra's search. A distance is queued as its bits, which sort as it does.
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
        let distance = f32::from_bits(bits);
        reached.insert(point, distance);
        let place = posed.at(weld.vertex(point));
        for &other in weld.neighbours(point) {
            if reached.contains_key(&other) {
                continue;
            }
            let further = distance + place.distance(posed.at(weld.vertex(other)));
            if further < radius {
                queue.push(Reverse((further.to_bits(), other)));
            }
        }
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
        let weld = scene.rig.weld();
        let ring: Vec<_> = (0..RING).map(|side| tube_vertex(5, side)).collect();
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
