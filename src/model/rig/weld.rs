//! The skinned surface as a modeller made it, before an exporter split vertices for their UVs,
//! normals or materials.

use std::sync::OnceLock;

use glam::Vec3;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Rig;
use crate::geometry::{Bounds, JaggedArray, close_pairs};
use crate::model::{PartId, SkinId, VertexId, VertexIndex};

/// Open borders that are this close, as a share of the size, were one border before a transform
/// rounded each side differently.
const ROUNDING: f32 = 1e-6;
/// Below this many points a task is not worth handing to another core.
const PARALLEL_GRAIN: usize = 8192;

/// All the vertices at one position under one skin.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Point(u32);

impl Point {
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The points of the skinned parts and the edges between them. Joint slots mean the same on every
/// point of one connected piece.
pub struct Weld {
    /// For each part, the point of each vertex. The list of a rigid part is empty.
    points: Vec<Vec<Point>>,
    copies: JaggedArray<VertexId>,
    neighbours: JaggedArray<Point>,
    /// The points at which the surface is open, in order.
    borders: Vec<Point>,
    /// For each skin, the first one that has the same joints and bind matrices.
    first_alike: Vec<SkinId>,
    pieces: OnceLock<Pieces>,
}

/// The connected components of the surface.
pub struct Pieces {
    /// For each point, the number of its piece.
    pub of_point: Vec<u32>,
    pub count: usize,
}

impl Weld {
    /// Uses one thread only, because it runs under a lock that the thread pool's workers may be
    /// waiting for.
    pub(in crate::model) fn new(rig: &Rig) -> Self {
        let first_alike = first_alike_skins(rig);
        let vertex_count = rig
            .skinned_parts()
            .map(|part| rig.surface_of(part).vertex_count())
            .sum();
        let mut point_at = FxHashMap::with_capacity_and_hasher(vertex_count, Default::default());
        let mut points = vec![Vec::new(); rig.parts.len()];
        for part in rig.part_ids() {
            let Some(skin) = rig.parts[part].skin else {
                continue;
            };
            let skin = first_alike[skin];
            let point = |&position: &Vec3| {
                // Adding zero turns -0 into +0, which mirrored halves disagree on.
                let [x, y, z] = (position + Vec3::ZERO).to_array().map(f32::to_bits);
                let next = Point(point_at.len() as u32);
                *point_at.entry([skin.0, x, y, z]).or_insert(next)
            };
            points[part] = rig.surface_of(part).positions.iter().map(point).collect();
        }
        let count = point_at.len();
        // The map is large, so it is freed before the lists of neighbours are built.
        drop(point_at);
        Self::connect(rig, points, count, first_alike).with_borders_joined(rig)
    }

    /// Finds the copies and the neighbours of `count` points, given the point of each vertex.
    fn connect(rig: &Rig, points: Vec<Vec<Point>>, count: usize, first_alike: Vec<SkinId>) -> Self {
        let copies = JaggedArray::gather(count, |sink| {
            for (part, of_part) in PartId::enumerate(&points) {
                for (vertex, point) in VertexIndex::enumerate(of_part) {
                    sink.push(point.index(), VertexId::new(part, vertex));
                }
            }
        });
        let neighbours = edge_ends(rig, &points, count);
        let borders = (0..count as u32)
            .map(Point)
            .filter(|point| is_on_border(neighbours.get(point.index())))
            .collect();
        Self {
            points,
            copies,
            neighbours: neighbours.into_sets(),
            borders,
            first_alike,
            pieces: OnceLock::new(),
        }
    }

    /// Merges the border points that only rounding keeps apart.
    fn with_borders_joined(self, rig: &Rig) -> Self {
        let joined = self.coincident_borders(rig);
        if joined.is_empty() {
            return self;
        }
        let mut renumbered: Vec<Point> = Vec::with_capacity(self.len());
        let mut count = 0;
        for point in self.all() {
            if let Some(earlier) = joined.get(&point) {
                renumbered.push(renumbered[earlier.index()]);
            } else {
                renumbered.push(Point(count));
                count += 1;
            }
        }
        let Self {
            mut points,
            first_alike,
            ..
        } = self;
        for of_part in &mut points {
            for point in of_part {
                *point = renumbered[point.index()];
            }
        }
        Self::connect(rig, points, count as usize, first_alike)
    }

    /// Maps border points to earlier ones of the same skin that lie within [`ROUNDING`] of them.
    fn coincident_borders(&self, rig: &Rig) -> FxHashMap<Point, Point> {
        let mut by_skin = vec![Vec::new(); rig.skins.len()];
        for &point in &self.borders {
            by_skin[self.skin(rig, point)].push(point);
        }
        let mut joined = FxHashMap::default();
        for borders in by_skin {
            let positions: Vec<Vec3> = borders
                .iter()
                .map(|&point| self.position(rig, point))
                .collect();
            let bounds = Bounds::of(positions.iter().copied());
            let largest_coordinate = bounds.min.abs().max(bounds.max.abs()).max_element();
            let tolerance = ROUNDING * bounds.diagonal().max(largest_coordinate);
            for [later, earlier] in close_pairs(&positions, tolerance, |_, _| true) {
                joined.insert(borders[later], borders[earlier]);
            }
        }
        joined
    }

    /// The points at which the surface is open, in order.
    pub fn borders(&self) -> &[Point] {
        &self.borders
    }

    pub fn len(&self) -> usize {
        self.copies.len()
    }

    pub fn is_empty(&self) -> bool {
        self.copies.is_empty()
    }

    pub fn all(&self) -> impl Iterator<Item = Point> + Clone + use<> {
        (0..self.len() as u32).map(Point)
    }

    pub fn par_all(&self) -> impl rayon::iter::IndexedParallelIterator<Item = Point> + use<> {
        use rayon::prelude::*;
        (0..self.len() as u32)
            .into_par_iter()
            .with_min_len(PARALLEL_GRAIN)
            .map(Point)
    }

    /// The point that a vertex belongs to. `None` on a rigid part.
    #[inline]
    pub fn point(&self, vertex: VertexId) -> Option<Point> {
        self.points[vertex.part()].get(vertex.index()).copied()
    }

    /// The vertices that make up a point, in order.
    #[inline]
    pub fn copies(&self, point: Point) -> &[VertexId] {
        self.copies.get(point.index())
    }

    /// The copy that stands for the point.
    #[inline]
    pub fn vertex(&self, point: Point) -> VertexId {
        self.copies(point)[0]
    }

    #[inline]
    pub fn neighbours(&self, point: Point) -> &[Point] {
        self.neighbours.get(point.index())
    }

    /// Where a point lies in mesh space.
    #[inline]
    pub fn position(&self, rig: &Rig, point: Point) -> Vec3 {
        rig.position(self.vertex(point))
    }

    /// The first of the skins that have the same joints and bind matrices as the point's own.
    pub fn skin(&self, rig: &Rig, point: Point) -> SkinId {
        let part = rig.parts[self.vertex(point).part()];
        self.first_alike[part.skin.unwrap_or_default()]
    }

    /// The points of these vertices, sorted and without repeats.
    pub fn points_of(&self, vertices: &[VertexId]) -> Vec<Point> {
        sorted_set(
            vertices
                .iter()
                .filter_map(|&vertex| self.point(vertex))
                .collect(),
        )
    }

    /// The vertices of these points, sorted and without repeats.
    pub fn vertices_of(&self, points: &[Point]) -> Vec<VertexId> {
        sorted_set(
            points
                .iter()
                .flat_map(|&point| self.copies(point))
                .copied()
                .collect(),
        )
    }

    /// The skinned ones of these vertices and all their copies, sorted and without repeats.
    pub fn with_copies(&self, vertices: &[VertexId]) -> Vec<VertexId> {
        let mut all = Vec::with_capacity(vertices.len());
        let mut on_seams = Vec::new();
        for &vertex in vertices {
            let Some(point) = self.point(vertex) else {
                continue;
            };
            if self.copies(point).len() == 1 {
                all.push(vertex);
            } else {
                on_seams.push(point);
            }
        }
        all.extend(self.vertices_of(&sorted_set(on_seams)));
        // The stable sort merges two sorted runs in one pass.
        all.sort();
        all.dedup();
        all
    }

    /// The seeds, and every point that edges lead to through points that are admitted.
    pub fn flood(&self, seeds: &[Point], mut admits: impl FnMut(Point) -> bool) -> Vec<Point> {
        let mut seen = FxHashSet::default();
        let mut reached: Vec<Point> = seeds
            .iter()
            .copied()
            .filter(|&seed| seen.insert(seed))
            .collect();
        let mut done = 0;
        while let Some(&point) = reached.get(done) {
            reached.extend(
                self.neighbours(point)
                    .iter()
                    .filter(|&&next| seen.insert(next) && admits(next)),
            );
            done += 1;
        }
        reached
    }

    pub fn pieces(&self) -> &Pieces {
        self.pieces.get_or_init(|| self.find_pieces())
    }

    fn find_pieces(&self) -> Pieces {
        const UNREACHED: u32 = u32::MAX;
        let mut of_point = vec![UNREACHED; self.len()];
        let mut count = 0;
        for seed in self.all() {
            if of_point[seed.index()] != UNREACHED {
                continue;
            }
            let piece = count as u32;
            of_point[seed.index()] = piece;
            let mut open = vec![seed];
            while let Some(point) = open.pop() {
                for &next in self.neighbours(point) {
                    if of_point[next.index()] != piece {
                        of_point[next.index()] = piece;
                        open.push(next);
                    }
                }
            }
            count += 1;
        }
        Pieces { of_point, count }
    }

    /// The number of the piece that a vertex is on. `None` on a rigid part.
    pub fn piece(&self, vertex: VertexId) -> Option<usize> {
        Some(self.pieces().of_point[self.point(vertex)?.index()] as usize)
    }

    /// Splits points into groups, each of which is connected by edges between its own points.
    pub fn patches(&self, points: &[Point]) -> Vec<Vec<Point>> {
        let mut left: FxHashSet<Point> = points.iter().copied().collect();
        let mut patches = Vec::new();
        for &seed in points {
            if left.remove(&seed) {
                patches.push(self.flood(&[seed], |next| left.remove(&next)));
            }
        }
        patches
    }
}

/// For each skin, the first one that has the same joints and bind matrices.
fn first_alike_skins(rig: &Rig) -> Vec<SkinId> {
    let mut first_with = FxHashMap::default();
    SkinId::enumerate(&rig.skins)
        .map(|(id, skin)| {
            let matrix_bits = bytemuck::cast_slice::<_, u32>(&skin.joint_from_mesh);
            *first_with.entry((&skin.joints, matrix_bits)).or_insert(id)
        })
        .collect()
}

/// For each point, the far end of each of its edges, once for every triangle on that edge.
fn edge_ends(rig: &Rig, points: &[Vec<Point>], count: usize) -> JaggedArray<Point> {
    JaggedArray::gather(count, |sink| {
        for part in rig.skinned_parts() {
            for triangles in rig.surface_of(part).triangle_lists() {
                for corners in triangles {
                    let [a, b, c] = corners.map(|corner| points[part][corner as usize]);
                    for (from, to) in [(a, b), (b, c), (c, a)] {
                        if from != to {
                            sink.push(from.index(), to);
                            sink.push(to.index(), from);
                        }
                    }
                }
            }
        }
    })
}

/// Where the surface is closed round a point, [`edge_ends`] lists every neighbour twice, so the
/// exclusive or of their hashes is zero.
#[inline]
fn is_on_border(edge_ends: &[Point]) -> bool {
    const FIBONACCI_HASH: u64 = 0x9E37_79B9_7F4A_7C15;
    let hash = |point: &Point| u64::from(point.0 + 1).wrapping_mul(FIBONACCI_HASH);
    edge_ends
        .iter()
        .fold(0, |unpaired, end| unpaired ^ hash(end))
        != 0
}

/// Sorts the items and drops repeats.
pub fn sorted_set<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort_unstable();
    items.dedup();
    items
}

#[cfg(test)]
mod tests {
    use crate::model::fixtures::{RING, tube, tube_vertex, tube_with};

    #[test]
    fn borders_that_only_rounding_parts_are_joined_and_a_real_gap_is_not() {
        let parted = |gap: f32| {
            let scene = tube_with(2, |rig| {
                let positions = &mut rig.surfaces[0].positions;
                for seam_copy in positions.iter_mut().skip(RING - 1).step_by(RING) {
                    seam_copy.z -= gap;
                }
            });
            (scene.rig.weld().len(), scene.rig.weld().borders().len())
        };
        assert_eq!(
            [0.0, 2e-7, 1e-4].map(parted),
            [(9 * 16, 2 * 16), (9 * 16, 2 * 16), (9 * 17, 2 * 17 + 2 * 7)]
        );
    }

    #[test]
    fn the_seam_of_a_tube_is_closed() {
        let scene = tube(2);
        let weld = scene.rig.weld();
        let on_seam = weld.point(tube_vertex(3, 0)).unwrap();
        assert_eq!(
            (weld.len(), weld.copies(on_seam)),
            (9 * 16, &[tube_vertex(3, 0), tube_vertex(3, RING - 1)][..])
        );
        assert_eq!(weld.neighbours(on_seam).len(), 6);
        let two_rings = weld
            .all()
            .filter(|&point| weld.vertex(point).index() / RING % 5 == 1)
            .collect::<Vec<_>>();
        assert_eq!(
            weld.patches(&two_rings)
                .iter()
                .map(Vec::len)
                .collect::<Vec<_>>(),
            [16, 16]
        );
    }
}
