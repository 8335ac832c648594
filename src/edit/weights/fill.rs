//! Inpainting: weights for a hole, from the welded surface round it.
//!
//! Each joint's weight is harmonic inside the hole, with edges weighted by the inverse of their length. Those
//! weights are positive on any mesh, so the result never leaves the range of the rim and already totals 1.

use std::cell::LazyCell;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Rules;
use super::named::{SlotMap, named_row};
use crate::pose::{MeshSkeleton, Posed, Probe};
use crate::scene::{Bounds, JointSlot, NodeId, Point, Row, Scene, VertexId, Weld, sorted_set};

/// A detached piece this near to weighted skin, as a share of the character's size, is worn on it.
const WORN_WITHIN: f32 = 0.04;
const TOLERANCE: f64 = 1e-7;

/// Takes the `unwanted` bones off the sorted vertices. Those that keep too little take the weights round them.
pub fn refill(
    scene: &Scene,
    rules: &Rules,
    vertices: &[VertexId],
    unwanted: impl Fn(VertexId, NodeId) -> bool + Sync,
) -> Scene {
    /// With less than this left, a vertex's own weights say too little.
    const ENOUGH_LEFT: f32 = 0.2;
    let without_unwanted = |vertex: VertexId, mut row: Row| {
        let skin = scene.rig.skin_of(vertex.part())?;
        row.retain(|each| !unwanted(vertex, skin.joints[each.joint.index()]));
        Some(row)
    };
    let left =
        |vertex| without_unwanted(vertex, scene.unit_row(vertex)?).filter(|row| row.total() >= ENOUGH_LEFT);
    let (kept, lost): (Vec<VertexId>, Vec<VertexId>) =
        vertices.iter().partition(|&&vertex| left(vertex).is_some());
    let cleaned = scene.with_rows(&kept, |_, vertex| rules.settle(scene, vertex, left(vertex)?, None));
    let filling = surrounding_rows(&cleaned, &lost);
    cleaned.with_rows(&lost, |at, vertex| {
        let wanted = without_unwanted(vertex, filling[at].clone()).filter(|row| !row.is_empty());
        rules.settle_spread(scene, vertex, wanted.unwrap_or_else(|| filling[at].clone()))
    })
}

/// For each of the sorted vertices, the weights that its surroundings suggest, whatever its own. A piece with no
/// other weights takes those of the nearest surface or, far from any, the nearest bone.
pub fn surrounding_rows(scene: &Scene, vertices: &[VertexId]) -> Vec<Row> {
    if vertices.is_empty() {
        return Vec::new();
    }
    let (rig, weld) = (&scene.rig, scene.rig.weld());
    let trusted = |vertex: &VertexId| {
        vertices.binary_search(vertex).is_err().then(|| scene.unit_row(*vertex)).flatten()
    };
    let known = |point: Point| weld.copies(point).iter().find_map(trusted);
    let seeds: Vec<Point> =
        weld.points_of(vertices).into_iter().filter(|&point| known(point).is_none()).collect();
    let holes = weld.patches(&weld.flood(&seeds, |point| known(point).is_none()));
    let solved: Vec<Option<Vec<Row>>> =
        holes.par_iter().map(|hole| solve(scene, weld, hole, &known)).collect();

    let surface = LazyCell::new(|| {
        let bind = Posed::unskinned(rig);
        let probe = Probe::of(rig, &bind, |corners| corners.iter().all(|corner| trusted(corner).is_some()));
        (
            Bounds::of(bind.parts.iter().flatten().copied()).size() * WORN_WITHIN,
            probe,
            bind,
            SlotMap::new(rig),
        )
    });
    let mut skeletons = FxHashMap::default();
    let mut detached = |hole: &[Point]| -> Vec<Row> {
        let (reach, probe, bind, slots) = &*surface;
        let nearest: Vec<_> =
            hole.iter().map(|&point| probe.closest(bind, bind.at(weld.vertex(point)))).collect();
        let is_worn = nearest.iter().flatten().any(|closest| closest.distance <= *reach);
        let skin = weld.skin(rig, hole[0]);
        let skeleton = skeletons.entry(skin).or_insert_with(|| MeshSkeleton::new(rig, &rig.skins[skin]));
        let row = |(&point, closest): (&Point, Option<crate::pose::Closest>)| {
            let worn = closest.filter(|_| is_worn).map(|closest| {
                slots.row(rig, weld.vertex(point), &named_row(scene, closest.nearest_corner()))
            });
            worn.filter(|row| !row.is_empty())
                .unwrap_or_else(|| Row::rigid(skeleton.nearest(weld.position(rig, point))))
        };
        hole.iter().zip(nearest).map(row).collect()
    };
    let mut filled = FxHashMap::default();
    for (hole, rows) in holes.iter().zip(solved) {
        filled.extend(hole.iter().copied().zip(rows.unwrap_or_else(|| detached(hole))));
    }
    let row = |&vertex: &VertexId| {
        weld.point(vertex).and_then(|point| filled.get(&point).cloned().or_else(|| known(point)))
    };
    vertices.iter().map(|vertex| row(vertex).unwrap_or_default()).collect()
}

/// `None` for a hole without a rim.
fn solve(
    scene: &Scene,
    weld: &Weld,
    hole: &[Point],
    known: &(impl Fn(Point) -> Option<Row> + Sync),
) -> Option<Vec<Row>> {
    let unknown: FxHashMap<Point, usize> = hole.iter().enumerate().map(|(at, &point)| (point, at)).collect();
    let mut system = System { diagonal: vec![0.0; hole.len()], links: Vec::new() };
    let mut pulls: Vec<(JointSlot, usize, f64)> = Vec::new();
    for (at, &point) in hole.iter().enumerate() {
        for &other in weld.neighbours(point) {
            let length = weld
                .position(&scene.rig, point)
                .as_dvec3()
                .distance(weld.position(&scene.rig, other).as_dvec3());
            let closeness = Some(length.recip()).filter(|closeness| closeness.is_normal()).unwrap_or(1.0);
            system.diagonal[at] += closeness;
            match unknown.get(&other) {
                Some(&other) => system.links.push((at as u32, other as u32, closeness)),
                None => pulls.extend(
                    known(other)?.used().map(|each| (each.joint, at, closeness * f64::from(each.weight))),
                ),
            }
        }
    }
    let joints = sorted_set(pulls.iter().map(|pull| pull.0).collect());
    let mut rows = vec![Row::default(); hole.len()];
    // A few joints at a time, so that a large hole in a large skin does not hold a field for each.
    for joints in joints.chunks(8) {
        let field = |&joint: &JointSlot| {
            let mut pull = vec![0.0; hole.len()];
            pulls.iter().filter(|each| each.0 == joint).for_each(|&(_, at, amount)| pull[at] += amount);
            system.solve(pull)
        };
        for (&joint, field) in joints.iter().zip(joints.par_iter().map(field).collect::<Vec<_>>()) {
            rows.iter_mut()
                .zip(field)
                .filter(|&(_, weight)| weight > 1e-4)
                .for_each(|(row, weight)| row.add(joint, weight as f32));
        }
    }
    rows.iter_mut().for_each(Row::sort);
    (!joints.is_empty()).then_some(rows)
}

/// The Laplacian of a hole's graph.
struct System {
    diagonal: Vec<f64>,
    links: Vec<(u32, u32, f64)>,
}

impl System {
    /// Conjugate gradients, preconditioned with the diagonal.
    fn solve(&self, mut residual: Vec<f64>) -> Vec<f64> {
        let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        let preconditioned = |values: &[f64]| {
            values.iter().zip(&self.diagonal).map(|(value, diagonal)| value / diagonal).collect::<Vec<_>>()
        };
        let (mut solution, mut direction) = (vec![0.0; residual.len()], preconditioned(&residual));
        let mut size = dot(&residual, &direction);
        let enough = size * TOLERANCE * TOLERANCE;
        for _ in 0..200 + 20 * residual.len().isqrt() {
            let mut image: Vec<f64> =
                direction.iter().zip(&self.diagonal).map(|(value, diagonal)| value * diagonal).collect();
            self.links.iter().for_each(|&(at, other, closeness)| {
                image[at as usize] -= closeness * direction[other as usize]
            });
            let step = size / dot(&direction, &image);
            if size <= enough || !step.is_finite() {
                break;
            }
            solution.iter_mut().zip(&direction).for_each(|(value, direction)| *value += step * direction);
            residual.iter_mut().zip(&image).for_each(|(value, image)| *value -= step * image);
            let next = preconditioned(&residual);
            let previous = std::mem::replace(&mut size, dot(&residual, &next));
            direction
                .iter_mut()
                .zip(next)
                .for_each(|(direction, next)| *direction = next + *direction * size / previous);
        }
        solution
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::edit::Targets;
    use crate::scene::fixtures::{RING, row, set_row, tube, tube_vertex, tube_with};

    #[test]
    fn a_band_across_a_linear_blend_comes_back_as_it_was() {
        let scene = tube(2);
        let band: Vec<_> = (3 * RING..6 * RING).map(|index| VertexId::new(0, index)).collect();
        assert!(
            band.iter()
                .zip(surrounding_rows(&scene, &band))
                .all(|(&vertex, row)| row.distance(&scene.row(vertex)) < 1e-5)
        );
    }

    #[test]
    fn a_weighted_seam_copy_is_better_than_any_guess() {
        let mut scene = tube(3);
        set_row(&mut scene, tube_vertex(1, 0), &[(2, 1.0)]);
        assert_eq!(surrounding_rows(&scene, &[tube_vertex(1, RING - 1)]), [row(&[(2, 1.0)])]);
    }

    #[test]
    fn a_button_follows_the_skin_under_it_and_a_lone_piece_the_nearest_bones() {
        let first = 13 * RING;
        let mut scene = tube_with(3, |rig| {
            rig.surfaces[0]
                .positions
                .extend([[0.26, 1.25, 0.0], [0.26, 1.26, 0.0], [0.26, 1.25, 0.01]].map(glam::Vec3::from));
            let indices = &mut rig.surfaces[0].primitives[0].indices;
            *indices = [&indices[..], &[0, 1, 2].map(|corner| (first + corner) as u32)].concat().into();
        });
        let skin = tube(3);
        scene.weights[0] = crate::scene::Influences::blank(first + 3, 4, Default::default()).into();
        let everything = Targets::everything(&scene).vertices;
        assert_eq!(
            [2, 6, 11].map(|ring| surrounding_rows(&scene, &everything)[ring * RING].clone()),
            [0, 1, 2].map(|bone| row(&[(bone, 1.0)]))
        );
        scene = scene.with_rows(&everything[..first], |_, vertex| Some(skin.row(vertex)));
        assert_eq!(surrounding_rows(&scene, &everything[first..])[0], row(&[(1, 0.75), (0, 0.25)]));
    }
}
