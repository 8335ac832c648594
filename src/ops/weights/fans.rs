//! Finds the triangles that have a corner at a given place, in constant time.
//!
//! A search of the triangle tree slows down as surfaces crowd through one another, as hair cards
//! do.

use std::hash::BuildHasher;

use glam::Vec3;
use rustc_hash::FxBuildHasher;

use crate::animation::Posed;
use crate::geometry::JaggedArray;
use crate::model::VertexId;
use crate::spatial::{MOST_TIES, PosedTree};

/// A spatial hash from a place to the triangles that have a corner there.
pub struct Fans {
    grid: Grid,
    /// For each bucket, the places of triangles in the tree.
    triangles: JaggedArray<u32>,
}

/// Cubic cells, hashed into buckets.
#[derive(Clone, Copy)]
struct Grid {
    cell_metres: f32,
    buckets: usize,
}

impl Grid {
    /// The cells are centred on the axes, where many vertices lie.
    fn bucket(self, point: Vec3) -> usize {
        let cell = (point / self.cell_metres + 0.5).floor().as_ivec3();
        FxBuildHasher.hash_one(cell.to_array()) as usize % self.buckets
    }
}

impl Fans {
    pub fn new(tree: &PosedTree, posed: &Posed, cell_metres: f32) -> Self {
        let grid = Grid {
            cell_metres,
            buckets: tree.triangle_count().max(1),
        };
        let of_part = |points: &Vec<Vec3>| {
            points
                .iter()
                .map(|&point| grid.bucket(point) as u32)
                .collect()
        };
        let buckets: Vec<Vec<u32>> = posed.parts.iter().map(of_part).collect();
        let triangles = JaggedArray::gather(grid.buckets, |sink| {
            for place in 0..tree.triangle_count() {
                for corner in tree.triangle(place) {
                    let bucket = buckets[corner.part()][corner.index()];
                    sink.push(bucket as usize, place as u32);
                }
            }
        });
        Self { grid, triangles }
    }

    /// The triangles with a corner in the cell of `point`, among some others. It gives none where
    /// they are too many to try.
    pub fn around(&self, tree: &PosedTree, point: Vec3) -> impl Iterator<Item = [VertexId; 3]> {
        let places = self.triangles.get(self.grid.bucket(point));
        let places = if places.len() <= MOST_TIES {
            places
        } else {
            &[]
        };
        places.iter().map(|&place| tree.triangle(place as usize))
    }
}
