//! The normals of morph targets: finding those that turn where nothing moves, and working them out
//! again.

use glam::{Quat, Vec3};
use rustc_hash::FxHashSet;

use super::list::{MorphList, Shape, Target};
use crate::geometry::Bounds;
use crate::model::{Rig, Surface, VertexIndex};
use crate::ops::normals::Smoothing;

/// A vertex is still if it moves by less than this share of its surface's size.
const STILL: f32 = 2e-5;
/// A normal that turns by less than this cannot be seen to.
const SEEN_DEGREES: f32 = 5.0;
/// A few such vertices may lie beside faces that another mesh has. It takes this many, and this
/// share of the mesh.
const FEWEST_VERTICES: usize = 12;
const LEAST_SHARE: f32 = 0.03;

/// A target that turns the normals of skin which neither moves nor borders any that does.
pub struct StrayShading {
    pub target: usize,
    pub vertices: usize,
    pub mean_degrees: f32,
}

pub fn stray_shading(rig: &Rig, list: &MorphList) -> Vec<StrayShading> {
    let surfaces: Vec<&Surface> = list.surfaces.iter().map(|&id| &*rig.surfaces[id]).collect();
    let total: usize = surfaces.iter().map(|surface| surface.vertex_count()).sum();
    let fewest = FEWEST_VERTICES.max((LEAST_SHARE * total as f32) as usize);
    let still = still_length(&surfaces);
    let stray = |(at, target): (usize, &Target)| {
        let mut turned = Vec::new();
        for (surface, shape) in surfaces
            .iter()
            .zip(&target.shapes)
            .filter(|(surface, _)| !surface.normals.is_empty())
        {
            for (&vertex, delta) in shape
                .iter()
                .filter(|(_, delta)| delta.position.length() <= still)
            {
                let normal = surface.normals[vertex];
                let degrees = normal.angle_between(normal + delta.normal).to_degrees();
                if degrees > SEEN_DEGREES {
                    turned.push((key(surface, vertex), degrees));
                }
            }
        }
        if turned.len() < fewest {
            return None;
        }
        let bordering: FxHashSet<[u32; 3]> = surfaces
            .iter()
            .zip(&target.shapes)
            .flat_map(|(surface, shape)| bordering(surface, shape, still))
            .collect();
        turned.retain(|(key, _)| !bordering.contains(key));
        (turned.len() >= fewest).then(|| StrayShading {
            target: at,
            vertices: turned.len(),
            mean_degrees: turned.iter().map(|(_, degrees)| degrees).sum::<f32>()
                / turned.len() as f32,
        })
    };
    let found: Vec<StrayShading> = list.targets.iter().enumerate().filter_map(stray).collect();
    // A target that moves nothing at all, among sound ones, is there to change the shading.
    let moves = |each: &StrayShading| {
        list.targets[each.target]
            .deltas()
            .any(|delta| delta.position.length() > still)
    };
    if found.iter().any(moves) {
        found
    } else {
        Vec::new()
    }
}

fn still_length(surfaces: &[&Surface]) -> f32 {
    STILL
        * Bounds::of(
            surfaces
                .iter()
                .flat_map(|surface| surface.positions.iter().copied()),
        )
        .diagonal()
}

fn key(surface: &Surface, vertex: VertexIndex) -> [u32; 3] {
    surface.positions[vertex].to_array().map(f32::to_bits)
}

/// The positions of the corners of every triangle that moves.
fn bordering(surface: &Surface, shape: &Shape, still: f32) -> Vec<[u32; 3]> {
    let mut moves = vec![false; surface.vertex_count()];
    for (&vertex, delta) in shape {
        moves[vertex] = delta.position.length() > still;
    }
    let moving = surface
        .triangles()
        .filter(|corners| corners.iter().any(|&corner| moves[corner as usize]));
    moving
        .flatten()
        .map(|corner| key(surface, VertexIndex(corner)))
        .collect()
}

impl MorphList {
    /// Each moved vertex's own normal turns as its surface does, so edited normals keep their look.
    /// The normal of a still vertex stays.
    pub fn renew_normals(&mut self, rig: &Rig, targets: &[usize]) {
        let smoothing = Smoothing::new(rig, self.mesh);
        let surfaces: Vec<&Surface> = self.surfaces.iter().map(|&id| &*rig.surfaces[id]).collect();
        let still = still_length(&surfaces);
        for &target in targets {
            let shapes = &mut self.targets[target].shapes;
            let in_full = |(surface, shape): (&&Surface, &Shape)| {
                let mut offsets = vec![Vec3::ZERO; surface.vertex_count()];
                for (&vertex, delta) in shape {
                    offsets[vertex] = delta.position;
                }
                offsets
            };
            let offsets: Vec<Vec<Vec3>> = surfaces.iter().zip(shapes.iter()).map(in_full).collect();
            let moved = smoothing.moved_by(&offsets);
            for (place, (surface, shape)) in surfaces.iter().zip(shapes).enumerate() {
                let has_tangents = shape.values().any(|delta| delta.tangent != Vec3::ZERO);
                for (vertex, delta) in shape {
                    let vertex = vertex.index();
                    let normals = smoothing
                        .normal(place, vertex)
                        .zip(moved(place, vertex))
                        .filter(|_| delta.position.length() > still);
                    let turn = normals.map_or(Quat::IDENTITY, |(from, to)| {
                        Quat::from_rotation_arc(from, to)
                    });
                    let change = |direction: Vec3| turn * direction - direction;
                    delta.normal = surface
                        .normals
                        .get(vertex)
                        .map_or(Vec3::ZERO, |&normal| change(normal));
                    delta.tangent = surface
                        .tangents
                        .get(vertex)
                        .filter(|_| has_tangents)
                        .map_or(Vec3::ZERO, |tangent| change(tangent.truncate()));
                }
            }
        }
    }
}
