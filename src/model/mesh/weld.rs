//! The skinned surface as a modeller made it, before an exporter split vertices for their UVs,
//! normals or materials.

use std::sync::OnceLock;

use glam::Vec3;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::geometry::{Bounds, JaggedArray, close_pairs};
use crate::model::{Rig, VertexId};

/// Open borders this close, as a share of the size, were one before a transform rounded each its
/// own way.
const ROUNDING: f32 = 1e-6;

/// All the vertices at one position under one skin.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Point(u32);

impl Point {
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Joint slots mean the same on every point of one connected piece.
pub struct Weld {
    /// For each part; empty for a rigid one.
    points: Vec<Vec<Point>>,
    copies: JaggedArray<VertexId>,
    neighbours: JaggedArray<Point>,
    /// The points at which the surface is open, in order.
    borders: Vec<Point>,
    /// For each skin, the first with the same joints and bind matrices.
    first_alike: Vec<usize>,
    pieces: OnceLock<Pieces>,
}

/// The stretches of the surface that edges connect.
pub struct Pieces {
    pub of_point: Vec<u32>,
    pub count: usize,
}

impl Weld {
    /// On one thread: it runs under a lock that the thread pool's workers may be waiting for.
    pub(in crate::model) fn new(rig: &Rig) -> Self {
        let mut skins = FxHashMap::default();
        let alike = rig.skins.iter().enumerate().map(|(at, skin)| {
            *skins
                .entry((
                    &skin.joints,
                    bytemuck::cast_slice::<_, u32>(&skin.joint_from_mesh),
                ))
                .or_insert(at)
        });
        let first_alike: Vec<usize> = alike.collect();

        let mut point_at = FxHashMap::with_capacity_and_hasher(
            rig.skinned_parts()
                .map(|part| rig.surface_of(part).vertex_count())
                .sum(),
            Default::default(),
        );
        let mut points = vec![Vec::new(); rig.parts.len()];
        for (part, skin) in rig
            .parts
            .iter()
            .enumerate()
            .filter_map(|(at, part)| Some((at, first_alike[part.skin?] as u32)))
        {
            let point = |&position: &Vec3| {
                // Adding zero turns -0 into +0, which mirrored halves disagree on.
                let ([x, y, z], next) = (
                    (position + Vec3::ZERO).to_array().map(f32::to_bits),
                    Point(point_at.len() as u32),
                );
                *point_at.entry([skin, x, y, z]).or_insert(next)
            };
            points[part] = rig.surface_of(part).positions.iter().map(point).collect();
        }
        let count = std::mem::take(&mut point_at).len();
        Self::connect(rig, points, count, first_alike).with_borders_joined(rig)
    }

    fn connect(rig: &Rig, points: Vec<Vec<Point>>, count: usize, first_alike: Vec<usize>) -> Self {
        let copies = JaggedArray::gather(count, |sink| {
            rig.skinned_vertices()
                .for_each(|vertex| sink.push(points[vertex.part()][vertex.index()].index(), vertex))
        });
        let neighbours = JaggedArray::gather(count, |sink| {
            for part in rig.skinned_parts() {
                rig.surface_of(part).triangles().for_each(|corners| {
                    let [a, b, c] = corners.map(|corner| points[part][corner as usize]);
                    for (from, to) in [(a, b), (b, c), (c, a)]
                        .into_iter()
                        .filter(|(from, to)| from != to)
                    {
                        sink.push(from.index(), to);
                        sink.push(to.index(), from);
                    }
                });
            }
        });
        // Round a closed point every neighbour is listed twice, so their numbers cancel.
        let is_open = |point: &Point| {
            let mixed = |other: &Point| u64::from(other.0 + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
            neighbours
                .get(point.index())
                .iter()
                .fold(0, |odd, other| odd ^ mixed(other))
                != 0
        };
        let borders = (0..count as u32).map(Point).filter(is_open).collect();
        Self {
            points,
            copies,
            neighbours: neighbours.into_sets(),
            borders,
            first_alike,
            pieces: OnceLock::new(),
        }
    }

    fn with_borders_joined(self, rig: &Rig) -> Self {
        let mut by_skin = vec![Vec::new(); rig.skins.len()];
        self.borders
            .iter()
            .for_each(|&point| by_skin[self.skin(rig, point)].push(point));
        let mut joined = FxHashMap::<Point, Point>::default();
        for borders in by_skin {
            let places: Vec<Vec3> = borders
                .iter()
                .map(|&point| self.position(rig, point))
                .collect();
            let bounds = Bounds::of(places.iter().copied());
            let tolerance = ROUNDING
                * bounds
                    .diagonal()
                    .max(bounds.min.abs().max(bounds.max.abs()).max_element());
            joined.extend(
                close_pairs(&places, tolerance, |_, _| true)
                    .into_iter()
                    .map(|[later, earlier]| (borders[later], borders[earlier])),
            );
        }
        if joined.is_empty() {
            return self;
        }
        let (mut renumbered, mut count) = (Vec::<Point>::with_capacity(self.len()), 0);
        for point in self.all() {
            let earlier = joined
                .get(&point)
                .map(|earlier: &Point| renumbered[earlier.index()]);
            renumbered.push(earlier.unwrap_or(Point(count)));
            count += u32::from(earlier.is_none());
        }
        let Self {
            mut points,
            first_alike,
            ..
        } = self;
        points
            .iter_mut()
            .flatten()
            .for_each(|point| *point = renumbered[point.index()]);
        Self::connect(rig, points, count as usize, first_alike)
    }

    /// In order.
    pub fn borders(&self) -> &[Point] {
        &self.borders
    }

    pub fn len(&self) -> usize {
        self.copies.len()
    }

    pub fn all(&self) -> impl Iterator<Item = Point> + Clone + use<> {
        (0..self.len() as u32).map(Point)
    }

    pub fn par_all(&self) -> impl rayon::iter::IndexedParallelIterator<Item = Point> + use<> {
        use rayon::prelude::*;
        (0..self.len() as u32)
            .into_par_iter()
            .with_min_len(8192)
            .map(Point)
    }

    /// `None` on a rigid part.
    #[inline]
    pub fn point(&self, vertex: VertexId) -> Option<Point> {
        self.points[vertex.part()].get(vertex.index()).copied()
    }

    /// In order.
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

    /// In mesh space.
    #[inline]
    pub fn position(&self, rig: &Rig, point: Point) -> Vec3 {
        rig.position(self.vertex(point))
    }

    pub fn skin(&self, rig: &Rig, point: Point) -> usize {
        self.first_alike[rig.parts[self.vertex(point).part()]
            .skin
            .unwrap_or_default()]
    }

    /// Sorted, each once.
    pub fn points_of(&self, vertices: &[VertexId]) -> Vec<Point> {
        sorted_set(
            vertices
                .iter()
                .filter_map(|&vertex| self.point(vertex))
                .collect(),
        )
    }

    /// Sorted, each once.
    pub fn vertices_of(&self, points: &[Point]) -> Vec<VertexId> {
        sorted_set(
            points
                .iter()
                .flat_map(|&point| self.copies(point))
                .copied()
                .collect(),
        )
    }

    /// The skinned ones of these vertices and all their copies, sorted, each once.
    pub fn with_copies(&self, vertices: &[VertexId]) -> Vec<VertexId> {
        let (mut all, mut on_seams) = (Vec::with_capacity(vertices.len()), Vec::new());
        for (vertex, point) in vertices
            .iter()
            .filter_map(|&vertex| Some((vertex, self.point(vertex)?)))
        {
            if self.copies(point).len() == 1 {
                all.push(vertex)
            } else {
                on_seams.push(point)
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
        self.pieces.get_or_init(|| {
            let mut pieces = Pieces {
                of_point: vec![u32::MAX; self.len()],
                count: 0,
            };
            for seed in self.all() {
                if pieces.of_point[seed.index()] != u32::MAX {
                    continue;
                }
                let label = pieces.count as u32;
                pieces.of_point[seed.index()] = label;
                let mut open = vec![seed];
                while let Some(point) = open.pop() {
                    let is_new = |next: &&Point| {
                        std::mem::replace(&mut pieces.of_point[next.index()], label) != label
                    };
                    open.extend(self.neighbours(point).iter().filter(is_new));
                }
                pieces.count += 1;
            }
            pieces
        })
    }

    /// `None` on a rigid part.
    pub fn piece(&self, vertex: VertexId) -> Option<usize> {
        Some(self.pieces().of_point[self.point(vertex)?.index()] as usize)
    }

    /// Splits points into those that edges among them connect.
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
            let shift = |point: &mut glam::Vec3| point.z -= gap;
            let scene = tube_with(2, |rig| {
                rig.surfaces[0]
                    .positions
                    .iter_mut()
                    .skip(RING - 1)
                    .step_by(RING)
                    .for_each(shift)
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
