//! FBX gives each corner of a face its own normal, UV and colour. glTF wants one vertex for each
//! set of them.

use glam::{DMat3, DMat4, Vec2, Vec3, Vec4};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{saturate, vector};

/// Further sets are left out.
pub const MAX_UV_SETS: usize = 8;

#[derive(Default)]
pub struct Vertices {
    /// The FBX vertex, by which weights and blend shapes are listed.
    pub points: Vec<u32>,
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub uv_sets: Vec<Vec<Vec2>>,
    /// This is empty if the mesh has no colours.
    pub colours: Vec<Vec4>,
    /// One list of indices for each of the mesh's material slots.
    pub triangles: Vec<Vec<u32>>,
}

/// The transform from the space of a mesh's geometry to the one that its vertices are written in.
pub struct Placement {
    pub matrix: DMat4,
    pub for_normals: DMat3,
}

impl Placement {
    /// Identity stands in for a matrix that has no inverse.
    pub fn new(matrix: DMat4) -> Self {
        let matrix = if matrix.inverse().is_finite() {
            matrix
        } else {
            DMat4::IDENTITY
        };
        Self {
            matrix,
            for_normals: DMat3::from_mat4(matrix).inverse().transpose(),
        }
    }
}

struct Corner {
    point: u32,
    normal: Vec3,
    uvs: SmallVec<[Vec2; 2]>,
    colour: Option<Vec4>,
}

impl Corner {
    fn of(mesh: &ufbx::Mesh, corner: usize, placement: &Placement) -> Self {
        let normal = mesh
            .vertex_normal
            .exists
            .then(|| placement.for_normals * vector(mesh.vertex_normal[corner]));
        let uv = |set: &ufbx::UvSet| {
            let uv = set.vertex_uv.exists.then(|| set.vertex_uv[corner]);
            uv.map(|uv| Vec2::new(uv.x as f32, 1.0 - uv.y as f32))
                .filter(|uv| uv.is_finite())
                .unwrap_or_default()
        };
        let colour = mesh.vertex_color.exists.then(|| mesh.vertex_color[corner]);
        Self {
            point: mesh.vertex_indices[corner],
            normal: normal
                .unwrap_or_default()
                .normalize_or(glam::DVec3::Y)
                .as_vec3(),
            uvs: mesh.uv_sets.iter().take(MAX_UV_SETS).map(uv).collect(),
            colour: colour.map(linear_colour),
        }
    }

    /// Corners with the same key become one vertex.
    fn key(&self) -> SmallVec<[u32; 8]> {
        let uvs = self.uvs.iter().flat_map(Vec2::to_array);
        let numbers = self
            .normal
            .to_array()
            .into_iter()
            .chain(uvs)
            .chain(self.colour.iter().flat_map(Vec4::to_array));
        numbers.map(f32::to_bits).chain([self.point]).collect()
    }
}

/// FBX holds vertex colours as sRGB, and glTF as linear light.
fn linear_colour(rgba: ufbx::Vec4) -> Vec4 {
    let [red, green, blue, alpha] = [rgba.x, rgba.y, rgba.z, rgba.w].map(saturate);
    Vec4::new(
        linear_from_srgb(red),
        linear_from_srgb(green),
        linear_from_srgb(blue),
        alpha,
    )
}

/// The standard sRGB transfer function.
fn linear_from_srgb(encoded: f32) -> f32 {
    if encoded <= 0.04045 {
        encoded / 12.92
    } else {
        ((encoded + 0.055) / 1.055).powf(2.4)
    }
}

impl Vertices {
    pub fn of(mesh: &ufbx::Mesh, placement: &Placement) -> Self {
        let mut vertices = Self {
            uv_sets: vec![Vec::new(); mesh.uv_sets.len().min(MAX_UV_SETS)],
            triangles: vec![Vec::new(); mesh.materials.len().max(1)],
            ..Self::default()
        };
        // A mirroring placement would turn the faces inside out.
        let winding = if placement.matrix.determinant() < 0.0 {
            [0, 2, 1]
        } else {
            [0, 1, 2]
        };
        let mut known = FxHashMap::default();
        let mut corners = vec![0; 3 * mesh.max_face_triangles];
        for (at, &face) in mesh.faces.iter().enumerate() {
            if face.num_indices < 3 {
                continue;
            }
            let slot = mesh
                .face_material
                .get(at)
                .map_or(0, |&slot| slot as usize)
                .min(vertices.triangles.len() - 1);
            let count = ufbx::triangulate_face(&mut corners, mesh, face) as usize;
            let triangles = corners.chunks(3).take(count);
            for corner in triangles.flat_map(|triangle| winding.map(|at| triangle[at])) {
                let corner = Corner::of(mesh, corner as usize, placement);
                let index = *known
                    .entry(corner.key())
                    .or_insert_with(|| vertices.push(mesh, &corner, placement));
                vertices.triangles[slot].push(index);
            }
        }
        vertices
    }

    fn push(&mut self, mesh: &ufbx::Mesh, corner: &Corner, placement: &Placement) -> u32 {
        let position = mesh
            .vertices
            .get(corner.point as usize)
            .copied()
            .map(vector)
            .unwrap_or_default();
        self.points.push(corner.point);
        self.positions
            .push(placement.matrix.transform_point3(position).as_vec3());
        self.normals.push(corner.normal);
        for (set, &uv) in self.uv_sets.iter_mut().zip(&corner.uvs) {
            set.push(uv);
        }
        self.colours.extend(corner.colour);
        self.points.len() as u32 - 1
    }
}
