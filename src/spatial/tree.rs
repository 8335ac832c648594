//! The shape of a bounding volume hierarchy over triangles. It is made once, and serves every pose.

use std::ops::Range;

use glam::Vec3;

use crate::animation::Posed;
use crate::geometry::{Bounds, JaggedArray};
use crate::model::{BLOCK_ROWS, PartId, Primitive, Rig, VertexId, VertexIndex};

const LEAF_TRIANGLES: usize = 16;
/// The axis of a split is chosen from about this many of the triangles.
const SPLIT_SAMPLES: usize = 64;

#[derive(Clone, Copy)]
pub(super) struct Triangle {
    pub part: PartId,
    pub corners: [u32; 3],
}

impl Triangle {
    #[inline]
    pub fn vertices(&self) -> [VertexId; 3] {
        self.corners
            .map(|corner| VertexId::new(self.part, VertexIndex(corner)))
    }
}

/// Triangles, sorted into the leaves of a full binary tree. The leaves share them out evenly.
pub struct TriangleTree {
    pub(super) triangles: Box<[Triangle]>,
    /// A power of two.
    pub(super) leaf_count: usize,
    /// For each block of vertices, part after part, the leaves that use it.
    leaves_of_block: JaggedArray<u32>,
    /// For each part, the place of its first block in `leaves_of_block`.
    first_block: Vec<usize>,
}

impl TriangleTree {
    /// The vertices of a surface without triangles go in as triangles of no size.
    pub fn new(rig: &Rig, posed: &Posed, wanted: impl Fn([VertexId; 3]) -> bool) -> Self {
        let mut placed = placed_triangles(rig, posed, wanted);
        let total = placed.len();
        let leaf_count = total.div_ceil(LEAF_TRIANGLES).next_power_of_two();
        let start_of = |leaf: usize| leaf * total / leaf_count;
        split(&mut placed, 0..leaf_count, &start_of);
        let triangles: Box<[Triangle]> = placed.into_iter().map(|(_, triangle)| triangle).collect();

        let mut first_block = Vec::new();
        let mut block_count = 0;
        for part in rig.part_ids() {
            first_block.push(block_count);
            block_count += rig.surface_of(part).vertex_count().div_ceil(BLOCK_ROWS);
        }
        let leaves_of_block = JaggedArray::gather(block_count, |sink| {
            let mut blocks = Vec::new();
            for leaf in 0..leaf_count {
                blocks.clear();
                let in_leaf = &triangles[start_of(leaf)..start_of(leaf + 1)];
                for vertex in in_leaf.iter().flat_map(Triangle::vertices) {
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
            leaves_of_block,
            first_block,
        }
    }

    #[inline]
    pub(super) fn leaf(&self, leaf: usize) -> &[Triangle] {
        let start_of = |leaf: usize| leaf * self.triangles.len() / self.leaf_count;
        &self.triangles[start_of(leaf)..start_of(leaf + 1)]
    }

    #[inline]
    pub(super) fn leaf_bounds(&self, leaf: usize, posed: &Posed) -> Bounds {
        let vertices = self.leaf(leaf).iter().flat_map(Triangle::vertices);
        Bounds::of(vertices.map(|vertex| posed.at(vertex)))
    }

    /// The leaves that use a vertex of this block of this part.
    pub(super) fn leaves_using(&self, part: PartId, block: usize) -> &[u32] {
        self.leaves_of_block.get(self.first_block[part] + block)
    }
}

/// The wanted triangles, each with the position of its first corner.
fn placed_triangles(
    rig: &Rig,
    posed: &Posed,
    wanted: impl Fn([VertexId; 3]) -> bool,
) -> Vec<(Vec3, Triangle)> {
    let primitives = rig
        .part_ids()
        .flat_map(|part| &rig.surface_of(part).primitives);
    let mut placed = Vec::with_capacity(primitives.map(Primitive::triangle_count).sum());
    for part in rig.part_ids() {
        let surface = rig.surface_of(part);
        let has_triangles = surface.triangles().next().is_some();
        let loose_vertices = if has_triangles {
            0
        } else {
            surface.vertex_count() as u32
        };
        let triangles = surface
            .triangles()
            .chain((0..loose_vertices).map(|vertex| [vertex; 3]))
            .map(|corners| Triangle { part, corners });
        placed.extend(
            triangles
                .filter(|each| wanted(each.vertices()))
                .map(|each| (posed.at(each.vertices()[0]), each)),
        );
    }
    placed
}

/// Sorts triangles into these leaves, by halving them along their longest axis again and again.
/// `start_of` gives the place of a leaf's first triangle among all of them.
fn split(
    placed: &mut [(Vec3, Triangle)],
    leaves: Range<usize>,
    start_of: &(impl Fn(usize) -> usize + Sync),
) {
    if leaves.len() < 2 || placed.len() < 2 {
        return;
    }
    let sample = placed.iter().step_by(placed.len() / SPLIT_SAMPLES + 1);
    let bounds = Bounds::of(sample.map(|&(position, _)| position));
    let axis = (bounds.max - bounds.min).max_position();
    let middle = leaves.start + leaves.len() / 2;
    let cut = start_of(middle) - start_of(leaves.start);
    placed.select_nth_unstable_by(cut, |(a, _), (b, _)| a[axis].total_cmp(&b[axis]));
    let (low, high) = placed.split_at_mut(cut);
    rayon::join(
        || split(low, leaves.start..middle, start_of),
        || split(high, middle..leaves.end, start_of),
    );
}
