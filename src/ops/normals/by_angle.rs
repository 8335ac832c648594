//! Normals that are smooth across every edge which bends less than some angle, and hard across the
//! rest.

use std::sync::Arc;

use glam::{Vec3, Vec4};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::smoothing::{corner_normals, position_key};
use super::splitting::split_by;
use crate::geometry::JaggedArray;
use crate::model::{Influences, MeshId, Rig};

pub fn smooth_by_angle(rig: &mut Rig, weights: &mut [Arc<Influences>], mesh: MeshId, degrees: f32) {
    let mut point_at = FxHashMap::default();
    // For each corner of the mesh, its point and its weighted normal.
    let mut corners: Vec<(usize, Vec3)> = Vec::new();
    for surface in rig.surfaces_of_mesh(mesh).map(|id| &rig.surfaces[id]) {
        for triangle in surface.triangles() {
            let places = triangle.map(|corner| surface.positions[corner as usize]);
            for (place, normal) in places.into_iter().zip(corner_normals(places)) {
                let unused = point_at.len();
                corners.push((
                    *point_at.entry(position_key(place)).or_insert(unused),
                    normal,
                ));
            }
        }
    }
    let round_point = JaggedArray::gather(point_at.len(), |sink| {
        for &(point, normal) in &corners {
            sink.push(point, normal);
        }
    });
    let least_cosine = degrees.to_radians().cos() - f32::EPSILON.sqrt();
    let smoothed = |&(point, own): &(usize, Vec3)| {
        // A triangle without area has no direction of its own, and takes that of all round it.
        let is_smooth = |other: &&Vec3| {
            own == Vec3::ZERO || own.normalize().dot(other.normalize_or_zero()) >= least_cosine
        };
        let sum: Vec3 = round_point.get(point).iter().filter(is_smooth).sum();
        sum.normalize_or(own.normalize_or(Vec3::Y)).extend(0.0)
    };
    let normals: Vec<Vec4> = corners.par_iter().map(smoothed).collect();
    let mut left = &normals[..];
    for id in rig.surfaces_of_mesh(mesh) {
        let own;
        (own, left) = left.split_at(3 * rig.surfaces[id].triangles().count());
        if !own.is_empty() {
            let surface = &mut *rig.surfaces[id];
            let values = split_by(surface, &mut weights[id], own);
            surface.normals = values
                .into_iter()
                .map(|value| value.map_or(Vec3::Y, Vec4::truncate))
                .collect();
        }
    }
}
