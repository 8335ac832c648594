//! Fills a hole in the weights from the welded surface round it.
//!
//! A repair makes each joint's weight harmonic inside the hole, with edges weighted by the inverse
//! of their length. Those weights are positive on any mesh, so the result never leaves the range of
//! the rim and already totals 1. A transfer leaves larger holes, where that would crease at the
//! rim, so it has them inpainted.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Rules;
use super::named::{SlotMap, named_row};
use super::solve::inpaint::inpaint;
use super::solve::membrane::Membrane;
use super::solve::system::{SolveError, System};
use crate::animation::{MeshSkeleton, Posed};
use crate::geometry::Bounds;
use crate::model::{NodeId, Point, Row, Scene, SkinId, VertexId};
use crate::progress::Progress;
use crate::spatial::{Closest, PosedTree};

/// A detached piece this near to weighted skin, as a share of the character's size, is worn on it.
const WORN_WITHIN: f32 = 0.04;

/// Takes the `unwanted` bones off the sorted vertices. Those that keep too little take the weights
/// round them.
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
    let left = |vertex| {
        without_unwanted(vertex, scene.unit_row(vertex)?).filter(|row| row.total() >= ENOUGH_LEFT)
    };
    let (kept, lost): (Vec<VertexId>, Vec<VertexId>) =
        vertices.iter().partition(|&&vertex| left(vertex).is_some());
    let cleaned = scene.with_rows(&kept, |_, vertex| {
        rules.settle(scene, vertex, left(vertex)?, None)
    });
    let filling = surrounding_rows(&cleaned, &lost);
    cleaned.with_rows(&lost, |at, vertex| {
        let wanted = without_unwanted(vertex, filling[at].clone()).filter(|row| !row.is_empty());
        rules.settle_spread(scene, vertex, wanted.unwrap_or_else(|| filling[at].clone()))
    })
}

/// For each of the sorted vertices, the weights that its surroundings suggest, whatever its own. A
/// piece with no other weights takes those of the nearest surface or, far from any, the nearest
/// bone.
pub fn surrounding_rows(scene: &Scene, vertices: &[VertexId]) -> Vec<Row> {
    let gaps = Gaps::new(scene, vertices);
    let solved = gaps.holes.par_iter().map(|hole| gaps.harmonic(hole));
    gaps.rows(solved.collect())
}

/// Like [`surrounding_rows`], but the weights meet the rim without a crease.
pub fn inpainted_rows(
    scene: &Scene,
    vertices: &[VertexId],
    progress: &Progress,
) -> Result<Vec<Row>, SolveError> {
    let rig = &scene.rig;
    let gaps = Gaps::new(scene, vertices);
    if gaps.holes.is_empty() {
        return Ok(gaps.rows(Vec::new()));
    }
    let membrane = Membrane::new(rig, &Posed::unskinned(rig), &gaps.holes.concat());
    let mut rows: Vec<Option<Row>> = membrane
        .knots
        .iter()
        .map(|knot| gaps.known(rig.weld().point(knot.vertex)?))
        .collect();
    inpaint(&membrane, &mut rows, progress)?;
    let of_hole = |hole: &Vec<Point>| {
        hole.iter()
            .map(|&point| rows[membrane.knot_of(point)?].clone())
            .collect()
    };
    Ok(gaps.rows(gaps.holes.iter().map(of_hole).collect()))
}

/// Vertices whose own weights do not count, and the holes that they leave.
struct Gaps<'a> {
    scene: &'a Scene,
    vertices: &'a [VertexId],
    holes: Vec<Vec<Point>>,
}

impl<'a> Gaps<'a> {
    fn new(scene: &'a Scene, vertices: &'a [VertexId]) -> Self {
        let mut gaps = Self {
            scene,
            vertices,
            holes: Vec::new(),
        };
        if !vertices.is_empty() {
            let weld = scene.rig.weld();
            let is_unknown = |point: Point| gaps.known(point).is_none();
            let seeds: Vec<Point> = weld
                .points_of(vertices)
                .into_iter()
                .filter(|&point| is_unknown(point))
                .collect();
            gaps.holes = weld.patches(&weld.flood(&seeds, is_unknown));
        }
        gaps
    }

    /// The vertex's own row, if it has one that counts.
    fn trusted(&self, vertex: &VertexId) -> Option<Row> {
        if self.vertices.binary_search(vertex).is_ok() {
            return None;
        }
        self.scene.unit_row(*vertex)
    }

    /// The row of the first copy of the point that has one that counts.
    fn known(&self, point: Point) -> Option<Row> {
        self.scene
            .rig
            .weld()
            .copies(point)
            .iter()
            .find_map(|vertex| self.trusted(vertex))
    }

    /// Solves for the harmonic weights at each point of a hole. A hole without a rim gives `None`.
    fn harmonic(&self, hole: &[Point]) -> Option<Vec<Row>> {
        let rig = &self.scene.rig;
        let weld = rig.weld();
        let position = |point| weld.position(rig, point).as_dvec3();
        let unknown_of: FxHashMap<Point, usize> = hole.iter().copied().zip(0..).collect();
        let mut system = System::new(hole.len());
        let mut has_rim = false;
        for (at, &point) in hole.iter().enumerate() {
            for &other in weld.neighbours(point) {
                let inverse_length = position(point).distance(position(other)).recip();
                let closeness = if inverse_length.is_normal() {
                    inverse_length
                } else {
                    1.0
                };
                system.add(at, at, closeness);
                match unknown_of.get(&other) {
                    Some(&other) => system.add(at, other, -closeness),
                    None => {
                        system.pull(at, &self.known(other)?, closeness);
                        has_rim = true;
                    }
                }
            }
        }
        if !has_rim {
            return None;
        }
        system.solve(usize::MAX, &Progress::default()).ok()
    }

    /// The row for each of the vertices. `solved` has the rows of each hole that has a rim.
    fn rows(&self, solved: Vec<Option<Vec<Row>>>) -> Vec<Row> {
        let mut surroundings = None;
        let mut filled = FxHashMap::default();
        for (hole, rows) in self.holes.iter().zip(solved) {
            let rows = rows.unwrap_or_else(|| {
                surroundings
                    .get_or_insert_with(|| Surroundings::new(self))
                    .rows(self.scene, hole)
            });
            filled.extend(hole.iter().copied().zip(rows));
        }
        let row = |&vertex: &VertexId| {
            let point = self.scene.rig.weld().point(vertex)?;
            filled.get(&point).cloned().or_else(|| self.known(point))
        };
        self.vertices
            .iter()
            .map(|vertex| row(vertex).unwrap_or_default())
            .collect()
    }
}

/// What a piece without any weights can take them from.
struct Surroundings {
    bind: Posed,
    weighted: PosedTree,
    /// A piece this near to the weighted triangles is worn on them.
    worn_within: f32,
    slots: SlotMap,
    skeletons: FxHashMap<SkinId, MeshSkeleton>,
}

impl Surroundings {
    fn new(gaps: &Gaps) -> Self {
        let rig = &gaps.scene.rig;
        let bind = Posed::unskinned(rig);
        Self {
            weighted: PosedTree::of(rig, &bind, |corners| {
                corners.iter().all(|corner| gaps.trusted(corner).is_some())
            }),
            worn_within: Bounds::of(bind.parts.iter().flatten().copied()).size() * WORN_WITHIN,
            bind,
            slots: SlotMap::new(rig),
            skeletons: FxHashMap::default(),
        }
    }

    fn rows(&mut self, scene: &Scene, piece: &[Point]) -> Vec<Row> {
        let rig = &scene.rig;
        let weld = rig.weld();
        let nearest: Vec<_> = piece
            .iter()
            .map(|&point| {
                self.weighted
                    .closest(&self.bind, self.bind.at(weld.vertex(point)))
            })
            .collect();
        let is_worn = nearest
            .iter()
            .flatten()
            .any(|closest| closest.distance <= self.worn_within);
        let skin = weld.skin(rig, piece[0]);
        let skeleton = self
            .skeletons
            .entry(skin)
            .or_insert_with(|| MeshSkeleton::new(rig, &rig.skins[skin]));
        let row = |(&point, closest): (&Point, Option<Closest>)| {
            if is_worn && let Some(closest) = closest {
                let beneath = named_row(scene, closest.nearest_corner());
                let row = self.slots.row(rig, weld.vertex(point), &beneath);
                if !row.is_empty() {
                    return row;
                }
            }
            Row::rigid(skeleton.nearest(weld.position(rig, point)))
        };
        piece.iter().zip(nearest).map(row).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::fixtures::{RING, row, set_row, tube, tube_vertex, tube_with};
    use crate::model::{Influences, PartId, VertexIndex};
    use crate::ops::Targets;

    #[test]
    fn a_band_across_a_linear_blend_comes_back_as_it_was() {
        let scene = tube(2);
        let band: Vec<_> = (3 * RING..6 * RING)
            .map(|index| VertexId::new(PartId(0), VertexIndex::new(index)))
            .collect();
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
        assert_eq!(
            surrounding_rows(&scene, &[tube_vertex(1, RING - 1)]),
            [row(&[(2, 1.0)])]
        );
    }

    #[test]
    fn a_button_follows_the_skin_under_it_and_a_lone_piece_the_nearest_bones() {
        let first = 13 * RING;
        let mut scene = tube_with(3, |rig| {
            rig.surfaces[0].positions.extend(
                [[0.26, 1.25, 0.0], [0.26, 1.26, 0.0], [0.26, 1.25, 0.01]].map(glam::Vec3::from),
            );
            let indices = &mut rig.surfaces[0].primitives[0].indices;
            *indices = [
                &indices[..],
                &[0, 1, 2].map(|corner| (first + corner) as u32),
            ]
            .concat()
            .into();
        });
        let skin = tube(3);
        scene.weights[0] = Influences::blank(first + 3, 4, Default::default()).into();
        let everything = Targets::everything(&scene).vertices;
        assert_eq!(
            [2, 6, 11].map(|ring| surrounding_rows(&scene, &everything)[ring * RING].clone()),
            [0, 1, 2].map(|bone| row(&[(bone, 1.0)]))
        );
        scene = scene.with_rows(&everything[..first], |_, vertex| Some(skin.row(vertex)));
        assert_eq!(
            surrounding_rows(&scene, &everything[first..])[0],
            row(&[(1, 0.75), (0, 0.25)])
        );
    }
}
