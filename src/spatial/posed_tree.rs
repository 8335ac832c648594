//! Finds triangles by place, in a tree whose boxes follow each pose and edit.

use std::sync::Arc;

use glam::Vec3;
use rayon::prelude::*;
use smallvec::SmallVec;

use super::{Closest, TriangleTree};
use crate::animation::Posed;
use crate::geometry::Bounds;
use crate::model::{PartId, Rig, VertexId, sorted_set};

/// How many triangles at one place are told apart. Collapsed geometry can have any number.
pub const MOST_TIES: usize = 64;
/// Fewer leaves than this are not worth handing to another core.
const PARALLEL_GRAIN: usize = 1024;
const ROOT: usize = 1;

/// A tree fitted to one pose.
#[derive(Clone)]
pub struct PosedTree {
    tree: Arc<TriangleTree>,
    /// The box of each node. Node `n` has the children `2n` and `2n + 1`, and the leaves fill the
    /// second half of the list.
    boxes: Vec<Bounds>,
}

impl PosedTree {
    pub fn new(tree: Arc<TriangleTree>, posed: &Posed) -> Self {
        let mut boxes = vec![Bounds::EMPTY; tree.leaf_count * 2];
        boxes[tree.leaf_count..]
            .par_iter_mut()
            .with_min_len(PARALLEL_GRAIN)
            .enumerate()
            .for_each(|(leaf, bounds)| *bounds = tree.leaf_bounds(leaf, posed));
        for node in (ROOT..tree.leaf_count).rev() {
            boxes[node] = boxes[node * 2].union(boxes[node * 2 + 1]);
        }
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

    /// The corners of one triangle. Triangles that lie near each other have places near each other.
    pub fn triangle(&self, place: usize) -> [VertexId; 3] {
        self.tree.triangles[place].vertices()
    }

    /// Fits the boxes again after the vertices of these blocks have moved. Each block is named by
    /// its part and its number.
    pub fn follow(&mut self, posed: &Posed, blocks: &[(PartId, usize)]) {
        let tree = &self.tree;
        let leaves = blocks
            .iter()
            .flat_map(|&(part, block)| tree.leaves_using(part, block));
        let mut nodes = sorted_set(
            leaves
                .map(|&leaf| tree.leaf_count + leaf as usize)
                .collect(),
        );
        for &node in &nodes {
            self.boxes[node] = tree.leaf_bounds(node - tree.leaf_count, posed);
        }
        // Each turn goes up one level.
        while nodes.first().is_some_and(|&node| node > ROOT) {
            for node in &mut nodes {
                *node /= 2;
            }
            nodes.dedup();
            for &node in &nodes {
                self.boxes[node] = self.boxes[node * 2].union(self.boxes[node * 2 + 1]);
            }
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
            let bounds = &self.boxes[node];
            let score = if bounds.is_empty() {
                f32::INFINITY
            } else {
                least(bounds)
            };
            (score, node)
        };
        let mut stack: SmallVec<[_; 32]> = [scored(ROOT)].into_iter().collect();
        while let Some((score, node)) = stack.pop() {
            if score > cutoff || !score.is_finite() {
                continue;
            }
            if let Some(leaf) = node.checked_sub(self.tree.leaf_count) {
                for triangle in self.tree.leaf(leaf) {
                    cutoff = cutoff.min(visit(triangle.vertices()));
                }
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
        let visit = |corners| {
            let reach = best.map_or(limit, |best| best.distance);
            if may_be_within(posed, corners, point, reach) {
                let found = Closest::on(posed, corners, point);
                if found.distance < reach && accepts(&found) {
                    best = Some(found);
                }
            }
            best.map_or(f32::INFINITY, |best| clearly_nearer_than(best.distance))
        };
        self.search(
            limit * limit,
            |bounds| bounds.distance_squared(point),
            visit,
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
        let visit = |corners| {
            if may_be_within(posed, corners, point, reach) {
                let found = Closest::on(posed, corners, point);
                if found.distance < reach {
                    reach = insert_tie(&mut ties, found, slack);
                }
            }
            clearly_nearer_than(reach)
        };
        self.search(
            f32::INFINITY,
            |bounds| bounds.distance_squared(point),
            visit,
        );
        ties
    }

    /// The corners of triangles that lie within a sphere, sorted and without repeats.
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

/// A cutoff for squared distances that leaves out the boxes at this very distance. Collapsed
/// geometry has thousands.
fn clearly_nearer_than(distance: f32) -> f32 {
    (distance * distance * (1.0 - 8.0 * f32::EPSILON)).next_down()
}

/// Whether the box round a triangle comes nearer to the point than `reach`. That is cheaper to find
/// out than the closest place.
#[inline]
fn may_be_within(posed: &Posed, corners: [VertexId; 3], point: Vec3, reach: f32) -> bool {
    let [a, b, c] = corners.map(|corner| posed.at(corner));
    let bounds = Bounds {
        min: a.min(b).min(c),
        max: a.max(b).max(c),
    };
    bounds.distance_squared(point) < reach * reach
}

/// Adds a place to a list that is sorted by distance, and drops those that no longer tie with the
/// nearest. Returns the distance from which further places cannot matter.
#[inline]
fn insert_tie(ties: &mut SmallVec<[Closest; 8]>, found: Closest, slack: f32) -> f32 {
    let place = ties.partition_point(|each| each.distance <= found.distance);
    ties.insert(place, found);
    let least = ties[0].distance;
    let tied = ties.partition_point(|each| each.distance <= least + slack);
    ties.truncate(tied.min(MOST_TIES));
    // Once the list is full, only a place that is clearly nearer than all of it matters.
    if tied < MOST_TIES {
        least + slack
    } else {
        (least - slack).max(0.0)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::animation::{Method, Pose, PoseSource};
    use crate::model::fixtures::{seeded, set_row, tube, tube_vertex};
    use crate::spatial::tree::Triangle;

    proptest! {
        #![proptest_config(seeded(48))]
        #[test]
        fn searches_agree_with_trying_everything_also_after_an_edit(
            point in prop::array::uniform3(-1.0f32..4.0),
            ring in 0..30usize,
        ) {
            let point = Vec3::from(point);
            let part = PartId(0);
            let before = tube(8);
            let pose = Pose::new(&before.rig, PoseSource::Rest);
            let mut scene = before.clone();
            let mut posed = Posed::new(&scene, &pose, Method::Lbs);
            let mut tree = PosedTree::of(&scene.rig, &posed, |_| true);
            set_row(&mut scene, tube_vertex(ring, 3), &[(0, 0.3)]);
            let moved = posed.follow(&before, &scene, &pose, Method::Lbs);
            tree.follow(&posed, &moved);
            prop_assert_eq!(&posed.parts, &Posed::new(&scene, &pose, Method::Lbs).parts);

            let least = scene.rig.surface_of(part)
                .triangles()
                .map(|corners| Triangle { part, corners }.vertices())
                .map(|corners| Closest::on(&posed, corners, point).distance)
                .fold(f32::MAX, f32::min);
            prop_assert!((tree.closest(&posed, point).unwrap().distance - least).abs() < 1e-5);
            let near: Vec<_> = scene.rig
                .vertices_of(part)
                .filter(|&vertex| posed.at(vertex).distance(point) <= 2.0)
                .collect();
            prop_assert_eq!(tree.within(&posed, point, 2.0), near);
        }
    }
}
