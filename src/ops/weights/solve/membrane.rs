//! A stretch of the welded surface as a net of springs, over which weights can spread.
//!
//! The springs are those of the cotangent Laplacian, kept positive so that any triangles will do.

use glam::Vec3;
use rayon::prelude::*;

use crate::animation::Posed;
use crate::geometry::{Bounds, JaggedArray, close_pairs};
use crate::model::{Point, Rig, VertexId, VertexIndex};

/// Open borders this close, as a share of the size, are joined: a seam between two meshes, or a
/// crack in a soup.
const CRACK: f32 = 1e-4;
/// A spring's stiffness is clamped to this. An obtuse triangle would give less, and a sliver more.
const STIFFNESS: std::ops::RangeInclusive<f32> = 0.01..=1000.0;
/// This many rings of neighbours round the free knots are enough to continue their slope.
const RINGS: usize = 2;
/// Stands for the knot of a point that is not on the membrane.
const ABSENT: u32 = u32::MAX;

/// The cotangent Laplacian of a patch of the welded mesh. Its vertices are called knots, and its
/// edges springs.
///
/// The knots are numbered from 0. The free ones, whose weights are to be solved for, come first,
/// and then the rings round them.
pub struct Membrane {
    pub knots: Vec<Knot>,
    pub free_count: usize,
    pub(super) triangles: Vec<[u32; 3]>,
    knot_of_point: Vec<u32>,
    neighbours: JaggedArray<u32>,
    /// The stiffness of each spring, in the order of `neighbours`.
    stiffness: Vec<f32>,
}

/// One welded vertex of a [`Membrane`].
#[derive(Clone, Copy)]
pub struct Knot {
    pub vertex: VertexId,
    pub place: Vec3,
    /// This is zero where no triangle meets the knot.
    pub normal: Vec3,
    /// A third of the area of the triangles round the knot.
    pub area: f32,
}

impl Membrane {
    /// `free` has each point once.
    pub fn new(rig: &Rig, posed: &Posed, free: &[Point]) -> Self {
        let weld = rig.weld();
        let mut membrane = Self::with_knots(rig, posed, free);
        let mut triangles: Vec<[u32; 3]> = Vec::new();
        for part in rig.skinned_parts() {
            let knot = |corner: u32| {
                weld.point(VertexId::new(part, VertexIndex(corner)))
                    .map_or(ABSENT, |point| membrane.knot_of_point[point.index()])
            };
            for corners in rig.surface_of(part).triangles() {
                let [a, b, c] = corners.map(knot);
                if ![a, b, c].contains(&ABSENT) && a != b && b != c && c != a {
                    triangles.push([a, b, c]);
                }
            }
        }
        membrane.add_springs(triangles);
        membrane
    }

    /// A membrane that belongs to no welded mesh, so that `knot_of` cannot be asked.
    pub(super) fn of_triangles(
        mut knots: Vec<Knot>,
        free_count: usize,
        triangles: Vec<[u32; 3]>,
    ) -> Self {
        for knot in &mut knots {
            knot.normal = Vec3::ZERO;
            knot.area = 0.0;
        }
        let mut membrane = Self::without_springs(knots, free_count, Vec::new());
        membrane.add_springs(triangles);
        membrane
    }

    /// Numbers the knots. They have no springs, normals or areas yet.
    fn with_knots(rig: &Rig, posed: &Posed, free: &[Point]) -> Self {
        let weld = rig.weld();
        let mut knot_of_point = vec![ABSENT; weld.len()];
        let mut points = Vec::with_capacity(free.len());
        let joined = joined_borders(rig, posed, free);
        let is_joined = |point: &Point| joined.binary_search_by_key(point, |pair| pair[0]).is_ok();
        for &point in free.iter().filter(|point| !is_joined(point)) {
            knot_of_point[point.index()] = points.len() as u32;
            points.push(point);
        }
        for [later, earlier] in &joined {
            knot_of_point[later.index()] = knot_of_point[earlier.index()];
        }
        let free_count = points.len();
        let mut ring = free.to_vec();
        for _ in 0..RINGS {
            let first = points.len();
            for &next in ring.iter().flat_map(|&point| weld.neighbours(point)) {
                if knot_of_point[next.index()] == ABSENT {
                    knot_of_point[next.index()] = points.len() as u32;
                    points.push(next);
                }
            }
            ring = points[first..].to_vec();
        }
        let knot = |vertex| Knot {
            vertex,
            place: posed.at(vertex),
            normal: Vec3::ZERO,
            area: 0.0,
        };
        let knots = points
            .into_iter()
            .map(|point| knot(weld.vertex(point)))
            .collect();
        Self::without_springs(knots, free_count, knot_of_point)
    }

    fn without_springs(knots: Vec<Knot>, free_count: usize, knot_of_point: Vec<u32>) -> Self {
        Self {
            knots,
            free_count,
            triangles: Vec::new(),
            knot_of_point,
            neighbours: JaggedArray::gather(0, |_| {}),
            stiffness: Vec::new(),
        }
    }

    /// Works out the springs, and the normals and areas of the knots, from triangles of knots.
    fn add_springs(&mut self, triangles: Vec<[u32; 3]>) {
        let turns = |&[a, b, c]: &[u32; 3]| [[a, b, c], [b, c, a], [c, a, b]];
        let edges = JaggedArray::gather(self.knots.len(), |sink| {
            for [_, from, to] in triangles.iter().flat_map(turns) {
                sink.push(from as usize, to);
                sink.push(to as usize, from);
            }
        });
        self.neighbours = edges.into_sets();
        self.stiffness = vec![0.0; self.neighbours.item_count()];
        for [apex, from, to] in triangles.iter().flat_map(turns) {
            let [one, other] = [from, to]
                .map(|end| self.knots[end as usize].place - self.knots[apex as usize].place);
            let doubled_area = one.cross(other);
            let half_cotangent = 0.5 * one.dot(other) / doubled_area.length();
            if !half_cotangent.is_finite() {
                continue;
            }
            self.knots[apex as usize].normal += doubled_area;
            self.knots[apex as usize].area += doubled_area.length() / 6.0;
            for [knot, end] in [[from, to], [to, from]] {
                let place = self
                    .neighbours
                    .get(knot as usize)
                    .partition_point(|&each| each < end);
                self.stiffness[self.neighbours.range(knot as usize).start + place] +=
                    half_cotangent;
            }
        }
        self.stiffness
            .par_iter_mut()
            .for_each(|each| *each = each.clamp(*STIFFNESS.start(), *STIFFNESS.end()));
        self.knots
            .par_iter_mut()
            .for_each(|knot| knot.normal = knot.normal.normalize_or_zero());
        self.triangles = triangles;
    }

    /// The knot of a point, if it is on the membrane.
    pub fn knot_of(&self, point: Point) -> Option<usize> {
        let knot = self.knot_of_point[point.index()];
        (knot != ABSENT).then_some(knot as usize)
    }

    /// Each neighbour, with the stiffness of the spring to it.
    pub fn springs(&self, knot: usize) -> impl ExactSizeIterator<Item = (usize, f64)> + Clone {
        let stiffness = &self.stiffness[self.neighbours.range(knot)];
        self.neighbours
            .get(knot)
            .iter()
            .zip(stiffness)
            .map(|(&other, &stiffness)| (other as usize, f64::from(stiffness)))
    }

    /// Splits the knots for which `is_in` holds into those that springs among them connect.
    pub fn patches(&self, is_in: impl Fn(usize) -> bool) -> Vec<Vec<usize>> {
        let mut is_left: Vec<bool> = (0..self.knots.len()).map(is_in).collect();
        let mut patches = Vec::new();
        for seed in 0..self.knots.len() {
            if !std::mem::take(&mut is_left[seed]) {
                continue;
            }
            let mut patch = vec![seed];
            let mut done = 0;
            while let Some(&knot) = patch.get(done) {
                for (other, _) in self.springs(knot) {
                    if std::mem::take(&mut is_left[other]) {
                        patch.push(other);
                    }
                }
                done += 1;
            }
            patches.push(patch);
        }
        patches
    }
}

/// The pairs of free border points that are to share a knot. Each has the later point first, and
/// they are sorted.
fn joined_borders(rig: &Rig, posed: &Posed, free: &[Point]) -> Vec<[Point; 2]> {
    let weld = rig.weld();
    let place = |point: &Point| posed.at(weld.vertex(*point));
    let mut borders: Vec<Point> = free
        .iter()
        .copied()
        .filter(|point| weld.borders().binary_search(point).is_ok())
        .collect();
    borders.sort_unstable();
    let joints = |border: usize| &rig.skins[weld.skin(rig, borders[border])].joints;
    let may_join = |one: usize, other: usize| {
        !weld.neighbours(borders[one]).contains(&borders[other]) && joints(one) == joints(other)
    };
    let tolerance = CRACK * Bounds::of(free.iter().map(place)).diagonal();
    let pairs = close_pairs(
        &Vec::from_iter(borders.iter().map(place)),
        tolerance,
        may_join,
    );
    pairs
        .into_iter()
        .map(|pair| pair.map(|border| borders[border]))
        .collect()
}
