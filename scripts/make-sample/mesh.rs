//! One closed skin of quads round the body, by surface nets, then relaxed along the surface.

use std::collections::BTreeMap;

use glam::{IVec3, Vec3, ivec3};

use crate::body::Body;

const CELL: f32 = 0.0125;

pub struct Mesh {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub triangles: Vec<[u16; 3]>,
    pub neighbours: Vec<Vec<usize>>,
}

impl Mesh {
    pub fn of(body: &Body) -> Self {
        let (mut positions, quads) = net(body);
        let mut neighbours = vec![Vec::new(); positions.len()];
        for quad in &quads {
            (0..4).for_each(|corner| neighbours[quad[corner]].push(quad[(corner + 1) % 4]));
        }
        let onto_surface = |point: Vec3| point - body.normal(point, 0.001) * body.distance(point);
        for _ in 0..10 {
            let relaxed = positions.iter().zip(&neighbours).map(|(point, around)| {
                let centre = around.iter().map(|&other| positions[other]).sum::<Vec3>() / around.len() as f32;
                onto_surface(onto_surface(point.lerp(centre, 0.5)))
            });
            positions = relaxed.collect();
        }
        let split = |&[a, b, c, d]: &[usize; 4]| {
            let shorter_is_ac = positions[a].distance(positions[c]) < positions[b].distance(positions[d]);
            if shorter_is_ac { [[a, b, c], [a, c, d]] } else { [[a, b, d], [b, c, d]] }
        };
        let triangles =
            quads.iter().flat_map(split).map(|corners| corners.map(|corner| corner as u16)).collect();
        Self {
            normals: positions.iter().map(|&point| body.normal(point, 0.004)).collect(),
            positions,
            triangles,
            neighbours,
        }
    }
}

/// A vertex in each grid cell that the surface crosses, and a quad across each grid edge that it crosses.
fn net(body: &Body) -> (Vec<Vec3>, Vec<[usize; 4]>) {
    // Cells straddle x = 0, so that a line of vertices runs down the middle.
    let inside = |corner: IVec3| body.distance((corner.as_vec3() - 0.5) * CELL) < 0.0;
    let mut vertex_of = BTreeMap::new();
    let (mut positions, mut quads) = (Vec::new(), Vec::new());
    for corner in (-2..150).flat_map(|y| (-64..66).flat_map(move |x| (-14..20).map(move |z| ivec3(x, y, z))))
    {
        let here = inside(corner);
        for axis in (0..3).filter(|&axis| inside(corner + IVec3::AXES[axis]) != here) {
            let (u, v) = (IVec3::AXES[(axis + 1) % 3], IVec3::AXES[(axis + 2) % 3]);
            let mut quad = [corner - u - v, corner - v, corner, corner - u].map(|cell| {
                *vertex_of.entry(cell.to_array()).or_insert_with(|| {
                    positions.push(cell.as_vec3() * CELL);
                    positions.len() - 1
                })
            });
            if !here {
                quad.reverse();
            }
            quads.push(quad);
        }
    }
    (positions, quads)
}
