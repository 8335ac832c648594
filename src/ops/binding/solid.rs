//! Tells what is inside a character, whether or not its surface is closed.
//!
//! A voxel is solid if the surface encloses it in two of the three slices through it. That forgives
//! holes and overlaps.

use glam::{IVec3, Vec3};
use rayon::prelude::*;

use super::posed_character::PosedCharacter;

/// The number of voxels along the longest side.
const VOXELS: f32 = 128.0;
/// Triangles are sampled at this spacing, in voxels, or more coarsely where that would pass the
/// budget.
const SPACING: f32 = 0.7;
const SAMPLE_BUDGET: f32 = 1e8;
/// [`Solid::share_outside`] tries at most this many points.
const MOST_STEPS: usize = 24;
/// The grid has this many more voxels along each axis than fit in the character's box. The empty
/// layer all round lets the outside reach everywhere.
const PADDING: i32 = 4;
/// The grid starts this many voxels before the character's box.
const MARGIN: f32 = 1.5;
/// A voxel is solid if it is enclosed in this many of the three slices through it.
const LEAST_VOTES: u8 = 2;

/// The voxelized volume of a character: a grid that says which cells are on or inside its surface.
pub struct Solid {
    origin: Vec3,
    pub voxel_metres: f32,
    /// The number of voxels along each axis.
    counts: IVec3,
    is_solid: Vec<bool>,
}

impl Solid {
    pub fn new(character: &PosedCharacter) -> Self {
        let extent = if character.bounds.is_empty() {
            Vec3::ZERO
        } else {
            character.bounds.max - character.bounds.min
        };
        let finest = extent.max_element() / VOXELS;
        let voxel_metres = if finest.is_normal() { finest } else { 1.0 };
        let counts = (extent / voxel_metres).min(Vec3::splat(VOXELS)).as_ivec3() + PADDING;
        let is_solid = vec![false; counts.element_product() as usize];
        let mut solid = Self {
            origin: character.bounds.min - MARGIN * voxel_metres,
            voxel_metres,
            counts,
            is_solid,
        };
        solid.draw_surface(character);
        solid.fill();
        solid
    }

    fn index(&self, voxel: IVec3) -> Option<usize> {
        let is_within = voxel.cmpge(IVec3::ZERO).all() && voxel.cmplt(self.counts).all();
        is_within.then(|| (voxel.x + self.counts.x * (voxel.y + self.counts.y * voxel.z)) as usize)
    }

    fn voxel(&self, point: Vec3) -> IVec3 {
        ((point - self.origin) / self.voxel_metres)
            .floor()
            .clamp(Vec3::splat(-VOXELS), Vec3::splat(2.0 * VOXELS))
            .as_ivec3()
    }

    /// Marks the voxels that the triangles pass through.
    fn draw_surface(&mut self, character: &PosedCharacter) {
        let triangles = || {
            character
                .parts
                .iter()
                .flat_map(|&part| character.triangles(part))
                .filter(|corners| corners.iter().all(|corner| corner.is_finite()))
        };
        let finest = SPACING * self.voxel_metres;
        let samples: f32 = triangles()
            .map(|[a, b, c]| (a.distance(b) / finest) * (a.distance(c).max(b.distance(c)) / finest))
            .sum();
        let spacing = finest * (samples / SAMPLE_BUDGET).sqrt().max(1.0);
        let along = |from: Vec3, to: Vec3| {
            let steps = (from.distance(to) / spacing).min(4.0 * VOXELS) as usize + 1;
            (0..=steps).map(move |step| from.lerp(to, step as f32 / steps as f32))
        };
        for [a, b, c] in triangles() {
            for point in along(a, b).flat_map(|start| along(start, c)) {
                if let Some(index) = self.index(self.voxel(point)) {
                    self.is_solid[index] = true;
                }
            }
        }
    }

    /// Marks the voxels that the surface encloses.
    fn fill(&mut self) {
        let slices: Vec<(usize, i32)> = (0..3)
            .flat_map(|axis| (0..self.counts[axis]).map(move |level| (axis, level)))
            .collect();
        let enclosed: Vec<Vec<usize>> = slices
            .into_par_iter()
            .map(|(axis, level)| self.enclosed_in_slice(axis, level))
            .collect();
        let mut votes = vec![0u8; self.is_solid.len()];
        for index in enclosed.into_iter().flatten() {
            votes[index] += 1;
        }
        for (is_solid, votes) in self.is_solid.iter_mut().zip(votes) {
            *is_solid |= votes >= LEAST_VOTES;
        }
    }

    /// The empty voxels that cannot be reached from the slice's corner.
    fn enclosed_in_slice(&self, axis: usize, level: i32) -> Vec<usize> {
        let strides =
            [1, self.counts.x, self.counts.x * self.counts.y].map(|stride| stride as usize);
        let across = (axis + 1) % 3;
        let up = (axis + 2) % 3;
        let width = self.counts[across] as usize;
        let height = self.counts[up] as usize;
        let index = |cell: usize| {
            level as usize * strides[axis]
                + cell % width * strides[across]
                + cell / width * strides[up]
        };
        let mut is_unreached: Vec<bool> = (0..width * height)
            .map(|cell| !self.is_solid[index(cell)])
            .collect();
        let mut open = vec![0usize];
        while let Some(cell) = open.pop() {
            // A step off one side comes in at the other, which is outside too.
            let neighbours = [
                cell + 1,
                cell + width,
                cell.wrapping_sub(1),
                cell.wrapping_sub(width),
            ];
            for next in neighbours {
                if is_unreached.get_mut(next).is_some_and(std::mem::take) {
                    open.push(next);
                }
            }
        }
        (0..width * height)
            .filter(|&cell| is_unreached[cell])
            .map(index)
            .collect()
    }

    pub fn contains(&self, point: Vec3) -> bool {
        self.index(self.voxel(point))
            .is_some_and(|index| self.is_solid[index])
    }

    /// Whether a point lies within a voxel of the solid.
    pub fn touches(&self, point: Vec3) -> bool {
        let around =
            (0..27).map(|at| self.voxel(point) + IVec3::new(at % 3, at / 3 % 3, at / 9) - 1);
        around
            .filter_map(|voxel| self.index(voxel))
            .any(|index| self.is_solid[index])
    }

    /// The share of a line segment that lies outside the solid.
    pub fn share_outside(&self, from: Vec3, to: Vec3) -> f32 {
        let steps = ((from.distance(to) / self.voxel_metres) as usize).clamp(1, MOST_STEPS);
        let outside = (0..steps)
            .filter(|&step| !self.contains(from.lerp(to, (step as f32 + 0.5) / steps as f32)));
        outside.count() as f32 / steps as f32
    }

    /// How far it is from a point to the outside, in this direction.
    pub fn depth(&self, from: Vec3, direction: Vec3) -> f32 {
        let distances = (1..4 * VOXELS as usize).map(|step| step as f32 * 0.5 * self.voxel_metres);
        distances
            .take_while(|&distance| self.contains(from + direction * distance))
            .last()
            .unwrap_or(0.0)
    }
}
