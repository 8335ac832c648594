//! Weights that diffuse from each bone's own patch of skin, and the faults of the twin.

use glam::{Vec3, vec3};

use crate::body::Body;
use crate::mesh::Mesh;
use crate::skeleton::Skeleton;

/// Largest first.
pub type Row = [(u8, f32); 4];
const BLANK: (u8, f32) = (0, 0.0);

pub fn diffuse(skeleton: &Skeleton, body: &Body, mesh: &Mesh) -> Vec<Row> {
    let owners: Vec<String> = mesh.positions.iter().map(|&point| body.owner(point)).collect();
    // Thick parts bend over a longer stretch than wrists and toes do.
    let rate = |owner: &str| match owner.split('.').next() {
        Some("Hips" | "Spine" | "Chest") => 0.9,
        Some("Thigh" | "Shoulder") => 0.5,
        Some("UpperArm" | "Shin") => 0.3,
        Some("Forearm" | "Neck") => 0.2,
        _ => 0.1,
    };
    let rates: Vec<f32> = owners.iter().map(|owner| rate(owner)).collect();
    let field = |name: &String| {
        let mut heat: Vec<f32> = owners.iter().map(|owner| f32::from(owner == name)).collect();
        for _ in 0..40 {
            let spread = mesh.neighbours.iter().enumerate().map(|(vertex, around)| {
                let inflow: f32 = around
                    .iter()
                    .map(|&other| (heat[other] - heat[vertex]) * rates[vertex].min(rates[other]))
                    .sum();
                heat[vertex] + inflow / around.len() as f32
            });
            heat = spread.collect();
        }
        heat
    };
    let fields: Vec<Vec<f32>> = skeleton.bones.iter().map(|bone| field(&bone.name)).collect();
    let row = |vertex: usize| {
        let mut all: Vec<(u8, f32)> =
            fields.iter().enumerate().map(|(bone, heat)| (bone as u8, heat[vertex])).collect();
        all.sort_by(|a, b| b.1.total_cmp(&a.1));
        // Lowering all by the first one dropped lets an influence fade out instead of stopping short.
        let floor = all[4].1.max(0.01);
        let kept: Row = std::array::from_fn(|slot| {
            if all[slot].1 > floor + 1e-4 { (all[slot].0, all[slot].1 - floor) } else { BLANK }
        });
        let total: f64 = kept.iter().map(|&(_, weight)| f64::from(weight)).sum();
        kept.map(|(bone, weight)| (bone, (f64::from(weight) / total) as f32))
    };
    (0..mesh.positions.len()).map(row).collect()
}

pub fn with_faults(skeleton: &Skeleton, mesh: &Mesh, mut rows: Vec<Row>) -> Vec<Row> {
    let nearest = |to: Vec3, count: usize| {
        let mut all: Vec<usize> = (0..mesh.positions.len()).collect();
        all.sort_by(|&a, &b| mesh.positions[a].distance(to).total_cmp(&mesh.positions[b].distance(to)));
        all.into_iter().take(count)
    };
    let joint = |name| skeleton.index(name) as u8;
    for vertex in nearest(skeleton.bone("Hand.L").along(0.45) + vec3(0.02, 0.025, 0.0), 9) {
        rows[vertex] = [(joint("Thigh.R"), 0.625), (joint("Hand.L"), 0.375), BLANK, BLANK];
    }
    for vertex in nearest(vec3(-0.08, 1.37, 0.12), 40) {
        rows[vertex] = rows[vertex].map(|(bone, weight)| (bone, weight * 0.97));
    }
    for vertex in nearest(vec3(0.12, 0.16, -0.06), 3) {
        rows[vertex] = [BLANK; 4];
    }
    // A right elbow with no falloff.
    let elbow = [joint("UpperArm.R"), joint("Forearm.R")];
    for row in rows.iter_mut().filter(|row| elbow.contains(&row[0].0) && elbow.contains(&row[1].0)) {
        *row = [(row[0].0, 1.0), BLANK, BLANK, BLANK];
    }
    rows
}
