//! The normals that a mesh's triangles give, with the hard edges that the file has.

use glam::Vec3;
use rustc_hash::FxHashMap;

use crate::model::{MeshId, Rig, Surface};

/// Copies of a vertex are on one side of every hard edge if the cosine between their normals is
/// above this.
const SAME_NORMAL: f32 = 0.9995;

/// The triangle's normal at each corner, times the angle there. Unlike the area, the angle does not
/// depend on how a quad was cut.
pub fn corner_normals([a, b, c]: [Vec3; 3]) -> [Vec3; 3] {
    let [ab, bc, ca] = [b - a, c - b, a - c].map(Vec3::normalize_or_zero);
    let normal = ab.cross(bc).normalize_or_zero();
    [-ca.dot(ab), -ab.dot(bc), -bc.dot(ca)].map(|cosine| normal * cosine.clamp(-1.0, 1.0).acos())
}

/// For each vertex, the sum of its own triangles' corner normals. Faces that lie back to back
/// cancel.
pub fn vertex_normals(surface: &Surface) -> Vec<Vec3> {
    let mut sums = vec![Vec3::ZERO; surface.vertex_count()];
    for corners in surface.triangles() {
        let normals = corner_normals(corners.map(|corner| surface.positions[corner as usize]));
        for (corner, normal) in corners.into_iter().zip(normals) {
            sums[corner as usize] += normal;
        }
    }
    sums
}

/// The key under which equal positions meet. Adding zero turns -0 into 0.
pub fn position_key(position: Vec3) -> [u32; 3] {
    (position + Vec3::ZERO).to_array().map(f32::to_bits)
}

/// The vertices of a mesh that share a normal: those at one position with one stored normal, also
/// across its primitives.
pub struct Smoothing<'r> {
    surfaces: Vec<&'r Surface>,
    /// For each surface and vertex, its group.
    groups: Vec<Vec<usize>>,
    /// For each group, the sum of its corner normals.
    sums: Vec<Vec3>,
}

impl<'r> Smoothing<'r> {
    pub fn new(rig: &'r Rig, mesh: MeshId) -> Self {
        let surfaces: Vec<&Surface> = rig
            .surfaces_of_mesh(mesh)
            .map(|id| &*rig.surfaces[id])
            .collect();
        let mut at_position = FxHashMap::<[u32; 3], Vec<(Vec3, usize)>>::default();
        let mut sums = Vec::new();
        let mut groups = Vec::new();
        for surface in &surfaces {
            let mut group_of = |(vertex, own): (usize, Vec3)| {
                // Where the file has no usable normal, the vertex's own faces stand in for it.
                let stored = surface
                    .normals
                    .get(vertex)
                    .and_then(|normal| normal.try_normalize());
                let normal = stored.unwrap_or(own.normalize_or_zero());
                let known = at_position
                    .entry(position_key(surface.positions[vertex]))
                    .or_default();
                let same = known
                    .iter()
                    .find(|(other, _)| other.dot(normal) > SAME_NORMAL);
                let group = same.map_or(sums.len(), |&(_, group)| group);
                if group == sums.len() {
                    known.push((normal, group));
                    sums.push(Vec3::ZERO);
                }
                sums[group] += own;
                group
            };
            groups.push(
                vertex_normals(surface)
                    .into_iter()
                    .enumerate()
                    .map(&mut group_of)
                    .collect(),
            );
        }
        Self {
            surfaces,
            groups,
            sums,
        }
    }

    /// `place` is that of the surface among those of the mesh. `None` where the faces give no
    /// direction.
    pub fn normal(&self, place: usize, vertex: usize) -> Option<Vec3> {
        self.sums[self.groups[place][vertex]].try_normalize()
    }

    /// The normals once the vertices have moved by these offsets, which are by surface and vertex.
    pub fn moved_by(&self, offsets: &[Vec<Vec3>]) -> impl Fn(usize, usize) -> Option<Vec3> {
        let mut sums = self.sums.clone();
        for ((surface, groups), offsets) in self.surfaces.iter().zip(&self.groups).zip(offsets) {
            let triangles = surface
                .triangles()
                .map(|corners| corners.map(|corner| corner as usize));
            for corners in triangles
                .filter(|corners| corners.iter().any(|&corner| offsets[corner] != Vec3::ZERO))
            {
                let before = corner_normals(corners.map(|corner| surface.positions[corner]));
                let after = corner_normals(
                    corners.map(|corner| surface.positions[corner] + offsets[corner]),
                );
                for at in 0..3 {
                    sums[groups[corners[at]]] += after[at] - before[at];
                }
            }
        }
        move |place, vertex| sums[self.groups[place][vertex]].try_normalize()
    }
}

/// Gives each vertex of the mesh the normal of its group.
pub fn recompute(rig: &mut Rig, mesh: MeshId) {
    let before = rig.clone();
    let smoothing = Smoothing::new(&before, mesh);
    for (place, id) in before.surfaces_of_mesh(mesh).enumerate() {
        let old = &before.surfaces[id];
        let normal = |vertex: usize| {
            let stored = old
                .normals
                .get(vertex)
                .and_then(|normal| normal.try_normalize());
            smoothing
                .normal(place, vertex)
                .or(stored)
                .unwrap_or(Vec3::Y)
        };
        if old.triangles().next().is_some() {
            rig.surfaces[id].normals = (0..old.vertex_count()).map(normal).collect();
        }
    }
}
