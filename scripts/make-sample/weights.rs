//! Weights that diffuse over the bare skin from each bone's own patch of it. The clothes take those
//! beneath them.

use glam::Vec3;
use rayon::prelude::*;

use crate::body::Body;
use crate::mesh::{Mesh, onto_surface};
use crate::skeleton::Skeleton;

/// A vertex's joints with their weights, the largest first.
pub type Row = [(u8, f32); 4];
pub const BLANK: (u8, f32) = (0, 0.0);

const ROUNDS: usize = 130;
/// A point takes the mean of the skin within this many metres.
const SAMPLE_RADIUS: f32 = 0.009;
/// Every weight is lowered by at least this.
const LEAST_FLOOR: f32 = 0.01;
/// A weight that is no larger than this after lowering is dropped.
const LEAST_WEIGHT: f32 = 1e-4;

pub struct Field<'a> {
    body: &'a Body,
    skin: &'a Mesh,
    /// How much of each bone's weight has reached each vertex of the skin.
    heat: Vec<Vec<f32>>,
}

/// How fast weight diffuses. Thick parts bend over a longer stretch than wrists and fingers do.
fn rate(bone: &str) -> f32 {
    match bone.split('.').next() {
        Some("Hips" | "Spine" | "Chest") => 0.9,
        Some("Thigh" | "Shoulder") => 0.5,
        Some("UpperArm" | "Shin") => 0.3,
        Some("Forearm" | "Neck") => 0.2,
        Some("Hand" | "Head" | "Foot" | "Toe") => 0.1,
        _ => 0.016,
    }
}

impl<'a> Field<'a> {
    pub fn diffuse(skeleton: &Skeleton, body: &'a Body, skin: &'a Mesh) -> Self {
        let owners: Vec<String> = skin
            .positions
            .iter()
            .map(|&point| body.owner(point))
            .collect();
        let rates: Vec<f32> = owners.iter().map(|owner| rate(owner)).collect();
        let neighbours = skin.neighbours();
        let spread = |heat: Vec<f32>, _| {
            let next = neighbours.iter().enumerate().map(|(vertex, around)| {
                let inflow = around
                    .iter()
                    .map(|&other| (heat[other] - heat[vertex]) * rates[vertex].min(rates[other]));
                heat[vertex] + inflow.sum::<f32>() / around.len() as f32
            });
            next.collect()
        };
        let own_patch = |name: &String| {
            owners
                .iter()
                .map(|owner| f32::from(owner == name))
                .collect()
        };
        let heat = skeleton
            .bones
            .par_iter()
            .map(|bone| (0..ROUNDS).fold(own_patch(&bone.name), spread))
            .collect();
        Self { body, skin, heat }
    }

    pub fn rows(&self, mesh: &Mesh) -> Vec<Row> {
        mesh.positions
            .par_iter()
            .map(|&point| self.row(point))
            .collect()
    }

    fn row(&self, point: Vec3) -> Row {
        let beneath = onto_surface(&|point| self.body.distance(point), point);
        let distances = self
            .skin
            .positions
            .iter()
            .map(|vertex| vertex.distance(beneath));
        let radius = distances.clone().fold(f32::MAX, f32::min) + SAMPLE_RADIUS;
        let near: Vec<(usize, f32)> = distances
            .map(|distance| radius - distance)
            .enumerate()
            .filter(|(_, share)| *share > 0.0)
            .collect();
        let total: f32 = near.iter().map(|(_, share)| share * share).sum();
        let mean = |heat: &[f32]| {
            near.iter()
                .map(|&(vertex, share)| heat[vertex] * share * share)
                .sum::<f32>()
                / total
        };
        let mut all: Vec<(u8, f32)> = (0..).zip(self.heat.iter().map(|heat| mean(heat))).collect();
        all.sort_by(|a, b| b.1.total_cmp(&a.1));
        // Lowering all by the first one dropped lets an influence fade out instead of stopping
        // short.
        let floor = all[4].1.max(LEAST_FLOOR);
        let kept: Row = std::array::from_fn(|slot| {
            if all[slot].1 > floor + LEAST_WEIGHT {
                (all[slot].0, all[slot].1 - floor)
            } else {
                BLANK
            }
        });
        let total: f64 = kept.iter().map(|&(_, weight)| f64::from(weight)).sum();
        kept.map(|(bone, weight)| (bone, (f64::from(weight) / total) as f32))
    }
}
