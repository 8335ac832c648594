//! Finds triangles by place. The tree's shape is made once; its boxes follow each pose and edit.

use std::sync::Arc;

use glam::Vec3;
use rayon::prelude::*;
use smallvec::SmallVec;

use crate::animation::Posed;
use crate::geometry::{Bounds, JaggedArray};
use crate::model::{BLOCK_ROWS, Primitive, Rig, VertexId, sorted_set};

const LEAF_TRIANGLES: usize = 16;
/// How many triangles at one place are told apart. Collapsed geometry can have any number.
pub const MOST_TIES: usize = 64;

#[derive(Clone, Copy)]
struct Triangle {
    part: u32,
    corners: [u32; 3],
}

impl Triangle {
    fn vertices(&self) -> [VertexId; 3] {
        self.corners
            .map(|corner| VertexId::new(self.part as usize, corner as usize))
    }
}

/// A full binary tree in one array: node 1 is the root, and node `n` has the children `2n` and `2n
/// + 1`.
pub struct TriangleTree {
    triangles: Box<[Triangle]>,
    leaf_count: usize,
    /// For each block of vertices, part after part, the leaves that use it.
    leaves: JaggedArray<u32>,
    first_block: Vec<usize>,
}

impl TriangleTree {
    /// The vertices of a surface without triangles go in as triangles of no size.
    pub fn new(rig: &Rig, posed: &Posed, wanted: impl Fn([VertexId; 3]) -> bool) -> Self {
        let primitives =
            (0..rig.parts.len()).flat_map(|part| rig.surface_of(part).primitives.iter());
        let mut placed: Vec<(Vec3, Triangle)> =
            Vec::with_capacity(primitives.map(Primitive::triangle_count).sum());
        let mut first_block = vec![0];
        for part in 0..rig.parts.len() {
            let surface = rig.surface_of(part);
            let loose = if surface.triangles().next().is_some() {
                0
            } else {
                surface.vertex_count() as u32
            };
            let triangles = surface
                .triangles()
                .chain((0..loose).map(|vertex| [vertex; 3]))
                .map(|corners| Triangle {
                    part: part as u32,
                    corners,
                });
            placed.extend(
                triangles
                    .filter(|each| wanted(each.vertices()))
                    .map(|each| (posed.at(each.vertices()[0]), each)),
            );
            first_block.push(first_block[part] + surface.vertex_count().div_ceil(BLOCK_ROWS));
        }
        let (total, leaf_count) = (
            placed.len(),
            placed.len().div_ceil(LEAF_TRIANGLES).next_power_of_two(),
        );
        split(&mut placed, 0..leaf_count, &|leaf| {
            leaf * total / leaf_count
        });
        let triangles: Box<[Triangle]> = placed.into_iter().map(|(_, triangle)| triangle).collect();
        let leaves = JaggedArray::gather(first_block[rig.parts.len()], |sink| {
            let mut blocks = Vec::new();
            for leaf in 0..leaf_count {
                blocks.clear();
                for vertex in triangles[leaf * total / leaf_count..(leaf + 1) * total / leaf_count]
                    .iter()
                    .flat_map(Triangle::vertices)
                {
                    let block = first_block[vertex.part()] + vertex.index() / BLOCK_ROWS;
                    if !blocks.contains(&block) {
                        blocks.push(block);
                        sink.push(block, leaf as u32);
                    }
                }
            }
        });
        Self {
            triangles,
            leaf_count,
            leaves,
            first_block,
        }
    }

    fn leaf(&self, leaf: usize) -> &[Triangle] {
        &self.triangles[leaf * self.triangles.len() / self.leaf_count
            ..(leaf + 1) * self.triangles.len() / self.leaf_count]
    }

    fn leaf_bounds(&self, leaf: usize, posed: &Posed) -> Bounds {
        Bounds::of(
            self.leaf(leaf)
                .iter()
                .flat_map(Triangle::vertices)
                .map(|vertex| posed.at(vertex)),
        )
    }
}

fn split(
    placed: &mut [(Vec3, Triangle)],
    leaves: std::ops::Range<usize>,
    start_of: &(impl Fn(usize) -> usize + Sync),
) {
    if leaves.len() < 2 || placed.len() < 2 {
        return;
    }
    let sample = Bounds::of(
        placed
            .iter()
            .step_by(placed.len() / 64 + 1)
            .map(|each| each.0),
    );
    let (axis, middle) = (
        (sample.max - sample.min).max_position(),
        leaves.start + leaves.len() / 2,
    );
    let cut = start_of(middle) - start_of(leaves.start);
    placed.select_nth_unstable_by(cut, |a, b| a.0[axis].total_cmp(&b.0[axis]));
    let (low, high) = placed.split_at_mut(cut);
    rayon::join(
        || split(low, leaves.start..middle, start_of),
        || split(high, middle..leaves.end, start_of),
    );
}

/// A cutoff for squared distances that leaves out the boxes at this very distance. Collapsed
/// geometry has thousands.
fn clearly_nearer_than(distance: f32) -> f32 {
    (distance * distance * (1.0 - 8.0 * f32::EPSILON)).next_down()
}

/// A tree fitted to one pose.
#[derive(Clone)]
pub struct PosedTree {
    tree: Arc<TriangleTree>,
    boxes: Vec<Bounds>,
}

/// A place on a triangle.
#[derive(Clone, Copy, Debug)]
pub struct Closest {
    pub corners: [VertexId; 3],
    /// Of each corner; they total 1.
    pub shares: Vec3,
    pub distance: f32,
}

impl Closest {
    pub fn on(posed: &Posed, corners: [VertexId; 3], point: Vec3) -> Self {
        let [a, b, c] = corners.map(|corner| posed.at(corner) - point);
        let normal = (b - a).cross(c - a);
        let inside = Vec3::new(
            b.cross(c).dot(normal),
            c.cross(a).dot(normal),
            a.cross(b).dot(normal),
        );
        let along = |from: Vec3, to: Vec3| {
            (from.dot(from - to) / from.distance_squared(to).max(f32::MIN_POSITIVE)).clamp(0.0, 1.0)
        };
        let [ab, bc, ca] = [along(a, b), along(b, c), along(c, a)];
        let candidates = [
            Vec3::new(1.0 - ab, ab, 0.0),
            Vec3::new(0.0, 1.0 - bc, bc),
            Vec3::new(ca, 0.0, 1.0 - ca),
            inside.max(Vec3::ZERO) / inside.max(Vec3::ZERO).element_sum(),
        ];
        let measured = candidates.map(|shares| Self {
            corners,
            shares,
            distance: (a * shares.x + b * shares.y + c * shares.z).length().abs(),
        });
        measured
            .into_iter()
            .min_by_key(|each| each.distance.to_bits())
            .unwrap_or(measured[0])
    }

    pub fn point(&self, posed: &Posed) -> Vec3 {
        self.corners
            .into_iter()
            .zip(self.shares.to_array())
            .map(|(corner, share)| posed.at(corner) * share)
            .sum()
    }

    /// Of its triangle. Zero if that has no area.
    pub fn normal(&self, posed: &Posed) -> Vec3 {
        let [a, b, c] = self.corners.map(|corner| posed.at(corner));
        (b - a).cross(c - a).normalize_or_zero()
    }

    pub fn nearest_corner(&self) -> VertexId {
        self.corners[self.shares.max_position()]
    }
}

impl PosedTree {
    pub fn new(tree: Arc<TriangleTree>, posed: &Posed) -> Self {
        let mut boxes = vec![Bounds::EMPTY; tree.leaf_count * 2];
        boxes[tree.leaf_count..]
            .par_iter_mut()
            .with_min_len(1024)
            .enumerate()
            .for_each(|(leaf, bounds)| *bounds = tree.leaf_bounds(leaf, posed));
        (1..tree.leaf_count)
            .rev()
            .for_each(|node| boxes[node] = boxes[node * 2].union(boxes[node * 2 + 1]));
        Self { tree, boxes }
    }

    pub fn of(rig: &Rig, posed: &Posed, wanted: impl Fn([VertexId; 3]) -> bool) -> Self {
        Self::new(Arc::new(TriangleTree::new(rig, posed, wanted)), posed)
    }

    /// The same triangles, in another pose.
    pub fn refitted(&self, posed: &Posed) -> Self {
        Self::new(self.tree.clone(), posed)
    }

    pub fn triangle_count(&self) -> usize {
        self.tree.triangles.len()
    }

    /// Triangles that lie near each other have places near each other.
    pub fn triangle(&self, place: usize) -> [VertexId; 3] {
        self.tree.triangles[place].vertices()
    }

    /// After the vertices of these parts and blocks have moved.
    pub fn follow(&mut self, posed: &Posed, blocks: &[(usize, usize)]) {
        let tree = &self.tree;
        let leaves = blocks
            .iter()
            .flat_map(|&(part, block)| tree.leaves.get(tree.first_block[part] + block));
        let mut nodes = sorted_set(
            leaves
                .map(|&leaf| tree.leaf_count + leaf as usize)
                .collect(),
        );
        nodes
            .iter()
            .for_each(|&node| self.boxes[node] = tree.leaf_bounds(node - tree.leaf_count, posed));
        while nodes.first().is_some_and(|&node| node > 1) {
            nodes.iter_mut().for_each(|node| *node /= 2);
            nodes.dedup();
            nodes.iter().for_each(|&node| {
                self.boxes[node] = self.boxes[node * 2].union(self.boxes[node * 2 + 1])
            });
        }
    }

    /// Visits triangles, nearer boxes first. `least` is the least that a box's triangles can score,
    /// and `visit` returns the score beyond which nothing matters any more.
    pub fn search(
        &self,
        mut cutoff: f32,
        least: impl Fn(&Bounds) -> f32,
        mut visit: impl FnMut([VertexId; 3]) -> f32,
    ) {
        let scored = |node: usize| {
            (
                if self.boxes[node].is_empty() {
                    f32::INFINITY
                } else {
                    least(&self.boxes[node])
                },
                node,
            )
        };
        let mut stack: SmallVec<[_; 32]> = [scored(1)].into_iter().collect();
        while let Some((score, node)) = stack.pop() {
            if score > cutoff || !score.is_finite() {
                continue;
            }
            if let Some(leaf) = node.checked_sub(self.tree.leaf_count) {
                self.tree
                    .leaf(leaf)
                    .iter()
                    .for_each(|triangle| cutoff = cutoff.min(visit(triangle.vertices())));
            } else {
                let [a, b] = [node * 2, node * 2 + 1].map(scored);
                stack.extend(if a.0 < b.0 { [b, a] } else { [a, b] });
            }
        }
    }

    pub fn closest(&self, posed: &Posed, point: Vec3) -> Option<Closest> {
        self.closest_where(posed, point, f32::INFINITY, |_| true)
    }

    /// The closest place within `limit` that is accepted.
    pub fn closest_where(
        &self,
        posed: &Posed,
        point: Vec3,
        limit: f32,
        accepts: impl Fn(&Closest) -> bool,
    ) -> Option<Closest> {
        let mut best: Option<Closest> = None;
        self.search(
            limit * limit,
            |bounds| bounds.distance_squared(point),
            |corners| {
                let reach = best.map_or(limit, |best| best.distance);
                let [a, b, c] = corners.map(|corner| posed.at(corner));
                if (Bounds {
                    min: a.min(b).min(c),
                    max: a.max(b).max(c),
                })
                .distance_squared(point)
                    < reach * reach
                {
                    best = Some(Closest::on(posed, corners, point))
                        .filter(|found| found.distance < reach && accepts(found))
                        .or(best);
                }
                best.map_or(f32::INFINITY, |best| clearly_nearer_than(best.distance))
            },
        );
        best
    }

    /// The closest place, followed by those on other triangles that are no more than `slack`
    /// further.
    pub fn closest_with_ties(
        &self,
        posed: &Posed,
        point: Vec3,
        slack: f32,
    ) -> SmallVec<[Closest; 8]> {
        let mut ties: SmallVec<[Closest; 8]> = SmallVec::new();
        let mut reach = f32::INFINITY;
        self.search(
            reach,
            |bounds| bounds.distance_squared(point),
            |corners| {
                let [a, b, c] = corners.map(|corner| posed.at(corner));
                if (Bounds {
                    min: a.min(b).min(c),
                    max: a.max(b).max(c),
                })
                .distance_squared(point)
                    < reach * reach
                {
                    let found = Closest::on(posed, corners, point);
                    if found.distance < reach {
                        ties.insert(
                            ties.partition_point(|each| each.distance <= found.distance),
                            found,
                        );
                        let least = ties[0].distance;
                        let tied = ties.partition_point(|each| each.distance <= least + slack);
                        ties.truncate(tied.min(MOST_TIES));
                        reach = if tied < MOST_TIES {
                            least + slack
                        } else {
                            (least - slack).max(0.0)
                        };
                    }
                }
                clearly_nearer_than(reach)
            },
        );
        ties
    }

    /// Sorted, each once.
    pub fn within(&self, posed: &Posed, centre: Vec3, radius: f32) -> Vec<VertexId> {
        let mut found = Vec::new();
        self.search(
            radius * radius,
            |bounds| bounds.distance_squared(centre),
            |corners| {
                found.extend(
                    corners
                        .into_iter()
                        .filter(|&corner| posed.at(corner).distance(centre) <= radius),
                );
                f32::INFINITY
            },
        );
        sorted_set(found)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::animation::{Method, Pose, PoseSource};
    use crate::model::fixtures::{seeded, set_row, tube, tube_vertex};

    proptest! {
        #![proptest_config(seeded(48))]
        #[test]
        fn searches_agree_with_trying_everything_also_after_an_edit(point in prop::array::uniform3(-1.0f32..4.0), ring in 0..30usize) {
            let (before, point) = (tube(8), Vec3::from(point));
            let (mut scene, pose) = (before.clone(), Pose::new(&before.rig, PoseSource::Rest));
            let mut posed = Posed::new(&scene, &pose, Method::Lbs);
            let mut probe = PosedTree::of(&scene.rig, &posed, |_| true);
            set_row(&mut scene, tube_vertex(ring, 3), &[(0, 0.3)]);
            let moved = posed.follow(&before, &scene, &pose, Method::Lbs);
            probe.follow(&posed, &moved);
            prop_assert_eq!(&posed.parts, &Posed::new(&scene, &pose, Method::Lbs).parts);

            let each = scene.rig.surfaces[0].triangles().map(|corners| Closest::on(&posed, Triangle { part: 0, corners }.vertices(), point).distance);
            prop_assert!((probe.closest(&posed, point).unwrap().distance - each.fold(f32::MAX, f32::min)).abs() < 1e-5);
            let near: Vec<_> = scene.rig.vertices_of(0).filter(|&vertex| posed.at(vertex).distance(point) <= 2.0).collect();
            prop_assert_eq!(probe.within(&posed, point, 2.0), near);
        }
    }

    #[test]
    fn the_closest_place_is_on_the_face_an_edge_or_a_corner() {
        let posed = Posed {
            parts: vec![vec![Vec3::ZERO, Vec3::X * 4.0, Vec3::Y * 4.0]],
        };
        let shares = |point: [f32; 3]| {
            Closest::on(
                &posed,
                [0, 1, 2].map(|corner| VertexId::new(0, corner)),
                point.into(),
            )
            .shares
            .to_array()
        };
        assert_eq!(
            [[1.0, 2.0, 5.0], [1.0, -3.0, 0.0], [9.0, -1.0, 0.0]].map(shares),
            [[0.25, 0.25, 0.5], [0.75, 0.25, 0.0], [0.0, 1.0, 0.0]]
        );
    }
}
