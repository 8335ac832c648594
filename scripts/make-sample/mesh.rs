//! A skin of quads round a solid, by surface nets, then relaxed along the surface.

use std::collections::BTreeMap;

use glam::{IVec3, Vec3, ivec3, vec3};
use rayon::prelude::*;

/// A signed distance, which is negative inside the solid.
pub type Distance<'a> = &'a (dyn Fn(Vec3) -> f32 + Sync);

/// The box that holds the figure.
const LEAST: Vec3 = vec3(-0.8, -0.03, -0.18);
const MOST: Vec3 = vec3(0.81, 1.88, 0.25);

const RELAXING_ROUNDS: usize = 10;
/// A point is brought onto the surface in this many steps, along a gradient that is measured over
/// this many metres.
const PROJECTION_STEPS: usize = 2;
const GRADIENT_STEP: f32 = 0.001;
/// Normals are measured over this share of a cell.
const NORMAL_STEP: f32 = 0.35;
/// Only grid corners within this many cells of the surface are searched for crossings.
const NEAR_CELLS: f32 = 3.0;

pub struct Mesh {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    quads: Vec<[usize; 4]>,
}

pub fn normal(distance: Distance, point: Vec3, step: f32) -> Vec3 {
    Vec3::from(Vec3::AXES.map(|axis| distance(point + axis * step) - distance(point - axis * step)))
        .normalize_or(Vec3::Y)
}

pub fn onto_surface(distance: Distance, point: Vec3) -> Vec3 {
    (0..PROJECTION_STEPS).fold(point, |point, _| {
        point - normal(distance, point, GRADIENT_STEP) * distance(point)
    })
}

impl Mesh {
    pub fn of(distance: Distance, cell: f32) -> Self {
        let mut mesh = surface_net(distance, cell);
        let neighbours = mesh.neighbours();
        for _ in 0..RELAXING_ROUNDS {
            let relaxed = mesh
                .positions
                .par_iter()
                .zip(&neighbours)
                .map(|(point, around)| {
                    let centre = around
                        .iter()
                        .map(|&other| mesh.positions[other])
                        .sum::<Vec3>()
                        / around.len() as f32;
                    onto_surface(distance, point.lerp(centre, 0.5))
                });
            mesh.positions = relaxed.collect();
        }
        mesh.normals = mesh
            .positions
            .iter()
            .map(|&point| normal(distance, point, cell * NORMAL_STEP))
            .collect();
        mesh
    }

    pub fn neighbours(&self) -> Vec<Vec<usize>> {
        let mut neighbours = vec![Vec::new(); self.positions.len()];
        for quad in &self.quads {
            for corner in 0..4 {
                neighbours[quad[corner]].push(quad[(corner + 1) % 4]);
            }
        }
        neighbours
    }

    /// Leaves out what cannot be seen, but for some rings of quads that tuck it under what covers
    /// it.
    pub fn without(&self, is_covered: impl Fn(Vec3) -> bool, rings: usize) -> Self {
        let mut is_kept: Vec<bool> = self
            .positions
            .iter()
            .map(|&point| !is_covered(point))
            .collect();
        let mut quads = Vec::new();
        for _ in 0..rings {
            quads = self
                .quads
                .iter()
                .copied()
                .filter(|quad| quad.iter().any(|&corner| is_kept[corner]))
                .collect();
            for &corner in quads.as_flattened() {
                is_kept[corner] = true;
            }
        }
        let kept: Vec<usize> = (0..is_kept.len())
            .filter(|&vertex| is_kept[vertex])
            .collect();
        Self {
            positions: kept.iter().map(|&vertex| self.positions[vertex]).collect(),
            normals: kept.iter().map(|&vertex| self.normals[vertex]).collect(),
            quads: quads
                .iter()
                .map(|quad| quad.map(|corner| kept.partition_point(|&vertex| vertex < corner)))
                .collect(),
        }
    }

    pub fn triangles(&self) -> Vec<[u16; 3]> {
        let length = |from: usize, to: usize| self.positions[from].distance(self.positions[to]);
        let split = |&[a, b, c, d]: &[usize; 4]| {
            if length(a, c) < length(b, d) {
                [[a, b, c], [a, c, d]]
            } else {
                [[a, b, d], [b, c, d]]
            }
        };
        self.quads
            .iter()
            .flat_map(split)
            .map(|corners| corners.map(|corner| corner as u16))
            .collect()
    }
}

/// Puts a vertex in each grid cell that the surface crosses, and a quad across each grid edge that
/// it crosses.
fn surface_net(distance: Distance, cell: f32) -> Mesh {
    // Cells straddle x = 0, so that a line of vertices runs down the middle.
    let distance_at = |corner: IVec3| distance((corner.as_vec3() - 0.5) * cell);
    let least = (LEAST / cell).as_ivec3();
    let most = (MOST / cell).as_ivec3();
    let corners = (least.y..most.y).into_par_iter().flat_map_iter(|y| {
        (least.x..most.x).flat_map(move |x| (least.z..most.z).map(move |z| ivec3(x, y, z)))
    });
    let near: Vec<IVec3> = corners
        .filter(|&corner| distance_at(corner).abs() < NEAR_CELLS * cell)
        .collect();
    let mut vertex_of = BTreeMap::new();
    let mut mesh = Mesh {
        positions: Vec::new(),
        normals: Vec::new(),
        quads: Vec::new(),
    };
    for corner in near {
        let is_inside = distance_at(corner) < 0.0;
        for axis in
            (0..3).filter(|&axis| (distance_at(corner + IVec3::AXES[axis]) < 0.0) != is_inside)
        {
            let u = IVec3::AXES[(axis + 1) % 3];
            let v = IVec3::AXES[(axis + 2) % 3];
            let mut quad = [corner - u - v, corner - v, corner, corner - u].map(|place| {
                *vertex_of.entry(place.to_array()).or_insert_with(|| {
                    mesh.positions.push(place.as_vec3() * cell);
                    mesh.positions.len() - 1
                })
            });
            if !is_inside {
                quad.reverse();
            }
            mesh.quads.push(quad);
        }
    }
    mesh
}
