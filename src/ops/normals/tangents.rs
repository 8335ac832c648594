//! Tangents by MikkTSpace, which is what glTF asks for and what normal maps are baked against.

use std::sync::Arc;

use bevy_mikktspace::{Geometry, TangentSpace, generate_tangents};
use glam::{Vec3, Vec4};

use super::splitting::split_by;
use crate::model::{Influences, Rig, Surface, SurfaceId, TextureSlot};

struct Corners<'s> {
    surface: &'s Surface,
    uv_set: usize,
    triangles: Vec<[u32; 3]>,
    tangents: Vec<Vec4>,
}

impl Corners<'_> {
    fn vertex(&self, face: usize, corner: usize) -> usize {
        self.triangles[face][corner] as usize
    }
}

impl Geometry for Corners<'_> {
    fn num_faces(&self) -> usize {
        self.triangles.len()
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.surface.positions[self.vertex(face, corner)].into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.surface.normals[self.vertex(face, corner)].into()
    }

    /// glTF's v runs down, and MikkTSpace's runs up.
    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        let uv = self.surface.uvs[self.uv_set][self.vertex(face, corner)];
        [uv.x, 1.0 - uv.y]
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, corner: usize) {
        let tangent = Vec4::from(space.unwrap_or_default().tangent_encoded());
        let across = Vec3::from(self.normal(face, corner))
            .normalize_or(Vec3::Y)
            .any_orthonormal_vector();
        self.tangents[3 * face + corner] =
            tangent.truncate().normalize_or(across).extend(tangent.w);
    }
}

/// Returns false, and changes nothing, unless the surface has triangles, normals and UVs.
pub fn recompute(rig: &mut Rig, weights: &mut [Arc<Influences>], id: SurfaceId) -> bool {
    let surface = &*rig.surfaces[id];
    let materials = surface
        .primitives
        .iter()
        .filter_map(|primitive| rig.materials.get(primitive.material?));
    let mut normal_maps =
        materials.filter_map(|material| material.textures[TextureSlot::Normal as usize].as_ref());
    let uv_set = normal_maps
        .next()
        .map_or(0, |texture| texture.uv_set.min(1));
    let triangles: Vec<[u32; 3]> = surface.triangles().collect();
    let is_finite = surface
        .positions
        .iter()
        .all(|position| position.is_finite());
    if triangles.is_empty()
        || surface.normals.is_empty()
        || surface.uvs[uv_set].is_empty()
        || !is_finite
    {
        return false;
    }
    let unset = Vec3::X.extend(1.0);
    let mut corners = Corners {
        surface,
        uv_set,
        tangents: vec![unset; 3 * triangles.len()],
        triangles,
    };
    if generate_tangents(&mut corners).is_err() {
        return false;
    }
    let tangents = corners.tangents;
    let surface = &mut *rig.surfaces[id];
    let values = split_by(surface, &mut weights[id], &tangents);
    surface.tangents = values
        .into_iter()
        .map(|value| value.unwrap_or(unset))
        .collect();
    true
}
